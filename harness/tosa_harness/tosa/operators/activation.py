"""The records of the activation functions: CLAMP, ERF, SIGMOID and TANH.

Each decorated function is an operator's *record*: its body computes the operator in numpy, and the
decorator registers it with its types, shape rule and precision rule. Other code reaches it through
that registry. `tosa/record.py` explains the keywords, and `tosa/modes.py` the notation for types.
The numbers in the precision rules are the specification's.
"""

import math

import numpy as np

from tosa_harness.tosa import examples
from tosa_harness.tosa.arguments import NanMode
from tosa_harness.tosa.data_constraints.elementwise import around_the_limits
from tosa_harness.tosa.modes import FLOATS, same_type
from tosa_harness.tosa.precision import exp_error_base, ordering, scaled_error, ulps
from tosa_harness.tosa.record import Call, elementwise, error_if
from tosa_harness.tosa.shapes import unchanged
from tosa_harness.tosa.types import Shape, Tensor


def _clamp_shape(call: Call) -> Shape:
    error_if(math.isnan(call.min_val) or math.isnan(call.max_val), "a limit is NaN")
    error_if(call.max_val < call.min_val, f"max_val {call.max_val} is below min_val {call.min_val}")
    return call.input.shape


@elementwise(
    modes=same_type("i8", "i16@EXT-INT16", *FLOATS),
    shape=_clamp_shape,
    precision=ordering,
    data_constraints=around_the_limits,
    example=examples.clamp_limits,
)
def clamp(
    input: Tensor, *, min_val: float, max_val: float, nan_mode: NanMode = "PROPAGATE"
) -> Tensor:
    return np.clip(np.fmax(input, min_val) if nan_mode == "IGNORE" else input, min_val, max_val)


@elementwise(modes=same_type(*FLOATS), shape=unchanged, precision=ulps(5))
def erf(input: Tensor) -> Tensor:
    values = np.fromiter(map(math.erf, input.ravel().tolist()), np.float64, input.size)
    return values.reshape(input.shape)


@elementwise(
    modes=same_type(*FLOATS),
    shape=unchanged,
    precision=scaled_error(element_scale=lambda x: 2 * (1 + np.abs(x))),
)
def sigmoid(input: Tensor) -> Tensor:
    return 1 / (1 + np.exp(-input))


@elementwise(
    modes=same_type(*FLOATS),
    shape=unchanged,
    precision=scaled_error(
        base_scale=lambda dtype: 4 * exp_error_base(dtype),
        element_scale=lambda x: 8 * np.abs(x),
        lower_bound=0.5,
    ),
)
def tanh(input: Tensor) -> Tensor:
    return np.tanh(input)
