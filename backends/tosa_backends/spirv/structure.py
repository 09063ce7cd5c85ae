"""Turns a function's control-flow graph into a tree of ifs, loops and switches.

SPIR-V's merge instructions make this possible. The interpreter and the WGSL writer both work from
the tree. A *body* is a list of `Node`s: plain instructions, and the classes below. Phis become
`Copy` nodes on the edges that reach them. Values keep SPIR-V's scope, so one that is defined inside
a loop or a branch can be used after it, wherever its definition dominates.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.module import Block, Function, Instruction, Operand, Value

MAX_NESTING = 64
"""The deepest that ifs, loops and switches may nest in one function."""
MAX_REPEATED = 200_000
"""How many instructions may appear in the tree more than once.

A switch case that falls through gets a copy of the next case's body.
"""


@dataclass(eq=False)
class Copy:
    """Gives phis their values, all at once: every source is read before any target is written."""

    pairs: list[tuple[Value, Operand]]


@dataclass(eq=False)
class If:
    """A two-way branch. `branch` is the instruction that it came from, for messages."""

    condition: Operand
    then: list[Node]
    otherwise: list[Node]
    branch: Instruction


@dataclass(eq=False)
class Loop:
    """Repeats `body` and then `continuing`, until a `Break` in either of them.

    `merge` is the OpLoopMerge that it came from, for messages.
    """

    merge: Instruction
    body: list[Node] = field(default_factory=list)
    continuing: list[Node] = field(default_factory=list)


@dataclass(eq=False)
class Switch:
    """Runs one body, with no falling through. Literals are unsigned bit patterns."""

    selector: Operand
    branch: Instruction
    cases: list[tuple[list[int], list[Node]]] = field(default_factory=list)
    default: list[Node] = field(default_factory=list)


@dataclass(eq=False)
class Break:
    """Leaves the innermost switch, or the innermost loop, perhaps from inside switches."""

    target: Loop | Switch


@dataclass(eq=False)
class Continue:
    """Jumps to the `continuing` part of the innermost loop."""

    target: Loop


@dataclass(eq=False)
class Return:
    """Leaves the function, with a value unless it returns void."""

    value: Operand | None


@dataclass(eq=False)
class Unreachable:
    """An OpUnreachable, which control must never get to."""

    instruction: Instruction


Node = Instruction | Copy | If | Loop | Switch | Break | Continue | Return | Unreachable
_Exits = dict[Block, Break | Continue]
"""The blocks that leave the current construct, with the node for a branch to each."""


def structure(function: Function) -> list[Node]:
    """Return a function's body. Blocks that nothing reaches are left out."""
    return _TreeBuilder().sequence(function.blocks[0], None, {}, 0)


def bodies(node: Node) -> list[list[Node]]:
    """Return the bodies directly inside a node."""
    match node:
        case If():
            return [node.then, node.otherwise]
        case Loop():
            return [node.body, node.continuing]
        case Switch():
            return [*(body for _, body in node.cases), node.default]
    return []


class _TreeBuilder:
    """Walks the graph from a function's entry.

    `reached` holds the blocks that some edge leads to.
    """

    def __init__(self) -> None:
        self.visited: set[Block] = set()
        self.repeated = 0
        self.reached: set[Block] = set()

    def sequence(
        self, block: Block | None, end: Block | None, exits: _Exits, depth: int
    ) -> list[Node]:
        """Follow blocks until control reaches `end` or leaves by one of `exits`."""
        if depth > MAX_NESTING:
            raise InvalidModule(f"control flow is nested more than {MAX_NESTING} deep")
        nodes: list[Node] = []
        while block is not None and block is not end:
            if block in exits:
                nodes.append(exits[block])
                break
            merge = _merge(block)
            if merge and merge.op == "OpLoopMerge":
                block = self.loop(block, merge, nodes, depth)
            else:
                block = self.block(block, nodes, end, exits, depth)
        return nodes

    def loop(
        self, header: Block, merge: Instruction, nodes: list[Node], depth: int
    ) -> Block | None:
        """Add the loop that starts at a header, and return its merge block if it is reachable."""
        # `latch` is SPIR-V's continue target: the block that leads back to the header.
        after, latch = merge.operands[:2]
        loop = Loop(merge)
        nodes.append(loop)
        exits: _Exits = {after: Break(loop), latch: Continue(loop)}
        first = self.block(header, loop.body, latch, exits, depth + 1)
        loop.body += self.sequence(first, latch, exits, depth + 1)
        if latch in self.reached:
            loop.continuing = self.sequence(latch, header, {after: Break(loop)}, depth + 1)
        return after if after in self.reached else None

    def block(
        self, block: Block, nodes: list[Node], end: Block | None, exits: _Exits, depth: int
    ) -> Block | None:
        """Add a block's nodes, and return the block at which control continues, if it does."""
        self.repeated += len(block.instructions) * (block in self.visited)
        self.visited.add(block)
        if self.repeated > MAX_REPEATED:
            raise InvalidModule(
                f"control flow through block %{block.id} is not structured, "
                f"or its cases fall through more than {MAX_REPEATED} instructions in all"
            )
        *plain, last = block.instructions
        nodes += [i for i in plain if i.op not in ("OpPhi", "OpSelectionMerge", "OpLoopMerge")]
        merge = _merge(block)
        after = merge.operands[0] if merge and merge.op == "OpSelectionMerge" else None

        def arm(target: Block, end: Block | None, exits: _Exits) -> list[Node]:
            return self.edge(block, target) + self.sequence(target, end, exits, depth + 1)

        words: tuple[Any, ...] = (last.op, *last.operands)
        match words:
            case "OpBranch", target:
                nodes += self.edge(block, target)
                return target
            case "OpBranchConditional", condition, yes, no, *_:
                if after is None:
                    return self.exit_branch(block, nodes, end, exits, depth)
                nodes.append(If(condition, arm(yes, after, exits), arm(no, after, exits), last))
            case "OpSwitch", selector, default, *pairs if after:
                switch = Switch(selector, last)
                inner = {**exits, after: Break(switch)}
                for target, literals in _cases(pairs, default, selector.type.width).items():
                    switch.cases.append((literals, arm(target, after, inner)))
                switch.default = arm(default, after, inner)
                nodes.append(switch)
            case "OpReturn" | "OpReturnValue", *value:
                nodes.append(Return(value[0] if value else None))
            case ("OpUnreachable",):
                nodes.append(Unreachable(last))
            case _:
                raise InvalidModule(f"{last}: not structured control flow of a compute shader")
        return after if after in self.reached else None

    def exit_branch(
        self, block: Block, nodes: list[Node], end: Block | None, exits: _Exits, depth: int
    ) -> Block | None:
        """Add a conditional branch with no merge block, such as a break out of a loop.

        A target in `exits` becomes a `Break` or a `Continue`. If only one target is left, it is
        returned, so that its code follows the `If` and is not nested in it:

            OpBranchConditional %c %body %loop_merge    becomes    if c {} else { break }; body
        """
        branch = block.instructions[-1]
        condition, *targets = branch.operands[:3]
        if targets[0] is targets[1]:
            nodes += self.edge(block, targets[0])
            return targets[0]
        arms = [self.edge(block, target) for target in targets]
        staying = [target for target in targets if target not in exits]
        for target, arm in zip(targets, arms, strict=True):
            if target in exits:
                arm.append(exits[target])
            elif len(staying) == 2:
                arm += self.sequence(target, end, exits, depth + 1)
        nodes.append(If(condition, arms[0], arms[1], branch))
        return staying[0] if len(staying) == 1 else None

    def edge(self, source: Block, target: Block) -> list[Node]:
        """Return the copies that set the target's phis when control comes from `source`."""
        self.reached.add(target)
        pairs = []
        for phi in target.instructions:
            if phi.op != "OpPhi" or phi.result is None:
                break
            if source not in phi.operands:
                raise InvalidModule(f"{phi}: no value for the edge from block %{source.id}")
            # A phi's operands alternate: a value, and then the block from which it comes.
            pairs.append((phi.result, phi.operands[phi.operands.index(source) - 1]))
        return [Copy(pairs)] if pairs else []


def _merge(block: Block) -> Instruction | None:
    """Return a block's merge instruction, which comes just before its terminator, if it has one."""
    return next((i for i in block.instructions[-2:-1] if i.op.endswith("Merge")), None)


def _cases(pairs: list[Any], default: Block, width: int) -> dict[Block, list[int]]:
    """Group a switch's literals by their target block, leaving out those that go to the default."""
    cases: dict[Block, list[int]] = {}
    for literal, target in zip(pairs[::2], pairs[1::2], strict=True):
        if target is not default:
            cases.setdefault(target, []).append(literal % (1 << width))
    return cases
