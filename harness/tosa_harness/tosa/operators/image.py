"""The record of RESIZE, the one image operator. Tensors are NHWC.

Each decorated function is an operator's *record*: its body computes the operator in numpy, and the
decorator registers it with its types, shape rule and precision rule. Other code reaches it through
that registry. `tosa/record.py` explains the keywords, and `tosa/modes.py` the notation for types.
The limits and the numbers in the precision rule are the specification's.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, Literal

import numpy as np

from tosa_harness.tosa import examples
from tosa_harness.tosa.accumulator import exact_type, largest_magnitude
from tosa_harness.tosa.arguments import ConstShape, Rank4
from tosa_harness.tosa.data_constraints.tensor_ops import no_huge_inputs
from tosa_harness.tosa.modes import BLOCK_SCALED, Mode, modes
from tosa_harness.tosa.precision import relative_to_largest
from tosa_harness.tosa.record import Call, LevelValues, error_if, operator, require_within
from tosa_harness.tosa.shapes import check_at_least, exact_quotient
from tosa_harness.tosa.types import DType, Shape, Tensor
from tosa_harness.tosa.versions import revised

_LARGEST_SIDE = 16383
_BLENDED_AT_ONCE = 1 << 15
"""How many elements are interpolated in one step, so that they stay in the processor's cache."""


@dataclass(frozen=True)
class _Axis:
    """How the height or the width is resampled. Positions count in steps of `1 / numerator`."""

    size: int
    numerator: int
    denominator: int
    offset: int
    border: int

    def output_size(self) -> int:
        """Return the size of the result along this axis, after the ERROR_IF checks on it."""
        up, down, offset, border = self.numerator, self.denominator, self.offset, self.border
        error_if(up > 1 << 11, f"the scale's numerator {up} is above 2048")
        error_if(down >= 16 * up, f"the scale {up}/{down} is not above 1/16")
        error_if(not -up <= offset < 16 * up, f"offset {offset} is out of range for the scale")
        error_if(not -16 * up <= border < up, f"border {border} is out of range for the scale")
        count = exact_quotient((self.size - 1) * up - offset + border, down, "the border") + 1
        error_if(max(self.size, count) > _LARGEST_SIDE, f"an image side is above {_LARGEST_SIDE}")
        return count

    def samples(self) -> tuple[Tensor, Tensor, Tensor]:
        """For each output, give the inputs before and after it, and its distance from the first."""
        positions = np.arange(self.output_size()) * self.denominator + self.offset
        whole, part = np.divmod(positions, self.numerator)
        return np.maximum(whole, 0), np.minimum(whole + 1, self.size - 1), part


def _axes(input: Tensor, scale: Tensor, offset: Tensor, border: Tensor) -> list[_Axis]:
    columns = (scale[::2].tolist(), scale[1::2].tolist(), offset.tolist(), border.tolist())
    return list(map(_Axis, input.shape[1:3], *columns))


def _resized_shape(call: Call) -> Shape:
    lengths = [len(operand) for operand in call.operands[1:]]
    error_if(lengths != [4, 2, 2], f"scale, offset and border have {lengths} values, not [4, 2, 2]")
    check_at_least("scale", call.scale.tolist(), 1)
    height, width = (axis.output_size() for axis in _axes(*call.operands))
    return (len(call.input), height, width, call.input.shape[3])


def _require_blends_fit(input: Tensor, axes: Sequence[_Axis], dtype: DType) -> None:
    """Require the sum of each output's four weighted neighbours to fit `dtype` after each term.

    With the types of the specification's table it always does, and this returns at once.
    """
    largest = largest_magnitude(input) * axes[0].numerator * axes[1].numerator
    if largest <= dtype.max:
        return
    neighbours = []
    for axis in axes:
        before, after, part = axis.samples()
        neighbours.append([(before, axis.numerator - part), (after, part)])
    wide = exact_type(largest)
    values, running = input.astype(wide), np.zeros((), wide)
    for (rows, row_weights), (columns, column_weights) in product(*neighbours):
        weights = np.outer(row_weights, column_weights)[..., None].astype(wide)
        running = running + values[:, rows][:, :, columns] * weights
        require_within(running, dtype.min, dtype.max, f"the weighted sum overflows {dtype}")


def _widens_if_bilinear(mode: Mode, attrs: Mapping[str, Any]) -> bool:
    """Say whether a row of the table of types goes with the attribute `mode`.

    An integer result must be wider than the input for BILINEAR, and as wide for NEAREST_NEIGHBOR.
    """
    return mode.output.is_float or (mode.output != mode.inputs[0]) == (attrs["mode"] == "BILINEAR")


def _only_picks(call: Call) -> bool:
    """The draft asks NEAREST_NEIGHBOR for the very values of the input."""
    return bool(call.mode == "NEAREST_NEIGHBOR")


_near_the_largest = partial(relative_to_largest, share=0.006, ulps=20.0)


def _level_checks(call: Call) -> LevelValues:
    scale = call.scale.tolist()
    ratios = zip(scale[::2], scale[1::2], strict=False)
    return {"MAX_SCALE": [numerator // max(denominator, 1) for numerator, denominator in ratios]}


@operator(
    modes=modes(
        "in, shape, shape, shape -> out",
        *("i8,i32", "i8,i8", "i16,i48", "i16,i16@EXT-INT16", "f16,f16", "bf16,bf16", "f32,f32"),
    ).in_draft("fp8e4m3,fp8e4m3", "fp8e5m2,fp8e5m2", *(f"{one},{one}" for one in BLOCK_SCALED)),
    shape=_resized_shape,
    precision=revised(_near_the_largest(), in_draft=_near_the_largest(unless=_only_picks)),
    admits=_widens_if_bilinear,
    data_constraints=no_huge_inputs,
    level_checks=_level_checks,
    example=examples.twice_as_high,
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
    axes = _axes(input, scale, offset, border)
    if mode == "BILINEAR" and not types.output.is_float:
        _require_blends_fit(input, axes, types.output)
    values = input if types.output.is_float else input.astype(types.output.numpy, copy=False)
    # The width goes first, so that the larger second step copies whole rows.
    for axis in (2, 1):
        (before, after, part), up = axes[axis - 1].samples(), axes[axis - 1].numerator
        if mode == "NEAREST_NEIGHBOR":
            values = values.take(np.where(2 * part >= up, after, before), axis)
            continue
        # The two neighbours' weights add up to `unit`. Integers are not divided, so their result
        # stays scaled by the numerator, as the specification has it.
        unit, part = (1.0, part / up) if types.output.is_float else (up, part.astype(values.dtype))
        # Shape the weights to broadcast over the later axes, then blend `run` outputs at a time.
        part = part.reshape(-1, *[1] * (3 - axis))
        shape = (*values.shape[:axis], len(part), *values.shape[axis + 1 :])
        source, values = values, np.empty(shape, values.dtype)
        run = max(1, _BLENDED_AT_ONCE * len(part) // values.size)
        for some in (slice(start, start + run) for start in range(0, len(part), run)):
            first, second = source.take(before[some], axis), source.take(after[some], axis)
            first *= unit - part[some]
            second *= part[some]
            np.add(first, second, out=values[(slice(None),) * axis + (some,)])
    return values
