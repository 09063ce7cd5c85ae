"""Evaluates OpSpecConstantOp while a module is read, with the same arithmetic as running code.

The module reader calls `fold` for each such constant. The interpreter's `Emitter` folds any
operation whose inputs are constants, so it is enough to lower the instruction and read back its
registers.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tosa_backends.spirv.interpreter.code import Emitter
from tosa_backends.spirv.interpreter.operations import OPERATIONS
from tosa_backends.spirv.interpreter.values import unsigned
from tosa_backends.spirv.module import Instruction
from tosa_backends.spirv.signatures import check_types
from tosa_backends.spirv.types import Constant, Type, part_count, part_type
from tosa_harness import Unsupported


def fold(instruction: Instruction) -> Constant:
    """Return an instruction's result. A component whose value is undefined becomes OpUndef."""
    result, operands = instruction.result, instruction.operands
    constants = all(isinstance(operand, Constant | int) for operand in operands)
    if result is None or instruction.op not in OPERATIONS or not constants:
        raise Unsupported(f"{instruction.op} is not supported in OpSpecConstantOp")
    check_types(instruction)
    code = Emitter(instruction)
    with np.errstate(all="ignore"):
        registers = OPERATIONS[instruction.op](code, result.type, *operands)
    # `code.known` gives a register's constant value, or None if that is undefined.
    return _gather(result.type, map(code.known, registers))


def _gather(type_: Type, scalars: Iterator[Any]) -> Constant:
    """Build a constant of any type from its scalars, in order."""
    if (count := part_count(type_)) is not None:
        return Constant(type_, tuple(_gather(part_type(type_, i), scalars) for i in range(count)))
    scalar = next(scalars)
    return Constant(type_, None if scalar is None else int(unsigned(scalar)))
