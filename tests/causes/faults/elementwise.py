"""Planted faults in the kernels of elementwise operators, type conversions included."""

import numpy as np

from tests.causes.fault import in_node
from tosa_harness.tosa.types import unsigned


@in_node("add")
def add_loses_carry(run):
    """ADD of i32 adds the two 16-bit halves separately, and loses the carry between them."""
    if run.dtype == "i32":
        a, b = run.operands
        carry = ((a & 0xFFFF) + (b & 0xFFFF)) & 0x10000
        return run.proceed() - carry


@in_node("add")
def add_rounds_towards_zero(run):
    """ADD of f16 and bf16 rounds its result towards zero, not to nearest."""
    if run.dtype in ("f16", "bf16"):
        a, b = (operand.astype(np.float64) for operand in run.operands)
        result = run.proceed()
        unsigned(result)[...] -= np.abs(result.astype(np.float64)) > np.abs(a + b)
        return result


@in_node("sub")
def sub_swaps_broadcast_operand(run):
    """SUB swaps its operands when only the first one is broadcast."""
    a, b = run.operands
    if a.shape != run.shape and b.shape == run.shape:
        return run.proceed(b, a)


@in_node("mul")
def mul_skips_rounding(run):
    """MUL of i32 with a shift does not add the rounding term before it shifts."""
    a, b, shift = run.operands
    if shift[0] > 0:
        return run.stored((a.astype(np.int64) * b) >> int(shift[0]))


@in_node("mul")
def mul_zero_extends(run):
    """MUL of i8 and i16 widens its second operand with zeros, not with the sign."""
    if run.input_dtype in ("i8", "i16"):
        a, b, _ = run.operands
        return run.stored(a.astype(np.int64) * unsigned(b))


@in_node("intdiv")
def intdiv_floors(run):
    """INTDIV rounds its quotient down, not towards zero."""
    a, b = run.operands
    return run.proceed() - ((np.fmod(a, b) != 0) & ((a < 0) != (b < 0)))


@in_node("intdiv")
def intdiv_goes_through_f32(run):
    """INTDIV converts its dividend to f32, and so loses the low bits of one above 2^24."""
    dividend, divisor = run.operands
    quotient = np.trunc(dividend.astype(np.float32).astype(np.float64) / divisor)
    return run.stored(np.minimum(quotient, run.dtype.max))


@in_node("arithmetic_right_shift")
def right_shift_ignores_round(run):
    """ARITHMETIC_RIGHT_SHIFT ignores the attribute `round`, and never rounds."""
    return run.proceed(round=False)


@in_node("logical_left_shift")
def left_shift_masks_amount(run):
    """LOGICAL_LEFT_SHIFT of i32 takes its shift amount modulo 16."""
    values, amounts = run.operands
    return run.proceed(values, amounts & 15)


@in_node("clz")
def clz_of_zero(run):
    """CLZ of zero gives 31, not 32."""
    return np.minimum(run.proceed(), 31)


@in_node("maximum")
def maximum_drops_nan(run):
    """MAXIMUM returns the other operand for a NaN, even when `nan_mode` is PROPAGATE."""
    return run.proceed(nan_mode="IGNORE")


@in_node("greater")
def greater_is_unordered(run):
    """GREATER is computed as `not (a <= b)`, and so is true when an operand is NaN."""
    if run.input_dtype.is_float:
        a, b = run.operands
        return run.proceed() | np.isnan(a) | np.isnan(b)


@in_node("table")
def table_does_not_interpolate(run):
    """TABLE of i16 returns the lower entry, and does not interpolate by the input's low 7 bits."""
    if run.input_dtype == "i16":
        return run.proceed(run.operands[0] & ~0x7F)


@in_node("negate")
def negate_wraps(run):
    """NEGATE of i8 and i16 wraps a result that is out of range, and does not saturate it."""
    if run.dtype in ("i8", "i16"):
        values, input_zp, output_zp = (operand.astype(np.int64) for operand in run.operands)
        return run.stored(input_zp[0] - values + output_zp[0])


@in_node("negate")
def negate_subtracts_from_zero(run):
    """NEGATE of a float is computed as `0 - x`, and so gives +0 for +0."""
    if run.dtype.is_float:
        result = run.proceed()
        result[result == 0] = 0
        return result


@in_node("exp")
def exp_is_approximate(run):
    """EXP of f32 is a fast approximation, with a relative error of up to 0.01%."""
    if run.dtype == "f32":
        # The error of a polynomial for 2^f swings about zero as the fraction f goes from 0 to 1.
        exponent = np.nan_to_num(run.operands[0]).astype(np.float64) / np.log(2)
        error = 1e-4 * np.sin(4 * np.pi * (exponent % 1))
        return run.stored(run.proceed() * (1 + error))


@in_node("tanh")
def tanh_overflows(run):
    """TANH divides by `exp(2x) + 1` in f32, and so gives NaN for inputs above about 44."""
    overflows = np.isinf(np.exp(2 * run.operands[0].astype(np.float32)))
    result = run.proceed()
    result[overflows] = np.nan
    return result


@in_node("select")
def select_skips_tail(run):
    """SELECT works on vectors of 4 elements, and leaves those after the last whole vector zero."""
    result = run.proceed()
    result.reshape(-1)[result.size // 4 * 4 :] = 0
    return result


@in_node("bitwise_xor")
def xor_runs_one_workgroup(run):
    """BITWISE_XOR writes only its first 256 elements, and the rest keep the fill bytes 0xCD."""
    result = run.proceed()
    result.reshape(-1)[256:].view(np.uint8)[...] = 0xCD
    return result


@in_node("cast")
def cast_truncates(run):
    """CAST from a float to an integer rounds towards zero, not to nearest."""
    if run.input_dtype.is_float and run.dtype.kind == "integer":
        return run.proceed(np.trunc(run.operands[0].astype(np.float64)))


@in_node("cast")
def cast_to_bool_takes_low_bit(run):
    """CAST from an integer to bool keeps the lowest bit, so even values become false."""
    if run.input_dtype.kind == "integer" and run.dtype == "bool":
        return run.proceed(run.operands[0] & 1)


@in_node("rescale")
def rescale_rounds_once(run):
    """RESCALE treats DOUBLE_ROUND as SINGLE_ROUND."""
    if run.attrs["rounding_mode"] == "DOUBLE_ROUND":
        return run.proceed(rounding_mode="SINGLE_ROUND")


def _rescaled(run, multipliers, input_unsigned):
    """Compute RESCALE as a kernel would, without the REQUIREs that a misread operand can break."""
    values, _, shifts, input_zp, output_zp = run.operands
    output_unsigned = run.attrs["output_unsigned"]
    if input_unsigned:
        values, input_zp = unsigned(values), unsigned(input_zp)
    if output_unsigned:
        output_zp = unsigned(output_zp)
    values, shifts = values.astype(np.int64) - input_zp[0], shifts.astype(np.int64)
    rounding = 1 << (shifts - 1)
    if run.attrs["rounding_mode"] == "DOUBLE_ROUND":
        rounding = rounding + (shifts > 31) * np.where(values < 0, -(1 << 30), 1 << 30)
    scaled = ((values * multipliers + rounding) >> shifts) + output_zp[0]
    return run.stored(np.clip(scaled, *run.dtype.limits(output_unsigned))).reshape(run.shape)


@in_node("rescale")
def rescale_uses_first_multiplier(run):
    """RESCALE with `per_channel` uses the multiplier of channel 0 for every channel."""
    multipliers = run.operands[1]
    if len(multipliers) > 1:
        return _rescaled(run, multipliers[0], run.attrs["input_unsigned"])


@in_node("rescale")
def rescale_ignores_input_unsigned(run):
    """RESCALE ignores `input_unsigned`, and reads its input and that zero point as signed."""
    if run.attrs["input_unsigned"]:
        return _rescaled(run, run.operands[1], input_unsigned=False)
