"""Builds the functions of a SPIR-V `Module`, one instruction at a time.

The kernel compiler and the passes both extend `Builder`. It checks nothing: `verifier` does that.
"""

from collections.abc import Sequence
from typing import Any

from tosa_backends.spirv.module import (
    Block,
    Function,
    Instruction,
    Line,
    Module,
    Operand,
    Value,
    pointee,
    storage_of,
)
from tosa_backends.spirv.types import Constant, Pointer, Type, part_type

TERMINATORS = frozenset(
    {"OpBranch", "OpBranchConditional", "OpSwitch", "OpReturn", "OpReturnValue", "OpUnreachable"}
)
"""The opcodes that can end a block of a compute shader. `reader` finds blocks' ends by them."""


class Builder:
    """Appends instructions to `block`, in `function`, marked with the source position `line`.

    A user of the builder may set those three attributes at any time.
    """

    function: Function

    def __init__(self, module: Module | None = None) -> None:
        self.module = module or Module()
        self.block = Block()
        self.line: Line | None = None

    def begin_function(self, name: str, result: Type, parameters: Sequence[Value] = ()) -> Function:
        self.function = Function(name, result, list(parameters))
        self.module.functions.append(self.function)
        self.begin_block(Block())
        return self.function

    def begin_block(self, block: Block) -> None:
        """Add a block to the function, and append to it from now on.

        Earlier branches may already name it.
        """
        self.function.blocks.append(block)
        self.block = block

    def value(self, op: str, type_: Type, *operands: Any) -> Value:
        """Add an instruction that has a result."""
        result = Value(type_)
        self.block.instructions.append(Instruction(op, result, operands, self.line))
        return result

    def emit(self, op: str, *operands: Any) -> None:
        """Add an instruction that has no result."""
        self.block.instructions.append(Instruction(op, None, operands, self.line))

    def variable(
        self, storage: str, type_: Type, name: str = "", **decorations: int | str | tuple[()]
    ) -> Value:
        """Declare a variable where its storage class needs it, as in `Binding=0, Restrict=()`."""
        wrapped = {k: v if isinstance(v, tuple) else (v,) for k, v in decorations.items()}
        result = Value(Pointer(storage, type_), name, dict(wrapped))
        declaration = Instruction("OpVariable", result, (storage,))
        if storage == "Function":
            self.function.blocks[0].instructions.insert(0, declaration)
        else:
            self.module.variables.append(declaration)
        return result

    def access(self, base: Value, *indices: Operand) -> Value:
        """Add an OpAccessChain. An index into a struct must be a constant."""
        type_ = pointee(base)
        for index in indices:
            # Only a struct's parts differ in type, so for a run-time index any part will do.
            type_ = part_type(type_, index.number if isinstance(index, Constant) else 0)
        return self.value("OpAccessChain", Pointer(storage_of(base), type_), base, *indices)

    def load(self, pointer: Value) -> Value:
        return self.value("OpLoad", pointee(pointer), pointer)

    def extract(self, composite: Operand, index: int) -> Value:
        return self.value("OpCompositeExtract", part_type(composite.type, index), composite, index)
