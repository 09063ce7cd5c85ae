"""The features that are timed, each with its command and the writer of its input."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from benchmarks.scaling import inputs


class Feature(NamedTuple):
    name: str
    size: int
    """N, chosen so that the run at 10 N takes a few seconds."""
    write: Callable[[int], None]
    command: str
    exit_code: int = 0


RUN = "run --jobs=1"
RIGHT, WRONG = f"{RUN} --target=right", f"{RUN} --target=wrong"
ON_LARGE_TENSORS = "run --jobs=0 --target=right"
"""With a worker, the tiny run's peak memory would be the parent's, and the others' the worker's."""
EXPECT = f"{ON_LARGE_TENSORS} suite/t.mlir --input=t0=x.npy --expect=output=y.npy"
FUZZ = "fuzz --jobs=1 --target=right --seed=1 --cases=10 --max-ops={size}"
MUTATE = "mutate --mutator=rewrites --count={size} suite"

FEATURES = [
    Feature("judging a float graph of N ops", 800, inputs.float_chain, RIGHT),
    Feature(
        "a float graph of N ops, with noisy runs",
        100,
        inputs.float_chain,
        f"{RUN} --target=varying",
    ),
    Feature(
        "a wide graph of N strands, with noisy runs",
        100,
        inputs.wide_graph,
        f"{RUN} --target=varying",
    ),
    Feature(
        "a wide graph of N strands, with a fused fault",
        8,
        inputs.wide_graph,
        f"{RUN} --target=fusing",
        1,
    ),
    Feature(
        "a wide graph of N strands, reduced",
        200,
        inputs.wide_graph,
        "reduce t --jobs=1 --target=wrong",
    ),
    Feature(
        "a wide graph of N strands, exported",
        10,
        inputs.wide_graph,
        "export --format=runner -o out",
    ),
    Feature("judging a loop of N turns", 200, inputs.loop, RIGHT),
    Feature("--expect of N rows of 1,024", 400, inputs.expected_output, EXPECT),
    Feature("explaining N failures", 100, inputs.cases, WRONG, 1),
    Feature("one wrong op among N ops", 1000, inputs.chain_with_one_abs, WRONG, 1),
    Feature(
        "a fused fault among N ops", 300, inputs.chain_with_one_abs, f"{RUN} --target=fusing", 1
    ),
    Feature("a list file of N entries", 1000, inputs.listed_cases, "check"),
    Feature("a run with N xfail entries", 100, inputs.listed_cases, WRONG),
    Feature("triage --write of N results", 2000, inputs.results, "triage new.jsonl --write"),
    Feature(
        "report --baseline of N results",
        4000,
        inputs.results,
        "report new.jsonl --baseline=old.jsonl",
        1,
    ),
    Feature(
        "the HTML report of N results", 4000, inputs.results, "report new.jsonl --report=r.html", 1
    ),
    Feature("conformance of N results", 4000, inputs.results, "conformance new.jsonl", 1),
    Feature(
        "coverage --spec=1.1 of N results", 4000, inputs.results, "coverage --spec=1.1 new.jsonl"
    ),
    Feature("FileCheck on N lines of code", 10000, inputs.code_checks, RIGHT),
    Feature("pack of N cases", 200, inputs.cases, "pack --target=batch -o pack"),
    Feature("judge of N cases", 200, inputs.answered_pack, "judge pack --jobs=1"),
    Feature("a batch of N cases", 100, inputs.cases, f"{RUN} --target=batch"),
    Feature(
        "takes and returns, with N groups", 300, inputs.chain_of_groups, f"{RUN} --target=narrow"
    ),
    Feature("transform of N strands", 200, inputs.transformed_graph, RUN),
    Feature("finding the pass among N passes", 400, inputs.passes, RUN, 1),
    Feature(
        "export --format=runner of N ops",
        20,
        inputs.float_chain,
        "export --format=runner -o out",
    ),
    Feature("an MLIR file of N parts", 300, inputs.mlir_parts, RIGHT),
    Feature("dynamic dimensions through N ops", 1000, inputs.dynamic_chain, RIGHT),
    Feature("a sketch of N strands", 400, inputs.strands, RIGHT),
    Feature("a sketch of N formulas", 40, inputs.formulas, RIGHT),
    Feature("fuzz, 10 graphs of up to N ops", 20, inputs.nothing, FUZZ),
    Feature("reduce of N ops", 1000, inputs.chain_with_one_abs, "reduce t --jobs=1 --target=wrong"),
    Feature("mutate of N rewrites", 30, inputs.pairs, MUTATE),
    Feature("a chain of N shape operators", 600, inputs.shape_chain, RIGHT),
    Feature(
        "block-scaled .mlir of N rows of 1,024",
        1000,
        partial(inputs.block_scaled, ".mlir"),
        ON_LARGE_TENSORS,
    ),
    Feature(
        "block-scaled .tosa of N rows of 1,024",
        1000,
        partial(inputs.block_scaled, ".tosa"),
        ON_LARGE_TENSORS,
    ),
    Feature(
        "block-scaled .npy of N rows of 1,024",
        1000,
        partial(inputs.block_scaled, ".npy"),
        f"{ON_LARGE_TENSORS} suite/t.tosa --input=x=x.npy",
    ),
]
