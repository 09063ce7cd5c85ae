"""Examples: for an operator and the type of one operand, a valid choice of everything else.

A test of two operators in a row knows only the tensor that passes between them. The operator's
*record* (see `record.py`) names one of these functions as its `example`, which completes the use:
the shapes of the other operands, and the attributes. `cases/sketches/` builds graphs from them.

An example keeps tensors small, and avoids values that make the operator do nothing or that hide a
mix-up: padding differs from side to side, and no permutation is its own inverse. Where it can, it
gives a result of the first operand's shape.

An operator needs no function of its own if its tensors all have one shape, and if each attribute
has a default or is a flag, an enum or an axis.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tosa_harness.tosa.types import SPEC_NAMES, DType, Shape


@dataclass(frozen=True)
class Given:
    """What is known of a use before its example is chosen."""

    index: int
    """Which operand has the `dtype` and the `shape`."""
    dtype: DType
    shape: Shape
    result_dtype: DType | None
    attrs: Mapping[str, Any]
    """The attributes that the test states."""

    @property
    def axis(self) -> int:
        """The axis to work along: the last but one, which is neither end of a larger rank."""
        return max(len(self.shape) - 2, 0)


@dataclass(frozen=True)
class Example:
    """One valid use of an operator. What it leaves out gets a default."""

    shapes: Sequence[Sequence[int]] = ()
    """A shape for each operand, or for a shape operand its values. By default, the given shape."""
    attrs: Mapping[str, Any] = field(default_factory=dict)
    values: Mapping[str, Any] = field(default_factory=dict)
    """The values of operands that are not to be generated, by name."""
    dtypes: Mapping[str, DType] = field(default_factory=dict)
    """The element types that the type mode leaves open, by operand."""


def same_shapes(_: Given) -> Example:
    return Example()


def clamp_limits(given: Given) -> Example:
    low, high = (-1.5, 2.5) if given.dtype.is_float else (-20, 50)
    return Example(attrs={"min_val": low, "max_val": high})


def lookup_table(given: Given) -> Example:
    return Example([given.shape, [256 if given.dtype == "i8" else 513]])


def scale_by_channel(given: Given) -> Example:
    per_channel = given.attrs.get("per_channel", bool(given.shape))
    scale32 = given.attrs.get("scale32", given.dtype != "i48")
    channels = given.shape[-1:] if per_channel else [1]
    return Example(
        [given.shape, channels, channels],
        {"scale32": scale32, "per_channel": per_channel},
        dtypes={"multiplier": DType.I32 if scale32 else DType.I16},
    )


def square_product(given: Given) -> Example:
    """The other factor of MATMUL is square."""
    *batches, rows, columns = given.shape
    if given.index == 0:
        return Example([given.shape, [*batches, columns, columns]])
    return Example([[*batches, rows, rows], given.shape])


def transposed_product(given: Given) -> Example:
    """The other factor of MATMUL_T is square, and so as long as the rows of the given one."""
    square = [*given.shape[:-2], given.shape[-1], given.shape[-1]]
    return Example([given.shape, square] if given.index == 0 else [square, given.shape])


def _one_pixel_of_padding(axes: int) -> list[int]:
    """Pad each spatial axis by one: before the first, after the second, and before a third."""
    return [1, 0, 0, 1, 1, 0][: 2 * axes]


def _convolution_attributes(axes: int) -> dict[str, Any]:
    return {"pad": _one_pixel_of_padding(axes), "stride": [1] * axes, "dilation": [1] * axes}


def _convolution_shapes(given: Given, axes: int) -> list[Sequence[int]]:
    """Give the shapes of an input, of a weight `[outputs, *kernel, inputs]`, and of a bias."""
    shape, kernel = given.shape, [2] * axes
    if given.index == 0:
        return [shape, [shape[-1], *kernel, shape[-1]], shape[-1:]]
    if given.index == 1:
        return [[1, *shape[1:]], shape, shape[:1]]
    return [[1, *kernel, 2], [*shape, *kernel, 2], shape]


def convolution_2d(given: Given) -> Example:
    return Example(_convolution_shapes(given, 2), _convolution_attributes(2))


def convolution_3d(given: Given) -> Example:
    return Example(_convolution_shapes(given, 3), _convolution_attributes(3))


def transposed_convolution(given: Given) -> Example:
    return Example(_convolution_shapes(given, 2), {"out_pad": [0, 1, 0, 0], "stride": [2, 1]})


def depthwise_convolution(given: Given) -> Example:
    shape, attrs = given.shape, _convolution_attributes(2)
    if given.index == 0:
        return Example([shape, [2, 2, shape[-1], 1], shape[-1:]], attrs)
    if given.index == 1:
        return Example([[1, *shape[:3]], shape, [shape[2] * shape[3]]], attrs)
    return Example([[1, 2, 2, *shape], [2, 2, *shape, 1], shape], attrs)


def pooling_window(_: Given) -> Example:
    return Example(attrs={"kernel": [2, 2], "stride": [1, 1], "pad": _one_pixel_of_padding(2)})


def pooling_window_as_operands(given: Given) -> Example:
    return Example([given.shape], values=pooling_window(given).attrs)


def twice_as_high(given: Given) -> Example:
    """RESIZE doubles the height, sampling between the rows. Integers are blended if they widen."""
    blends = given.dtype.is_float or given.result_dtype != given.dtype
    mode = "BILINEAR" if blends else "NEAREST_NEIGHBOR"
    return Example([given.shape, [4, 2, 2, 2], [-1, 0], [1, 0]], {"mode": mode})


def _along_axis(given: Given, there: int, elsewhere: Sequence[int]) -> list[int]:
    return [there if axis == given.axis else one for axis, one in enumerate(elsewhere)]


def padded_unevenly(given: Given) -> Example:
    """PAD adds one element before the working axis, and one after the first."""
    before = _along_axis(given, 1, [0] * len(given.shape))
    padding = [one for axis, count in enumerate(before) for one in (count, int(axis == 0))]
    return Example([given.shape, padding], values={"pad_const": [1]})


def regrouped(given: Given) -> Example:
    """RESHAPE merges the first two axes into the second."""
    shape = given.shape
    return Example([shape, [1, math.prod(shape[:2]), *shape[2:]]])


def without_the_first(given: Given) -> Example:
    """SLICE drops the first element along the working axis, unless that is the only one."""
    start = _along_axis(given, min(given.shape[given.axis] - 1, 1), [0] * len(given.shape))
    size = [whole - skipped for whole, skipped in zip(given.shape, start, strict=True)]
    return Example([given.shape, start, size])


def tiled_twice(given: Given) -> Example:
    return Example([given.shape, _along_axis(given, 2, [1] * len(given.shape))])


def rotated_axes(given: Given) -> Example:
    """TRANSPOSE moves the first axis to the end, but the axis of a tensor's blocks stays last."""
    axes = list(range(len(given.shape)))
    end = len(axes) - given.dtype.is_block_scaled
    return Example(attrs={"perms": [*axes[1:end], *axes[: min(end, 1)], *axes[end:]]})


_MANY_ROWS = 64
"""The rows of a tensor whose indices are computed, so that small results are valid indices."""


def gathered_rows(given: Given) -> Example:
    if given.index == 0:
        return Example([given.shape, given.shape[:2]])
    return Example([[given.shape[0], _MANY_ROWS, 2], given.shape])


def gathered_runs(given: Given) -> Example:
    """ROW_GATHER takes two rows at each index, unless there is only one."""
    shapes = gathered_rows(given).shapes
    return Example(shapes, values={"row_count": [min(shapes[0][1], 2)]})


def scattered_rows(given: Given) -> Example:
    """SCATTER replaces some of the rows, and keeps others where there are several."""
    if given.index == 1:
        return Example([[given.shape[0], _MANY_ROWS, 2], given.shape, [*given.shape, 2]])
    batches, rows, channels = given.shape
    kept, written = (rows, max(rows - 1, 1)) if given.index == 0 else (rows + 1, rows)
    return Example([[batches, kept, channels], [batches, written], [batches, written, channels]])


def of_the_given_type(given: Given) -> Example:
    """A VARIABLE holds tensors like the given one."""
    return Example(attrs={"var_shape": list(given.shape), "type": SPEC_NAMES.get(given.dtype)})


def small_sizes(given: Given) -> Example:
    """A shape operator's operands are unequal sizes, which are valid as divisors and exponents."""
    return Example([[7, 4], [2, 3]])


def small_size(given: Given) -> Example:
    return Example(small_sizes(given).shapes[:1])


def equal_sizes(given: Given) -> Example:
    return Example([*small_size(given).shapes] * 2)


def last_size(given: Given) -> Example:
    """SLICE_SHAPE takes the second of two sizes."""
    return Example(small_size(given).shapes, values={"start": [1], "size": [1]})
