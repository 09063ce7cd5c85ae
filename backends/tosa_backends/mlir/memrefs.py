"""Lays tensors out in memory as MLIR's lowered functions take and return them.

A function takes each tensor as a pointer to a *descriptor*, which is 64-bit words: the address that
was allocated, the address of the data, an offset, each axis's size, and each axis's stride. Offsets
and strides count elements. The function's first argument points to room for its results'
descriptors. An element takes as many bytes as in numpy, but LLVM leaves the spare bits of a bool,
an i4 or an i48 undefined when it stores one, and needs them to be zeros when it loads one.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tosa_harness.toolkit.graphs import DType, Shape, Tensor, TensorType, unsigned

WORD = 8


def descriptor_bytes(tensor_type: TensorType) -> int:
    return WORD * (3 + 2 * len(tensor_type.shape))


def result_type(types: Sequence[TensorType]) -> str:
    """Spell, in the LLVM dialect, the type that a function which returns these tensors has."""
    structs = [
        f"struct<(ptr, ptr, i64{f', array<{rank} x i64>' * 2 if rank else ''})>"
        for rank in (len(tensor_type.shape) for tensor_type in types)
    ]
    return f"!llvm.{structs[0]}" if len(structs) == 1 else f"!llvm.struct<({', '.join(structs)})>"


def descriptor(address: int, shape: Shape) -> bytes:
    """Describe a tensor whose elements lie in row-major order from this address."""
    strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    return np.array([address, address, 0, *shape, *strides], np.int64).tobytes()


def to_bytes(tensor: Tensor, dtype: DType) -> bytes:
    return (unsigned(tensor) & (1 << dtype.bits) - 1 if dtype.is_packed else tensor).tobytes()


def reads_as_poison(tensor: Tensor, dtype: DType, poison: int) -> Tensor:
    """Return a flat mask of the elements that memory filled with this byte would give."""
    filled = Memref(dtype, 0, (), ()).tensor(bytes([poison]) * dtype.numpy.itemsize)
    mask: Tensor = unsigned(tensor).ravel() == unsigned(filled)
    return mask


@dataclass(frozen=True)
class Memref:
    """Where the elements of a result lie, by its descriptor."""

    dtype: DType
    address: int
    """That of the first element."""
    shape: Shape
    byte_strides: Shape

    @classmethod
    def read(cls, descriptor: bytes, dtype: DType) -> "Memref":
        _, address, offset, *axes = np.frombuffer(descriptor, np.int64).tolist()
        rank, size = len(axes) // 2, dtype.numpy.itemsize
        strides = tuple(stride * size for stride in axes[rank:])
        return cls(dtype, address + offset * size, tuple(axes[:rank]), strides)

    @property
    def byte_range(self) -> range:
        """The addresses that hold the elements. A stride may be negative."""
        if 0 in self.shape:
            return range(self.address, self.address)
        reach = [(n - 1) * stride for n, stride in zip(self.shape, self.byte_strides, strict=True)]
        below, above = sum(r for r in reach if r < 0), sum(r for r in reach if r > 0)
        return range(self.address + below, self.address + above + self.dtype.numpy.itemsize)

    def tensor(self, memory: bytes) -> Tensor:
        """Return the result, given the contents of `byte_range`."""
        dtype, start = self.dtype, self.address - self.byte_range.start
        values: Tensor = np.ndarray(
            self.shape, dtype.numpy, memory, start, self.byte_strides
        ).copy()
        if dtype == "bool":
            return np.asarray(unsigned(values) & 1, bool)
        if dtype.is_float and dtype.is_packed:
            return np.asarray(unsigned(values) & (1 << dtype.bits) - 1).view(dtype.numpy)
        spare_bits = 8 * dtype.numpy.itemsize - dtype.bits
        return np.asarray(values << spare_bits >> spare_bits) if spare_bits else values
