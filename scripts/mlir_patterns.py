"""Shows that each of MLIR 22's TOSA rewrites fires on some case of the suite `tosa_rewrites`.

    python scripts/mlir_patterns.py [/usr/lib/llvm-22/bin/mlir-opt]

Each strand of a case, an independent small graph, becomes a function, and the real `mlir-opt` runs
on those that have a rewrite's operators. For each rewrite, this prints one case on which it fires,
and one that has its operators and on which it holds back. It fails if either is missing.
"""

import argparse
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from tosa_harness.case import Case
from tosa_harness.cases.files import builtin_suites, read_cases, tests_in
from tosa_harness.cases.sketches.case import SketchCase
from tosa_harness.formats.mlir.writer import write_module
from tosa_harness.tosa.graph import Graph

_SEPARATOR = "\n// -----\n"
_FOLDS_ONLY = "canonicalize{enable-patterns=none}"
"""No pattern has that name, and the canonicaliser folds whatever patterns it is given."""
_SKIPPED_TESTS = ("limits", "pairs")
"""These are large, and are not needed."""
_CONSTANTS = ("const", "const_shape")


@dataclass(frozen=True)
class Rewrite:
    """One of MLIR's rewrites, and how to see it fire."""

    name: str
    ops: Sequence[str]
    """A graph is tried if it has these operators in this order, and no other."""
    pipeline: str = _FOLDS_ONLY
    baseline: str = ""
    """The rewrite has fired if the two pipelines give different text. With no baseline it is a
    fold, and has fired if fewer of its last operator are left."""
    holds_back: bool = True
    """False if it fires on every valid graph of its operators."""


def _pattern(name: str, *ops: str) -> Rewrite:
    """Describe a canonicalisation pattern that has a name by which to switch it on."""
    return Rewrite(name, ops, f"canonicalize{{enable-patterns={name}}}", _FOLDS_ONLY)


def _only_pattern(name: str, *ops: str) -> Rewrite:
    """Describe a pattern that cannot be named, but is the only one left for its operators."""
    others = "canonicalize{disable-patterns=MaxPool2dIsNoOp}"
    return Rewrite(name, ops, others, _FOLDS_ONLY)


def _transform(name: str, pass_name: str, *ops: str) -> Rewrite:
    """Describe a pass's rewrite. Some passes canonicalise too, which must not count as firing."""
    return Rewrite(name, ops, f"func.func({pass_name}),canonicalize", "canonicalize")


def _after_shape_inference(rewrite: Rewrite) -> Rewrite:
    first = "func.func(tosa-infer-shapes),"
    return replace(rewrite, pipeline=first + rewrite.pipeline, baseline=first + rewrite.baseline)


_FOLDED_ALONE = (
    *("add", "argmax", "cast", "equal", "greater", "greater_equal", "intdiv", "mul", "pad"),
    *("reciprocal", "reduce_all", "reduce_any", "reduce_max", "reduce_min", "reduce_product"),
    *("reduce_sum", "reshape", "resize", "reverse", "select", "slice", "sub", "tile", "transpose"),
)
_LAYERWISE, _DECOMPOSE = "tosa-layerwise-constant-fold", "tosa-optional-decompositions"
REWRITES = (
    _pattern("ClampIsNoOp", "clamp"),
    _pattern("ClampClampOptimization", "clamp", "clamp"),
    _pattern("ConcatOptimization", "concat"),
    _pattern("ConcatSliceOptimization", "concat", "slice"),
    _pattern("ConsolidateTransposeOptimization", "transpose", "transpose"),
    _pattern("MaxPool2dIsNoOp", "max_pool2d"),
    _pattern("PadSliceOptimization", "pad", "slice"),
    # It needs a size of -1 on an axis that the result's type states.
    _after_shape_inference(_pattern("SliceDynamicSizeCanonicalization", "slice")),
    _pattern("TransposeIsReshape", "transpose"),
    *(
        _only_pattern(f"FoldPadToTensorOp<{op}>", "pad", op)
        for op in ("conv2d", "depthwise_conv2d", "max_pool2d")
    ),
    _only_pattern("SelectOp::canonicalize", "logical_not", "select"),
    *(Rewrite(f"fold of {op}", [op]) for op in _FOLDED_ALONE),
    *(Rewrite(f"fold of two {op}", [op, op]) for op in ("concat", "negate")),
    *(Rewrite(f"fold of two {op}", [op, op], holds_back=False) for op in ("abs", "reshape")),
    # These folds give the constant's value, by which equal constants are merged.
    *(Rewrite(f"fold of {op}", ["pad", "pad", op]) for op in _CONSTANTS),
    _transform("TosaFoldConstantReciprocal", _LAYERWISE, "reciprocal"),
    _transform("TosaFoldConstantTranspose", _LAYERWISE, "transpose"),
    *(
        _transform(f"ReduceConstantOptimization<{op}>", _LAYERWISE, op)
        for op in ("reduce_all", "reduce_any", "reduce_max", "reduce_min", "reduce_sum")
    ),
    _transform("DepthwiseConv2DIsMul", _DECOMPOSE, "depthwise_conv2d"),
    _transform("TransposeConv*Converter", _DECOMPOSE, "transpose_conv2d"),
    _transform("TosaReduceTransposes", "tosa-reduce-transposes", "transpose", "sub", "transpose"),
)


@dataclass(frozen=True)
class Strand:
    """A case with only one of its independent graphs."""

    case: Case

    @cached_property
    def ops(self) -> list[str]:
        return [node.op for node in self.case.outline().nodes]

    @cached_property
    def text(self) -> str:
        graph = self.case.trial(0).graph
        return write_module(graph) if _has_no_dead_code(graph) else ""


def _has_no_dead_code(graph: Graph) -> bool:
    used = {*graph.outputs, *(name for node in graph.nodes for name in node.inputs)}
    return all(used.intersection(node.outputs) for node in graph.nodes)


def strands() -> Iterator[Strand]:
    for path in tests_in(builtin_suites()["tosa_rewrites"]):
        for case in () if path.stem in _SKIPPED_TESTS else read_cases(path):
            if not isinstance(case, SketchCase):
                yield Strand(case)
            elif not case.within:
                for one in case.strands:
                    yield Strand(replace(case, strands=[one], graph=one.graph, sources=one.sources))


def _run(mlir_opt: Path, pipeline: str, texts: Sequence[str]) -> list[str]:
    """Return each module after the pipeline, or an empty text for one that MLIR refuses."""
    options = ["--split-input-file", "--mlir-disable-threading"]
    command = [str(mlir_opt), *options, f"--pass-pipeline=builtin.module({pipeline})"]
    done = subprocess.run(command, input=_SEPARATOR.join(texts), capture_output=True, text=True)
    modules = [one.strip() for one in done.stdout.split(_SEPARATOR.strip())]
    if len(modules) != len(texts):
        sys.exit(f"mlir-opt failed on {pipeline}:\n{done.stderr[-2000:]}")
    return modules


def _count(op: str, text: str) -> int:
    return Counter(re.findall(r"= \"?tosa\.(\w+)", text))[op]


def outcomes(mlir_opt: Path, rewrite: Rewrite, candidates: Sequence[Strand]) -> dict[bool, Case]:
    """Return a case on which the rewrite fires, under True, and one on which it does not."""
    ops = [op for op in rewrite.ops if op not in _CONSTANTS]
    tried = [one for one in candidates if one.ops == ops and one.text]
    if not tried:
        return {}
    texts, last = [one.text for one in tried], rewrite.ops[-1]
    found: dict[bool, Case] = {}
    befores, afters = (_run(mlir_opt, one, texts) for one in (rewrite.baseline, rewrite.pipeline))
    for strand, before, after in zip(tried, befores, afters, strict=True):
        if before and after:
            fired = (
                after != before if rewrite.baseline else _count(last, after) < _count(last, before)
            )
            found.setdefault(fired, strand.case)
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mlir_opt", nargs="?", type=Path, default="/usr/lib/llvm-22/bin/mlir-opt")
    mlir_opt = parser.parse_args().mlir_opt
    if not mlir_opt.is_file():
        parser.error(f"there is no {mlir_opt}: install Debian's mlir-22-tools")
    candidates, incomplete = list(strands()), 0
    for rewrite in REWRITES:
        found = outcomes(mlir_opt, rewrite, candidates)
        names = {fired: f"{case.test}::{case.name}" for fired, case in found.items()}
        never = "NO CASE" if rewrite.holds_back else "never"
        print(f"{rewrite.name}\n  fires       {names.get(True, 'NO CASE')}")
        print(f"  holds back  {names.get(False, never)}")
        incomplete += True not in found or (rewrite.holds_back and False not in found)
    print(f"{len(REWRITES) - incomplete} of {len(REWRITES)} rewrites have their cases")
    return 1 if incomplete else 0


if __name__ == "__main__":
    sys.exit(main())
