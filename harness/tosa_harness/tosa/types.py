"""Element types and tensor types, and how numpy holds them."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self, TypeAlias

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Tensor: TypeAlias = NDArray[Any]
Shape: TypeAlias = tuple[int, ...]


class DType(StrEnum):
    """An element type. It compares equal to its name in manifests."""

    BOOL = "bool", np.bool_, 1
    I4 = "i4", np.int8, 4
    I8 = "i8", np.int8, 8
    I16 = "i16", np.int16, 16
    I32 = "i32", np.int32, 32
    I48 = "i48", np.int64, 48
    I64 = "i64", np.int64, 64  # not in TOSA 1.0: for CUSTOM operators
    F16 = "f16", np.float16, 16
    BF16 = "bf16", ml_dtypes.bfloat16, 16
    F32 = "f32", np.float32, 32
    FP8E4M3 = "fp8e4m3", ml_dtypes.float8_e4m3fn, 8
    FP8E5M2 = "fp8e5m2", ml_dtypes.float8_e5m2, 8
    SHAPE = "shape", np.int64, 64

    numpy: np.dtype[Any]
    bits: int
    is_float: bool
    min: Any
    """The lowest finite value."""
    max: Any
    fraction_bits: int
    normal_min: float
    has_infinity: bool
    may_flush: bool
    """Whether an implementation may treat subnormals as zero."""

    def __new__(cls, name: str, holder: Any = None, bits: int = 0) -> Self:
        self = str.__new__(cls, name)
        self._value_ = name
        self.numpy, self.bits = np.dtype(holder), bits
        self.is_float = self.numpy.kind not in "bi"
        self.has_infinity = self.is_float and name != "fp8e4m3"
        self.may_flush = self.is_float and bits > 8
        if self.is_float:
            info = ml_dtypes.finfo(holder)
            self.min, self.max = float(info.min), float(info.max)
            self.fraction_bits, self.normal_min = info.nmant, float(info.smallest_normal)
        elif name == "bool":
            self.min, self.max = 0, 1
        else:
            self.max = (1 << (bits - 1)) - 1
            self.min = -self.max - (name != "i4")  # i4 is symmetric: it has no -8
        return self

    def limits(self, unsigned: bool = False) -> tuple[Any, Any]:
        """Return the lowest and highest value, or those of the same bits read as unsigned."""
        return (0, (1 << self.bits) - 1) if unsigned else (self.min, self.max)

    def __repr__(self) -> str:
        return repr(self.value)


SPEC_TYPES = {
    "BOOLEAN": DType.BOOL,
    "INT8": DType.I8,
    "INT16": DType.I16,
    "INT32": DType.I32,
    "INT48": DType.I48,
    "FP16": DType.F16,
    "BF16": DType.BF16,
    "FP32": DType.F32,
}
"""The element types by their names in the enums `acc_type_t` and `var_t`."""
SPEC_NAMES = {dtype: name for name, dtype in SPEC_TYPES.items()}


@dataclass(frozen=True, slots=True)
class TensorType:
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


def unsigned(tensor: Tensor) -> Tensor:
    """View the bits of each element as an unsigned integer."""
    return tensor.view(f"u{tensor.dtype.itemsize}")


def round_to(dtype: DType, values: Tensor) -> Tensor:
    """Convert to an element type. Floats round once, to nearest even; integers wrap."""
    values = np.asarray(values)
    with np.errstate(all="ignore"):
        if dtype.is_float and dtype not in ("f16", "f32") and values.dtype == np.float64:
            values = _round_to_odd(values)
        return values.astype(dtype.numpy, copy=False)


def _round_to_odd(values: Tensor) -> Tensor:
    """Narrow to f32 so that a second rounding gives what one would: ml_dtypes goes through f32."""
    nearest = values.astype(np.float32)
    inexact = np.isfinite(nearest) & (nearest != values)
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
