"""The records of the operators that reduce one axis, ARGMAX and ARGMIN among them.

Each decorated function is an operator's *record*: its body computes the operator in numpy, and the
decorator registers it with its types, shape rule and precision rule. Other code reaches it through
that registry. `tosa/record.py` explains the keywords, and `tosa/modes.py` the notation for types.
"""

import numpy as np

from tosa_harness.tosa.accumulator import exact_type, largest_magnitude
from tosa_harness.tosa.arguments import NanMode, Ranked
from tosa_harness.tosa.data_constraints.tensor_ops import (
    mostly_false,
    mostly_true,
    products_stay_normal,
)
from tosa_harness.tosa.modes import FLOATS, FP8, INTEGERS, Mode, any_of, modes, same_type
from tosa_harness.tosa.operators.binary import larger, smaller
from tosa_harness.tosa.precision import Terms, dot_product, exact, ordering, rounded_product
from tosa_harness.tosa.record import Call, operator, require_within
from tosa_harness.tosa.shapes import check_axis
from tosa_harness.tosa.types import Shape, Tensor
from tosa_harness.tosa.versions import DRAFT

_ORDERED = same_type(*INTEGERS, *FLOATS).in_draft("i64")


def _reduced(call: Call, kept: Shape = (1,)) -> Shape:
    """Return the input's shape with `kept` in the place of the reduced axis."""
    shape = call.input.shape
    check_axis(call.axis, shape)
    return shape[: call.axis] + kept + shape[call.axis + 1 :]


def _length(call: Call) -> int:
    return call.input.shape[call.axis]


def _first_number(choose: np.ufunc, input: Tensor, axis: int) -> Tensor:
    """Find the first element that equals the number chosen along the axis, or 0 if all are NaN."""
    return (input == choose.reduce(input, axis, keepdims=True)).argmax(axis)


@operator(
    modes=modes("T -> i32", "i8", "i16@EXT-INT16", *FP8, *FLOATS).in_draft(
        f"{any_of(*INTEGERS, 'i64', *FP8, 'bf16')},i64",
        "f16|f32,i64@PRO-FP+EXT-INT64",
        signature="in -> out",
    ),
    shape=lambda call: _reduced(call, kept=()),
    precision=ordering.propagating("unknown"),
    is_discontinuous=True,
)
def argmax(input: Ranked, *, axis: int, nan_mode: NanMode = "PROPAGATE") -> Tensor:
    return input.argmax(axis) if nan_mode == "PROPAGATE" else _first_number(np.fmax, input, axis)


# Arm's tools define ARGMIN, and the specification's text does not have it yet.
@operator(
    since=DRAFT,
    modes=modes(
        "in -> out",
        "i8,i32@PRO-INT+EXT-ARGMIN",
        "i16,i32@EXT-INT16+EXT-ARGMIN",
        f"{any_of(*INTEGERS, 'i64')},i64@EXT-ARGMIN+DEDUCE-EXT",
        f"{any_of(*FP8, 'bf16')},i32|i64@EXT-ARGMIN+DEDUCE-EXT",
        "f16|f32,i32|i64@PRO-FP+EXT-ARGMIN+DEDUCE-EXT",
    ),
    shape=lambda call: _reduced(call, kept=()),
    precision=ordering.propagating("unknown"),
    is_discontinuous=True,
)
def argmin(input: Ranked, *, axis: int, nan_mode: NanMode = "PROPAGATE") -> Tensor:
    return input.argmin(axis) if nan_mode == "PROPAGATE" else _first_number(np.fmin, input, axis)


@operator(
    modes=same_type("bool@both"), shape=_reduced, precision=exact, data_constraints=mostly_true
)
def reduce_all(input: Ranked, *, axis: int) -> Tensor:
    return np.logical_and.reduce(input, axis, keepdims=True)


@operator(
    modes=same_type("bool@both"), shape=_reduced, precision=exact, data_constraints=mostly_false
)
def reduce_any(input: Ranked, *, axis: int) -> Tensor:
    return np.logical_or.reduce(input, axis, keepdims=True)


@operator(modes=_ORDERED, shape=_reduced, precision=ordering)
def reduce_max(input: Ranked, *, axis: int, nan_mode: NanMode = "PROPAGATE") -> Tensor:
    return larger(nan_mode).reduce(input, axis, keepdims=True)


@operator(modes=_ORDERED, shape=_reduced, precision=ordering)
def reduce_min(input: Ranked, *, axis: int, nan_mode: NanMode = "PROPAGATE") -> Tensor:
    return smaller(nan_mode).reduce(input, axis, keepdims=True)


@operator(
    modes=same_type(*FLOATS, "i32@none"),
    shape=_reduced,
    precision=rounded_product(_length),
    data_constraints=products_stay_normal,
)
def reduce_product(input: Ranked, *, axis: int) -> Tensor:
    return input.prod(axis, keepdims=True)


def _summed_terms(call: Call) -> Terms:
    """Describe REDUCE_SUM as a dot product without weights, whose terms lie along `axis`."""
    kernel = tuple(size if axis == call.axis else 1 for axis, size in enumerate(call.input.shape))
    return Terms(_length(call), (kernel,), has_weights=False)


@operator(
    modes=modes("T -> T by acc", "i32,i32", "f16,f16", "bf16,f32", "f32,f32").in_draft("i64,i64"),
    shape=_reduced,
    precision=dot_product(_summed_terms),
)
def reduce_sum(input: Ranked, *, axis: int, types: Mode) -> Tensor:
    dtype = types.output
    # An integer sum must fit its type after every term. The running sums are computed only if the
    # largest possible one does not.
    largest = 0 if dtype.is_float else largest_magnitude(input) * input.shape[axis]
    if largest > dtype.max:
        running = input.cumsum(axis, dtype=exact_type(largest))
        require_within(running, dtype.min, dtype.max, f"the running sum overflows {dtype}")
    return input.sum(axis, dtype=input.dtype, keepdims=True)
