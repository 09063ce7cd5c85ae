"""Lowers a SPIR-V entry point to the interpreter's register code, inlining every call.

This module walks the structured control flow, and hands each other instruction to the module that
knows it: `operations`, `subgroups`, `barriers`, or `variable_pointers` for memory. A break, a
continue and a return all become an `Exit` from a `Region` around the loop, its body or the call.
"""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from tosa_backends.spirv import structure
from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.interpreter import barriers
from tosa_backends.spirv.interpreter.atomics import COMBINE
from tosa_backends.spirv.interpreter.code import (
    Branch,
    Emitter,
    Exit,
    Move,
    Node,
    Region,
    Registers,
    Repeat,
)
from tosa_backends.spirv.interpreter.imprecision import Arithmetic, Imprecision
from tosa_backends.spirv.interpreter.inexact import InexactOperations
from tosa_backends.spirv.interpreter.operations import OPERATIONS, lower_operation
from tosa_backends.spirv.interpreter.races import SUBGROUP, WORKGROUP
from tosa_backends.spirv.interpreter.rules import Rule
from tosa_backends.spirv.interpreter.run import Fault, Run
from tosa_backends.spirv.interpreter.subgroups import SUBGROUP_OPERATIONS
from tosa_backends.spirv.interpreter.values import BOOLEAN
from tosa_backends.spirv.interpreter.variable_pointers import VariablePointers
from tosa_backends.spirv.module import EntryPoint, Function, Instruction, Module, Value, is_alias
from tosa_backends.spirv.types import VOID, Pointer, Type, struct_of
from tosa_harness import Unsupported

MAX_DEPTH = 150
"""The deepest that calls and control flow may nest, which keeps Python's recursion within its
limit.
"""
_SUPPORTED_MODES = {"DenormPreserve", "SignedZeroInfNanPreserve", "RoundingModeRTE"} | {
    "LocalSizeHint",
    "SubgroupUniformControlFlowKHR",
    "MaximallyReconvergesKHR",
}
"""The execution modes that ask for nothing but what the interpreter does anyway."""


@dataclass
class _Frame:
    """One inlined call. Its `region` is what a return leaves, and `result` where it puts its value.

    `breaks` and `continues` give the region to leave for each loop or switch.
    """

    function: Function
    region: Region
    result: Registers
    breaks: dict[structure.Node, Region] = field(default_factory=dict)
    continues: dict[structure.Node, Region] = field(default_factory=dict)
    phi_registers: dict[Value, Registers] = field(default_factory=dict)
    """Fixed registers for the values that are set in several places: phis, and the results of
    instructions that the tree repeats because a switch case falls through.
    """


def lower(module: Module, entry: EntryPoint, imprecision: Imprecision | None) -> "Lowering":
    """Lower an entry point, with exact float arithmetic unless `imprecision` is given.

    Lowering tries to keep variables in registers. If it finds one that must be in memory after all,
    such as an array that is indexed at run time, it starts again with that knowledge.
    """
    for mode, *_ in entry.modes:
        if mode not in _SUPPORTED_MODES:
            raise Unsupported(f"the execution mode {mode} is not supported")
    in_memory: set[Value] = set()
    trees: dict[Function, Any] = {}
    while True:
        before = len(in_memory)
        lowering = Lowering(module, entry, imprecision, in_memory, trees)
        if len(in_memory) == before:
            return lowering


def _defined_twice(
    body: list[structure.Node], seen: set[Instruction], twice: set[Value]
) -> set[Value]:
    """Collect in `twice` the results of the instructions that appear more than once in a tree."""
    for node in body:
        if isinstance(node, Instruction):
            if node.result and node in seen:
                twice.add(node.result)
            seen.add(node)
        else:
            for inner in structure.bodies(node):
                _defined_twice(inner, seen, twice)
    return twice


class Lowering:
    """One attempt at lowering an entry point.

    Constructing it does the work, and `code` is the result.

    `in_memory` holds the variables that cannot live in registers, and grows as more are found.
    `trees` caches each function's structured control flow between attempts.
    """

    def __init__(
        self,
        module: Module,
        entry: EntryPoint,
        imprecision: Imprecision | None,
        in_memory: set[Value],
        trees: dict[Function, Any],
    ) -> None:
        self.code = Emitter(Instruction("OpFunction", None))
        self.pointers = VariablePointers(self.code, in_memory)
        self.lower_operation = (
            InexactOperations(self.code, Arithmetic(imprecision, entry.modes)).lower
            if imprecision
            else partial(lower_operation, self.code)
        )
        self.barrier_scopes: set[int] = set()
        self.has_loops = False
        self.trees = trees
        self.frames: list[_Frame] = []
        self.depth = 0
        used = {
            x
            for f in module.functions
            for i in f.instructions()
            for x in i.operands
            if isinstance(x, Value)
        }
        for variable in module.variables:
            if variable.result in used:
                self.code.instruction = variable
                self.pointers.declare(variable)
        self.call(VOID, entry.function)

    def call(self, type_: Type, function: Function, *arguments: Any) -> Registers:
        """Inline a call, and return the registers of its result."""
        code = self.code
        if any(frame.function is function for frame in self.frames):
            raise InvalidModule(f"function %{function.name or function.id} is recursive")
        if function not in self.trees:
            tree = structure.structure(function)
            self.trees[function] = tree, _defined_twice(tree, set(), set())
        tree, repeated = self.trees[function]
        for parameter, argument in zip(function.parameters, arguments, strict=True):
            if isinstance(parameter.type, Pointer):
                self.pointers.derive(parameter, argument)
            else:
                code.values[parameter] = code.read(argument)
        frame = _Frame(function, Region(), [] if type_ == VOID else code.registers(type_))
        frame.phi_registers = {
            v: code.registers(v.type)
            for v in repeated
            if not isinstance(v.type, Pointer) and v.type != VOID
        }
        self.frames.append(frame)
        self.region(frame.region, tree)
        self.frames.pop()
        return frame.result

    def nested(self, nodes: list[structure.Node]) -> list[Node]:
        """Lower nodes into a new list, and return it without adding it to the current body."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise Unsupported(f"calls and control flow are nested more than {MAX_DEPTH} deep")
        outer, self.code.body = self.code.body, []
        self.code.charge(len(nodes))
        for node in nodes:
            if isinstance(node, Instruction):
                self.instruction(node)
            else:
                self.control(node)
        inner, self.code.body = self.code.body, outer
        self.depth -= 1
        return inner

    def region(self, region: Region, nodes: list[structure.Node]) -> None:
        """Lower nodes as the body of a region, and append that to the current body."""
        region.body = self.nested(nodes)
        self.close(region)

    def close(self, region: Region) -> None:
        """Append a region to the current body, or only its contents if nothing leaves it early."""
        # An exit at the very end of the region skips nothing, so it is dropped.
        if region.body and isinstance(last := region.body[-1], Exit) and last.region is region:
            region.body.pop()
            region.exits -= 1
        if region.exits:
            # Lanes arrive here from several places, so variables' latest values are not known.
            self.code.body.append(region)
            self.pointers.current_values = {}
        else:
            self.code.body += region.body

    def leave(self, region: Region) -> None:
        """Make the invocations that reach this point leave an enclosing region."""
        region.exits += 1
        self.code.body.append(Exit(region))

    def control(self, node: structure.Node) -> None:
        """Lower a node of the control-flow tree that is not a plain instruction."""
        code, frame = self.code, self.frames[-1]
        match node:
            case structure.If(condition, then, otherwise, branch):
                self.branch(code.read(condition)[0], then, otherwise, branch)
            case structure.Loop():
                self.loop(node)
            case structure.Switch():
                self.switch(node)
            case structure.Break(target):
                self.leave(frame.breaks[target])
            case structure.Continue(target):
                self.leave(frame.continues[target])
            case structure.Return(value):
                code.body += map(Move, frame.result, code.read(value) if value else ())
                self.leave(frame.region)
            case structure.Copy(pairs):
                # These are the phis of the block being entered. All sources are copied first,
                # because one phi may be the source of another.
                sources = [list(map(code.copy, code.read(source))) for _, source in pairs]
                for (phi, _), registers in zip(pairs, sources, strict=True):
                    if phi not in frame.phi_registers:
                        frame.phi_registers[phi] = code.registers(phi.type)
                    self.define(phi, registers)
            case structure.Unreachable(instruction):
                code.instruction = instruction
                code.effect(_unreachable)
                self.leave(frame.region)

    def branch(
        self, condition: int, then: list[Any], otherwise: list[Any], instruction: Instruction
    ) -> None:
        """Lower a two-way branch.

        Afterwards, only what both arms know of variables' values still holds.
        """
        # `current_values` says, for each variable that lives in registers, which register holds its
        # latest value. An arm that ends in an `Exit` never reaches the code after the branch, so
        # what it knows does not count.
        pointers, before = self.pointers, self.pointers.current_values
        # Copying what is known takes time too, so 64 entries count as one operation.
        self.code.charge(len(before) // 64)
        arms, falling_through = [], []
        for nodes in (then, otherwise):
            pointers.current_values = dict(before)
            arms.append(self.nested(nodes))
            if not (arms[-1] and isinstance(arms[-1][-1], Exit)):
                falling_through.append(pointers.current_values)
        pointers.current_values = (
            dict(falling_through[0].items() & falling_through[-1].items())
            if falling_through
            else {}
        )
        self.code.body.append(Branch(condition, arms[0], arms[1], instruction))

    def loop(self, loop: structure.Loop) -> None:
        """Lower a loop. A break leaves the outer region, and a continue the inner one.

        Region(Repeat(Region(body), continuing))
        """
        code, frame = self.code, self.frames[-1]
        self.has_loops = True
        region = frame.breaks[loop] = Region()
        frame.continues[loop] = Region()
        self.pointers.current_values = {}
        outer, code.body = code.body, []
        # A loop adds two levels to the code: its `Region` and its `Repeat`.
        self.depth += 2
        self.region(frame.continues[loop], loop.body)
        code.body += self.nested(loop.continuing)
        self.depth -= 2
        region.body, code.body = [Repeat(code.body, loop.merge)], outer
        self.close(region)

    def switch(self, switch: structure.Switch) -> None:
        """Lower a switch as a series of branches, each of which ends by leaving the switch."""
        code, (selector,) = self.code, self.code.read(switch.selector)
        region = self.frames[-1].breaks[switch] = Region()
        outer, code.body = code.body, []
        self.depth += 1
        for literals, nodes in switch.cases:
            code.instruction = switch.branch
            hit = code.apply(Rule(partial(_matches_case, literals)), [selector], BOOLEAN)
            self.branch(hit, [*nodes, structure.Break(switch)], [], switch.branch)
        code.body += self.nested(switch.default)
        self.depth -= 1
        region.body, code.body = code.body, outer
        self.close(region)

    def define(self, value: Value, registers: Registers) -> None:
        """Record the registers that hold a value, and copy it to its fixed ones if it has any."""
        if fixed := self.frames[-1].phi_registers.get(value):
            self.code.body += map(Move, fixed, registers)
        if isinstance(value.type, Pointer):
            self.pointers.bind_register(value, (fixed or registers)[0])
        else:
            self.code.values[value] = fixed or registers

    def instruction(self, instruction: Instruction) -> None:
        code, op, result = self.code, instruction.op, instruction.result
        code.instruction = instruction
        if result is None:
            self.statement(op, *instruction.operands)
        elif op == "OpVariable":
            self.pointers.declare(instruction)
        elif op == "OpPtrAccessChain":
            self.pointers.offset_pointer(result, *instruction.operands)
        elif is_alias(instruction):
            self.pointers.derive(result, *instruction.operands)
        elif op in OPERATIONS:
            self.define(result, self.lower_operation(op, result, *instruction.operands))
        else:
            self.define(result, self.expression(op, result.type, *instruction.operands))

    def store(self, pointer: Value, registers: Registers) -> None:
        self.pointers.lower_access(pointer, partial(self.pointers.write, registers))

    def expression(self, op: str, type_: Type, *operands: Any) -> Registers:
        """Lower an instruction with a result that involves memory, a call or other invocations."""
        pointers = self.pointers
        if op == "OpLoad":
            return pointers.lower_access(operands[0], pointers.read)
        if op == "OpFunctionCall":
            return self.call(type_, *operands)
        if op == "OpArrayLength":
            return pointers.lower_access(operands[0], partial(pointers.array_length, operands[1]))
        if op == "OpPtrDiff":
            return pointers.difference(type_, *operands)
        if op in COMBINE or op == "OpAtomicLoad":
            return pointers.lower_access(operands[0], partial(pointers.atomic, op, operands[1:]))
        if op in SUBGROUP_OPERATIONS:
            if barriers.scope_of(operands[0]) != SUBGROUP:
                raise InvalidModule(f"{self.code.instruction}: the scope must be Subgroup")
            return SUBGROUP_OPERATIONS[op](self.code, type_, *operands[1:])
        if op in ("GLSL.Modf", "GLSL.Frexp"):
            value, pointer = operands
            both = OPERATIONS[f"{op}Struct"](
                self.code, struct_of(type_, pointer.type.pointee), value
            )
            # These have two results. The second goes through the pointer, and the first is
            # returned.
            self.store(pointer, both[len(both) // 2 :])
            return both[: len(both) // 2]
        raise Unsupported(f"{op} is not supported")

    def statement(self, op: str, *operands: Any) -> None:
        """Lower an instruction that has no result."""
        code, pointers = self.code, self.pointers
        match op:
            case "OpStore":
                self.store(operands[0], code.read(operands[1]))
            case "OpCopyMemory":
                self.store(operands[0], pointers.lower_access(operands[1], pointers.read))
            case "OpAtomicStore":
                pointers.lower_access(operands[0], partial(pointers.atomic, op, operands[1:]))
            case "OpControlBarrier":
                scope, memory_scope = map(barriers.scope_of, operands[:2])
                if scope not in (SUBGROUP, WORKGROUP):
                    raise InvalidModule(
                        f"{code.instruction}: the scope must be Workgroup or Subgroup"
                    )
                self.barrier_scopes.add(scope)
                pointers.has_fences = True
                code.effect(
                    partial(barriers.control_barrier, scope, memory_scope, operands[2].number)
                )
            case "OpMemoryBarrier":
                pointers.has_fences = True
                scope = barriers.scope_of(operands[0])
                code.effect(partial(barriers.fence, scope, operands[1].number))
            case "OpAssumeTrueKHR":
                code.effect(_assume, code.read(operands[0]))
            case _:
                raise Unsupported(f"{op} is not supported")


def _matches_case(literals: list[int], selector: Any) -> Any:
    hit = selector == literals[0]
    for literal in literals[1:]:
        hit = hit | (selector == literal)
    return hit


def _unreachable(run: Run) -> None:
    raise Fault(int(run.lanes.index[0]), "control reaches OpUnreachable")


def _assume(run: Run, condition: Any) -> None:
    """Execute OpAssumeTrueKHR, for which a false condition is undefined behaviour."""
    if (lane := run.lanes.first(~run.require_defined(condition, "an assumption"))) is not None:
        raise Fault(lane, "an assumption is false")
