"""Noisy runs: the oracle's arithmetic over a whole graph, with errors such as a backend may make.

Each run has a `Style`, and moves every inexact result by seeded noise. The noise is larger than
a real backend's, by `AMPLIFICATION`, so that a few dozen runs reach whatever a real backend can:
both sides of a comparison, of a rounding to a whole number, or of a loop's exit. `spread.py` turns
the outputs of these runs into a bound. All floats are computed and kept in fp64.

The oracle is our numpy implementation of TOSA. An operator's *rule* is its precision requirement in
the specification, and a `Bound` is the error that the rule allows. A *tolerance* is extra error
that a user allows an operator.
"""

import math
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from tosa_harness.judge.intervals import tests_equality
from tosa_harness.judge.rounding import (
    dot_product_deviation,
    is_correctly_rounded,
    is_float_dot_product,
    is_representable,
    only_rounds,
    onto_grid,
)
from tosa_harness.judge.undefined import evaluate_where_defined
from tosa_harness.judge.widening import Widening
from tosa_harness.tosa.bounds import Bound, Tolerance, binade
from tosa_harness.tosa.execute import Walker
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.microscaling import flush_blocks
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.pieces import in_pieces
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import DType, Tensor, round_to, unsigned
from tosa_harness.tosa.validate import call_of

AMPLIFICATION = 2.0
"""How many times the error that an elementwise operator's rule allows the noise is."""
_BIAS_AMPLIFICATION = 1.25
"""The same for errors that all have one sign. They add up, and no chance can make them larger."""
_DOT_PRODUCT_AMPLIFICATION = 1.5
"""How many times a dot product's usual error the noise is. It is random in size, unlike the other
noise, and so reaches further in some runs."""
_SHARE_OF_NODES = 0.4
"""The share of its nodes at which a run with `extremes` turns results into zeros or tiny values."""
_TINY = 2.0**-40
"""The factor that makes a result tiny: so near to zero that its reciprocal is huge, yet finite."""

Path = tuple[bool, ...]
"""The way through a graph's branches and loops: the value of each condition, in order."""
Signs = Literal["random", "uniform", "by_value", "up", "down", "outwards", "inwards", "by_operator"]


@dataclass(frozen=True)
class Style:
    """The kind of implementation that one run imitates."""

    signs: Signs | None = "random"
    """How each error's sign is chosen. With `uniform`, its size is random too. With `by_value`,
    equal results get equal errors, and with `by_operator`, all errors of one kind of operator have
    one sign. None adds no error."""
    storage: Literal["wide", "own", "mixed"] = "wide"
    """Whether intermediates stay unrounded, are rounded to their own types, or are rounded for
    some of their readers only, as when a compiler fuses one reader."""
    flushes: bool = False
    overflows_f32: bool = False
    """Whether wide intermediates overflow as f32 does."""
    extremes: Literal["", "zero", "tiny"] = ""
    """If set, the run also tries rare events that noise alone would step over. A result that noise
    carries across zero becomes zero, or tiny; operands that it carries past each other become
    equal; and a result for which the rule has no bound becomes any number, or NaN."""


NOISELESS = Style(signs=None)
_FIRST_STYLES = (
    *[Style()] * 4,
    *(Style(signs, "own") for signs in ("up", "down", "outwards", "inwards")),
)
_LATER_STYLES: tuple[tuple[Signs, Literal["wide", "own", "mixed"]], ...] = (
    ("random", "wide"),
    ("random", "mixed"),
    ("by_value", "wide"),
    ("by_operator", "own"),
    ("by_value", "mixed"),
    ("uniform", "wide"),
    ("uniform", "own"),
)


def style_of(number: int) -> Style:
    """Return the style of a run. The first runs are the plain ones, which most backends match."""
    if number < len(_FIRST_STYLES):
        return _FIRST_STYLES[number]
    # A quarter of the runs flush, and two in five overflow as f32. The periods 3, 4, 5 and 7 have
    # no common factor, so that every combination comes up.
    signs, storage = _LATER_STYLES[number % len(_LATER_STYLES)]
    extremes: tuple[Literal["", "zero", "tiny"], ...] = ("", "zero", "tiny")
    return Style(signs, storage, number % 4 == 0, number % 5 < 2, extremes[number % 3])


class TooLong(Exception):
    """Noise keeps a loop from ending."""


@dataclass
class NoisyOracle:
    """Makes the runs of one graph on one set of inputs, and keeps what they can share.

    Make the `NOISELESS` run first: the runs with `extremes` compare their results with its.
    """

    graph: Graph
    inputs: Mapping[str, Tensor]
    widening: Widening
    most_steps: int
    """A run that would compute more operators than this raises `TooLong`."""
    errs_when_exact: bool = False
    """Whether a sum, product or cast that needs no rounding may still be one step off."""
    frees_undefined: bool = False
    """Whether an element that breaks a REQUIRE takes an arbitrary value, and the run goes on."""
    noiseless_signs: dict[tuple[Node, int, int], Tensor] = field(default_factory=dict)
    """By node, by how often the node has run before, and by the index of the result."""
    deviations: dict[Node, list[Tensor]] = field(default_factory=dict)
    """For the dot products outside regions, as the estimate costs more than the operator does."""

    def run(self, style: Style, seed: int, path: Path | None) -> tuple[dict[str, Tensor], Path]:
        """Return a run's outputs and the path that it took, which `path` forces if it is given.

        Raises `Unpredictable` if the noise breaks a REQUIRE.
        """
        taken: list[bool] = []

        def truth(condition: Tensor) -> bool:
            taken.append(bool(condition.item()) if path is None else path[len(taken)])
            return taken[-1]

        walker = Walker(_Run(self, style, seed).compute, lambda tensor: tensor, truth)
        with np.errstate(all="ignore"):
            outputs = walker.run(self.graph, self.inputs)
        return outputs, tuple(taken)


class _Run:
    """The state of one noisy run. `compute` gives each operator's results."""

    def __init__(self, oracle: NoisyOracle, style: Style, seed: int) -> None:
        self.oracle, self.style, self.seed = oracle, style, seed
        self.random = np.random.default_rng(seed)
        self.visits: Counter[Node] = Counter()
        self.steps = 0

    def compute(self, region: Graph, node: Node, operands: list[Tensor]) -> Sequence[Tensor]:
        self.steps += 1
        self.visits[node] += 1
        if self.steps > self.oracle.most_steps:
            raise TooLong
        operands = [
            self._as_read(operand, region.types[name].dtype, name in region.constants)
            for name, operand in zip(node.inputs, operands, strict=True)
        ]
        call = call_of(region, node, operands)
        if not self.oracle.frees_undefined:
            # Noise, like flushing, can take an operand just outside its operator's domain.
            # `flushed` skips the checks of that domain.
            return self._results(region, node, call, Evaluation(call, flushed=True))
        ones = [np.ones(())] * len(operands)
        evaluation, undefined = evaluate_where_defined(call, ones)
        results = self._results(region, node, call, evaluation)
        if not undefined.any():
            return results
        return [
            np.where(undefined, self._arbitrary(result, declared.dtype), result)
            for result, declared in zip(results, call.declared, strict=True)
        ]

    def _arbitrary(self, result: Tensor, dtype: DType) -> Tensor:
        """Draw, for each element, one of the values that backends give outside an op's domain."""
        values = [dtype.min, 0, 1, dtype.max, *([np.nan] if dtype.is_float else [])]
        return self.random.choice(np.array(values, result.dtype), result.shape)

    def _results(
        self, region: Graph, node: Node, call: Call, evaluation: Evaluation
    ) -> Sequence[Tensor]:
        """Return an evaluation's results, with this run's noise."""
        dtypes = [declared.dtype for declared in call.declared]
        results = [
            np.asarray(result, np.float64) if dtype.is_float else round_to(dtype, result)
            for result, dtype in zip(evaluation.unrounded, dtypes, strict=True)
        ]
        if tests_equality(call.op):
            # Noise hardly ever makes two numbers equal, so they count as equal where it has carried
            # one past the other.
            first, second = (operand.astype(np.float64) for operand in call.operands)
            return [np.logical_or(results[0], self._crossed_zero(node, 0, first - second))]
        tolerance = self.oracle.widening(region, node)
        if call.op.precision.rule.is_exact(call) and not tolerance:
            return results
        if self.style.signs and is_float_dot_product(call):
            deviations = self._deviations(region, node, evaluation)
            results = [
                self._dot_product(node, *each, tolerance)
                for each in zip(results, deviations, dtypes, strict=True)
            ]
        elif self.style.signs and (joint := evaluation.bounds[0].joint):
            results = [
                one.astype(np.float64) if dtype.is_float else one
                for one, dtype in zip(joint.sample(self.random), dtypes, strict=True)
            ]
        elif self.style.signs:
            is_plain = only_rounds(call) and not tolerance and not self.oracle.errs_when_exact
            if is_plain and (moved := self._rounding(node, results[0], dtypes[0])) is not None:
                results = [moved]
            else:
                results = [
                    self._elementwise(node, *each, tolerance, call.op.is_discontinuous)
                    for each in zip(results, evaluation.bounds, dtypes, strict=True)
                ]
        return [
            self._as_stored(node, index, result, dtype) if dtype.is_float else result
            for index, (result, dtype) in enumerate(zip(results, dtypes, strict=True))
        ]

    def _as_read(self, operand: Tensor, dtype: DType, is_constant: bool) -> Tensor:
        """Return an operand as this style's operator reads it: perhaps rounded, perhaps flushed."""
        if dtype.is_block_scaled and self.style.flushes:
            return flush_blocks(dtype, operand)
        if not dtype.is_float:
            return operand
        operand = operand.astype(np.float64, copy=False)
        if self.style.storage == "mixed" and not is_constant and self.random.random() < 0.5:
            operand = _rounded(operand, dtype)
        if self.style.flushes and dtype.may_flush:
            operand = np.asarray(operand * (np.abs(operand) >= dtype.normal_min))
        return operand

    def _as_stored(self, node: Node, index: int, result: Tensor, dtype: DType) -> Tensor:
        """Return a float result as this style keeps it: see the fields of `Style`."""
        crossed = self._crossed_zero(node, index, result)
        if crossed.any():
            scale = _TINY if self.style.extremes == "tiny" else 0.0
            result = np.where(crossed, result * scale * self._coins(result.shape), result)
        if self.style.storage == "own":
            return _rounded(result, dtype)
        if self.style.overflows_f32:
            return np.where(np.abs(result) > DType.F32.max, result * np.inf, result)
        return np.asarray(result)

    def _crossed_zero(self, node: Node, index: int, values: Tensor) -> Tensor | np.bool_:
        """In a run with `extremes`, mark the values whose sign the noise has changed."""
        key, noiseless = (node, self.visits[node], index), self.oracle.noiseless_signs
        if self.style is NOISELESS:
            noiseless[key] = np.subtract(values > 0, values < 0, dtype=np.int8)
        # Only at some nodes, or each would undo what the one before it brought about.
        if (
            not self.style.extremes
            or key not in noiseless
            or self.random.random() > _SHARE_OF_NODES
        ):
            return np.False_
        return values * noiseless[key] < 0

    def _deviations(self, region: Graph, node: Node, evaluation: Evaluation) -> list[Tensor]:
        """Return a dot product's usual errors, which later runs share if that is safe."""
        kept = self.oracle.deviations
        if node in kept:
            return kept[node]
        deviations = dot_product_deviation(evaluation)
        # A node in a region may get other operands at each turn, and a deviation of zero or
        # infinity may hold only for this run's operands.
        if region is self.oracle.graph and all(np.all((d > 0) & (d < np.inf)) for d in deviations):
            kept[node] = deviations
        return deviations

    def _dot_product(
        self,
        node: Node,
        result: Tensor,
        deviation: Tensor,
        dtype: DType,
        tolerance: Tolerance | None,
    ) -> Tensor:
        """Add noise of the usual size. Its sign is never biased, but a tolerated error's may be."""

        def moved(result: Tensor, deviation: Tensor) -> Tensor:
            # A Laplace distribution with a deviation of 1. Real errors have such long tails, as the
            # partial sums of some elements happen to be much larger than those of others.
            uniform = self._uniform(node, result)
            noise = np.asarray(np.abs(uniform))
            np.log1p(np.negative(noise, out=noise), out=noise)
            # The logarithm is negative, so this gives it the sign of `uniform`.
            signs = unsigned(noise)
            signs &= unsigned(uniform) | np.uint64((1 << 63) - 1)
            noise *= deviation
            noise *= _DOT_PRODUCT_AMPLIFICATION / np.sqrt(2)
            return self._moved(result, noise)

        # In a run with `extremes`, `_moved` may draw numbers too, which must come after all these.
        # One `by_value` would seed its hash again for each piece.
        is_whole = self.style.extremes or self.style.signs == "by_value"
        noisy = (
            moved(result, deviation)
            if is_whole
            else in_pieces(moved, np.float64, result, deviation)
        )
        if tolerance:
            noisy = noisy + tolerance.around(result, dtype) * self._factors(node, result)
        return noisy

    def _rounding(self, node: Node, result: Tensor, dtype: DType) -> Tensor | None:
        """Do what `_elementwise` does for a rule of half a ULP, in a fraction of its time.

        Most elements of a network are such sums and products. This works on the bits of normal
        numbers and zeros, and returns None for a result that has any other, or only zeros.
        """
        power = binade(result)
        if not result.ndim or not 0 < power.max() < np.inf:
            return None
        has_zeros = power.min() < dtype.normal_min
        if has_zeros and np.any((power < dtype.normal_min) & (result != 0)):
            return None
        factors, bits = self._factors(node, result), unsigned(result)
        # These are the bits of an fp64 number that its own type has no room for.
        dropped = np.uint64((1 << 52 - dtype.fraction_bits) - 1)
        if self.style.storage == "own":
            # That is rounding to nearest, in which a tie goes the way of the factor.
            rounded = bits + (dropped >> 1)
            rounded += np.signbit(result) != (factors > 0)
            rounded &= ~dropped
            return rounded.view(np.float64)
        power *= 2.0 ** (-1 - dtype.fraction_bits)
        power *= factors
        power *= (bits & dropped) != 0
        power += result
        return np.where(result == 0, result, power) if has_zeros else power

    def _elementwise(
        self,
        node: Node,
        result: Tensor,
        bound: Bound,
        dtype: DType,
        tolerance: Tolerance | None,
        is_conversion: bool,
    ) -> Tensor:
        """Move each element to one end of what the operator's rule allows, amplified.

        `is_conversion` is true of an operator whose only error is to round, in some direction.
        """
        bound = tolerance.widen(bound, dtype) if tolerance else bound
        if bound.above is None or not bound.is_inexact:
            return result
        factors = self._factors(node, bound.expected)
        if not dtype.is_float:
            # An integer goes to the lowest or the highest whole number that the rule allows.
            low, high = bound.limits()
            least, most = dtype.limits(bound.unsigned)
            end = np.clip(np.where(factors > 0, np.floor(high), np.ceil(low)), least, most)
            return np.where(end == bound.expected, result, round_to(dtype, end.astype(np.int64)))
        # `above` and `below` are the errors that the rule allows. No `below` means the same as
        # `above`.
        below = bound.above if bound.below is None else bound.below
        error = bound.above if bound.below is None else np.where(factors > 0, bound.above, below)
        is_rounding = is_correctly_rounded(bound, dtype)
        may_err = self.oracle.errs_when_exact and self.style.storage == "own"
        if (is_rounding or (is_conversion and not tolerance)) and not may_err:
            # The rules let such a result be one step off even where it needs no rounding. Real
            # backends are not, and that would ruin a mask such as `(1 - cast(mask)) * -3e38`.
            error = np.where(is_representable(result, dtype), 0, error)
        if self.style.storage == "own":
            # Take the farthest value of the type that is still within the error.
            end = self._moved(result, error * (np.sign(factors) if is_rounding else factors))
            end = onto_grid(end, dtype, lambda x: np.where(factors > 0, np.floor(x), np.ceil(x)))
            # If no value of the type lies within the error on that side, the result stays.
            return np.where((end - result) * factors < 0, result, end)
        if is_rounding:  # rounding never changes a sign
            error = np.minimum(error, np.abs(result) / AMPLIFICATION)
        return self._moved(result, error * factors)

    def _moved(self, result: Tensor, noise: Tensor) -> Tensor:
        """Add noise. Infinite noise means that the rule has no bound for that element."""
        is_bounded = np.isfinite(noise)
        moved = result + noise
        if (is_still := noise == 0).any():  # adding zero would lose the sign of -0
            moved = np.where(is_still, result, moved)
        if is_bounded.all():
            return moved
        anything = result
        if self.style.extremes:
            # Magnitudes from 0.001 to past f32's largest. The largest few stand for NaN.
            sizes = 10 ** self.random.uniform(-3, 42, result.shape)
            anything = np.where(sizes > 1e39, np.nan, sizes * self._coins(result.shape))
            anything = np.where(np.isnan(result), result, anything)
        return np.where(is_bounded, moved, anything)

    def _factors(self, node: Node, result: Tensor) -> Tensor:
        """Return the signed multiple of its allowed error by which each element is moved."""
        match self.style.signs:
            case "random":
                return self._coins(result.shape) * AMPLIFICATION
            case "uniform":
                return self._uniform(node, result) * AMPLIFICATION
            case "by_value":
                return np.copysign(AMPLIFICATION, self._uniform(node, result))
            case "outwards" | "inwards":
                away = np.copysign(_BIAS_AMPLIFICATION, result)
                return away if self.style.signs == "outwards" else -away
            case "by_operator":
                up = np.random.default_rng([self.seed, zlib.crc32(node.op.encode())]).random() < 0.5
            case _:
                up = self.style.signs == "up"
        return np.asarray(_BIAS_AMPLIFICATION if up else -_BIAS_AMPLIFICATION)

    def _coins(self, shape: tuple[int, ...]) -> Tensor:
        """Return 1 or -1 for each element, at random: by the top bit of a random byte."""
        size = math.prod(shape)
        words = self.random.integers(1 << 32, size=-(-size // 4), dtype=np.uint32)
        signs = ~words.view(np.int8)[:size] >> 7 | 1
        return signs.astype(np.float64).reshape(shape)

    def _uniform(self, node: Node, result: Tensor) -> Tensor:
        """Return numbers from -1 to 1: a hash of each value if the style says so, else random."""
        if self.style.signs != "by_value":
            numbers = np.asarray(self.random.random(result.shape))
            numbers *= 2
            numbers -= 1
            return numbers
        name = zlib.crc32(" ".join(node.outputs).encode())
        salt = np.random.default_rng([self.seed, name]).integers(1 << 63, dtype=np.uint64)
        bits = unsigned(np.array(result, np.float64, ndmin=1)) ^ salt
        for _ in range(2):  # shift, XOR and multiply by a large odd number, to mix the bits
            bits = (bits ^ bits >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
        return np.ldexp(bits.view(np.int64), -63).reshape(result.shape)


def _rounded(values: Tensor, dtype: DType) -> Tensor:
    return round_to(dtype, values).astype(np.float64)
