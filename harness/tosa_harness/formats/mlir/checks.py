"""Reading the operations of IREE's `check` dialect as expectations on a graph's tensors.

IREE's tests are functions that compute on constants and then check the results. The tests that this
harness writes for IREE (see `export/check_test.py`) also check each element against its own range.
The dialect cannot say that, so they use `arith` operations, shown here without their types:

    %above = arith.cmpf oge, %x, %low
    %below = arith.cmpf ole, %x, %high
    %in_range = arith.andi %above, %below
    %is_nan = arith.cmpf uno, %x, %x
    %right = arith.select %is_nan, %may_be_nan, %in_range
    check.expect_eq_const(%right, dense<true>)

`%low`, `%high` and `%may_be_nan` are constants. The two lines about NaN are left out if no element
may be one, and integers are compared with `arith.cmpi`. Each `arith` result is read back as a
`RangeTest` of `%x`.

`reader.py` calls the public functions here as it meets such operations. Anything that is not
understood is a `ValueError`, so no check is ever skipped. `tensors` holds the function's tensors so
far: its `constants` are those that the compiler can see, and its `known()` also finds those that
the test hides from the compiler, as with `util.unfoldable_constant`.
"""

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
"""The checks of one bool, with the value that each wants."""

_TOLERANCES = {"atol": 1e-4, "rtol": 0.0}
"""The tolerances that a check may state, with IREE's defaults."""
_OF_TENSORS = {
    "check.expect_all_true": (1, ()),
    "check.expect_eq": (2, ()),
    "check.expect_eq_const": (1, ("value",)),
    "check.expect_almost_eq": (2, (*_TOLERANCES,)),
    "check.expect_almost_eq_const": (1, ("value", *_TOLERANCES)),
}
"""The checks of tensors, each with its number of operands and its attributes."""
_PREDICATES = {
    "float": {"oge": "low", "3": "low", "ole": "high", "5": "high", "uno": "nan", "14": "nan"},
    "signed": {"sge": "low", "5": "low", "sle": "high", "3": "high"},
    "unsigned": {"uge": "low", "9": "low", "ule": "high", "7": "high"},
}
"""Which part of a range each comparison tests, by its name and by its generic form's number."""


@dataclass(frozen=True)
class RangeTest:
    """A mask that `arith` operations compute from one tensor: is each element within its range?"""

    tensor: str
    low: Any = -np.inf
    high: Any = np.inf
    nan: Any = False
    """The mask's value where the element is NaN: one bool, or an array with one for each element.

    Only `arith.cmpf uno` gives the Python object `True`, by which `range_test` recognises the
    condition of an `arith.select`.
    """
    unsigned: bool = False
    """Whether the comparisons read an integer's bits as unsigned."""


@dataclass(frozen=True)
class ForPrinting:
    """A tensor, or a test of one, in another type. It can only be printed: see `printing.py`."""

    tensor: str


Value = str | RangeTest | ForPrinting
"""What an MLIR value stands for: a tensor of the graph, by its name, or something made of one."""


def range_test(op: Operation, operands: list[Value], tensors: Tensors) -> RangeTest:
    """Read one `arith` operation of the idiom in this module's docstring as a `RangeTest`."""
    # `step` says which line of the idiom this is: "low", "high" or "nan" for a comparison, and
    # otherwise the operation's name.
    step, family = op.name, ""
    if op.name in COMPARISONS and operands and isinstance(operands[0], str):
        dtype, written = tensors.types[operands[0]].dtype, op.attrs.get("predicate")
        # The custom form has a word, such as `oge`, and the generic form a number with a `text`.
        predicate = getattr(written, "text", str(written))
        is_unsigned = dtype == "bool" or predicate in _PREDICATES["unsigned"]
        family = "float" if dtype.is_float else "unsigned" if is_unsigned else "signed"
        step = _PREDICATES[family].get(predicate, step)
    match step, operands:
        case "nan", [str(name), str(other)] if name == other:
            # Comparing a tensor with itself as "unordered" is true only for NaN, so the range is
            # empty.
            return RangeTest(name, np.inf, -np.inf, True)
        case "low" | "high", [str(name), str(end)] if (
            end in tensors.constants and tensors.types[end] == tensors.types[name]
        ):
            values, is_unsigned = tensors.constants[end], family == "unsigned"
            wide = (unsigned(values) if is_unsigned else values).astype(np.float64)
            low, high = (wide, np.inf) if step == "low" else (-np.inf, wide)
            return RangeTest(name, low, high, unsigned=is_unsigned)
        case "arith.andi", [RangeTest() as a, RangeTest() as b] if (a.tensor, a.unsigned) == (
            b.tensor,
            b.unsigned,
        ):
            # Both tests must hold, so their ranges intersect.
            low, high = np.maximum(a.low, b.low), np.minimum(a.high, b.high)
            return RangeTest(a.tensor, low, high, np.logical_and(a.nan, b.nan), a.unsigned)
        case "arith.select", [RangeTest(nan=True) as a, str(allowed), RangeTest() as b] if (
            a.tensor == b.tensor and allowed in tensors.constants
        ):
            # Where the element is NaN the constant mask decides, and elsewhere the range does.
            return replace(b, nan=tensors.constants[allowed])
    raise ValueError("it is supported only as part of a test that a result lies within a range")


def holds(op: Operation, operands: list[Value], tensors: Tensors) -> bool:
    """Say whether a check of one constant bool passes.

    IREE's tests of control flow use such checks: one that must fail stands in the branch that must
    not be taken.
    """
    match operands:
        case [str(name)] if (value := tensors.known(name)) is not None and not value.ndim:
            return bool(value) == OF_SCALARS[op.name]
    raise ValueError("its operand must be one constant")


def expectation(
    module: Module, op: Operation, operands: list[Value], tensors: Tensors
) -> tuple[str, Expected]:
    """Return the tensor that an operation checks, and what it must hold."""
    if op.name not in _OF_TENSORS:
        raise ValueError("this check is not known")
    operand_count, attribute_names = _OF_TENSORS[op.name]
    if len(operands) != operand_count:
        raise ValueError(f"it has {len(operands)} operands, not {operand_count}")
    # Older releases of IREE had one tolerance, the absolute one.
    attrs = {{"tolerance": "atol"}.get(name, name): value for name, value in op.attrs.items()}
    if unknown := [name for name in attrs if name not in attribute_names]:
        raise ValueError(f"its attribute {unknown[0]} is not known")
    atol, rtol = (
        scalar(module, attrs[name], DType.F32) if name in attrs else default
        for name, default in _TOLERANCES.items()
    )
    if not (0 <= atol < np.inf and 0 <= rtol < np.inf):
        raise ValueError("a tolerance must be finite, and not negative")
    # The constant may come first. Swapping is safe unless the tolerance is relative to one side.
    if operand_count == 2 and not rtol and _constant(operands[1], tensors) is None:
        operands = operands[::-1]
    # The check is on a tensor itself, or on a `RangeTest`'s mask of bools about that tensor.
    if isinstance(checked := operands[0], ForPrinting):
        raise ValueError("a widened tensor can only be printed")
    name = checked if isinstance(checked, str) else checked.tensor
    tensor_type = tensors.types[name]
    operand_type = (
        tensor_type if isinstance(checked, str) else TensorType(DType.BOOL, tensor_type.shape)
    )
    # The expected type and values come from a second operand, or from the attribute `value`.
    # `check.expect_all_true` has neither, and expects true throughout.
    if operand_count == 2:
        stated = _constant(operands[1], tensors)
    elif "value" in attribute_names:
        stated = tensor(module, attrs.get("value"))
    else:
        stated = TensorType(DType.BOOL, operand_type.shape), np.ones(operand_type.shape, np.bool_)
    if stated is None:
        raise ValueError("the values that it expects must be a constant")
    if stated[0] != operand_type:
        raise ValueError(f"it expects {stated[0]}, and its operand is {operand_type}")
    values = np.asarray(stated[1], order="C")
    if isinstance(checked, RangeTest):
        if not values.all():
            raise ValueError("a test of a range must be expected to hold for every element")
        parts = (
            np.broadcast_to(p, tensor_type.shape) for p in (checked.low, checked.high, checked.nan)
        )
        low, high, nan = parts
        return name, expectations.between(low, high, nan, tensor_type.dtype, checked.unsigned)
    # A check that takes no tolerance is one of equality.
    if "atol" not in attribute_names:
        return name, expectations.equal(values)
    if not operand_type.dtype.is_float:
        raise ValueError(f"it takes floats, not {operand_type.dtype}")
    return name, expectations.almost_equal(values, operand_type.dtype, atol, rtol)


def _constant(value: Value, tensors: Tensors) -> tuple[TensorType, Tensor] | None:
    """Return the type and the values of a tensor that the file states, or None for any other."""
    if not isinstance(value, str) or (values := tensors.known(value)) is None:
        return None
    return tensors.types[value], values
