"""Operators of other frameworks, as they are spelt in TOSA."""

from tests.rewrite_faults.patterns import constant_operand, is_integer


def is_relu(value):
    return value.op == "clamp" and value.min_val == 0 and value.max_val >= value.dtype.max


def is_unsqueeze(value):
    """Say whether a value is a RESHAPE that only adds axes of size one."""
    if value.op != "reshape" or len(value.shape) <= len(value.input1.shape):
        return False
    before, after = ([size for size in one.shape if size != 1] for one in (value.input1, value))
    return before == after


def dequantized(value):
    """For a CAST of integers times a constant scale, give the CAST and then the scale."""
    widened, scale = constant_operand(value, "mul")
    if widened and widened.op == "cast" and is_integer(widened.input) and value.dtype.is_float:
        return widened, scale
    return None, None
