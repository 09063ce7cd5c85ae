"""Recognising how a test for `mlir-runner` prints its results, which become the graph's outputs.

Such a test calls functions like `printMemrefF32`, of MLIR's run-time library. It may first widen a
tensor to a type that can be printed, or print a mask of which elements lie in their ranges. None of
that is under test, so the output is the tensor that it starts from.
"""

from tosa_harness.formats.mlir.checks import Value
from tosa_harness.formats.mlir.operations import CASTS, WIDENINGS, Operation


def is_print(op: Operation) -> bool:
    """Say whether an operation calls one of the library's functions that print tensors or text."""
    callee = str(op.attrs.get("callee", ""))
    return callee.startswith("printMemref" if op.operands else "print") and not op.results


def prepares_printing(op: Operation, operands: list[Value]) -> bool:
    """Say whether an operation only converts a value for printing."""
    if len(operands) != 1:
        return False
    return op.name in WIDENINGS or (op.name in CASTS and not isinstance(operands[0], str))


def source_of(value: Value) -> str:
    """Return the tensor of the graph that a printed value shows."""
    return value if isinstance(value, str) else value.tensor
