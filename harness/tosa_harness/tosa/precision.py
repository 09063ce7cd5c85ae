"""The kinds of precision rule in the specification."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from tosa_harness.tosa.bounds import Bound, ulp
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import DType, Tensor, round_to

Carry = Literal["monotonic", "narrowing", "indexed", "pole", "lipschitz", "multilinear", "unknown"]
Magnitude = Callable[[Call], list[Tensor]]


@dataclass(frozen=True)
class Precision:
    bounds: Callable[[Call, list[Tensor]], list[Bound]]
    """Gives what is allowed around each result of a call."""
    carry: Carry = "monotonic"
    """How errors in the operands reach the results; see `carry.py`."""
    holder: Any = np.float64
    """What the semantics get float operands as. None hands them over untouched."""
    magnitude: Magnitude | None = None
    """For a multilinear operator, its results with every term counted as positive."""

    def carried(self, carry: Carry) -> Self:
        return replace(self, carry=carry)


def each(rule: Callable[[Call, Tensor], Bound], **more: Any) -> Precision:
    """Make a precision from a rule for float results. Other results are exact."""

    def bounds(call: Call, results: list[Tensor]) -> list[Bound]:
        return [
            rule(call, result) if dtype and dtype.is_float else Bound("exact", result)
            for result, dtype in zip(results, call.types.outputs, strict=True)
        ]

    return Precision(bounds, **more)


exact = Precision(lambda _, results: [Bound("exact", result) for result in results], holder=None)
"""The same bits, or any NaN for a NaN."""

bitwise = exact.carried("unknown")
"""Exact, for an operator whose result can jump anywhere on a small change of an operand."""

ordering = each(
    lambda _, result: Bound("exact, with either sign of zero", result.astype(np.float64), 0.0),
    holder=np.float32,
)
"""For operators that compare, where the sign of a zero is ignored."""


def ulps(count: float, *, table: bool = False) -> Precision:
    """Allow units in the last place. `table` makes the results of zeros and infinities exact."""

    def rule(call: Call, result: Tensor) -> Bound:
        bound = Bound(f"{count:g} ULP", result, count * ulp(call.types.output, result))
        return _by_table(call, bound) if table else bound

    return each(rule)


def error_bound(error: Callable[[Call, Tensor], Tensor], *, table: bool = False) -> Precision:
    """Allow an absolute error that depends on the call and on its fp64 result."""

    def rule(call: Call, result: Tensor) -> Bound:
        bound = Bound(f"the error bound of {call.op.name.upper()}", result, error(call, result))
        return _by_table(call, bound) if table else bound

    return each(rule)


def _by_table(call: Call, bound: Bound) -> Bound:
    special = (call.operands[0] == 0) | np.isinf(call.operands[0])
    if not special.any() or bound.above is None:
        return bound
    return replace(bound, above=np.where(special, 0.0, bound.above), signed=special)


def scaled_error(
    call: Call, magnitude: Any, scale: Any, floor: Any = 0, divisor: int = 1
) -> Tensor:
    """Compute the specification's `calcAbsErrorBound` for the call's result type."""
    dtype = call.types.output
    size = np.maximum(np.abs(magnitude), dtype.normal_min)
    error = 2.0 ** (-dtype.fraction_bits / divisor) * np.maximum(size * scale, floor)
    return np.where(np.isfinite(scale) | (magnitude != 0), error, 0.0)


def exp_error_base(call: Call) -> int:
    return 3 if call.types.output == "f32" else 1


def dot_product(
    length: Callable[[Call], int],
    magnitude: Magnitude | None = None,
    count: Callable[[Call], int] = lambda call: 0,
) -> Precision:
    """Allow one rounding for each of `length` terms, relative to the sum of their magnitudes.

    `magnitude` gives that sum for a call whose operands are already positive. By default it is
    the operator itself. `count` gives `Bound.dot_products`.
    """
    summed = magnitude or Call.evaluate

    def bounds(call: Call, results: list[Tensor]) -> list[Bound]:
        dtype = call.types.output
        if not dtype.is_float:
            return exact.bounds(call, results)
        spare_bits = (call.types.acc or dtype).fraction_bits - dtype.fraction_bits
        biased = "bias" in call.arguments and bool(np.any(call.bias != 0))
        ksb = math.ceil(length(call) / 2 ** (spare_bits / 2)) + biased
        floor = call.operand_types[0].dtype.normal_min
        positive = [
            operand if described.constant else np.maximum(np.abs(operand), floor)
            for operand, described in zip(call.operands, call.op.operands, strict=True)
        ]
        return [
            Bound(
                "the dot-product bound",
                result,
                _dot_error(total, ksb, dtype),
                ksb=ksb,
                dot_products=count(call),
            )
            for result, total in zip(results, summed(call.on(positive)), strict=True)
        ]

    return Precision(bounds, "multilinear", magnitude=summed)


def _dot_error(total: Tensor, ksb: int, dtype: DType) -> Tensor:
    half_step = 2.0 ** (-1 - dtype.fraction_bits)
    error = np.maximum(total * (2 * ksb * half_step), 2 * ksb * dtype.normal_min)
    worst = 1 + 2 * ksb * half_step
    if total.max() * worst <= dtype.max:
        return error
    return np.where(np.isfinite(round_to(dtype, total * worst)), error, np.inf)
