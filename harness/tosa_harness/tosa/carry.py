"""Bounds for a whole graph, carried from each operator's rule through those that follow it.

Every tensor becomes an interval. Each operator's record says how intervals pass through it:

- `monotonic` in each operand: the extremes lie at the corners.
- `narrowing`: the same, but for integers that wrap. `indexed`: the same, given certain indices.
  `pole`: the same, on either side of zero.
- `lipschitz`: the result moves no more than the operand.
- `multilinear`: the result moves no more than its magnitude does.
- `unknown`: any uncertainty in an operand leaves the result free.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product

import numpy as np

from tosa_harness.tosa.bounds import Bound, Tolerance
from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.execute import Walker
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import DType, Tensor, TensorType, flush_subnormals, round_to
from tosa_harness.tosa.validate import call_of

Widening = Callable[[Graph, Node], Tolerance | None]
RULE = "each op's bound, carried through the graph"


@dataclass(frozen=True)
class Interval:
    """The oracle's own value, and the ends of what else is allowed: in fp64, for floats."""

    value: Tensor
    ends: tuple[Tensor, Tensor] | None = None


class _Undecided(Exception):
    """A condition of control flow may go either way."""


def carried_bounds(
    graph: Graph, inputs: Mapping[str, Tensor], widening: Widening
) -> dict[str, Bound]:
    """Return what is allowed for each output. Where every op is exact, so is the bound."""

    def compute(region: Graph, node: Node, operands: list[Interval]) -> list[Interval]:
        return _through(region, node, operands, widening(region, node))

    try:
        with np.errstate(all="ignore"):
            start = {name: _given(tensor) for name, tensor in inputs.items()}
            outputs = Walker(compute, _given, _truth).run(graph, start)
            return {name: _bound(interval) for name, interval in outputs.items()}
    except _Undecided:
        return {n: Bound(RULE, np.zeros(graph.types[n].shape), np.inf) for n in graph.outputs}


def _given(tensor: Tensor) -> Interval:
    dtype = next(dtype for dtype in DType if dtype.numpy == tensor.dtype)
    if flush_subnormals(dtype, tensor) is tensor:
        return Interval(tensor)
    wide = tensor.astype(np.float64)
    return _settled(tensor, wide, wide, dtype)


def _truth(condition: Interval) -> bool:
    if condition.ends:
        raise _Undecided
    return bool(condition.value.item())


def _bound(interval: Interval) -> Bound:
    if interval.ends is None:
        return Bound("exact", interval.value)
    value = interval.value.astype(np.float64)
    low, high = (end.astype(np.float64) for end in interval.ends)
    above = np.where(high == value, 0, high - value)
    below = np.where(low == value, 0, value - low)
    free = np.isinf(above) | np.isinf(below) | np.isinf(low) & (low == -high)
    return Bound(
        RULE, np.where(free & np.isnan(value), 0, value), np.where(free, np.inf, above), below
    )


def _through(
    graph: Graph, node: Node, operands: list[Interval], tolerance: Tolerance | None
) -> list[Interval]:
    call = call_of(graph, node, [operand.value for operand in operands])
    own = Evaluation(call)
    if any(operand.ends for operand in operands):
        try:
            spans = _spans(own, operands, tolerance)
        except Unpredictable:
            spans = None
    elif tolerance is None and all(bound.above is None for bound in own.bounds):
        return [_given(result) for result in own.results]
    else:
        spans = _limits(own, tolerance)
    return [
        _settled(result, *(spans[index] if spans else _everything(held)), held.dtype)
        for index, (result, held) in enumerate(zip(own.results, call.declared, strict=True))
    ]


Spans = list[tuple[Tensor, Tensor]]


def _limits(evaluation: Evaluation, tolerance: Tolerance | None) -> Spans:
    spans = []
    for bound, held in zip(evaluation.bounds, evaluation.call.declared, strict=True):
        bound = tolerance.widen(bound, held.dtype) if tolerance else bound
        low, high = (np.asarray(end, np.float64) for end in bound.limits())
        if bound.unsigned:  # held as signed bits, which keep their order within each half
            straddles = (low <= held.dtype.max) != (high <= held.dtype.max)
            wrap = np.where(low > held.dtype.max, 1 << held.dtype.bits, 0)
            low, high = (
                np.where(straddles, -np.inf, low - wrap),
                np.where(straddles, np.inf, high - wrap),
            )
        spans.append((np.where(bound.free, -np.inf, low), np.where(bound.free, np.inf, high)))
    return spans


def _spans(own: Evaluation, operands: list[Interval], tolerance: Tolerance | None) -> Spans | None:
    call, carry = own.call, own.call.op.precision.carry
    if carry in ("lipschitz", "multilinear"):
        moves = _moves(call, operands)
        if moves is None:
            return None
        pairs = zip(_limits(own, tolerance), moves, strict=True)
        return [(low - move, high + move) for (low, high), move in pairs]
    if carry == "unknown" or not _keeps_order(call, operands):
        return None
    choices = [operand.ends or (operand.value,) for operand in operands]
    # The operands of a list go to different places, so only the two extreme corners matter.
    corners = (
        product(*choices) if len(choices) <= 3 else ([c[end] for c in choices] for end in (0, -1))
    )
    found = [_limits(Evaluation(call.on(_alike(corner))), tolerance) for corner in corners]
    spans = [_hull(each) for each in zip(*found, strict=True)]
    if carry == "pole" and (ends := operands[0].ends):
        across = (ends[0] <= 0) & (ends[1] >= 0) & (ends[0] != ends[1])
        spans = [
            (np.where(across, -np.inf, low), np.where(across, np.inf, high)) for low, high in spans
        ]
    return spans


def _alike(operands: Sequence[Tensor]) -> list[Tensor]:
    return [one if one.dtype.kind in "bi" else one.astype(np.float64) for one in operands]


def _keeps_order(call: Call, operands: list[Interval]) -> bool:
    if call.op.precision.carry == "indexed":
        return operands[1].ends is None
    if call.op.precision.carry != "narrowing":
        return True
    source, target = call.operand_types[0].dtype, call.types.output
    if call.op.name == "rescale":
        return not (call.input_unsigned or call.output_unsigned)
    return target != "bool" and (source.is_float or target.is_float or target.bits >= source.bits)


def _hull(spans: Sequence[tuple[Tensor, Tensor]]) -> tuple[Tensor, Tensor]:
    """Join the corners' spans. A NaN at only some corners leaves the element free."""
    lows, highs = zip(*spans, strict=True)
    low, high = reduce(np.minimum, lows), reduce(np.maximum, highs)
    mixed = np.isnan(low) & ~np.isnan(reduce(np.fmin, lows))
    return np.where(mixed, -np.inf, low), np.where(mixed, np.inf, high)


def _moves(call: Call, operands: list[Interval]) -> list[Tensor] | None:
    """Bound how far the results can move from those of the oracle's own operands."""
    values = [operand.value.astype(np.float64) for operand in operands]
    radii = [
        np.fmax(np.fmax(value - operand.ends[0], operand.ends[1] - value), 0) if operand.ends else 0
        for operand, value in zip(operands, values, strict=True)
    ]
    magnitude = call.op.precision.magnitude
    if magnitude is None:
        return [np.asarray(radii[0])]
    if not call.types.output.is_float:
        return None
    if "local_bound" in call.attrs:
        call = replace(call, attrs={**call.attrs, "local_bound": True})
    near = magnitude(call.on([np.abs(value) for value in values]))
    far = magnitude(call.on([np.abs(v) + radius for v, radius in zip(values, radii, strict=True)]))
    return [np.nan_to_num(b - a, nan=np.inf, posinf=np.inf) for a, b in zip(near, far, strict=True)]


def _everything(held: TensorType) -> tuple[Tensor, Tensor]:
    return np.full(held.shape, -np.inf), np.full(held.shape, np.inf)


def _settled(value: Tensor, low: Tensor, high: Tensor, dtype: DType) -> Interval:
    """Make an interval of an element type: floats may overflow or flush, and integers are whole."""
    if not dtype.is_float:
        low, high = np.ceil(np.maximum(low, dtype.min)), np.floor(np.minimum(high, dtype.max))
        if np.array_equal(low, high):
            return Interval(value)
        return Interval(value, (round_to(dtype, low), round_to(dtype, high)))
    wide = value.astype(np.float64)
    lost = np.isnan(low + high) & ~np.isnan(wide) & (low != -high)
    low = np.where(lost | (low < dtype.min), -np.inf, np.fmin(low, wide))
    high = np.where(lost | (high > dtype.max), np.inf, np.fmax(high, wide))
    if dtype.may_flush:
        low = np.where((low > 0) & (low < dtype.normal_min), 0, low)
        high = np.where((high < 0) & (high > -dtype.normal_min), 0, high)
    return Interval(value, (low, high))
