"""Operators that reduce one axis, ARGMAX among them."""

from dataclasses import replace

import numpy as np

from tosa_harness.tosa.accumulator import exact_type, largest_magnitude
from tosa_harness.tosa.modes import FLOATS, FP8, INTEGERS, Mode, modes, same_type
from tosa_harness.tosa.operators.binary import larger, smaller
from tosa_harness.tosa.precision import dot_product, error_bound, exact, ordering
from tosa_harness.tosa.record import Call, NanMode, Ranked, operator, require_within
from tosa_harness.tosa.shapes import check_axis
from tosa_harness.tosa.types import Shape, Tensor


def _reduced(call: Call, kept: Shape = (1,)) -> Shape:
    shape = call.input.shape
    check_axis(call.axis, shape)
    return shape[: call.axis] + kept + shape[call.axis + 1 :]


def _length(call: Call) -> int:
    return call.input.shape[call.axis]


@operator(
    modes=modes("T -> i32", "i8", "i16@EXT-INT16", *FP8, *FLOATS),
    shape=lambda call: _reduced(call, kept=()),
    precision=ordering.carried("unknown"),
    is_discontinuous=True,
)
def argmax(input: Ranked, *, axis: int, nan_mode: NanMode = "PROPAGATE") -> Tensor:
    if nan_mode == "PROPAGATE":
        return input.argmax(axis)
    return (input == np.fmax.reduce(input, axis, keepdims=True)).argmax(axis)


@operator(modes=same_type("bool@both"), shape=_reduced, precision=exact)
def reduce_all(input: Ranked, *, axis: int) -> Tensor:
    return np.logical_and.reduce(input, axis, keepdims=True)


@operator(modes=same_type("bool@both"), shape=_reduced, precision=exact)
def reduce_any(input: Ranked, *, axis: int) -> Tensor:
    return np.logical_or.reduce(input, axis, keepdims=True)


@operator(modes=same_type(*INTEGERS, *FLOATS), shape=_reduced, precision=ordering)
def reduce_max(input: Ranked, *, axis: int, nan_mode: NanMode = "PROPAGATE") -> Tensor:
    return larger(nan_mode).reduce(input, axis, keepdims=True)


@operator(modes=same_type(*INTEGERS, *FLOATS), shape=_reduced, precision=ordering)
def reduce_min(input: Ranked, *, axis: int, nan_mode: NanMode = "PROPAGATE") -> Tensor:
    return smaller(nan_mode).reduce(input, axis, keepdims=True)


def _product_error(call: Call, result: Tensor) -> Tensor:
    dtype = call.types.output
    growth = np.power(1 + 2.0 ** (-dtype.fraction_bits - 1), _length(call)) - 1
    return np.maximum(np.abs(result), dtype.normal_min) * growth


@operator(
    modes=same_type(*FLOATS, "i32@none"),
    shape=_reduced,
    precision=replace(error_bound(_product_error), carry="multilinear", magnitude=Call.evaluate),
)
def reduce_product(input: Ranked, *, axis: int) -> Tensor:
    return input.prod(axis, keepdims=True)


@operator(
    modes=modes("T -> T by acc", "i32,i32", "f16,f16", "bf16,f32", "f32,f32"),
    shape=_reduced,
    precision=dot_product(_length),
)
def reduce_sum(input: Ranked, *, axis: int, types: Mode) -> Tensor:
    dtype = types.output
    largest = 0 if dtype.is_float else largest_magnitude(input) * input.shape[axis]
    if largest > dtype.max:
        running = input.cumsum(axis, dtype=exact_type(largest))
        require_within(running, dtype.min, dtype.max, f"the running sum overflows {dtype}")
    return input.sum(axis, dtype=input.dtype, keepdims=True)
