"""The records of the CUSTOM operators of the domain `spirv`, each a single SPIR-V instruction.

Each decorated function is an operator's *record*: its body computes the operator in numpy, and the
decorator registers it with its types, shape rule and precision rule. Other code reaches it through
that registry. `tosa/record.py` explains the keywords, and `tosa/modes.py` the notation for types.

These operators test instructions that TOSA's own operators reach rarely or not at all. The
precision rules are Vulkan's. `implementation_attrs`, such as `vec4`, asks a backend to run the
instruction on vectors of neighbouring elements, which changes no result. Unsigned operands are the
bit patterns of the signed types.
"""

from collections.abc import Callable
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from tosa_harness.tosa.bounds import ulp
from tosa_harness.tosa.modes import INTEGERS, same_type
from tosa_harness.tosa.precision import bitwise, error_bound, ordering, ulps
from tosa_harness.tosa.record import Call, Precision, elementwise, error_if, require
from tosa_harness.tosa.types import Shape, Tensor, unsigned

Lanes: TypeAlias = Literal["", "vec2", "vec3", "vec4"]
_DIVISION_ULPS = 2.5
"""The error that Vulkan allows a division."""


def _whole_vectors(call: Call) -> Shape:
    """Return the operands' one shape, whose elements must fill whole vectors."""
    first = call.operands[0]
    error_if(any(other.shape != first.shape for other in call.operands), "the shapes differ")
    lanes = int(call.implementation_attrs.removeprefix("vec") or 1)
    error_if(first.size % lanes, f"{first.size} elements do not fill vectors of {lanes}")
    return first.shape


_instruction = partial(elementwise, domain="spirv", shape=_whole_vectors)
_on_floats = partial(_instruction, modes=same_type("f16", "f32"))
_on_integers = partial(_instruction, modes=same_type(*INTEGERS, "i64@PRO-INT"), precision=bitwise)


def _divisor_in_range(call: Call) -> Tensor:
    """Mark where Vulkan limits a quotient's error: the divisor and its reciprocal are normal."""
    smallest, divisor = call.types.output.normal_min, np.abs(call.input2)
    return (smallest <= divisor) & (divisor <= 1 / smallest)


def _quotient_error(call: Call, result: Tensor) -> Tensor:
    error = _DIVISION_ULPS * ulp(call.types.output, result)
    return np.where(_divisor_in_range(call), error, np.inf)


def _remainder_error(whole: Callable[[Tensor], Tensor], call: Call, result: Tensor) -> Tensor:
    """Return the error allowed to a remainder, which Vulkan lets be `x - y * whole(x / y)`.

    The quotient's own error may carry it past a whole number, and the result then jumps by `y`.
    """
    dtype, x, y = call.types.output, call.input1, call.input2
    quotient = x / y
    # `slack` is how far the quotient may be off, which includes flushing a subnormal one.
    slack = np.maximum(_quotient_error(call, quotient), dtype.normal_min)
    jump = np.abs(y) * (whole(quotient + slack) - whole(quotient - slack))
    product = np.abs(y * whole(quotient)) + jump
    # The product and the difference each round once. If a step may overflow, any result will do.
    error = jump + ulp(dtype, product) + ulp(dtype, np.abs(result) + jump)
    return np.where(np.maximum(np.abs(quotient) + slack, product) <= dtype.max, error, np.inf)


def _jumping(error: Callable[[Call, Tensor], Tensor]) -> Precision:
    """A quotient jumps where its divisor passes zero, and a remainder at each whole quotient."""
    return error_bound(error).propagating("unknown")


def _require_finite_quotient(dividend: Tensor, divisor: Tensor) -> None:
    require(np.isfinite(dividend) & np.isfinite(divisor), "an operand is not finite")
    require(divisor != 0, "the divisor is zero")


@_on_floats(name="FAdd", precision=ulps(0.5))
def f_add(input1: Tensor, input2: Tensor, *, implementation_attrs: Lanes = "") -> Tensor:
    return input1 + input2


@_on_floats(name="FSub", precision=ulps(0.5))
def f_sub(input1: Tensor, input2: Tensor, *, implementation_attrs: Lanes = "") -> Tensor:
    return input1 - input2


@_on_floats(name="FMul", precision=ulps(0.5))
def f_mul(input1: Tensor, input2: Tensor, *, implementation_attrs: Lanes = "") -> Tensor:
    return input1 * input2


@_on_floats(name="FDiv", precision=_jumping(_quotient_error))
def f_div(input1: Tensor, input2: Tensor, *, implementation_attrs: Lanes = "") -> Tensor:
    _require_finite_quotient(input1, input2)
    return input1 / input2


@_on_floats(name="FRem", precision=_jumping(partial(_remainder_error, np.trunc)))
def f_rem(input1: Tensor, input2: Tensor, *, implementation_attrs: Lanes = "") -> Tensor:
    _require_finite_quotient(input1, input2)
    return np.fmod(input1, input2)


@_on_floats(name="FMod", precision=_jumping(partial(_remainder_error, np.floor)))
def f_mod(input1: Tensor, input2: Tensor, *, implementation_attrs: Lanes = "") -> Tensor:
    _require_finite_quotient(input1, input2)
    return np.mod(input1, input2)


def _clamp(value: Tensor, low: Tensor, high: Tensor) -> Tensor:
    require(low <= high, "the minimum is not at or below the maximum")
    return np.clip(value, low, high)


@_on_floats(name="FClamp", precision=ordering)
def f_clamp(
    input1: Tensor, input2: Tensor, input3: Tensor, *, implementation_attrs: Lanes = ""
) -> Tensor:
    require(~np.isnan(input1), "the operand is NaN")
    return _clamp(input1, input2, input3)


@_on_integers(name="SClamp")
def s_clamp(
    input1: Tensor, input2: Tensor, input3: Tensor, *, implementation_attrs: Lanes = ""
) -> Tensor:
    return _clamp(input1, input2, input3)


@_on_integers(name="UClamp")
def u_clamp(
    input1: Tensor, input2: Tensor, input3: Tensor, *, implementation_attrs: Lanes = ""
) -> Tensor:
    return _clamp(unsigned(input1), unsigned(input2), unsigned(input3)).view(input1.dtype)


def _halves(combine: Callable[..., Tensor], a: Tensor, b: Tensor) -> list[Tensor]:
    """Combine in Python's integers, and return the result's low and high half at the same width."""
    bits = 8 * a.itemsize
    wide = combine(np.atleast_1d(a).astype(object), np.atleast_1d(b).astype(object))
    halves = (half % (1 << bits) for half in (wide, wide >> bits))
    return [
        half.astype(f"u{a.itemsize}").view(f"i{a.itemsize}").reshape(a.shape) for half in halves
    ]


@_on_integers(name="IMul")
def i_mul(input1: Tensor, input2: Tensor, *, implementation_attrs: Lanes = "") -> Tensor:
    return input1 * input2


@_on_integers(name="SMulExtended", results=("low", "high"))
def s_mul_extended(
    input1: Tensor, input2: Tensor, *, implementation_attrs: Lanes = ""
) -> list[Tensor]:
    return _halves(np.multiply, input1, input2)


@_on_integers(name="UMulExtended", results=("low", "high"))
def u_mul_extended(
    input1: Tensor, input2: Tensor, *, implementation_attrs: Lanes = ""
) -> list[Tensor]:
    return _halves(np.multiply, unsigned(input1), unsigned(input2))


@_on_integers(name="IAddCarry", results=("output", "carry"))
def i_add_carry(
    input1: Tensor, input2: Tensor, *, implementation_attrs: Lanes = ""
) -> list[Tensor]:
    return _halves(np.add, unsigned(input1), unsigned(input2))


@_on_integers(name="ISubBorrow", results=("output", "borrow"))
def i_sub_borrow(
    input1: Tensor, input2: Tensor, *, implementation_attrs: Lanes = ""
) -> list[Tensor]:
    difference, high = _halves(np.subtract, unsigned(input1), unsigned(input2))
    # The high half of a negative difference is -1, and the borrow is then 1.
    return [difference, -high]
