"""Scaling integers by a multiplier and a shift, for RESCALE and for AVG_POOL2D's division."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tosa_harness.tosa.accumulator import largest_magnitude
from tosa_harness.tosa.pieces import in_pieces
from tosa_harness.tosa.record import require, require_within
from tosa_harness.tosa.types import DType, Tensor, unsigned

_FEW = 1 << 15
"""How many values are scaled at once. Fewer are not worth the test of whether i32 will do."""


def apply_scale(
    value: Tensor,
    multiplier: Tensor,
    shift: Tensor,
    zero_point: int,
    dtype: DType,
    *,
    is_unsigned: bool = False,
    scale32: bool = True,
    double_round: bool = False,
) -> Tensor:
    """Multiply, shift right with rounding, add a zero point, and saturate to the result's type.

    The first two steps are those of `apply_scale_32` or `apply_scale_16` in the specification's
    pseudocode, and `scale32` chooses the first.
    """
    require(multiplier >= 0, "a multiplier is negative")
    require_within(shift, 2, 62, "a shift is outside 2 to 62")
    # Only a value that is held in int64 can be too wide for the helper's operand.
    if value.itemsize > 4:
        widest = DType.I32 if scale32 else DType.I48
        require_within(value, widest.min, widest.max, f"a value to be scaled overflows {widest}")
    multiplier, shift = multiplier.astype(np.int64), shift.astype(np.int64)
    half, largest = 1 << (shift - 1), largest_magnitude(value)
    # The extremes are tested first, which usually spares the test of each element.
    if scale32 and largest >= half.min():
        require((-half <= value) & (value < half), "a value is too large for its shift")
    # For shifts over 31, double rounding adds 2^30 to the rounding term, or for a negative value
    # takes it off.
    is_double = double_round & (shift > 31)
    rounding = half + (is_double << 30)
    if value.size > _FEW and multiplier.ndim == 1:
        steps = _NarrowSteps(multiplier, rounding, shift, is_double, zero_point, largest)
        if steps.fit:
            return steps.applied(value, dtype, is_unsigned)
    result = np.multiply(value, multiplier, dtype=np.int64)
    result += rounding
    if double_round:
        result -= (value < 0) * (is_double << 31)
    result >>= shift
    if not scale32:
        require_within(result, DType.I32.min, DType.I32.max, "a scaled value overflows i32")
    if zero_point:
        result += zero_point
        require_within(result, DType.I32.min, DType.I32.max, "adding output_zp overflows i32")
    return np.clip(result, *dtype.limits(is_unsigned), out=result).astype(dtype.numpy)


@dataclass
class _NarrowSteps:
    """`apply_scale`'s arithmetic, with as few steps as can be in int64, which numpy does slowly.

    The shift is made in two parts. The first, of up to 31 bits, usually leaves a number that fits
    in i32. Double rounding then takes 1 off where the value is negative.
    """

    multiplier: Tensor
    rounding: Tensor
    shift: Tensor
    is_double: Tensor
    zero_point: int
    largest: int
    """The largest magnitude of any value."""

    @cached_property
    def _first_shift(self) -> Tensor:
        return np.minimum(self.shift, 31)

    @cached_property
    def _largest_sum(self) -> Tensor:
        """Bound the sum of the product, the rounding term and the zero point, before any shift."""
        offset = np.ldexp(float(abs(self.zero_point)), self.shift.astype(np.int32))
        return float(self.largest) * self.multiplier + self.rounding + offset

    @property
    def fit(self) -> bool:
        """Whether all stays well within i32 after the first shift, so that no REQUIRE can fail."""
        return bool(np.all(self._largest_sum < 0.99 * DType.I32.max * 2.0**self._first_shift))

    def applied(self, value: Tensor, dtype: DType, is_unsigned: bool) -> Tensor:
        multiplier, first = self.multiplier, self._first_shift
        addend = self.rounding + (self.zero_point << self.shift)
        if self._largest_sum.max() < 2.0**52:  # fp64 is then exact, and quicker
            multiplier, addend = multiplier / 2.0**first, addend / 2.0**first
        # numpy gives 0 for a shift of 32, and has a quicker maximum for arrays than for scalars.
        sign_bit = np.where(self.is_double, 31, 32).astype(np.uint32)
        limits = np.clip(dtype.limits(is_unsigned), DType.I32.min, DType.I32.max)
        low, high = (np.full(value.shape[-1], end, np.int32) for end in limits)
        rest = (self.shift - first).astype(np.int32)
        operands = value, multiplier, addend, unsigned(first), sign_bit, rest, low, high
        return in_pieces(self._on_piece, dtype.numpy, *operands, size=_FEW)

    def _on_piece(self, *operands: Tensor) -> Tensor:
        value, multiplier, addend, first, sign_bit, rest, low, high = operands
        wide = value.astype(multiplier.dtype)
        wide *= multiplier
        wide += addend
        if wide.dtype == np.float64:
            result = np.floor(wide, out=wide).astype(np.int32)
        else:  # the low 32 bits are those of an arithmetic shift, which is slower
            result = np.right_shift(unsigned(wide), first, out=unsigned(wide)).astype(np.int32)
        if self._rounds_twice:
            signs = unsigned(value.astype(np.int32, copy=False)) >> sign_bit
            result -= signs.view(np.int32)
        result >>= rest
        return np.minimum(np.maximum(result, low, out=result), high, out=result)

    @cached_property
    def _rounds_twice(self) -> bool:
        return bool(self.is_double.any())
