"""Checks that a SPIR-V `Module` is valid, as far as the passes and the interpreter rely on it.

It checks types (with `signatures`), the targets of branches, writes to read-only memory, and that
each definition dominates its uses. Capabilities and layout rules are left to spirv-val.
"""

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
"""For each instruction that writes memory, but atomics: the position of its pointer operand."""

_LABELS = {
    "OpBranch": slice(0, 1),
    "OpBranchConditional": slice(1, 3),
    "OpSwitch": slice(1, None, 2),
    "OpSelectionMerge": slice(0, 1),
    "OpLoopMerge": slice(0, 2),
    "OpPhi": slice(1, None, 2),
}
"""For each instruction that names blocks: which of its operands those are."""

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
    global_values = {variable.result for variable in module.variables}
    for function in module.functions:
        blocks = set(function.blocks)
        roots: dict[Any, Value] = {}
        for block in function.blocks:
            for position, instruction in enumerate(block.instructions):
                try:
                    if instruction.op in _CONTROL:
                        _check_control(instruction, function, blocks, block, position)
                    else:
                        check_types(instruction)
                        _check_memory(instruction, roots)
                except InvalidModule as error:
                    line = "\n  at {}:{}".format(*instruction.line) if instruction.line else ""
                    raise InvalidModule(f"{error}{line}") from None
        _check_dominance(function, global_values)


def _check_control(
    instruction: Instruction, function: Function, blocks: set[Block], block: Block, position: int
) -> None:
    """Check a branch, merge, phi, call or return, which is at `position` in its block."""
    op, operands = instruction.op, instruction.operands
    result = instruction.result.type if instruction.result else VOID
    types = [x.type if isinstance(x, Value | Constant) else None for x in operands]
    # Exactly one instruction, the branch, must follow a merge, so there is no need to see a third.
    following = block.instructions[position + 1 :][:2] if op.endswith("Merge") else []
    # Each key is the message to give if its value is false.
    rules = {
        "a label is no block of this function": all(
            isinstance(x, Block) and x in blocks and x is not function.blocks[0]
            for x in operands[_LABELS.get(op, slice(0))]
            # Nothing may branch to the entry block, but a phi may name it as a predecessor.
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
            before = block.instructions[position - 1].op if position else op
            rules["phis must come first in a block"] = (
                before == op and block is not function.blocks[0]
            )
        case "OpSelectionMerge" | "OpLoopMerge":
            rules["it must come just before a branch"] = len(following) == 1
        case "OpFunctionCall":
            callee = operands[0].type if isinstance(operands[0], Function) else None
            fits = callee and (callee.result, *callee.parameters) == (result, *types[1:])
            rules["the arguments or the result differ from the function's"] = bool(fits)
    for problem, is_met in rules.items():
        if not is_met:
            raise InvalidModule(f"{instruction}: {problem}")


def _check_memory(instruction: Instruction, roots: dict[Any, Value]) -> None:
    """Refuse a write to read-only memory.

    `roots` collects the variable behind each access chain.
    """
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
    """Say whether a variable is an input, a push constant, a uniform buffer or NonWritable."""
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
    """Number the reachable blocks in preorder of the dominator tree, and return a range for each.

    A block's range starts at its own number, and holds exactly the blocks that it dominates. This
    also refuses a branch back to anything but the header of an enclosing loop.
    """
    entry = function.blocks[0]
    order: list[Block] = []  # the postorder of a depth-first search
    predecessors: dict[Block, list[Block]] = {entry: []}
    stack = [(entry, iter(_successors(entry)))]
    while stack:
        block, successors = stack[-1]
        if (target := next(successors, None)) is None:
            order.append(stack.pop()[0])
            continue
        if target not in predecessors:
            stack.append((target, iter(_successors(target))))
        predecessors.setdefault(target, []).append(block)
    rank = {block: number for number, block in enumerate(order)}
    # Structured control flow is reducible, so one pass that ignores back edges is exact.
    immediate_dominators: dict[Block, Block] = {}
    for block in order[-2::-1]:
        # The immediate dominator is the nearest common dominator of the predecessors. A dominator
        # has the higher rank, so the lower of two blocks climbs until they meet.
        parent, *others = (source for source in predecessors[block] if rank[source] > rank[block])
        for other in others:
            while parent is not other:
                if rank[parent] < rank[other]:
                    parent = immediate_dominators[parent]
                else:
                    other = immediate_dominators[other]
        immediate_dominators[block] = parent
    # Count the blocks that each dominates. Then, from the entry down, give each a range of that
    # size within its parent's. `free` is the first number in a range that no child has yet.
    sizes = dict.fromkeys(order, 1)
    for block in order[:-1]:
        sizes[immediate_dominators[block]] += sizes[block]
    spans, free = {entry: range(len(order))}, {entry: 1}
    for block in order[-2::-1]:
        start = free[immediate_dominators[block]]
        free[immediate_dominators[block]] += sizes[block]
        spans[block], free[block] = range(start, start + sizes[block]), start + 1
    for block in order:
        for source in predecessors[block]:
            # An edge that does not go down in rank is a back edge. Its target must head a loop, and
            # dominate its source.
            loops = any(i.op == "OpLoopMerge" for i in block.instructions[-2:])
            if rank[source] <= rank[block] and not (loops and spans[source].start in spans[block]):
                raise InvalidModule(
                    f"block %{source.id} branches back to %{block.id}, "
                    "which heads no loop around it"
                )
    return spans


def _check_dominance(function: Function, global_values: set[Value | None]) -> None:
    """Check that every value is defined on every path to each of its uses."""
    spans = _dominator_spans(function)
    defined_in = {
        i.result: span for block, span in spans.items() for i in block.instructions if i.result
    }
    always_available = global_values.union(function.parameters)
    for block, span in spans.items():
        earlier = set()
        for instruction in block.instructions:
            for position, operand in enumerate(instruction.operands):
                if operand.__class__ is not Value or operand in always_available:
                    continue
                dominated = defined_in.get(operand, range(0))
                if instruction.op == "OpPhi":
                    # A phi reads its value at the end of the predecessor that is named next. If
                    # that block is unreachable, the value is never read.
                    source = spans.get(instruction.operands[position + 1])
                    available = source is None or source.start in dominated
                else:
                    available = operand in earlier if dominated is span else span.start in dominated
                if not available:
                    raise InvalidModule(
                        f"{instruction}: %{operand.name or operand.id} "
                        "is not computed on every path to here"
                    )
            earlier.add(instruction.result)
