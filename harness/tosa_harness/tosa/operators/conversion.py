"""The records of the type conversions, CAST and RESCALE, and their own precision rules.

Each decorated function is an operator's *record*: its body computes the operator in numpy, and the
decorator registers it with its types, shape rule and precision rule. Other code reaches it through
that registry. `tosa/record.py` explains the keywords, and `tosa/modes.py` the notation for types.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from tosa_harness.tosa import examples
from tosa_harness.tosa.arguments import ADDED_IN_DRAFT, ConstScalar, ConstVector
from tosa_harness.tosa.block_precision import from_blocks, to_blocks
from tosa_harness.tosa.bounds import Bound, ulp
from tosa_harness.tosa.data_constraints.elementwise import around_the_target_range
from tosa_harness.tosa.data_constraints.rescale import results_in_output_range
from tosa_harness.tosa.microscaling import decode, encode, scales_of
from tosa_harness.tosa.modes import BLOCK_SCALED, FLOATS, FP8, INTEGERS, Mode, any_of, modes
from tosa_harness.tosa.precision import FloatRule
from tosa_harness.tosa.record import Call, Precision, elementwise, error_if, require
from tosa_harness.tosa.scaling import apply_scale
from tosa_harness.tosa.types import DType, Shape, Tensor, round_to, saturate, unsigned
from tosa_harness.tosa.versions import revised

_CASTS = {
    "bool": INTEGERS,
    "i8": ("bool", "i16", "i32", *FLOATS),
    "i16": ("bool", "i8", "i32", *FLOATS),
    "i32": ("bool", "i8", "i16", *FLOATS),
    "fp8e4m3": FLOATS,
    "fp8e5m2": FLOATS,
    "f16": (*INTEGERS, *FP8, "f32"),
    "bf16": (*INTEGERS, *FP8, "f32"),
    "f32": (*INTEGERS, *FP8, "f16", "bf16"),
}
"""For each source type, the types that the specification lets it be cast to."""
_PLAIN_CASTS = ("bool,bool", "bool,f32", "f32,bool", "i48,i32", "i48,f32")
"""Kinds of cast that the specification lacks, but whose meaning is plain."""


def _has_codes(blocks: Tensor) -> bool:
    """Say whether blocks are given as codes. In fp64, they stand for a wide intermediate."""
    return blocks.dtype != np.float64


@dataclass(frozen=True)
class ConversionRounding(FloatRule):
    """CAST's rule. An integer rounds to nearest, and a float to nearest or towards zero."""

    def may_truncate(self, call: Call) -> bool:
        """Say whether rounding towards zero is allowed, which it is from one float to another."""
        return call.operand_types[0].dtype.is_float

    def bounds(self, call: Call, results: list[Tensor]) -> list[Bound]:
        """Block-scaled operands and results have rules of their own."""
        if call.types.output.is_block_scaled:
            return to_blocks(call.types.output, call.input).bounds(results)
        if call.operand_types[0].dtype.is_block_scaled and _has_codes(call.input):
            return [from_blocks(call.types.output, results[0], scales_of(call.input))]
        return super().bounds(call, results)

    def is_exact(self, call: Call) -> bool:
        return super().is_exact(call) and not call.types.output.is_block_scaled

    def bound(self, call: Call, result: Tensor) -> Bound:
        """Give the values that a float result may have, around the unrounded `result`."""
        dtype, result = call.types.output, result.astype(np.float64, copy=False)
        step = ulp(dtype, result)
        if not self.may_truncate(call):
            return Bound("0.5 ULP", result, step / 2)
        size = np.abs(result)
        # No rounding takes a normal value below the normal range, where it could be flushed.
        least = (size >= dtype.normal_min) * dtype.normal_min
        # How far a result may lie from the exact value: away from zero, and towards it.
        outwards, inwards = step / 2, np.minimum(step, size - least)
        if not size.max() < dtype.max / 2:
            # Some values are near overflow. The mantissa is rounded first, and only then can the
            # value overflow, so one that fits when rounded must stay finite.
            last_step = ulp(dtype, np.array(dtype.max))
            fits = np.isfinite(round_to(dtype, result))
            outwards = np.where(fits, np.minimum(dtype.max - size, outwards), outwards)
            inwards = np.where(size >= dtype.max + last_step, 0.0, inwards)
        sign = np.copysign(1.0, result)
        # Turn the two distances into signed moves, of which one is up and the other down.
        moves = sign * outwards, -sign * inwards
        return Bound(
            "rounding to nearest or towards zero",
            result,
            above=np.fmax(*moves),
            below=-np.fmin(*moves),
            signed=np.True_,  # a zero must keep the operand's sign
        )


def _cast_shape(call: Call) -> Shape:
    source = call.operand_types[0].dtype
    error_if(call.input_unsigned and source.kind != "integer", f"{source} cannot be unsigned")
    return call.input.shape


@elementwise(
    modes=modes(
        "in -> out",
        *(f"{a},{b}" for a, targets in _CASTS.items() for b in targets),
        *(f"{row}@none" for row in _PLAIN_CASTS),
    ).in_draft(
        *("bool|i32,i64", "i64,bool|i32", "bool,f32", "f32,bool"),
        f"{any_of(*FP8, *FLOATS)},{any_of(*BLOCK_SCALED)}",
        f"{any_of(*BLOCK_SCALED)},{any_of(*FP8, *FLOATS)}",
    ),
    shape=_cast_shape,
    unsigned_if=revised({}, in_draft={"input": "input_unsigned"}),
    precision=Precision(ConversionRounding(), propagation="narrowing"),
    is_discontinuous=True,
    data_constraints=around_the_target_range,
)
def cast(
    input: Tensor, *, input_unsigned: Annotated[bool, ADDED_IN_DRAFT] = False, types: Mode
) -> Tensor:
    source, dtype = types.inputs[0], types.output
    if source and source.is_block_scaled and _has_codes(input):
        return decode(source, input)
    if dtype.is_block_scaled:
        return encode(dtype, input)
    input = _as_read(input, input_unsigned)
    if dtype.is_float:
        return input.astype(np.float64, copy=False)
    if input.dtype.kind == "f" and dtype != "bool":
        require(~np.isnan(input), "a NaN is cast to an integer")
        return saturate(dtype, np.rint(input))
    return round_to(dtype, input)


def _as_read(tensor: Tensor, is_unsigned: bool) -> Tensor:
    """Return a tensor's bits as the signed or the unsigned integers that an operator reads."""
    return unsigned(tensor) if is_unsigned else tensor


def _check_side(call: Call, side: str, dtype: DType) -> None:
    """Check the zero point and the signedness of the `input` or of the `output`."""
    is_unsigned = call.attrs[f"{side}_unsigned"]
    zero_point = int(_as_read(call.arguments[f"{side}_zp"], is_unsigned)[0])
    allowed = (0, 32768) if dtype == "i16" and is_unsigned else (0,)
    error_if(
        dtype != "i8" and zero_point not in allowed,
        f"{side}_zp must be {' or '.join(map(str, allowed))} for {dtype}",
    )
    if call.input_unsigned or call.output_unsigned:
        error_if(dtype.bits > 16, f"nothing can be unsigned when the {side} is {dtype}")


def _rescale_shape(call: Call) -> Shape:
    source, multiplier = call.operand_types[:2]
    _check_side(call, "input", source.dtype)
    _check_side(call, "output", call.types.output)
    error_if(call.input_unsigned and call.output_unsigned, "input and output are both unsigned")
    error_if(call.scale32 and source.dtype == "i48", "i48 cannot take scale32")
    error_if(
        call.rounding_mode == "DOUBLE_ROUND" and not call.scale32, "DOUBLE_ROUND needs scale32"
    )
    wanted = "i32" if call.scale32 else "i16"
    error_if(
        multiplier.dtype != wanted, f"multiplier must be {wanted} when scale32 is {call.scale32}"
    )
    error_if(call.per_channel and not source.shape, "per_channel needs a rank of at least 1")
    channels = source.shape[-1] if call.per_channel else 1
    error_if(
        {len(call.multiplier), len(call.shift)} != {channels},
        f"multiplier and shift must have {channels} values each",
    )
    return source.shape


@dataclass(frozen=True)
class RescaleRounding:
    """RESCALE's rule. It is exact, but INEXACT_ROUND allows the errors of computing in f32."""

    def is_exact(self, call: Call) -> bool:
        """Say whether each element has only one right value."""
        return call.rounding_mode != "INEXACT_ROUND"

    def bounds(self, call: Call, results: list[Tensor]) -> list[Bound]:
        """Give the integers that are allowed around the result."""
        [result], is_unsigned = results, call.output_unsigned
        if self.is_exact(call):
            return [Bound("exact", result, unsigned=is_unsigned)]
        value = _as_read(call.input, call.input_unsigned).astype(np.float64)
        value = value - _as_read(call.input_zp, call.input_unsigned)[0]
        scaled = value * call.multiplier * 2.0 ** -call.shift.astype(np.int64)
        scaled = scaled.reshape(result.shape)
        shifted = scaled + _as_read(call.output_zp, is_unsigned)[0]
        # Half for rounding to an integer, and f32's relative error of 2^-24 for each step: three in
        # the product, and one in adding the zero point.
        error = 0.5 + (3 * np.abs(scaled) + np.abs(shifted)) * 2.0**-24
        limits = call.types.output.limits(is_unsigned)
        low = np.clip(np.ceil(shifted - error), *limits)
        high = np.clip(np.floor(shifted + error), *limits)
        expected = _as_read(result, is_unsigned).astype(np.float64)
        above, below = high - expected, expected - low
        return [Bound("inexact rounding", expected, above, below, unsigned=is_unsigned)]


@elementwise(
    modes=modes(
        "in, *, i8, in, out -> out", *(f"{a},{b}" for a in (*INTEGERS, "i48") for b in INTEGERS)
    ),
    shape=_rescale_shape,
    precision=Precision(RescaleRounding(), propagation="narrowing"),
    unsigned_if={
        **dict.fromkeys(("input", "input_zp"), "input_unsigned"),
        **dict.fromkeys(("output", "output_zp"), "output_unsigned"),
    },
    data_constraints=results_in_output_range,
    extensions_by_attribute={
        "rounding_mode": {"DOUBLE_ROUND": "EXT-DOUBLEROUND", "INEXACT_ROUND": "EXT-INEXACTROUND"}
    },
    example=examples.scale_by_channel,
)
def rescale(
    input: Tensor,
    multiplier: ConstVector,
    shift: ConstVector,
    input_zp: ConstScalar,
    output_zp: ConstScalar,
    *,
    scale32: bool,
    rounding_mode: Literal["SINGLE_ROUND", "INEXACT_ROUND", "DOUBLE_ROUND"],
    per_channel: bool,
    input_unsigned: bool,
    output_unsigned: bool,
    types: Mode,
) -> Tensor:
    value = _as_read(input, input_unsigned)
    if zero_point := int(_as_read(input_zp, input_unsigned)[0]):
        value = np.subtract(value, zero_point, dtype=np.int32)
    return apply_scale(
        value,
        multiplier,
        shift,
        int(_as_read(output_zp, output_unsigned)[0]),
        types.output,
        is_unsigned=output_unsigned,
        scale32=scale32,
        double_round=rounding_mode == "DOUBLE_ROUND",
    ).reshape(input.shape)
