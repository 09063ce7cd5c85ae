"""Element types and tensor types, and how numpy arrays stand for them.

Each element type is one row of the table in `DType`. Other code asks a type for its traits, such
as `has_infinity`, where it can, rather than test for particular types.

numpy has no types for the draft's mxint8, fp8ue8m0 and block-scaled elements, so arrays hold their
*codes*, which are integers. Code that only moves or compares elements can treat them as integers.
`microscaling.py` converts between codes and the numbers that they stand for.
"""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal, Self, TypeAlias

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from tosa_harness.tosa.versions import DEFAULT_VERSION, Version

Tensor: TypeAlias = NDArray[Any]
Shape: TypeAlias = tuple[int, ...]


@dataclass(frozen=True)
class _Traits:
    """One row of the table of element types. `DType` has the same fields, and explains them."""

    numpy: Any
    bits: int
    kind: Literal["bool", "integer", "float", "shape", "fixed_point", "scale", "block_scaled"]
    spec_name: str = ""
    extension: str = ""
    has_infinity: bool = False
    has_nan: bool = False
    since: Version = DEFAULT_VERSION
    may_flush: bool = False
    is_symmetric: bool = False
    """Whether an integer type leaves out the lowest value that its bits could hold."""


def _ieee(numpy: Any, bits: int, spec_name: str, extension: str = "") -> _Traits:
    """Describe a float type that has infinities, and whose subnormals may be flushed."""
    return _Traits(
        numpy, bits, "float", spec_name, extension, has_infinity=True, has_nan=True, may_flush=True
    )


def _fp8(numpy: Any, extension: str, has_infinity: bool) -> _Traits:
    return _Traits(numpy, 8, "float", extension=extension, has_infinity=has_infinity, has_nan=True)


def _microscaling(numpy: Any, bits: int, kind: Any, extension: str) -> _Traits:
    """Describe one of the draft's types from the OCP Microscaling Formats specification."""
    return _Traits(numpy, bits, kind, extension=extension, since="1.1")


def _block_scaled(value_extension: str) -> _Traits:
    """Describe a type whose code has its block's scale in the high byte, and its value below."""
    return _microscaling(np.uint16, 16, "block_scaled", f"EXT-MX-COMMON+{value_extension}")


_CODED_NORMAL_MIN = {"fixed_point": 1 / 64, "scale": 2.0**-127, "block_scaled": 2.0**-126}
"""A block-scaled element has f32's, as operators read it as an f32."""


class DType(StrEnum):
    """An element type. It is also a string, and equal to its name in manifests, such as `f32`."""

    BOOL = "bool", _Traits(np.bool_, 1, "bool", "BOOLEAN")
    I4 = "i4", _Traits(np.int8, 4, "integer", extension="EXT-INT4", is_symmetric=True)
    I8 = "i8", _Traits(np.int8, 8, "integer", "INT8")
    I16 = "i16", _Traits(np.int16, 16, "integer", "INT16")
    I32 = "i32", _Traits(np.int32, 32, "integer", "INT32")
    I48 = "i48", _Traits(np.int64, 48, "integer", "INT48", "EXT-INT16")
    I64 = "i64", _Traits(np.int64, 64, "integer", extension="EXT-INT64")  # in no mode of TOSA 1.0
    F16 = "f16", _ieee(np.float16, 16, "FP16")
    BF16 = "bf16", _ieee(ml_dtypes.bfloat16, 16, "BF16", "EXT-BF16")
    F32 = "f32", _ieee(np.float32, 32, "FP32")
    FP8E4M3 = "fp8e4m3", _fp8(ml_dtypes.float8_e4m3fn, "EXT-FP8E4M3", has_infinity=False)
    FP8E5M2 = "fp8e5m2", _fp8(ml_dtypes.float8_e5m2, "EXT-FP8E5M2", has_infinity=True)
    FP6E2M3 = "fp6e2m3", _microscaling(ml_dtypes.float6_e2m3fn, 6, "float", "EXT-MX-FP6E2M3")
    FP6E3M2 = "fp6e3m2", _microscaling(ml_dtypes.float6_e3m2fn, 6, "float", "EXT-MX-FP6E3M2")
    FP4E2M1 = "fp4e2m1", _microscaling(ml_dtypes.float4_e2m1fn, 4, "float", "EXT-MX-FP4E2M1")
    MXINT8 = "mxint8", _microscaling(np.int8, 8, "fixed_point", "EXT-MX-INT8")
    FP8UE8M0 = "fp8ue8m0", _microscaling(np.uint8, 8, "scale", "EXT-MX-COMMON")
    BS32_FP8E4M3 = "bs32_fp8ue8m0_fp8e4m3", _block_scaled("EXT-MX-FP8E4M3")
    BS32_FP8E5M2 = "bs32_fp8ue8m0_fp8e5m2", _block_scaled("EXT-MX-FP8E5M2")
    BS32_FP6E2M3 = "bs32_fp8ue8m0_fp6e2m3", _block_scaled("EXT-MX-FP6E2M3")
    BS32_FP6E3M2 = "bs32_fp8ue8m0_fp6e3m2", _block_scaled("EXT-MX-FP6E3M2")
    BS32_FP4E2M1 = "bs32_fp8ue8m0_fp4e2m1", _block_scaled("EXT-MX-FP4E2M1")
    BS32_MXINT8 = "bs32_fp8ue8m0_mxint8", _block_scaled("EXT-MX-INT8")
    SHAPE = "shape", _Traits(np.int64, 64, "shape")

    numpy: np.dtype[Any]
    """The type of the numpy arrays that hold such elements."""
    bits: int
    kind: str
    """One of `bool`, `integer`, `float`, `shape`, `fixed_point`, `scale` and `block_scaled`."""
    is_float: bool
    is_coded: bool
    """Whether arrays hold integer codes in place of its numbers. `min` and `max` are codes too."""
    is_block_scaled: bool
    since: Version
    """The first version of the specification whose graphs may hold it."""
    spec_name: str
    """Its name in the specification's enums `acc_type_t` and `var_t`, if it is in them."""
    extension: str
    """The extension that it needs, or several joined by `+`, unless an operator's table differs."""
    has_infinity: bool
    has_nan: bool
    """Whether it is a float that has a NaN."""
    may_flush: bool
    """Whether an implementation may treat its subnormals as zero."""
    is_packed: bool
    """Whether it is a number that files store in fewer bits than its numpy type has."""
    is_native: bool
    """Whether its numpy type is numpy's own, and not one that ml_dtypes adds."""
    min: Any
    """The lowest finite value."""
    max: Any
    fraction_bits: int
    """For a float, the number of bits after the point."""
    normal_min: float
    """For a float or a coded type, the smallest positive number that is not subnormal."""

    def __new__(cls, name: str, *row: _Traits) -> Self:
        [traits] = row
        self = str.__new__(cls, name)
        self._value_ = name
        self.numpy, self.bits, self.kind = np.dtype(traits.numpy), traits.bits, traits.kind
        self.spec_name, self.extension = traits.spec_name, traits.extension
        self.has_infinity, self.may_flush = traits.has_infinity, traits.may_flush
        self.has_nan, self.since = traits.has_nan, traits.since
        self.is_float, self.is_block_scaled = self.kind == "float", self.kind == "block_scaled"
        self.is_coded = self.is_block_scaled or self.kind in ("fixed_point", "scale")
        self.is_packed = self.kind != "bool" and self.bits < 8 * self.numpy.itemsize
        self.is_native = self.numpy.isbuiltin == 1
        if self.is_coded:
            self.normal_min = _CODED_NORMAL_MIN[self.kind]
        if self.is_float:
            info = ml_dtypes.finfo(self.numpy)
            self.min, self.max = float(info.min), float(info.max)
            self.fraction_bits, self.normal_min = info.nmant, float(info.smallest_normal)
        elif self.kind == "bool":
            self.min, self.max = 0, 1
        elif self.numpy.kind == "u":
            self.min, self.max = self.limits(unsigned=True)
        else:
            self.max = (1 << (self.bits - 1)) - 1
            self.min = -self.max if traits.is_symmetric else -self.max - 1
        return self

    def limits(self, unsigned: bool = False) -> tuple[Any, Any]:
        """Return the lowest and highest value, or those of the same bits read as unsigned."""
        return (0, (1 << self.bits) - 1) if unsigned else (self.min, self.max)

    @property
    def value_type(self) -> "DType":
        """For a block-scaled type, the type of its values before scaling, and otherwise itself."""
        return DType(self.rpartition("_")[2]) if self.is_block_scaled else self

    @property
    def access_type(self) -> "DType":
        """The type of its zero points: f32 for a block-scaled type, and otherwise itself."""
        return DType.F32 if self.is_block_scaled else self

    def __repr__(self) -> str:
        return repr(self.value)


SPEC_TYPES = {dtype.spec_name: dtype for dtype in DType if dtype.spec_name}
"""The element types by their names in the enums `acc_type_t` and `var_t`."""
SPEC_NAMES = {dtype: name for name, dtype in SPEC_TYPES.items()}


@dataclass(frozen=True, slots=True)
class TensorType:
    """An element type and a static shape. It prints as `f32[2,3]`."""

    dtype: DType
    shape: Shape

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __str__(self) -> str:
        return f"{self.dtype}[{','.join(map(str, self.shape))}]"

    def placeholder(self) -> Tensor:
        """Return read-only zeros of this type that take no memory."""
        return np.ndarray(self.shape, self.dtype.numpy, _ZERO, strides=(0,) * len(self.shape))


_ZERO = bytes(8)
"""The one element, of the widest type, that every index of a placeholder reads."""


def unsigned(tensor: Tensor) -> Tensor:
    """View the bits of each element as an unsigned integer."""
    return tensor.view(f"u{tensor.dtype.itemsize}")


def round_to(dtype: DType, values: Tensor) -> Tensor:
    """Convert to an element type. Floats round once, to nearest even; integers and codes wrap."""
    values = np.asarray(values)
    with np.errstate(all="ignore"):
        if not dtype.is_native and values.dtype == np.float64:
            values = _round_to_odd(values)
        return values.astype(dtype.numpy, copy=False)


def saturate(dtype: DType, whole: Tensor) -> Tensor:
    """Convert whole floats to an integer type, or to its nearer end if they lie beyond it."""
    # The upper end is put in as an integer, as a float cannot hold i64's.
    highest = round_to(dtype, dtype.max)
    return np.where(whole < dtype.max, round_to(dtype, np.maximum(whole, dtype.min)), highest)


def _round_to_odd(values: Tensor) -> Tensor:
    """Narrow fp64 to f32, and set the last bit of each value that is inexact.

    ml_dtypes converts by way of f32, and so rounds twice. After this kind of rounding, its second
    rounding gives what a single one would.
    """
    nearest = values.astype(np.float32)
    inexact = np.isfinite(nearest) & (nearest != values)
    # Taking 1 off a float's bits moves it one step towards zero, which undoes a rounding outwards.
    towards_zero = unsigned(nearest) - (inexact & (np.abs(nearest) > np.abs(values)))
    return np.asarray(towards_zero | inexact).view(np.float32)


def flush_subnormals(dtype: DType, tensor: Tensor) -> Tensor:
    """Replace subnormals by zeros of their sign. With none to flush, return `tensor` itself."""
    if not dtype.may_flush:
        return tensor
    bits = unsigned(tensor)
    sign = 1 << (dtype.bits - 1)
    magnitude = bits & (sign - 1)
    subnormal = (magnitude > 0) & (magnitude < 1 << dtype.fraction_bits)
    if not subnormal.any():
        return tensor
    return np.where(subnormal, bits & sign, bits).view(dtype.numpy)
