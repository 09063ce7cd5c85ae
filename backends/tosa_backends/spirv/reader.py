"""Reads a SPIR-V binary into a `Module`.

`binary` decodes the words into statements with numeric ids, and this module links those into
objects. Only compute shaders that work on buffers are supported. Anything else raises `Unsupported`
with the feature's name, and a malformed module raises `InvalidModule`. Types are checked later, by
`verifier`.
"""

from collections import defaultdict
from itertools import pairwise
from typing import Any

from tosa_backends.spirv import grammar
from tosa_backends.spirv.binary import Id, Statement, decode
from tosa_backends.spirv.builder import TERMINATORS
from tosa_backends.spirv.capabilities import DERIVED, DERIVED_EXTENSIONS
from tosa_backends.spirv.declarations import Declarations
from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.module import Block, EntryPoint, Function, Instruction, Line, Module, Value
from tosa_backends.spirv.specialization import Specialization, by_spec_id, describe_unset
from tosa_backends.spirv.types import Constant, FunctionType, Int, Vector
from tosa_harness import Unsupported

_IGNORED = {"OpNop", "OpSourceExtension", "OpModuleProcessed", "OpDecorateString"} | {
    "OpMemberDecorateString",
    "OpDecorateId",
    "OpDecorationGroup",
}
"""The instructions that are dropped, as nothing here depends on them."""
_OTHER_TERMINATORS = {"OpKill", "OpTerminateInvocation"}
"""These end blocks too, but only in fragment shaders. They are read, and later refused."""


def read(binary: bytes, specialization: Specialization | None = None) -> Module:
    """Read a module, with its specialisation constants set by SpecId or left at their defaults."""
    listing = decode(binary)
    if not (1, 0) <= listing.version <= (1, 6):
        raise Unsupported("SPIR-V {}.{} is not supported".format(*listing.version))
    reader = _Reader(Module(version=listing.version), Declarations(by_spec_id(specialization)))
    results = [statement.result for statement in listing.statements if statement.result]
    if len(set(results)) != len(results):
        twice = next(a for a, b in pairwise(sorted(results)) if a == b)
        raise InvalidModule(f"%{twice} is defined twice")
    for statement in listing.statements:
        reader.statement(statement)
    return reader.finish()


class _Reader:
    """Takes a listing's statements one at a time.

    `finish` then resolves the ids within functions.
    """

    def __init__(self, module: Module, declared: Declarations) -> None:
        self.module = module
        self.declared = declared
        self.strings: dict[int, str] = {}
        self.entries: list[Statement] = []
        self.modes: dict[int, list[tuple[Any, ...]]] = defaultdict(list)
        self.pending: list[tuple[Block, Statement, Line | None]] = []
        """Instructions wait here until every id that they might name is known."""
        self.function: Function | None = None
        self.signature: FunctionType | None = None
        self.block: Block | None = None
        self.line: Line | None = None
        self.file = ""

    def statement(self, statement: Statement) -> None:
        """Read the next statement of the listing."""
        op, operands, module = statement.op, statement.operands, self.module
        if op in _IGNORED or self.declared.take(statement):
            return
        match op:
            case "OpLine":
                self.line = Line(self.strings.get(operands[0], ""), operands[1])
            case "OpNoLine":
                self.line = None
            case "OpExtInst" if self.strings.get(operands[0], "").startswith("NonSemantic."):
                self.debug_line(operands)
            case "OpFunction" | "OpFunctionParameter" | "OpFunctionEnd" | "OpLabel":
                self.function_structure(statement)
            case _ if self.block:
                if statement.result:
                    self.define(statement)
                self.pending.append((self.block, statement, self.line))
                if op in TERMINATORS or op in _OTHER_TERMINATORS:
                    self.block = self.line = None
            case _ if self.function:
                raise InvalidModule(f"{op} is outside any block")
            case "OpVariable":
                resolved = tuple(map(self.declared.operand, operands))
                module.variables.append(Instruction(op, self.define(statement), resolved))
            case _:
                self.preamble(statement)

    def preamble(self, statement: Statement) -> None:
        """Read an instruction that comes before the types, such as a capability."""
        operands, module = statement.operands, self.module
        match statement.op:
            case "OpCapability":
                if operands[0] not in DERIVED:
                    module.capabilities.append(operands[0])
            case "OpExtension":
                if operands[0] not in DERIVED_EXTENSIONS:
                    module.extensions.append(operands[0])
            case "OpMemoryModel":
                if operands[0] != "Logical":
                    raise Unsupported(f"the addressing model {operands[0]} is not supported")
                module.memory_model = operands[1]
            case "OpString" | "OpExtInstImport":
                self.strings[statement.result] = operands[0]
            case "OpSource":
                if len(operands) == 4:  # the language and its version, then a file and its text
                    self.file = self.strings.get(operands[2], "")
                    module.sources[self.file] = operands[3]
            case "OpSourceContinued":
                module.sources[self.file] = module.sources.get(self.file, "") + operands[0]
            case "OpEntryPoint":
                self.entries.append(statement)
            case "OpExecutionMode" | "OpExecutionModeId":
                self.modes[operands[0]].append(operands[1:])
            case op:
                raise Unsupported(f"{op} is not supported outside a function")

    def debug_line(self, operands: tuple[Any, ...]) -> None:
        """Take file names and lines from NonSemantic.Shader.DebugInfo."""
        if not self.strings[operands[0]].startswith("NonSemantic.Shader.DebugInfo."):
            return
        match operands[1:]:
            case (35, file, *text):  # DebugSource
                self.file = self.strings.get(file, "")
                if text:
                    self.module.sources[self.file] = self.strings.get(text[0], "")
            case (103, _, line, *_):  # DebugLine
                self.line = Line(self.file, self.declared.integer(line))

    def define(self, statement: Statement) -> Value:
        """Make the `Value` for a statement's result."""
        id_, declared = statement.result, self.declared
        if not statement.type:
            raise InvalidModule(f"{statement.op} is inside a function")
        name, decorations = declared.names.get(id_, ""), declared.decorations.get(id_, {})
        declared.objects[id_] = value = Value(declared.type(statement.type), name, decorations, id_)
        return value

    def function_structure(self, statement: Statement) -> None:
        """Read a function's start or end, a parameter, or the label that starts a block.

        They must come in this order:

            OpFunction, OpFunctionParameter..., (OpLabel ... terminator)..., OpFunctionEnd

        `self.function` and `self.block` are those that are open, or None.
        """
        op, id_, function = statement.op, statement.result, self.function
        if self.block:
            raise InvalidModule(f"block %{self.block.id} has no terminator")
        if (function is None) != (op == "OpFunction"):
            raise InvalidModule(f"{op} is {'inside' if function else 'outside'} a function")
        if function is None:
            name = self.declared.names.get(id_, "")
            self.function = Function(name, self.declared.type(statement.type), id=id_)
            self.signature = self.declared.get(statement.operands[1], FunctionType, "function type")
            self.declared.objects[id_] = self.function
            self.module.functions.append(self.function)
        elif op == "OpFunctionParameter":
            function.parameters.append(self.define(statement))
        elif op == "OpLabel":
            self.declared.objects[id_] = self.block = Block(id=id_)
            function.blocks.append(self.block)
        # What is left is OpFunctionEnd.
        elif function.type != self.signature or not function.blocks:
            raise InvalidModule(f"function %{function.id} lacks a body or differs from its type")
        else:
            self.function = None

    def finish(self) -> Module:
        """Resolve the ids within functions, add the entry points, and return the module."""
        if self.function:
            raise InvalidModule(f"the module ends inside function %{self.function.id}")
        for block, (op, _, result, operands), line in self.pending:
            if op == "OpExtInst":
                if (name := self.strings.get(operands[0])) != "GLSL.std.450":
                    raise Unsupported(f"the extended instruction set {name} is not supported")
                # `OpExtInst %set 4 %x` becomes the opcode `GLSL.FAbs`, with the operand `%x`.
                op, operands = f"GLSL.{grammar.name_of('GLSL', operands[1])}", operands[2:]
            resolved = tuple(map(self.declared.operand, operands))
            value = self.declared.objects.get(result)
            block.instructions.append(Instruction(op, value, resolved, line))
        models = {entry.operands[0] for entry in self.entries}
        if models and "GLCompute" not in models:
            raise Unsupported(f"the execution model {min(models)} is not supported")
        for entry in self.entries:
            if entry.operands[0] == "GLCompute":
                self.module.entry_points.append(self.entry_point(*entry.operands[1:3]))
        self.module.spec_constants = self.declared.spec_constants
        return self.module

    def entry_point(self, id_: Id, name: str) -> EntryPoint:
        """Make an entry point. A constant decorated WorkgroupSize overrides its LocalSize mode."""
        size, modes, defaults = None, [], self.declared.defaults_in()
        for mode in self.modes[id_]:
            if mode[0] == "LocalSize":
                size = mode[1:]
            elif mode[0] == "LocalSizeId":
                size = tuple(map(self.declared.integer, mode[1:]))
                defaults = self.declared.defaults_in(*mode[1:])
            elif any(isinstance(operand, Id) for operand in mode):
                raise Unsupported(f"the execution mode {mode[0]} is not supported")
            else:
                modes.append(mode)
        for target, decorations in self.declared.decorations.items():
            if decorations.get("BuiltIn") == ("WorkgroupSize",):
                match self.declared.objects.get(target):
                    case Constant(Vector(Int(), 3), (x, y, z)):
                        size = (x.value or 0, y.value or 0, z.value or 0)
                        defaults = self.declared.defaults_in(Id(target))
        if size is None or 0 in size:
            if defaults:
                raise Unsupported(describe_unset("the workgroup size", defaults))
            raise InvalidModule(f"entry point {name!r} has no workgroup size")
        function = self.declared.get(id_, Function, "function")
        return EntryPoint(name, function, size, modes, defaults)
