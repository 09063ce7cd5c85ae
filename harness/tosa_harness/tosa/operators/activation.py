"""Activation functions."""

import math

import numpy as np

from tosa_harness.tosa.modes import FLOATS, same_type
from tosa_harness.tosa.precision import error_bound, exp_error_base, ordering, scaled_error, ulps
from tosa_harness.tosa.record import Call, NanMode, elementwise, error_if
from tosa_harness.tosa.shapes import unchanged
from tosa_harness.tosa.types import Shape, Tensor


def _clamp_shape(call: Call) -> Shape:
    error_if(math.isnan(call.min_val) or math.isnan(call.max_val), "a limit is NaN")
    error_if(call.max_val < call.min_val, f"max_val {call.max_val} is below min_val {call.min_val}")
    return call.input.shape


@elementwise(
    modes=same_type("i8", "i16@EXT-INT16", *FLOATS), shape=_clamp_shape, precision=ordering
)
def clamp(
    input: Tensor, *, min_val: float, max_val: float, nan_mode: NanMode = "PROPAGATE"
) -> Tensor:
    return np.clip(np.fmax(input, min_val) if nan_mode == "IGNORE" else input, min_val, max_val)


@elementwise(modes=same_type(*FLOATS), shape=unchanged, precision=ulps(5))
def erf(input: Tensor) -> Tensor:
    values = np.fromiter(map(math.erf, input.ravel().tolist()), np.float64, input.size)
    return values.reshape(input.shape)


def _sigmoid_error(call: Call, result: Tensor) -> Tensor:
    return scaled_error(call, result, 2 * (1 + np.abs(call.input)))


@elementwise(
    modes=same_type(*FLOATS), shape=unchanged, precision=error_bound(_sigmoid_error, table=True)
)
def sigmoid(input: Tensor) -> Tensor:
    return 1 / (1 + np.exp(-input))


def _tanh_error(call: Call, result: Tensor) -> Tensor:
    return scaled_error(call, result, 4 * (exp_error_base(call) + 2 * np.abs(call.input)), 0.5)


@elementwise(
    modes=same_type(*FLOATS), shape=unchanged, precision=error_bound(_tanh_error, table=True)
)
def tanh(input: Tensor) -> Tensor:
    return np.tanh(input)
