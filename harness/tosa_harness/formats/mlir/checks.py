"""Reading the operations of IREE's `check` dialect. What is not understood is a `ValueError`."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tosa_harness.case import Expected
from tosa_harness.formats.mlir import expectations
from tosa_harness.formats.mlir.module import Module
from tosa_harness.formats.mlir.operations import COMPARISONS, Operation
from tosa_harness.formats.mlir.scope import Tensors
from tosa_harness.formats.mlir.values import scalar, tensor
from tosa_harness.tosa.types import DType, Tensor, TensorType, unsigned

OF_SCALARS = {"check.expect_true": True, "check.expect_false": False}

_TOLERANCES = {"atol": 1e-4, "rtol": 0.0}
"""With IREE's defaults."""
_OF_TENSORS = {
    "check.expect_all_true": (1, ()),
    "check.expect_eq": (2, ()),
    "check.expect_eq_const": (1, ("value",)),
    "check.expect_almost_eq": (2, (*_TOLERANCES,)),
    "check.expect_almost_eq_const": (1, ("value", *_TOLERANCES)),
}
"""How many operands each takes, and its attributes."""
_PREDICATES = {
    "float": {"oge": "low", "3": "low", "ole": "high", "5": "high", "uno": "nan", "14": "nan"},
    "signed": {"sge": "low", "5": "low", "sle": "high", "3": "high"},
    "unsigned": {"uge": "low", "9": "low", "ule": "high", "7": "high"},
}
"""By name, and by the number that the generic form gives."""


@dataclass(frozen=True)
class RangeTest:
    """A mask that `arith` operations compute from one tensor: is each element within its range?"""

    tensor: str
    low: Any = -np.inf
    high: Any = np.inf
    nan: Any = False
    """The mask where the element is NaN. Only a plain test for NaN has True itself."""
    unsigned: bool = False


Value = str | RangeTest


def range_test(op: Operation, operands: list[Value], tensors: Tensors) -> RangeTest:
    """Follow one `arith` operation of the form in which `export` states a bound."""
    kind, family = op.name, ""
    if op.name in COMPARISONS and operands and isinstance(operands[0], str):
        dtype, given = tensors.types[operands[0]].dtype, op.attrs.get("predicate")
        predicate = getattr(given, "text", str(given))
        is_unsigned = dtype == "bool" or predicate in _PREDICATES["unsigned"]
        family = "float" if dtype.is_float else "unsigned" if is_unsigned else "signed"
        kind = _PREDICATES[family].get(predicate, kind)
    match kind, operands:
        case "nan", [str(name), str(other)] if name == other:
            return RangeTest(name, np.inf, -np.inf, True)
        case "low" | "high", [str(name), str(end)] if (
            end in tensors.constants and tensors.types[end] == tensors.types[name]
        ):
            values, is_unsigned = tensors.constants[end], family == "unsigned"
            wide = (unsigned(values) if is_unsigned else values).astype(np.float64)
            low, high = (wide, np.inf) if kind == "low" else (-np.inf, wide)
            return RangeTest(name, low, high, unsigned=is_unsigned)
        case "arith.andi", [RangeTest() as a, RangeTest() as b] if (a.tensor, a.unsigned) == (
            b.tensor,
            b.unsigned,
        ):
            low, high = np.maximum(a.low, b.low), np.minimum(a.high, b.high)
            return RangeTest(a.tensor, low, high, np.logical_and(a.nan, b.nan), a.unsigned)
        case "arith.select", [RangeTest(nan=True) as a, str(allowed), RangeTest() as b] if (
            a.tensor == b.tensor and allowed in tensors.constants
        ):
            return replace(b, nan=tensors.constants[allowed])
    raise ValueError("it is read only as part of a test that a result lies within a range")


def holds(op: Operation, operands: list[Value], tensors: Tensors) -> bool:
    """Decide a check of a scalar, which says whether a branch may be taken."""
    match operands:
        case [str(name)] if (value := tensors.known(name)) is not None and not value.ndim:
            return bool(value) == OF_SCALARS[op.name]
    raise ValueError("its operand must be one constant")


def demand(
    module: Module, op: Operation, operands: list[Value], tensors: Tensors
) -> tuple[str, Expected]:
    """Return the tensor that an operation checks, and what it must hold."""
    if op.name not in _OF_TENSORS:
        raise ValueError("this check is not known")
    count, names = _OF_TENSORS[op.name]
    if len(operands) != count:
        raise ValueError(f"it has {len(operands)} operands, not {count}")
    # Older releases of IREE had one tolerance, the absolute one.
    attrs = {{"tolerance": "atol"}.get(name, name): value for name, value in op.attrs.items()}
    if unknown := [name for name in attrs if name not in names]:
        raise ValueError(f"its attribute {unknown[0]} is not known")
    atol, rtol = (
        scalar(module, attrs[name], DType.F32) if name in attrs else default
        for name, default in _TOLERANCES.items()
    )
    if not (0 <= atol < np.inf and 0 <= rtol < np.inf):
        raise ValueError("a tolerance must be finite, and not negative")
    if count == 2 and not rtol and _constant(operands[1], tensors) is None:
        operands = operands[::-1]
    checked = operands[0]
    name = checked if isinstance(checked, str) else checked.tensor
    own = tensors.types[name]
    held = own if isinstance(checked, str) else TensorType(DType.BOOL, own.shape)
    if count == 2:
        stated = _constant(operands[1], tensors)
    elif "value" in names:
        stated = tensor(module, attrs.get("value"))
    else:
        stated = TensorType(DType.BOOL, held.shape), np.ones(held.shape, np.bool_)
    if stated is None:
        raise ValueError("the values that it expects must be a constant")
    if stated[0] != held:
        raise ValueError(f"it expects {stated[0]}, and its operand is {held}")
    values = np.asarray(stated[1], order="C")
    if isinstance(checked, RangeTest):
        if not values.all():
            raise ValueError("a test of a range is read only where it must hold throughout")
        parts = (np.broadcast_to(p, own.shape) for p in (checked.low, checked.high, checked.nan))
        low, high, nan = parts
        return name, expectations.between(low, high, nan, own.dtype, checked.unsigned)
    if "atol" not in names:
        return name, expectations.equal(values)
    if not held.dtype.is_float:
        raise ValueError(f"it takes floats, not {held.dtype}")
    return name, expectations.almost_equal(values, held.dtype, atol, rtol)


def _constant(value: Value, tensors: Tensors) -> tuple[TensorType, Tensor] | None:
    if not isinstance(value, str) or (values := tensors.known(value)) is None:
        return None
    return tensors.types[value], values
