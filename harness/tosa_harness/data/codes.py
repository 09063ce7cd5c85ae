"""Generated data for the types whose arrays hold codes: mxint8, fp8ue8m0 and the block-scaled ones.

`PendingCodes` lets tests and operators state ranges and values as numbers, as they do for floats,
and turns those into codes. `tosa/microscaling.py` explains the codes, and `pending.py` what it
means to *draw* an operand.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from tosa_harness.data.pending import PendingOperand
from tosa_harness.data.recipe import Combinations, Recipe
from tosa_harness.tosa import microscaling
from tosa_harness.tosa.data_constraints.operand import Span
from tosa_harness.tosa.microscaling import NAN_SCALE, SCALE_BIAS, SCALE_TYPE, decode, encode
from tosa_harness.tosa.types import DType, Tensor, unsigned

_FROM_NUMBERS = ("splat", "zeros", "ones", "minus_ones", "minus_zeros", "nans", "repeats")
"""The kinds of data that name numbers, which are cast to blocks as CAST would."""
_USUAL_SCALES = (2.0**-6, 2.0**6)
_OCTAVES = 4
"""The scales of a tensor's random blocks differ by up to this many powers of two."""
_EDGE_SCALES = np.array([
    SCALE_BIAS,  # an identity
    NAN_SCALE - 1,  # the largest, at which most values overflow f32
    0,  # the smallest, which is subnormal in f32, and zero if it is taken for an exponent field
    NAN_SCALE,  # an infinity, if it is taken for an exponent field
    1,  # the smallest that is normal in f32
    SCALE_BIAS + 1,  # the first that is negative if the byte is read as signed
    SCALE_BIAS - 14,  # the smallest that is normal in f16
    SCALE_BIAS + 16,  # the first that overflows f16
], np.uint8)  # fmt: skip


@dataclass(eq=False)
class PendingCodes(PendingOperand):
    """An operand of a coded type. Its ranges and `values` are numbers, and its `array` codes."""

    @property
    def value_range(self) -> Span:
        whole = microscaling.whole_range(self.dtype)
        stated = self.recipe.range if self.recipe else None
        return self._inside(whole, stated) if stated else whole

    @property
    def values(self) -> Tensor:
        return decode(self.dtype, self.draw())

    def draw(
        self,
        limits: Span | None = None,
        usual: Span | None = None,
        *,
        infinities: bool = True,
        nans: bool = True,
    ) -> Tensor:
        if self.array is None:
            within = self.value_range
            for span in (limits, self.milder_range):
                within = self._inside(within, span) if span else within
            is_fixed = bool(self.has_fixed_range or self.milder_range)
            nans, infinities = nans and not is_fixed, infinities and not is_fixed
            if self.dtype == SCALE_TYPE:
                usual = within if is_fixed else self._inside(within, usual or _USUAL_SCALES)
                codes = self._scales(self.shape, within, usual, nans)
            elif self.dtype.is_block_scaled:
                codes = self._blocks(within, within if is_fixed else usual, infinities, nans)
            else:
                codes = self._values(self.dtype, within)
            self.array = np.array(codes, self.dtype.numpy, order="C")
        return self.array

    def overwrite(self, values: Any, where: Any = True) -> None:
        if self.recipe is not None:
            numbers = np.where(where, np.clip(values, *self.value_range), self.values)
            self.array = encode(self.dtype, numbers)

    def _inside(self, outer: Span, inner: Span) -> Span:
        low, high = (min(max(end, outer[0]), outer[1]) for end in inner)
        return low, high

    def _values(self, dtype: DType, within: Span, **specials: bool) -> Tensor:
        """Draw values of the recipe's kind, with random ones over the type's whole range."""
        is_fixed_point = dtype == DType.MXINT8
        plain = PendingOperand(
            DType.I8 if is_fixed_point else dtype,
            self.shape,
            self.rng,
            Recipe(self.kind),
            window=self.window,
            combinations=self.combinations,
        )
        limits = (within[0] * 64, within[1] * 64) if is_fixed_point else within
        if is_fixed_point and self.kind in ("ones", "minus_ones"):
            return np.clip(plain.draw() * 64, *limits).astype(np.int8)
        return plain.draw(limits, limits, **specials)

    def _scales(self, shape: tuple[int, ...], within: Span, usual: Span, nans: bool) -> Tensor:
        """Draw scales of the recipe's kind."""
        (low, high), count = _scale_codes(within), math.prod(shape)
        if self.kind == "nans" and nans:
            return np.full(shape, NAN_SCALE, np.uint8)
        if self.is_extreme or self.kind in ("zeros", "ones"):
            wanted = SCALE_BIAS if self.kind == "ones" else high * self.kind.startswith("highest")
            return np.full(shape, min(max(wanted, low), high), np.uint8)
        if self.kind in ("edges", "windows", "mixed", "exhaustive"):
            listed = np.arange(256) if self.kind == "exhaustive" else _EDGE_SCALES
            listed = np.where((listed == NAN_SCALE) & nans, listed, np.clip(listed, low, high))
            return Combinations().fill(listed, count).reshape(shape).astype(np.uint8)
        ends = (low, high) if self.kind in ("magnitudes", "powers") else _scale_codes(usual)
        codes = self.rng.integers(*ends, () if self.kind == "splat" else shape, endpoint=True)
        is_nan = (self.kind == "specials" and nans) & (self.rng.random(shape) < 1 / 16)
        return np.where(is_nan, NAN_SCALE, codes).astype(np.uint8)

    def _blocks(self, within: Span, usual: Span | None, infinities: bool, nans: bool) -> Tensor:
        """Draw values and scales apart, so that every code can turn up, and join them."""
        reach = min(-within[0], within[1])
        if self.kind in _FROM_NUMBERS or reach < max(-within[0], within[1]) / 2 or reach <= 0:
            return self._cast(within, usual, infinities, nans)
        limits = microscaling.number_format(self.dtype)
        values = self._values(
            self.dtype.value_type, (limits.min, limits.max), infinities=infinities, nans=nans
        )
        # No value leaves the range at the scale `highest`. Random ones keep to the usual range.
        highest = max(reach / -limits.min, SCALE_TYPE.normal_min)
        common = min(highest, max(map(abs, usual or (4.0,))) / -limits.min)
        shape = microscaling.scale_shape(self.shape)
        if self.kind.startswith("lowest"):  # the lowest values, at the highest scale
            scales = np.full(shape, _scale_codes((highest, highest))[1], np.uint8)
        else:
            scales = self._scales(shape, (0, highest), (common / 2**_OCTAVES, common), nans)
        return microscaling.join(values, scales)

    def _cast(self, within: Span, usual: Span | None, infinities: bool, nans: bool) -> Tensor:
        """Draw f32 numbers and cast them. One that rounds outwards past the range steps back."""
        plain = PendingOperand(DType.F32, self.shape, self.rng, Recipe(self.kind))
        codes = encode(self.dtype, plain.draw(within, usual, infinities=infinities, nans=nans))
        numbers = decode(self.dtype, codes)
        is_beyond = (numbers > max(within[1], 0)) | (numbers < min(within[0], 0))
        # Floats have a sign and a magnitude, and mxint8 is in two's complement.
        inwards = np.where((numbers < 0) & (self.dtype.value_type == DType.MXINT8), 1, -1)
        values = unsigned(microscaling.values_of(self.dtype, codes)) + inwards * is_beyond
        return np.asarray(codes & 0xFF00 | values & 0xFF)


def as_blocks(values: PendingOperand, scales: PendingOperand) -> PendingCodes:
    """Return the block-scaled operand that a pair of values and scales amounts to.

    If the two have one recipe, they are drawn as one. Otherwise each is drawn now, by its own.
    """
    dtype = microscaling.BLOCK_SCALED_TYPES[values.dtype]
    if values.recipe == scales.recipe and not (values.is_drawn or scales.is_drawn):
        return PendingCodes(
            dtype,
            values.shape,
            values.rng,
            values.recipe,
            milder_range=values.milder_range,
            window=values.window,
            combinations=values.combinations,
        )
    codes = microscaling.join(values.draw(infinities=False, nans=False), scales.draw())
    return PendingCodes(dtype, values.shape, values.rng, array=codes)


def pending_for(dtype: DType) -> type[PendingOperand]:
    """Return the class of the operands of an element type."""
    return PendingCodes if dtype.is_coded else PendingOperand


def _scale_codes(span: Span) -> tuple[int, int]:
    """Return the codes of the least and the greatest scale in a range, or of the one below it."""
    low, high = (math.log2(max(end, SCALE_TYPE.normal_min)) + SCALE_BIAS for end in span)
    return min(math.ceil(low), math.floor(high)), math.floor(high)
