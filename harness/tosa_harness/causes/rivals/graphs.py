"""Rival semantics for more than one op: a branch, a loop, or a pair of fused ops.

The other rivals change one operator. The guesses here run the oracle on a small graph that has been
changed, or whose conditions are answered wrongly.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from tosa_harness.causes.rivals.fitting import CANNOT_COMPUTE, reproduces
from tosa_harness.causes.sample import Sample
from tosa_harness.causes.symptoms import UNEXPLAINED, Pattern
from tosa_harness.tosa.execute import Walker
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_for
from tosa_harness.tosa.oracle import results_of
from tosa_harness.tosa.types import Tensor

_DROPS = "the results are those of dropping"
DROPS_BOTH = f"{_DROPS} both ops"
"""What `dropped_ops` says of a pair that has been folded into nothing."""
_NEAR = 0.02
"""The relative and the absolute error within which `_is_near` takes two results for the same."""
_MOST_CONDITIONS = 1000
"""A rival loop is stopped here, since a wrong turn may have made it endless."""


def control_flow_rival(sample: Sample) -> Pattern | None:
    """Find that a branch went the other way, or that a loop made a turn too many or too few."""
    difference, node = sample.difference, sample.difference.node
    if node is None or not node.regions or not set(node.inputs) <= set(difference.values):
        return None
    graph, operands = difference.graph, [difference.values[name] for name in node.inputs]
    position = node.outputs.index(difference.name)

    def run(answer: Callable[[int, bool], bool]) -> tuple[list[Tensor], int]:
        """Run the node, with `answer(number, value)` for each condition. Count the conditions."""
        asked = 0

        def truth(condition: Tensor) -> bool:
            nonlocal asked
            asked += 1
            return asked < _MOST_CONDITIONS and answer(asked, bool(condition.item()))

        results = Walker(results_of, lambda tensor: tensor, truth).step(graph, node, operands)
        return list(results), asked

    try:
        right, last = run(lambda _, value: value)
    except CANNOT_COMPUTE:
        return None
    guesses: dict[str, Callable[[int, bool], bool]]
    if record_for(graph, node).role == "branch":
        kind = "wrong-branch"
        guesses = {"the other branch": lambda number, value: value != (number == 1)}
    else:
        kind = "wrong-trip-count"
        guesses = {
            f"one more turn than the {last - 1} that it should make": lambda n, _: n <= last,
            f"one turn fewer than the {last - 1} that it should make": lambda n, _: n < last - 1,
        }
    for text, answer in guesses.items():
        try:
            results, _ = run(answer)
            given = [difference.values[name] for name in node.outputs]
            if reproduces(sample, results[position]) and all(map(_is_near, results, given)):
                return Pattern(kind, f"the results are those of {text}")
        except CANNOT_COMPUTE:
            continue
    for at, other in enumerate(right):
        if at != position and reproduces(sample, other):
            return Pattern(UNEXPLAINED, f"result {position} holds what belongs in result {at}")
    for at, other in enumerate(operands):
        if reproduces(sample, other):
            return Pattern(UNEXPLAINED, f"result {position} holds the op's operand {at}")
    return None


def _is_near(first: Tensor, second: Tensor) -> bool:
    """Compare a node's other results loosely, as no bound on them is at hand."""
    as_floats = [tensor.astype(np.float64) for tensor in (first, second)]
    return np.allclose(as_floats[0], as_floats[1], _NEAR, _NEAR, equal_nan=True)


def dropped_ops(sample: Sample, source: Node, reader: Node) -> str:
    """Say which of two ops a backend seems to have dropped, if the second gave the wrong tensor."""
    difference = sample.difference
    if difference.name not in reader.outputs or not source.inputs or sample.dtype == "bool":
        return ""
    for text, kept in (
        (DROPS_BOTH, ()),
        (f"{_DROPS} the first op", (reader,)),
        (f"{_DROPS} the second op", (source,)),
    ):
        try:
            result = _first_operand_through(difference.graph, source, kept, difference.values)
        except CANNOT_COMPUTE:
            continue
        if reproduces(sample, result):
            return text
    return ""


def _first_operand_through(
    graph: Graph, source: Node, kept: tuple[Node, ...], values: Mapping[str, Tensor]
) -> Tensor:
    """Pass the first operand of `source` through the `kept` op, if any, in place of the pair."""
    tensor = values[source.inputs[0]]
    for node in kept:
        inputs = tuple(source.inputs[0] if n in source.outputs else n for n in node.inputs)
        [tensor] = results_of(graph, replace(node, inputs=inputs), [values[n] for n in inputs])
    return tensor
