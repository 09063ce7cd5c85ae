"""Worst-case bounds for a whole graph, by interval arithmetic.

Every tensor becomes an interval for each element, which holds all that an implementation may
compute there: each operator may err as far as its rule allows, keep its result in a wider type,
overflow, or flush a subnormal. An output beyond its interval is certainly wrong. The intervals are
narrow for a few operators and accept nearly anything after many, so `spread.py` checks too.

In each operator's record, `Precision.propagation` says how an operand's error reaches the results.
A monotonic operator has its extremes at the *corners*: the combinations of its operands' ends.
Where `propagation` is `unknown`, an uncertain operand lets the result be anything, but for tests of
equality and operators that find the position of an extreme, which have narrower rules here. For an
elementwise operator, that holds only for the uncertain elements, as does a corner's broken REQUIRE.

An operator's *record* is the `Operator` object that defines it, and its *rule* is its precision
requirement. A `Bound` is what a rule allows: `above` and `below` are the errors around `expected`,
and `above` is None where the bits must match. An element is *free* if it may be anything. A
*tolerance* is extra error that the user allows a node.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product

import numpy as np

from tosa_harness.judge.rounding import (
    BY_ROUNDING,
    is_correctly_rounded,
    is_representable,
    onto_grid,
    with_local_bound,
)
from tosa_harness.judge.undefined import evaluate_where_defined, operands_by_element
from tosa_harness.judge.widening import Widening
from tosa_harness.tosa.bounds import Bound, Tolerance
from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.execute import Walker
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.microscaling import decode
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.record import Call, Operator
from tosa_harness.tosa.types import DType, Tensor, TensorType, flush_subnormals, saturate
from tosa_harness.tosa.validate import call_of

RULE = f"{BY_ROUNDING} at worst (each op's bound, carried through the graph)"
_FAR = 1e300
"""Stands for an interval's one infinite end, so that the bound still holds at the other."""

Ends = tuple[Tensor, Tensor]
"""The lowest and the highest value of each element. Infinite at both ends, it may be NaN too."""


@dataclass(frozen=True)
class Interval:
    """What a tensor may hold: one right value, in its element type, and the range around it."""

    value: Tensor
    ends: Ends | None = None
    """In fp64, for floats. None where `value` alone is right."""

    @classmethod
    def of(cls, tensor: Tensor) -> "Interval":
        """Return the interval of a known tensor, whose subnormals a backend may still flush."""
        dtype = next(dtype for dtype in DType if dtype.numpy == tensor.dtype)
        if flush_subnormals(dtype, tensor) is tensor:
            return cls(tensor)
        with np.errstate(all="ignore"):  # converting a signalling NaN
            wide = tensor.astype(np.float64)
            return _in_type(tensor, wide, wide, dtype)

    @property
    def wide_ends(self) -> Ends:
        """The ends in fp64, also for an integer or a certain value."""
        low, high = self.ends or (self.value, self.value)
        return low.astype(np.float64), high.astype(np.float64)

    def unbounded(self, dtype: DType) -> Tensor:
        """Mark the elements of which nothing is known. A bool that may be either is not one."""
        low, high = self.wide_ends
        if dtype.is_float or dtype == "bool":
            return _is_free(low, high)
        return (low <= dtype.min) & (high >= dtype.max)

    def as_bound(self) -> Bound:
        """Restate the interval as an expected value, with an error on either side."""
        if self.ends is None:
            return Bound("exact", self.value)
        if self.value.dtype == np.int64:  # fp64 would lose its low bits
            centre = Bound(RULE, self.value)
            below, above = (np.abs(centre.errors(end)) for end in self.ends)
            return replace(centre, above=above, below=below)
        value, (low, high) = self.value.astype(np.float64), self.wide_ends
        free = _is_free(low, high)
        # No distance can be measured from an infinity, so use the interval's other end.
        value = np.where((value == np.inf) & (low < high), low, value)
        value = np.where((value == -np.inf) & (low < high), high, value)
        above, below = _distance(value, high), _distance(-value, -low)
        expected = np.where(free & ~np.isfinite(value), 0, value)
        return Bound(RULE, expected, np.where(free, np.inf, above), np.where(free, np.inf, below))


class Undecided(Exception):
    """The condition of a branch or loop may be either true or false."""


def decided(condition: Interval) -> bool:
    """Return the value of a branch's or loop's condition, or raise `Undecided`."""
    if condition.ends:
        raise Undecided
    return bool(condition.value.item())


def propagate_bounds(
    graph: Graph, inputs: Mapping[str, Tensor | Interval], widening: Widening
) -> dict[str, Bound]:
    """Return what is allowed for each output. Where every op is exact, so is the bound."""

    def compute(region: Graph, node: Node, operands: list[Interval]) -> list[Interval]:
        return propagate_node(region, node, operands, widening(region, node))

    try:
        with np.errstate(all="ignore"):
            start = {n: v if isinstance(v, Interval) else Interval.of(v) for n, v in inputs.items()}
            outputs = Walker(compute, Interval.of, decided).run(graph, start)
            return {name: interval.as_bound() for name, interval in outputs.items()}
    except Undecided:
        return {n: Bound(RULE, np.zeros(graph.types[n].shape), np.inf) for n in graph.outputs}


def propagate_node(
    graph: Graph, node: Node, operands: list[Interval], tolerance: Tolerance | None
) -> list[Interval]:
    """Return the intervals of one node's results. Call it with numpy's warnings switched off."""
    call = call_of(graph, node, [operand.value for operand in operands])
    central = Evaluation(call)
    pairs = zip(operands, call.operand_types, strict=True)
    if any(operand.ends and declared.dtype.is_coded for operand, declared in pairs):
        ends = None  # codes are not in the order of their numbers
    elif any(operand.ends for operand in operands):
        try:
            ends = _from_uncertain(central, operands, tolerance)
        except Unpredictable:
            ends = None
        ends = ends or _where_certain(central, operands, tolerance)
    elif tolerance is None and all(bound.above is None for bound in central.bounds):
        # An exact operator on certain operands has certain results.
        return [Interval.of(result) for result in central.results]
    else:
        ends = _rule_ends(central, tolerance)
    return [
        _in_type(result, *(ends[index] if ends else _everything(declared)), declared.dtype)
        for index, (result, declared) in enumerate(zip(central.results, call.declared, strict=True))
    ]


def tests_equality(record: Operator) -> bool:
    """Say whether an operator is true only where its two operands are the very same number."""
    return (
        record.is_elementwise
        and record.is_discontinuous
        and record.precision.propagation == "unknown"
    )


def _distance(value: Tensor, end: Tensor) -> Tensor:
    """Return how far above a value an end lies, rounded so that their sum reaches it."""
    distance = np.where(end == value, 0, np.minimum(end - value, _FAR))
    return np.where(value + distance < end, np.nextafter(distance, np.inf), distance)


def _is_free(low: Tensor, high: Tensor) -> Tensor:
    """Mark the intervals that are infinite at both ends. They hold NaN too."""
    return (low == -np.inf) & (high == np.inf)


def _freed(where: Tensor, low: Tensor, high: Tensor) -> Ends:
    """Let the marked elements be anything."""
    return np.where(where, -np.inf, low), np.where(where, np.inf, high)


def _everything(tensor_type: TensorType) -> Ends:
    return np.full(tensor_type.shape, -np.inf), np.full(tensor_type.shape, np.inf)


def _rule_ends(evaluation: Evaluation, tolerance: Tolerance | None) -> list[Ends]:
    """Return the ends that an operator's own rule allows for each result, on certain operands."""
    found = []
    for bound, declared in zip(evaluation.bounds, evaluation.call.declared, strict=True):
        dtype = declared.dtype
        bound = tolerance.widen(bound, dtype) if tolerance else bound
        low, high = (np.asarray(end, np.float64) for end in bound.limits())
        if bound.is_inexact and is_correctly_rounded(bound, dtype):
            # A result that needs no rounding is the same in every wider type.
            exact = is_representable(bound.expected, dtype) & (abs(bound.expected) < dtype.max)
            low = np.where(exact, onto_grid(low, dtype, np.ceil), low)
            high = np.where(exact, onto_grid(high, dtype, np.floor), high)
        if dtype.is_float and bound.below is not None:
            # Near its type's largest value, CAST's range leaves out the unrounded result.
            low, high = np.minimum(low, bound.expected), np.maximum(high, bound.expected)
        if bound.unsigned and bound.above is not None:
            # The tensor holds signed bits, which keep their order only within each half.
            straddles = (low <= dtype.max) != (high <= dtype.max)
            wrap = np.where(low > dtype.max, 1 << dtype.bits, 0)
            low, high = _freed(straddles, low - wrap, high - wrap)
        found.append(_freed(bound.free, low, high))
    return found


def _from_uncertain(
    central: Evaluation, operands: list[Interval], tolerance: Tolerance | None
) -> list[Ends] | None:
    """Return the ends of each result, or None if the results may be anything.

    `central` is the operator's evaluation at the operands' `value`s.
    """
    call, propagation = central.call, central.call.op.precision.propagation
    if propagation in ("lipschitz", "multilinear"):
        return _by_movement(central, operands, tolerance)
    if propagation != "unknown" and _keeps_order(call, operands):
        return _by_corners(call, operands, tolerance)
    # If every interval is a single point, the operands are certain after all.
    if all(np.array_equal(*one.ends, equal_nan=True) for one in operands if one.ends):
        return _rule_ends(central, tolerance)
    if tests_equality(call.op):
        return [_equality_ends(*operands)]
    if propagation == "unknown" and call.op.is_discontinuous and not tolerance:
        # The other such operators give a position along an axis, as ARGMAX does.
        return [_position_ends(operands[0], central.results[0], call.axis)]
    return None


def _where_certain(
    central: Evaluation, operands: list[Interval], tolerance: Tolerance | None
) -> list[Ends] | None:
    """Hold an elementwise operator to its rule wherever its operands are certain."""
    by_element, uncertain = operands_by_element(central.call), np.zeros((), np.bool_)
    for index, operand in enumerate(operands):
        if operand.ends and (differ := operand.ends[0] < operand.ends[1]).any():
            if index not in by_element:
                return None
            uncertain = uncertain | differ
    return [_freed(uncertain, *ends) for ends in _rule_ends(central, tolerance)]


def _equality_ends(first: Interval, second: Interval) -> Ends:
    """Two elements may be equal if their intervals overlap, and must be if both are one point."""
    (low1, high1), (low2, high2) = first.wide_ends, second.wide_ends
    may = (low1 <= high2) & (low2 <= high1)
    return (may & (low1 == high1) & (low2 == high2)).astype(np.float64), may.astype(np.float64)


def _position_ends(operand: Interval, chosen: Tensor, axis: int) -> Ends:
    """The extreme along an axis may be any element whose interval overlaps the chosen one's."""
    low, high = operand.wide_ends
    at = np.expand_dims(chosen, axis)
    positions = np.indices(low.shape, sparse=True)[axis]
    free = _is_free(low, high)
    rivals = (low <= np.take_along_axis(high, at, axis)) & (
        high >= np.take_along_axis(low, at, axis)
    )
    rivals |= free | np.take_along_axis(free, at, axis) | (positions == at)
    # Among elements that are certainly equal, the operator's own choice holds.
    is_open = (rivals & (low < high)).any(axis)
    first = np.where(rivals, positions, np.inf).min(axis)
    last = np.where(rivals, positions, -np.inf).max(axis)
    return np.where(is_open, first, chosen), np.where(is_open, last, chosen)


def _keeps_order(call: Call, operands: list[Interval]) -> bool:
    """Say whether an operator is monotonic in this call, at least on each side of zero."""
    if call.op.precision.propagation == "indexed":
        # The second operand holds the indices, which must be certain.
        return operands[1].ends is None
    if call.op.precision.propagation != "narrowing":
        return True
    source, target = call.operand_types[0].dtype, call.types.output
    if any(call.attrs[name] for name in call.op.unsigned_if.values()):
        return False  # unsigned values are stored as signed bits
    if not call.op.is_discontinuous:  # it saturates
        return True
    # A cast keeps order unless it wraps an integer into fewer bits.
    return target == "bool" or source.is_float or target.is_float or target.bits >= source.bits


def _by_corners(call: Call, operands: list[Interval], tolerance: Tolerance | None) -> list[Ends]:
    """Evaluate a monotonic operator at each combination of its operands' extremes."""
    choices = [
        _extremes(operand, tensor_type.dtype, is_only_operand=len(operands) == 1)
        for operand, tensor_type in zip(operands, call.operand_types, strict=True)
    ]
    # More than three operands must be a list, as CONCAT's are. Its tensors go to different parts of
    # the result, so they can all take their ends together, which avoids an exponential number of
    # corners.
    corners = (
        product(*choices)
        if len(choices) <= 3
        else ([one[index % len(one)] for one in choices] for index in range(3))
    )
    found, free = [], np.zeros((), np.bool_)
    for corner in corners:
        evaluation, undefined = evaluate_where_defined(call.on(corner), call.operands)
        found.append(_rule_ends(evaluation, tolerance))
        free = free | undefined
    propagation = call.op.precision.propagation
    if propagation == "pole" or (propagation == "narrowing" and call.types.output == "bool"):
        # Between the ends may lie zero: the pole, or the one number that is cast to false.
        low, high = operands[0].wide_ends
        free = free | (low <= 0) & (high >= 0) & ((low < high) | (propagation == "pole"))
    ends = [_hull(each) for each in zip(*found, strict=True)]
    return [_freed(free, *each) for each in ends] if free.any() else ends


def _extremes(operand: Interval, dtype: DType, is_only_operand: bool) -> list[Tensor]:
    """List the values of an operand at which an operator's limits can be farthest out."""
    if not dtype.is_float:
        return list(operand.ends or [operand.value])
    if operand.ends is None:
        return [operand.value.astype(np.float64)]
    low, high = operand.ends
    found = [low, high]
    if (free := _is_free(low, high)).any():
        # A finite value too, as a product with zero is NaN at both of these ends.
        found += [np.where(free, inner, low) for inner in (np.nan, 1.0)]
    if is_only_operand:
        # The specification makes some results exact at zeros and infinities, but not beside them.
        for end, other in ((low, high), (high, low)):
            if (special := ((end == 0) | np.isinf(end)) & (low != high)).any():
                inner = np.clip(np.nextafter(end, other), dtype.min, dtype.max)
                found.append(np.where(special, np.clip(inner, low, high), end))
    return found


def _hull(corners: Sequence[Ends]) -> Ends:
    """Join the results at the corners. A NaN at only some corners leaves the element free."""
    widths = [np.nan_to_num(high - low, posinf=0) for low, high in corners]
    widest = reduce(np.maximum, widths)
    # The allowed error doubles at each power of two, so a point just inside the interval may be
    # allowed farther out than the corner beside it. Each corner therefore gets up to its own width
    # again, but never more than makes it as wide as the widest.
    slack = [np.minimum(width, widest - width) for width in widths]
    lows = [low - more for (low, _), more in zip(corners, slack, strict=True)]
    highs = [high + more for (_, high), more in zip(corners, slack, strict=True)]
    low, high = reduce(np.minimum, lows), reduce(np.maximum, highs)
    # `minimum` gives NaN if any corner has one, and `fmin` only if all do.
    return _freed(np.isnan(low) & ~np.isnan(reduce(np.fmin, lows)), low, high)


def _by_movement(
    central: Evaluation, operands: list[Interval], tolerance: Tolerance | None
) -> list[Ends] | None:
    """Allow as much as the results can move, and the rule's error at the largest operands.

    A `lipschitz` result moves no farther than its operand. For a `multilinear` one, `magnitude`
    computes the operator with every term positive, and the result moves no farther than that does
    when each operand grows by its radius. Integer sums of uncertain terms get no bound.
    """
    call, magnitude = central.call, central.call.op.precision.magnitude
    if magnitude and not call.types.output.is_float:
        return None
    pairs = list(zip(operands, call.operand_types, strict=True))
    sizes = [np.abs(decode(declared.dtype, operand.value)) for operand, declared in pairs]
    radii = [_radius(operand) for operand in operands]
    grown = [size + radius for size, radius in zip(sizes, radii, strict=True)]
    for index, (operand, declared) in enumerate(pairs):
        if declared.dtype == "shape":
            sizes[index] = grown[index] = operand.value
    largest = call.on(grown)
    moves = [radii[0]]
    if magnitude:
        near, far = (magnitude(with_local_bound(one)) for one in (call.on(sizes), largest))
        moves = [b - a for a, b in zip(near, far, strict=True)]
    widest = central.bounds if central.bounds[0].above is None else Evaluation(largest).bounds
    found = []
    for (low, high), result, move, bound in zip(
        _rule_ends(central, tolerance), central.unrounded, moves, widest, strict=True
    ):
        error = 0.0 if bound.above is None else bound.above
        low, high = np.minimum(low, result - error) - move, np.maximum(high, result + error) + move
        found.append(_freed(~np.isfinite(move + error), low, high))
    return found


def _radius(operand: Interval) -> Tensor:
    """Return how far each element may lie from its `value`."""
    if operand.ends is None:
        return np.zeros(operand.value.shape)
    value, (low, high) = operand.value.astype(np.float64), operand.ends
    radius = np.fmax(np.fmax(value - low, high - value), 0)
    return np.where(np.isnan(value) & (low < high), np.inf, radius)


def _in_type(value: Tensor, low: Tensor, high: Tensor, dtype: DType) -> Interval:
    """Make an interval of an element type: floats may overflow or flush, and integers are whole.

    A float's interval keeps the values beyond the type's range, which a wider type can hold.
    """
    if not dtype.is_float:
        low, high = np.ceil(np.maximum(low, dtype.min)), np.floor(np.minimum(high, dtype.max))
        if np.array_equal(low, high):
            return Interval(value)
        # A certain element takes its own value, of which fp64 may have lost the low bits.
        least, most = (np.where(low == high, value, saturate(dtype, end)) for end in (low, high))
        return Interval(value, (least, most))
    wide = value.astype(np.float64)
    # A NaN end beside a value that is a number leaves the element free. The last test keeps out the
    # ends -inf and inf, whose sum is NaN too.
    free = np.isnan(low + high) & ~np.isnan(wide) & (low != -high)
    if not dtype.has_infinity:  # such a type overflows to NaN
        free |= (high > dtype.max) | (low < dtype.min)
    low = np.where(free | (low < dtype.min), -np.inf, np.fmin(low, wide))
    high = np.where(free | (high > dtype.max), np.inf, np.fmax(high, wide))
    if dtype.may_flush:
        low = np.where((low > 0) & (low < dtype.normal_min), 0, low)
        high = np.where((high < 0) & (high > -dtype.normal_min), 0, high)
    return Interval(value, (low, high))
