"""The draft's precision rules for results that are converted to or from blocks.

A block's scale is the backend's choice, within limits, and its values are then judged at that
scale. So no range for each element can state the rule beforehand. `ScaleChoice` is a `JointRule`,
which the judge asks once it has a backend's results. `microscaling.py` explains blocks and codes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tosa_harness.tosa import microscaling
from tosa_harness.tosa.bounds import Bound, same_number, ulp
from tosa_harness.tosa.microscaling import NAN_SCALE, SCALE_TYPE, decode, per_element
from tosa_harness.tosa.pieces import in_pieces
from tosa_harness.tosa.types import DType, Tensor, unsigned

_SCALE_RULE = "at most twice the specification's scale"


@dataclass(frozen=True)
class ScaleChoice:
    """The specification's `tosa_reference_check_scale`, for one call.

    A scale may be off by one ULP of fp8ue8m0, which means anything up to twice the right one. At
    that scale, a value may be off by one ULP of its own type, or by two in fp8e4m3. That admits the
    OCP's way, in which the scale is often half of ours and the largest values saturate. A block
    whose right scale is NaN may be anything.
    """

    dtype: DType
    """The block-scaled type, even where values and scales are two results."""
    numbers: Tensor
    """What the results are to stand for, in fp64."""
    scales: Tensor
    """The right scale of each block."""
    is_split: bool = False
    """Whether values and scales are two results."""

    @property
    def ulps(self) -> int:
        return 2 if self.dtype.value_type == DType.FP8E4M3 else 1

    def bounds(self, results: Sequence[Tensor]) -> list[Bound]:
        """Give the bounds that hold before a backend's results are known, and so allow anything."""
        return [Bound(self._rule, one.astype(np.float64), np.inf, joint=self) for one in results]

    def bounds_given(self, results: Sequence[Tensor]) -> list[Bound]:
        """Ask for a backend's own bits where they are legal, and for the right ones elsewhere."""
        if self.is_split:
            values, chosen = results
        else:
            values = microscaling.values_of(self.dtype, results[0])
            chosen = microscaling.block_starts(microscaling.scales_of(results[0]))
        is_free = self.scales == NAN_SCALE
        is_legal = is_free | (chosen <= np.minimum(self.scales.astype(int) + 1, NAN_SCALE - 1))
        scales = np.where(is_legal, chosen, self.scales)
        # A scale at which even the nearest values are too far off is itself the mistake.
        nearest = microscaling.scaled_down(self.dtype, self.numbers, scales)
        is_allowed = self._allows(values, scales) | per_element(is_free, values.shape)
        is_hopeless = ~(is_allowed | self._allows(nearest, scales))
        if is_hopeless.any():
            scales = np.where(microscaling.block_maxima(is_hopeless), self.scales, scales)
            nearest = microscaling.scaled_down(self.dtype, self.numbers, scales)
        is_allowed &= per_element(scales == chosen, values.shape)
        is_allowed &= unsigned(values) >> (self.dtype.value_type.bits - 1) <= 1
        values = np.where(is_allowed, unsigned(values), unsigned(nearest)).view(values.dtype)
        free_blocks = int(np.count_nonzero(is_free))
        first = values if self.is_split else microscaling.join(values, scales)
        bounds = [Bound(self._rule, first, excused=free_blocks * microscaling.BLOCK_SIZE)]
        return bounds + [Bound(_SCALE_RULE, scales, excused=free_blocks)] * self.is_split

    def sample(self, random: np.random.Generator) -> list[Tensor]:
        """Draw results that err about as far as the rule allows, for a run with noise."""
        # Half the right scale saturates the largest values, and twice it loses the smallest.
        moved = self.scales + random.integers(-1, 2, self.scales.shape)
        scales = np.where(self.scales == NAN_SCALE, NAN_SCALE, np.clip(moved, 0, NAN_SCALE - 1))
        scales = scales.astype(np.uint8)
        factors = per_element(decode(SCALE_TYPE, scales), self.numbers.shape)
        limits = microscaling.number_format(self.dtype)
        quotients = self.numbers / factors
        steps = limits.step(quotients)
        # No backend moves a value that needs no rounding.
        noise = steps * (quotients % steps != 0) * random.choice([-0.5, 0.5], quotients.shape)
        noisy = np.clip(quotients + noise * self.ulps, limits.min, limits.max)
        values = microscaling.encode(
            self.dtype.value_type, np.where(np.isfinite(quotients), noisy, quotients)
        )
        return [values, scales] if self.is_split else [microscaling.join(values, scales)]

    @property
    def _rule(self) -> str:
        return f"{self.ulps} ULP of {self.dtype.value_type}, with {_SCALE_RULE}"

    def _allows(self, values: Tensor, scales: Tensor) -> Tensor:
        """Mark the values that are near enough to their numbers, at these scales."""
        actual = decode(self.dtype.value_type, values)
        with np.errstate(all="ignore"):
            wanted = self.numbers / per_element(decode(SCALE_TYPE, scales), values.shape)
            # The specification measures the ULP at the backend's value, not at the right one.
            error = self.ulps * microscaling.number_format(self.dtype).step(actual)
            return np.asarray((np.abs(wanted - actual) <= error) | same_number(wanted, actual))


def from_blocks(dtype: DType, result: Tensor, scales: Tensor) -> Bound:
    """Bound values times their elements' `scales`: the `tosa_reference_check_from_block`.

    The error may be one ULP that `dtype` has at the unscaled value, times the scale. It is never
    held below the smallest normal value.
    """

    def error(numbers: Tensor, codes: Tensor) -> Tensor:
        factors = decode(SCALE_TYPE, codes)
        step = np.maximum(ulp(dtype, numbers / factors) * factors, dtype.normal_min)
        return np.where(np.isfinite(numbers) & (numbers != 0), step, 0.0)

    return Bound("1 ULP before scaling", result, in_pieces(error, np.float64, result, scales))


def to_blocks(dtype: DType, numbers: Tensor, is_split: bool = False) -> ScaleChoice:
    """Return the rule for casting numbers to a block-scaled type."""
    return ScaleChoice(dtype, numbers, microscaling.block_scales(dtype, numbers), is_split)


def moved_blocks(dtype: DType, result: Tensor) -> list[Bound]:
    """Bound a block-scaled result that an operator copies, but may also decode and cast again."""
    _, scales = microscaling.split(dtype, result)
    return ScaleChoice(dtype, decode(dtype, result), scales).bounds([result])
