"""The draft's microscaling types: between the codes that arrays hold and the numbers they mean.

A *block-scaled* tensor has a narrow value for each element, and one scale, a power of two, for each
block of 32 elements along its last axis. An array of such a type has the tensor's own shape, and
each of its uint16 codes holds the block's scale in the high byte and the value's bits in the low
one. So an operator that moves elements moves their scales with them, and needs to know nothing of
this. `split` and `join` convert to and from the two arrays that files and devices use.

An mxint8 code `k` means `k / 64`. An fp8ue8m0 code `e` means `2 ** (e - 127)`, and 255 means NaN.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from tosa_harness.tosa.pieces import in_pieces
from tosa_harness.tosa.types import DType, Shape, Tensor, round_to, unsigned

BLOCK_SIZE = 32
SCALE_TYPE = DType.FP8UE8M0
SCALE_BIAS = 127
NAN_SCALE = 255
BLOCK_SCALED_TYPES = {dtype.value_type: dtype for dtype in DType if dtype.is_block_scaled}
"""The block-scaled types, by the type of their values."""


@dataclass(frozen=True)
class NumberFormat:
    """The specification's `normal_lowest`, `normal_max`, `normal_min` and `normal_frac`."""

    min: float
    max: float
    normal_min: float
    fraction_bits: int

    def step(self, numbers: Tensor | float) -> Tensor:
        """Return the distance from each finite number's magnitude to the next larger value."""
        _, exponent = np.frexp(np.maximum(np.abs(numbers), self.normal_min))
        return np.asarray(np.ldexp(1.0, exponent - 1 - self.fraction_bits))


@cache
def number_format(dtype: DType) -> NumberFormat:
    """Describe a float type or mxint8, or the values of a block-scaled type before scaling."""
    dtype = dtype.value_type
    if dtype == DType.MXINT8:
        # Its values are evenly spaced, as a float's subnormals are.
        return NumberFormat(-2.0, 127 / 64, 2.0, 7)
    return NumberFormat(dtype.min, dtype.max, dtype.normal_min, dtype.fraction_bits)


def whole_range(dtype: DType) -> tuple[float, float]:
    """Return limits that all the finite numbers of a coded type keep to."""
    largest_scale = 2.0**SCALE_BIAS
    if dtype == SCALE_TYPE:
        return dtype.normal_min, largest_scale
    limits = number_format(dtype)
    if dtype.is_block_scaled:
        return limits.min * largest_scale, -limits.min * largest_scale
    return limits.min, limits.max


def has_whole_blocks(shape: Shape) -> bool:
    """Say whether a block-scaled tensor can have this shape."""
    return bool(shape) and shape[-1] % BLOCK_SIZE == 0


def scale_shape(shape: Shape) -> Shape:
    """Return the shape of a tensor's scales. In an invalid graph, a part of a block has one too."""
    return (*shape[:-1], math.ceil(shape[-1] / BLOCK_SIZE)) if shape else ()


def per_element(scales: Tensor, shape: Shape) -> Tensor:
    """Repeat what is given for each block of a tensor of this shape, for each of its elements."""
    return np.repeat(scales, BLOCK_SIZE, axis=-1)[..., : shape[-1]] if shape else scales


def block_starts(tensor: Tensor) -> Tensor:
    """Return the first element of each block."""
    return tensor[..., ::BLOCK_SIZE].copy() if tensor.ndim else tensor


def block_maxima(tensor: Tensor) -> Tensor:
    """Return the largest element of each block, or NaN if it has one."""
    if not tensor.ndim:
        return tensor
    with np.errstate(invalid="ignore"):
        return np.maximum.reduceat(tensor, np.arange(0, tensor.shape[-1], BLOCK_SIZE), axis=-1)


def values_of(dtype: DType, codes: Tensor) -> Tensor:
    """Return a block-scaled array's values before scaling, in `dtype.value_type`."""
    return np.asarray(codes).astype(np.uint8).view(dtype.value_type.numpy)


def scales_of(codes: Tensor) -> Tensor:
    """Return the scale that each element of a block-scaled array carries, in fp8ue8m0."""
    return np.asarray(codes >> 8, np.uint8)


def split(dtype: DType, codes: Tensor) -> tuple[Tensor, Tensor]:
    """Return a block-scaled array's values, and its blocks' scales.

    Raises `ValueError` if the elements of some block differ in their scales.
    """
    carried = scales_of(codes)
    scales = block_starts(carried)
    if (per_element(scales, codes.shape) != carried).any():
        raise ValueError(f"the elements of one block of a {dtype} tensor have different scales")
    return values_of(dtype, codes), scales


def join(values: Tensor, scales: Tensor) -> Tensor:
    """Make a block-scaled array from its values and its blocks' scales, each in its own type."""
    high = per_element(unsigned(scales), values.shape).astype(np.uint16) << np.uint16(8)
    return np.asarray(high | unsigned(values))


def decode(dtype: DType, tensor: Tensor) -> Tensor:
    """Return in fp64 the numbers that an array of any element type stands for."""
    with np.errstate(invalid="ignore"):  # converting a signalling NaN
        if not dtype.is_coded:
            return np.asarray(tensor, np.float64)
        return in_pieces(_numbers_by_code(dtype).take, np.float64, unsigned(np.asarray(tensor)))


def flush_blocks(dtype: DType, codes: Tensor) -> Tensor:
    """Zero the values whose numbers are subnormal in f32. With none, return `codes` itself."""
    numbers = decode(dtype, codes)
    is_subnormal = (numbers != 0) & (np.abs(numbers) < dtype.normal_min)
    return np.where(is_subnormal, codes & 0xFF00, codes) if is_subnormal.any() else codes


@cache
def _numbers_by_code(dtype: DType) -> Tensor:
    codes = np.arange(256, dtype=np.uint8)
    if dtype == DType.MXINT8:
        return codes.view(np.int8) / 64
    if dtype == SCALE_TYPE:
        return np.where(codes == NAN_SCALE, np.nan, np.ldexp(1.0, np.arange(256) - SCALE_BIAS))
    values = decode(dtype.value_type, values_of(dtype, codes))
    return np.outer(_numbers_by_code(SCALE_TYPE), values).ravel()


def encode(dtype: DType, numbers: Tensor) -> Tensor:
    """Round numbers to a float or coded type. A block-scaled one gets the scales that CAST gives.

    A type with neither infinity nor NaN saturates, and takes a NaN as zero.
    """
    numbers = decode(DType.F32, numbers)
    if dtype.is_block_scaled:
        scales = block_scales(dtype, numbers)
        return join(scaled_down(dtype, numbers, scales), scales)
    with np.errstate(all="ignore"):
        if dtype == SCALE_TYPE:
            exponents = np.clip(np.rint(np.log2(np.abs(numbers))), -SCALE_BIAS, SCALE_BIAS)
            return round_to(dtype, np.where(np.isnan(numbers), NAN_SCALE, exponents + SCALE_BIAS))
        if not dtype.has_nan:
            limits = number_format(dtype)
            numbers = np.clip(np.nan_to_num(numbers), limits.min, limits.max)
        return round_to(dtype, np.rint(numbers * 64) if dtype == DType.MXINT8 else numbers)


def scaled_down(dtype: DType, numbers: Tensor, scales: Tensor) -> Tensor:
    """Divide numbers by their blocks' scales, and round them to `dtype.value_type`."""
    with np.errstate(all="ignore"):
        quotients = numbers / per_element(decode(SCALE_TYPE, scales), numbers.shape)
    return encode(dtype.value_type, quotients)


def block_scales(dtype: DType, numbers: Tensor) -> Tensor:
    """Compute `calc_block_scale` for each block: the least scale at which no value overflows."""
    largest = block_maxima(np.abs(numbers))
    limits = number_format(dtype)
    limit_fraction, limit_exponent = np.frexp(limits.max + limits.step(limits.max) / 2)
    fraction, exponent = np.frexp(largest)
    # The limit is a tie. It rounds down only in fp8e4m3, whose largest value ends in a zero bit.
    exceeds = np.greater if dtype.value_type == DType.FP8E4M3 else np.greater_equal
    exponent = exponent - limit_exponent + exceeds(fraction, limit_fraction)
    codes = np.where(largest == 0, 0, np.clip(exponent + SCALE_BIAS, 0, NAN_SCALE - 1))
    return np.where(np.isfinite(largest), codes, NAN_SCALE).astype(np.uint8)
