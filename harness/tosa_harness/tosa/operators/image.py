"""RESIZE."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from tosa_harness.tosa.modes import Mode, modes
from tosa_harness.tosa.precision import error_bound, scaled_error
from tosa_harness.tosa.record import Call, ConstShape, Rank4, error_if, operator
from tosa_harness.tosa.shapes import check_at_least, exact_quotient
from tosa_harness.tosa.types import Shape, Tensor

_LARGEST = 16383
_BLENDED_AT_ONCE = 1 << 15


def _count(size: int, up: int, down: int, offset: int, border: int) -> int:
    error_if(up > 1 << 11, f"the scale's numerator {up} is above 2048")
    error_if(down >= 16 * up, f"the scale {up}/{down} is not above 1/16")
    error_if(not -up <= offset < 16 * up, f"offset {offset} is out of range for the scale")
    error_if(not -16 * up <= border < up, f"border {border} is out of range for the scale")
    count = exact_quotient((size - 1) * up - offset + border, down, "the border") + 1
    error_if(max(size, count) > _LARGEST, f"an image side is above {_LARGEST}")
    return count


def _axes(input: Tensor, scale: Tensor, offset: Tensor, border: Tensor) -> list[tuple[int, ...]]:
    columns = (scale[::2].tolist(), scale[1::2].tolist(), offset.tolist(), border.tolist())
    return list(zip(input.shape[1:3], *columns, strict=True))


def _resized_shape(call: Call) -> Shape:
    lengths = [len(operand) for operand in call.operands[1:]]
    error_if(lengths != [4, 2, 2], f"scale, offset and border have {lengths} values, not [4, 2, 2]")
    check_at_least("scale", call.scale.tolist(), 1)
    return (
        len(call.input),
        *(_count(*axis) for axis in _axes(*call.operands)),
        call.input.shape[3],
    )


def _widens_if_bilinear(mode: Mode, attrs: Mapping[str, Any]) -> bool:
    return mode.output.is_float or (mode.output != mode.inputs[0]) == (attrs["mode"] == "BILINEAR")


def _resize_error(call: Call, _: Tensor) -> Tensor:
    largest = np.abs(call.input).max()
    return np.maximum(scaled_error(call, largest, 20.0), largest * 0.006)


@operator(
    modes=modes(
        "in, shape, shape, shape -> out",
        *("i8,i32", "i8,i8", "i16,i48", "i16,i16@EXT-INT16", "f16,f16", "bf16,bf16", "f32,f32"),
    ),
    shape=_resized_shape,
    precision=error_bound(_resize_error),
    admits=_widens_if_bilinear,
)
def resize(
    input: Rank4,
    scale: ConstShape,
    offset: ConstShape,
    border: ConstShape,
    *,
    mode: Literal["NEAREST_NEIGHBOR", "BILINEAR"],
    types: Mode,
) -> Tensor:
    values = input if types.output.is_float else input.astype(types.output.numpy, copy=False)
    # Across first, so that the larger second step copies whole rows.
    for axis, described in reversed(list(enumerate(_axes(input, scale, offset, border), start=1))):
        size, up, down, start, _ = described
        whole, part = np.divmod(np.arange(_count(*described)) * down + start, up)
        before, after = np.maximum(whole, 0), np.minimum(whole + 1, size - 1)
        if mode == "NEAREST_NEIGHBOR":
            values = values.take(np.where(2 * part >= up, after, before), axis)
            continue
        unit, part = (1.0, part / up) if types.output.is_float else (up, part.astype(values.dtype))
        part = part.reshape(-1, *[1] * (3 - axis))
        source, values = values, values.take(before, axis)
        run = max(1, _BLENDED_AT_ONCE * len(part) // values.size)  # a block fits in the cache
        for some in (slice(first, first + run) for first in range(0, len(part), run)):
            block = values[(slice(None),) * axis + (some,)]
            block *= unit - part[some]
            block += source.take(after[some], axis) * part[some]
    return values
