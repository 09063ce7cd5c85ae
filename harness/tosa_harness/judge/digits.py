"""The limit on how far rounding may excuse a graph that misses its expected values.

What rounding explains (`spread.py`) is measured on the graph itself. A graph that cancels large
terms, as `E[x^2] - E[x]^2` does, so earns a wide allowance, within which expected values confirm
little. Whatever rounding explains, about half the digits of the expected floats must be met.

This is a demand on the graph and not on the backend, which may legally be far less accurate than
the oracle. So an element passes if either of the two meets it.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tosa_harness.judge.end_to_end import same_bits
from tosa_harness.judge.oracle_run import run_oracle
from tosa_harness.judge.spread import Spread, sizes_of
from tosa_harness.judge.verdict import Difference, Values
from tosa_harness.tosa.bounds import Bound, outside, ulp
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_for
from tosa_harness.tosa.types import DType, Tensor

HALF_THE_DIGITS = "the expected values, to about half the digits of the graph's floats"
_SHARE_OF_OUTLIERS = 0.1
_ROOM_OF_OUTLIERS = 4
"""That share of an output's elements may err this many times as far. A sound transformer in f16
has a few elements that are twice as far."""


def lost_digits(
    spread: Spread, expected: Mapping[str, Tensor], outputs: Values
) -> Difference | None:
    """Return the first float output in which both backend and oracle are far from `expected`.

    Infinities and NaNs have no digits, and are left to the other checks.
    """
    oracle, graph = spread.rounded, spread.rounded.graph
    for name, values in expected.items():
        dtype, actual = graph.types[name].dtype, outputs[name]
        if not dtype.is_float or same_bits(values, actual):
            continue
        with np.errstate(all="ignore"):
            usual = _half_the_digits(graph, values.astype(np.float64), dtype)
            is_finite = np.isfinite(actual) & np.isfinite(values)
        widest = replace(usual, above=usual.reach * _ROOM_OF_OUTLIERS)
        for bound, most in ((usual, _SHARE_OF_OUTLIERS * actual.size), (widest, 0)):
            wrong = is_finite & outside(bound, actual, dtype)
            if wrong.any():
                wrong &= outside(bound, oracle.outputs[name], dtype)
            if np.count_nonzero(wrong) > most:
                known = {**graph.known_values(), **oracle.inputs, **outputs}
                difference = Difference(graph, name, bound, actual, wrong, known)
                return None if _jumps(spread) else difference
    return None


def _half_the_digits(graph: Graph, expected: Tensor, dtype: DType) -> Bound:
    """Allow a share of each element's size, or of the tensor's median size if that is more.

    The share is the square root of the step of the graph's coarsest float type.
    """
    regions = {graph, *(region for region, _ in graph.walk())}
    dtypes = {one.dtype.value_type for region in regions for one in region.types.values()}
    bits = min(one.fraction_bits for one in dtypes if one.is_float)
    sizes = sizes_of(expected)
    # A subnormal has fewer digits than its type, so it is allowed a few steps.
    room = np.maximum(sizes * 2 ** (-bits / 2), 4 * ulp(dtype, sizes))
    return Bound(HALF_THE_DIGITS, expected, room)


def _jumps(spread: Spread) -> bool:
    """Say whether rounding can carry a value across a threshold, such as FLOOR's or ARGMAX's.

    Whoever computed the expected values may have fallen on the other side, with any effect.
    """
    graph = spread.rounded.graph
    stepping = [(region, node) for region, node in graph.walk() if _has_steps(region, node)]
    if any(region is not graph for region, _ in stepping):  # those results cannot be watched
        return True
    names = {name for _, node in stepping for name in node.outputs}
    if not names:
        return False
    exposing = graph.exposing([name for name in graph.intermediates if name in names])
    watched = Spread(run_oracle(exposing, spread.rounded.inputs), spread.oracle.widening)
    for bounds in watched.candidates():
        for name in names:
            dtype, bound = graph.types[name].dtype, bounds[name]
            with np.errstate(all="ignore"):
                room = _half_the_digits(graph, bound.expected, dtype).reach if dtype.is_float else 0
            if np.any(bound.reach > room):
                return True
    return False


def _has_steps(graph: Graph, node: Node) -> bool:
    """Say whether an operator's result moves in steps that are larger than a float's rounding."""
    record, dtypes = record_for(graph, node), [graph.types[name].dtype for name in node.outputs]
    if record.runs_on_host or record.is_constant or "shape" in dtypes:
        return False
    if record.precision.propagation == "narrowing":  # CAST and RESCALE
        return not dtypes[0].is_float
    return record.is_discontinuous
