"""Shrinking a failing trial for as long as it fails in the same way, for `reduce` and `fuzz`.

A trial is a graph with its inputs. `edits.py` and `shrink.py` propose smaller ones, and each is run
on the target that failed. The first that fails in the same way takes the trial's place, until none
does.
"""

import hashlib
import math
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from os.path import lexists
from pathlib import Path

from tosa_harness.case import Case, Trial
from tosa_harness.cases.writer import write_manifest
from tosa_harness.causes.cause import WHOLE_GRAPH
from tosa_harness.causes.parts import FixedCase
from tosa_harness.causes.symptoms import UNEXPLAINED
from tosa_harness.engine.execution import RunCases
from tosa_harness.engine.result import Result
from tosa_harness.formats.mlir.spelling import LLVM
from tosa_harness.hunt import edits, shrink
from tosa_harness.saving import save
from tosa_harness.targets.build import TargetSpec
from tosa_harness.targets.interface import with_constants
from tosa_harness.targets.lists import narrowed_by
from tosa_harness.tosa.errors import Refused, Unpredictable, Unsupported
from tosa_harness.tosa.execute import array_walker
from tosa_harness.tosa.oracle import results_of
from tosa_harness.tosa.types import Tensor
from tosa_harness.tosa.validate import validate

_SPARE_CONDITIONS = 100
"""A candidate may test this many conditions beyond twice the original's. More may be endless."""


def _same_way(first: Result, other: Result) -> bool:
    """Say whether two failures look like one fault.

    Their causes must have the same name, but for what shrinking itself changes. A cause that blames
    the whole graph may come to blame an op. And a smaller case holds other evidence, so an op's
    wrong values may go from unexplained to explained, or back.
    """
    if (first.status, first.stage) != (other.status, other.stage):
        return False
    subject, _, kind = first.cause.partition("/")
    other_subject, _, other_kind = other.cause.partition("/")
    if subject != other_subject and subject != WHOLE_GRAPH:
        return False
    return kind == other_kind or (other.has_wrong_values and UNEXPLAINED in (kind, other_kind))


@dataclass
class Reduction:
    """The shrinking of one failing case. `trial` and `result` are the smallest failure so far."""

    run_cases: RunCases
    spec: TargetSpec
    """The keys of the target that fails. No candidate runs that they leave out."""
    case: Case
    trial: Trial
    result: Result
    tries: int = 0

    def __post_init__(self) -> None:
        self._first_result = self.result

    def run(self, seconds: float) -> bool:
        """Shrink for at most this long. Return False if the time ran out with candidates left."""
        deadline, seen = time.monotonic() + seconds, set()
        if self.trial.invalid or (
            self.trial.expect and not self._adopt_if_failing(replace(self.trial, expect={}))
        ):
            return True  # an expected refusal, or expected values, hold for this very graph only
        steps: list[Callable[[], Iterator[Trial]]] = [
            lambda: shrink.fewer_ops(self.trial, self.result.culprit),
            lambda: edits.simpler_structure(self.trial),
            lambda: edits.plainer_interface(self.trial),
            lambda: shrink.smaller_shapes(self.trial),
            lambda: shrink.plainer_attributes(self.trial),
            lambda: shrink.plainer_values(self.trial),
        ]
        most_conditions = 2 * (_conditions_tested(self.trial) or 0) + _SPARE_CONDITIONS
        # Each kind of step is repeated while it helps. Stop when all in a row have not.
        at, fruitless = 0, 0
        while fruitless < len(steps):
            to_beat = shrink.size(self.trial)
            # What the target makes a constant stays one, so that the reproducer fails anywhere.
            for candidate in (with_constants(one, self.spec.constants) for one in steps[at]()):
                if time.monotonic() > deadline:
                    return False
                if shrink.size(candidate) >= to_beat:
                    continue
                if (key := _fingerprint(candidate)) not in seen:
                    seen.add(key)
                    if _can_run(candidate, most_conditions) and self._adopt_if_failing(candidate):
                        fruitless = 0
                        break
            else:
                at, fruitless = (at + 1) % len(steps), fruitless + 1
        return True

    def _adopt_if_failing(self, trial: Trial) -> bool:
        """Run a candidate, and keep it if it fails in the same way. Say whether it did."""
        case = self.case
        fixed = FixedCase(
            test=case.test, name=case.name, path=case.path, checks=case.checks, fixed=trial
        )
        if narrowed_by(self.spec, fixed, in_suite=False):
            return False
        self.tries += 1
        [result] = self.run_cases([(fixed, self.result.target)])
        if kept := _same_way(self._first_result, result):
            self.trial, self.result = trial, result
        return kept

    def write(self, folder: Path, stem: str, llvm: int = LLVM) -> list[Path]:
        """Write the manifest and the MLIR reproducers, under a name that no file has yet.

        One reproducer is for IREE, and one for the `mlir-runner` of release `llvm`.
        """
        from tosa_harness.export.check_test import write_check_test
        from tosa_harness.export.runner_test import write_runner_test

        stem, endings = re.sub(r"\W+", "_", stem).strip("_"), (".yaml", ".mlir", ".runner.mlir")
        names = (f"{stem}_{number}" if number > 1 else stem for number in range(1, 1 << 30))
        name = next(n for n in names if not any(lexists(folder / f"{n}{end}") for end in endings))
        manifest, check_test, runner_test = (folder / f"{name}{end}" for end in endings)
        result, trial = self.result, self.trial
        said = f"{result.status} on {result.target} ({result.device}): {result.message}"
        comment = "".join(c if c.isprintable() else " " for c in said.partition("\n")[0])
        texts = {manifest: f"# {comment}\n{write_manifest(trial, 'reduced')}"}
        try:
            texts[check_test] = f"// {comment}\n{write_check_test(trial, 'reduced', llvm)}"
            texts[runner_test] = f"// {comment}\n{write_runner_test(trial, runner_test.name, llvm)}"
        except Unsupported as error:
            print(f"no MLIR reproducer: {error}")
        for path, text in texts.items():
            save(path, text.encode())
        return list(texts)


class _TooManyConditions(Exception):
    """Ends the oracle's run of a loop that may never end."""


def _conditions_tested(trial: Trial, most: float = math.inf) -> int | None:
    """Count the conditions of branches and loops in a run of the oracle, up to `most`.

    Return None if there are more, or if the trial is invalid or has no defined result.
    """
    tested = 0

    def truth(condition: Tensor) -> bool:
        nonlocal tested
        if (tested := tested + 1) > most:
            raise _TooManyConditions
        return bool(condition.item())

    try:
        validate(trial.graph, trial.inputs)
        if any(node.regions for node in trial.graph.nodes):
            replace(array_walker(results_of), truth=truth).run(trial.graph, trial.inputs)
    except (Refused, Unpredictable, Unsupported, _TooManyConditions):
        return None
    return tested


def _can_run(trial: Trial, most_conditions: int) -> bool:
    """Say whether a candidate is valid, and whether its loops still end."""
    graph = trial.graph
    is_empty = not graph.nodes or not graph.outputs
    return not is_empty and _conditions_tested(trial, most_conditions) is not None


def _fingerprint(trial: Trial) -> bytes:
    """Identify a trial, so that no candidate is run twice."""
    graph = trial.graph
    nodes = [(node.op, node.inputs, node.outputs, node.attrs) for node in graph.nodes]
    structure = [nodes, graph.types, graph.inputs, graph.outputs, graph.dynamic]
    digest = hashlib.sha256(repr(structure).encode())
    for tensor in (*trial.inputs.values(), *graph.constants.values()):
        digest.update(tensor.tobytes())
    return digest.digest()


def extent(trial: Trial) -> str:
    """Describe a trial's size, as in "2 ops (mul, add), largest tensor 1"."""
    graph = trial.graph
    ops = [node.op for _, node in graph.walk()]
    named = f" ({', '.join(ops)})" if len(ops) <= 4 else ""
    largest = max(
        (tensor_type.size for tensor_type in graph.types.values() if tensor_type.dtype != "shape"),
        default=0,
    )
    return f"{len(ops)} op{'s' * (len(ops) != 1)}{named}, largest tensor {largest}"
