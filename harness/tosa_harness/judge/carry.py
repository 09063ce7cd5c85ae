"""Bounds for a whole graph, carried from each operator's rule through those that follow it.

Every tensor becomes an interval. Each operator's record says how intervals pass through it:

- `monotonic` in each operand: the extremes lie at the corners.
- `narrowing`: the same, but for integers that wrap. `indexed`: the same, given certain indices.
  `pole`: the same, on either side of zero.
- `lipschitz`: the result moves no more than the operand.
- `multilinear`: the result moves no more than its magnitude does.
- `unknown`: any uncertainty in an operand leaves the result free.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product

import numpy as np

from tosa_harness.tosa.bounds import Bound, Tolerance, ulp
from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.execute import Walker
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import DType, Tensor, TensorType, flush_subnormals, round_to
from tosa_harness.tosa.validate import call_of

Widening = Callable[[Graph, Node], Tolerance | None]
RULE = "each op's bound, carried through the graph"
_FAR = 1e300
"""Stands for an interval's one infinite end, so that the bound still holds at the other."""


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


def bounds_before_rounding(
    graph: Graph,
    node: Node,
    values: Mapping[str, Tensor],
    rounded: Collection[str],
    widening: Widening,
) -> list[Bound]:
    """Bound a node for which each operand in `rounded` was any number that rounds to its value."""

    def operand(name: str) -> Interval:
        tensor, dtype = values[name], graph.types[name].dtype
        if name not in rounded or not dtype.is_float:
            return _given(tensor)
        wide = tensor.astype(np.float64)
        half = ulp(dtype, wide) / 2
        return Interval(tensor, (wide - half, wide + half))

    with np.errstate(all="ignore"):
        results = _through(graph, node, list(map(operand, node.inputs)), widening(graph, node))
        return list(map(_bound, results))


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
    free = _is_free(low, high)
    value = np.where((value == np.inf) & (low < high), low, value)
    value = np.where((value == -np.inf) & (low < high), high, value)
    above, below = _distance(value, high), _distance(-value, -low)
    expected = np.where(free & ~np.isfinite(value), 0, value)
    return Bound(RULE, expected, np.where(free, np.inf, above), np.where(free, np.inf, below))


def _distance(value: Tensor, end: Tensor) -> Tensor:
    """Return how far above a value an end lies, rounded so that their sum reaches it."""
    distance = np.where(end == value, 0, np.minimum(end - value, _FAR))
    return np.where(value + distance < end, np.nextafter(distance, np.inf), distance)


def _is_free(low: Tensor, high: Tensor) -> Tensor:
    """Mark the intervals that are infinite at both ends. They hold NaN too."""
    return (low == -np.inf) & (high == np.inf)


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
        if (
            bound.unsigned and bound.above is not None
        ):  # held as signed bits, which keep their order within each half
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
        return _moved(own, operands, tolerance)
    if carry == "unknown" or not _keeps_order(call, operands):
        settled = all(np.array_equal(*one.ends, equal_nan=True) for one in operands if one.ends)
        return _limits(own, tolerance) if settled else None
    choices = [
        _extremes(*pair, len(operands) == 1)
        for pair in zip(operands, call.operand_types, strict=True)
    ]
    # The operands of a list go to different places, so they can all take their ends together.
    corners = (
        product(*choices)
        if len(choices) <= 3
        else ([one[index % len(one)] for one in choices] for index in range(3))
    )
    found = [_limits(Evaluation(call.on(_alike(corner))), tolerance) for corner in corners]
    spans = [_hull(each) for each in zip(*found, strict=True)]
    if carry == "pole" and (ends := operands[0].ends):
        across = (ends[0] <= 0) & (ends[1] >= 0)
        spans = [
            (np.where(across, -np.inf, low), np.where(across, np.inf, high)) for low, high in spans
        ]
    return spans


def _extremes(operand: Interval, held: TensorType, alone: bool) -> list[Tensor]:
    """List the values of an operand at which an operator's limits can be farthest out."""
    if operand.ends is None or not held.dtype.is_float:
        return list(operand.ends or [operand.value])
    low, high = operand.ends
    found = [low, high]
    if (free := _is_free(low, high)).any():
        found.append(np.where(free, np.nan, low))
    if alone:  # a table may make zeros and infinities exact, but not their neighbours
        for end, other in ((low, high), (high, low)):
            if (tabled := ((end == 0) | np.isinf(end)) & (low != high)).any():
                inner = np.clip(np.nextafter(end, other), held.dtype.min, held.dtype.max)
                found.append(np.where(tabled, np.clip(inner, low, high), end))
    return found


def _alike(operands: Sequence[Tensor]) -> list[Tensor]:
    return [one if one.dtype.kind in "bi" else one.astype(np.float64) for one in operands]


def _keeps_order(call: Call, operands: list[Interval]) -> bool:
    if call.op.precision.carry == "indexed":
        return operands[1].ends is None
    if call.op.precision.carry != "narrowing":
        return True
    source, target = call.operand_types[0].dtype, call.types.output
    if call.op.unsigned_if:  # it saturates, but unsigned values are held as signed bits
        return not any(call.attrs[name] for name in call.op.unsigned_if.values())
    return target != "bool" and (source.is_float or target.is_float or target.bits >= source.bits)


def _hull(spans: Sequence[tuple[Tensor, Tensor]]) -> tuple[Tensor, Tensor]:
    """Join the corners' spans. A NaN at only some corners leaves the element free."""
    widths = [np.nan_to_num(high - low, posinf=0) for low, high in spans]
    widest = reduce(np.maximum, widths)
    # Just past a corner, a unit in the last place may be twice what it is there.
    slack = [np.minimum(width, widest - width) for width in widths]
    lows = [low - more for (low, _), more in zip(spans, slack, strict=True)]
    highs = [high + more for (_, high), more in zip(spans, slack, strict=True)]
    low, high = reduce(np.minimum, lows), reduce(np.maximum, highs)
    mixed = np.isnan(low) & ~np.isnan(reduce(np.fmin, lows))
    return np.where(mixed, -np.inf, low), np.where(mixed, np.inf, high)


def _moved(own: Evaluation, operands: list[Interval], tolerance: Tolerance | None) -> Spans | None:
    """Allow what the results can move, and the rule's error at the largest operands."""
    call, magnitude = own.call, own.call.op.precision.magnitude
    if magnitude and not call.types.output.is_float:
        return None
    sizes = [np.abs(operand.value.astype(np.float64)) for operand in operands]
    radii = [_radius(operand) for operand in operands]
    largest = call.on([size + radius for size, radius in zip(sizes, radii, strict=True)])
    moves = [radii[0]]
    if magnitude:
        local = {**call.attrs, "local_bound": True} if "local_bound" in call.attrs else call.attrs
        near, far = (magnitude(replace(one, attrs=local)) for one in (call.on(sizes), largest))
        moves = [b - a for a, b in zip(near, far, strict=True)]
    widest = own.bounds if own.bounds[0].above is None else Evaluation(largest).bounds
    errors = [0.0 if bound.above is None else bound.above for bound in widest]
    spans = []
    for (low, high), result, move, error in zip(
        _limits(own, tolerance), own.unrounded, moves, errors, strict=True
    ):
        low, high = np.minimum(low, result - error) - move, np.maximum(high, result + error) + move
        free = ~np.isfinite(move + error)
        spans.append((np.where(free, -np.inf, low), np.where(free, np.inf, high)))
    return spans


def _radius(operand: Interval) -> Tensor:
    if operand.ends is None:
        return np.zeros(operand.value.shape)
    value, (low, high) = operand.value.astype(np.float64), operand.ends
    radius = np.fmax(np.fmax(value - low, high - value), 0)
    return np.where(np.isnan(value) & (low < high), np.inf, radius)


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
    if not dtype.has_infinity:  # it overflows to NaN
        beyond = (low > dtype.max) | (high < dtype.min)
        lost |= ~beyond & ((high > dtype.max) | (low < dtype.min))
        low, high = np.where(beyond, np.nan, low), np.where(beyond, np.nan, high)
    low = np.where(lost | (low < dtype.min), -np.inf, np.fmin(low, wide))
    high = np.where(lost | (high > dtype.max), np.inf, np.fmax(high, wide))
    if dtype.may_flush:
        low = np.where((low > 0) & (low < dtype.normal_min), 0, low)
        high = np.where((high < 0) & (high > -dtype.normal_min), 0, high)
    return Interval(value, (low, high))
