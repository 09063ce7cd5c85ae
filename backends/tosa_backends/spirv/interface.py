"""Finds what an entry point of a SPIR-V module expects from its host: buffers and push constants.

Vulkan asks a host to supply only what an entry point *uses*, which means what an instruction in its
function, or in one that it calls, refers to. So a declaration alone counts for nothing here.
"""

from collections.abc import Iterator
from typing import NamedTuple

from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.layout import Place, size_of
from tosa_backends.spirv.module import (
    ACCESS_CHAINS,
    EntryPoint,
    Function,
    Instruction,
    Module,
    Value,
    pointee,
    result_of,
    storage_of,
)
from tosa_backends.spirv.types import Constant, Struct, part_count


class UsedMember(NamedTuple):
    """A member of a block of push constants or of a uniform buffer."""

    name: str
    end: int
    """How many bytes of the block must be supplied to cover the part of it that is used."""


def used_variables(module: Module, entry: EntryPoint) -> dict[Value, list[Instruction]]:
    """Return each global variable in use, with the instructions that name it."""
    users: dict[Value, list[Instruction]] = {result_of(each): [] for each in module.variables}
    for instruction in _reachable_instructions(entry.function):
        for operand in instruction.operands:
            if isinstance(operand, Value) and operand in users:
                users[operand].append(instruction)
    return {variable: found for variable, found in users.items() if found}


def is_uniform_buffer(variable: Value) -> bool:
    """Tell a uniform buffer from an older storage buffer, which has the same storage class."""
    block = pointee(variable)
    return (
        storage_of(variable) == "Uniform" and isinstance(block, Struct) and block.block == "Block"
    )


def used_members(variable: Value, users: list[Instruction]) -> Iterator[UsedMember]:
    """Yield the members that these instructions use, of a block with no runtime array."""
    block = pointee(variable)
    if not isinstance(block, Struct):
        raise InvalidModule(f"%{variable.name or variable.id} must be a struct, and is {block}")
    for user in users:
        indices = user.operands[1:] if user.op in ACCESS_CHAINS else ()
        for position in [indices[0].number] if indices else range(len(block.members)):
            place = Place(block, None).part(position)
            for index in indices[1:]:
                if not isinstance(index, Constant):
                    break  # an index that is computed at run time may choose any part
                place = place.part(index.number)
            yield UsedMember(block.members[position].name or f"member {position}", _end(place))


def _end(place: Place) -> int:
    """Return the offset just past the last scalar of a part of a block."""
    if (count := part_count(place.type)) is None:
        return place.offset + size_of(place.type)
    # A struct's members may lie in any order, but other parts lie in the order of their indices.
    indices = range(count) if isinstance(place.type, Struct) else [count - 1]
    return max((_end(place.part(index)) for index in indices), default=place.offset)


def _reachable_instructions(start: Function) -> Iterator[Instruction]:
    functions = [start]
    for function in functions:  # the list grows as calls are found
        for instruction in function.instructions():
            if instruction.op == "OpFunctionCall" and instruction.operands[0] not in functions:
                functions.append(instruction.operands[0])
            yield instruction
