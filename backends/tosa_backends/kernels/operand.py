"""A tensor as a kernel template sees it: its buffer, its shape, and how to read its elements.

A kernel template is a jinja2 file that writes the compute shader for a TOSA operator. It gets its
tensors as `Operand`s, and is the main user of their properties. The language that it writes has no
bf16 or fp8, and cannot keep a bool in a buffer. So each tensor has a *view*, which chooses the type
that a kernel computes in, and a `Codec` converts between that type and the buffer's.

Two views read a float as a *key*: an i32 that sorts as the float does. Kernels compare keys because
drivers disagree on how `min`, `max` and `<` treat NaN and subnormals.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from tosa_harness.toolkit.graphs import DType, Shape, Tensor, unsigned

_NAN_KEY = 2**31 - 1
"""The key of every NaN in the view `nan_high`. In `nan_low` it is negated."""


class Codec(NamedTuple):
    """How a kernel converts a tensor's elements.

    Types and functions are names in the kernel language.
    """

    stored: str
    """The type of the buffer's elements."""
    type: str
    """The type that the kernel computes in."""
    decode: str = ""
    """The function from `stored` to `type`, if they differ."""
    encode: str = ""
    """The function from `type` to `stored`, if they differ."""


@cache
def _codec(dtype: DType, view: str) -> Codec:
    """Return the codec for an element type in one of the views that `Operand.seen_as` lists.

    The functions that it names are in `templates/library`. A type's name also serves as the
    function that converts to that type.
    """
    width = 8 * dtype.numpy.itemsize
    bits = f"u{width}"
    if view == "bits":
        return Codec(bits, bits)
    if dtype == "bool":
        return Codec(bits, "bool", "to_bool", bits)
    if dtype.is_coded:
        return Codec(bits, "f32", f"{dtype}_to_f32", f"f32_to_{dtype}")
    if not dtype.is_float:
        return Codec(f"i{width}", f"i{width}")
    if view in ("nan_high", "nan_low"):
        return Codec(bits, "i32", f"{dtype}_to_key_{view}", f"key_to_{bits}")
    if dtype == "f32" or (dtype == "f16" and view == "native"):
        return Codec(dtype, dtype)
    # The language has f16, so a plain conversion widens it. It lacks bf16 and fp8, which are stored
    # as bits and converted by library functions.
    if dtype == "f16":
        return Codec("f16", "f32", "f32", "f16")
    return Codec(bits, "f32", f"{dtype}_to_f32", f"f32_to_{dtype}")


@dataclass(frozen=True, eq=False)
class Operand:
    """An input, an output or a scratch tensor of a node.

    `buffer` is its name in the `Program`. `contents` is None for a tensor that kernels are to
    write.
    """

    buffer: str
    dtype: DType
    shape: Shape
    contents: Tensor | None = None
    view: str = "value"

    def seen_as(self, view: str) -> "Operand":
        """Return the same tensor, read and written in another way.

        - `value`: integers at their own width, `bool`, and every float or coded type as f32.
        - `native`: the same, but f16 stays f16.
        - `bits`: the bit pattern, unsigned.
        - `nan_high`, `nan_low`: floats as i32 keys in the floats' order, with all NaNs at that end.
        """
        return Operand(self.buffer, self.dtype, self.shape, self.contents, view)

    @property
    def codec(self) -> Codec:
        return _codec(self.dtype, self.view)

    @property
    def type(self) -> str:
        """The name of the type in which a kernel computes with this tensor's elements."""
        return self.codec.type

    @property
    def limits(self) -> tuple[int, int]:
        """The lowest and highest value of an integer, or of a float's key."""
        return (-_NAN_KEY, _NAN_KEY) if self.dtype.is_float else (self.dtype.min, self.dtype.max)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def strides(self) -> list[int]:
        """Elements from one index to the next on each axis: 0 where the axis can broadcast."""
        shape = self.shape
        return [math.prod(shape[axis + 1 :]) * (size > 1) for axis, size in enumerate(shape)]

    @property
    def numbers(self) -> list[Any]:
        """The elements of a shape or a scalar operand, for a template to pass as parameters."""
        assert self.contents is not None
        contents = unsigned(self.contents) if self.view == "bits" else self.contents
        return contents.ravel().tolist()

    @property
    def number(self) -> Any:
        """The only element of a scalar operand."""
        return self.numbers[0]

    def key_of(self, number: float) -> int:
        """Return the key of a number of this tensor's element type, which must not be NaN.

        An integer is its own key.
        """
        if not self.dtype.is_float:
            return int(number)
        magnitude = unsigned(np.array(abs(number)).astype(self.dtype.numpy)).item()
        return -magnitude if number < 0 else magnitude
