"""Refuses modules that are ill-typed, or use a value where it may not have been computed."""

from typing import Any

from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.module import (
    Block,
    Function,
    Instruction,
    Module,
    Operand,
    Value,
    pointee,
    storage_of,
)
from tosa_backends.spirv.signatures import check_types
from tosa_backends.spirv.types import BOOL, VOID, Constant, Int, Struct

_WRITES = {"OpStore": 0, "OpCopyMemory": 0, "GLSL.Modf": 1, "GLSL.Frexp": 1}
_LABELS = {
    "OpBranch": slice(0, 1),
    "OpBranchConditional": slice(1, 3),
    "OpSwitch": slice(1, None, 2),
    "OpSelectionMerge": slice(0, 1),
    "OpLoopMerge": slice(0, 2),
    "OpPhi": slice(1, None, 2),
}
_CONTROL = {*_LABELS, "OpReturn", "OpReturnValue", "OpUnreachable", "OpFunctionCall"}


def verify(module: Module) -> None:
    """Raise `InvalidModule` with the instruction and the cause, or `Unsupported` with a name."""
    for variable in module.variables:
        check_types(variable)
        assert variable.result
        storage, *initial = variable.operands
        if storage == "Function" or not all(isinstance(x, Constant) for x in initial):
            raise InvalidModule(f"{variable}: not a valid variable outside a function")
        if storage in ("StorageBuffer", "Uniform") and "Binding" not in variable.result.decorations:
            raise InvalidModule(f"{variable}: a buffer needs a Binding")
    for entry in module.entry_points:
        if entry.function.parameters or entry.function.result != VOID:
            raise InvalidModule(f"entry point {entry.name!r} must take nothing and return void")
    outside = {variable.result for variable in module.variables}
    for function in module.functions:
        blocks = set(function.blocks)
        roots: dict[Any, Value] = {}
        for block in function.blocks:
            for place, instruction in enumerate(block.instructions):
                try:
                    if instruction.op in _CONTROL:
                        _check_control(instruction, function, blocks, block, place)
                    else:
                        check_types(instruction)
                        _check_memory(instruction, roots)
                except InvalidModule as error:
                    line = "\n  at {}:{}".format(*instruction.line) if instruction.line else ""
                    raise InvalidModule(f"{error}{line}") from None
        _check_dominance(function, outside)


def _check_control(
    instruction: Instruction, function: Function, blocks: set[Block], block: Block, place: int
) -> None:
    op, operands = instruction.op, instruction.operands
    result = instruction.result.type if instruction.result else VOID
    types = [x.type if isinstance(x, Value | Constant) else None for x in operands]
    following = block.instructions[place + 1 :][:2] if op.endswith("Merge") else []
    rules = {
        "a label is no block of this function": all(
            isinstance(x, Block) and x in blocks and x is not function.blocks[0]
            for x in operands[_LABELS.get(op, slice(0))]
            if op != "OpPhi" or x is not function.blocks[0]
        )
    }
    match op:
        case "OpBranchConditional":
            rules["the condition must be a boolean"] = types[0] == BOOL
        case "OpSwitch":
            rules["the selector must be an integer"] = isinstance(types[0], Int)
        case "OpReturn" | "OpReturnValue":
            rules[f"the function returns {function.result}"] = [*types, VOID][0] == function.result
        case "OpPhi":
            rules[f"every value must be {result}"] = all(type_ == result for type_ in types[::2])
            before = block.instructions[place - 1].op if place else op
            rules["phis must come first in a block"] = (
                before == op and block is not function.blocks[0]
            )
        case "OpSelectionMerge" | "OpLoopMerge":
            rules["it must come just before a branch"] = len(following) == 1
        case "OpFunctionCall":
            callee = operands[0].type if isinstance(operands[0], Function) else None
            fits = callee and (callee.result, *callee.parameters) == (result, *types[1:])
            rules["the arguments or the result differ from the function's"] = bool(fits)
    for problem, holds in rules.items():
        if not holds:
            raise InvalidModule(f"{instruction}: {problem}")


def _check_memory(instruction: Instruction, roots: dict[Any, Value]) -> None:
    op, operands = instruction.op, instruction.operands
    if op.endswith("AccessChain"):
        roots[instruction.result] = roots.get(operands[0], operands[0])
    elif op == "OpVariable" and operands[0] != "Function":
        raise InvalidModule(f"{instruction}: a variable in a function must be of class Function")
    elif op in _WRITES or (op.startswith("OpAtomic") and op != "OpAtomicLoad"):
        pointer = operands[_WRITES.get(op, 0)]
        if _is_read_only(root := roots.get(pointer, pointer)):
            raise InvalidModule(f"{instruction}: this {storage_of(root)} memory is read-only")


def _is_read_only(root: Operand) -> bool:
    storage, block = storage_of(root), pointee(root)
    if storage not in ("StorageBuffer", "Uniform") or not isinstance(block, Struct):
        return storage in ("Input", "PushConstant")
    return (
        (storage, block.block) == ("Uniform", "Block")
        or (isinstance(root, Value) and "NonWritable" in root.decorations)
        or all(("NonWritable",) in member.decorations for member in block.members)
    )


def _successors(block: Block) -> tuple[Block, ...]:
    last = block.instructions[-1]
    return last.operands[_LABELS.get(last.op, slice(0))]


def _dominator_spans(function: Function) -> dict[Block, range]:
    """Number the reachable blocks so that each one's range holds the blocks that it dominates."""
    entry = function.blocks[0]
    order: list[Block] = []
    sources: dict[Block, list[Block]] = {entry: []}
    stack = [(entry, iter(_successors(entry)))]
    while stack:
        block, onward = stack[-1]
        if (target := next(onward, None)) is None:
            order.append(stack.pop()[0])
            continue
        if target not in sources:
            stack.append((target, iter(_successors(target))))
        sources.setdefault(target, []).append(block)
    rank = {block: number for number, block in enumerate(order)}
    # Structured control flow is reducible, so one pass that ignores back edges is exact.
    parents: dict[Block, Block] = {}
    for block in order[-2::-1]:
        parent, *others = (source for source in sources[block] if rank[source] > rank[block])
        for other in others:
            while parent is not other:
                if rank[parent] < rank[other]:
                    parent = parents[parent]
                else:
                    other = parents[other]
        parents[block] = parent
    sizes = dict.fromkeys(order, 1)
    for block in order[:-1]:
        sizes[parents[block]] += sizes[block]
    spans, free = {entry: range(len(order))}, {entry: 1}
    for block in order[-2::-1]:
        start = free[parents[block]]
        free[parents[block]] += sizes[block]
        spans[block], free[block] = range(start, start + sizes[block]), start + 1
    for block in order:
        for source in sources[block]:
            loops = any(i.op == "OpLoopMerge" for i in block.instructions[-2:])
            if rank[source] <= rank[block] and not (loops and spans[source].start in spans[block]):
                raise InvalidModule(
                    f"block %{source.id} branches back to %{block.id}, "
                    "which heads no loop around it"
                )
    return spans


def _check_dominance(function: Function, outside: set[Value | None]) -> None:
    spans = _dominator_spans(function)
    homes = {
        i.result: span for block, span in spans.items() for i in block.instructions if i.result
    }
    always = outside.union(function.parameters)
    for block, span in spans.items():
        earlier = set()
        for instruction in block.instructions:
            for place, operand in enumerate(instruction.operands):
                if operand.__class__ is not Value or operand in always:
                    continue
                home = homes.get(operand, range(0))
                if instruction.op == "OpPhi":
                    source = spans.get(instruction.operands[place + 1])
                    available = source is None or source.start in home
                else:
                    available = operand in earlier if home is span else span.start in home
                if not available:
                    raise InvalidModule(
                        f"{instruction}: %{operand.name or operand.id} "
                        "is not computed on every path to here"
                    )
            earlier.add(instruction.result)
