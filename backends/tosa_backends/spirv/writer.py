"""Writes a `Module` as a SPIR-V binary.

A `Module` has no ids and no declarations of types or constants. The writer gives each thing an id
when it is first used, and declares it then.
"""

from typing import Any

from tosa_backends.spirv import grammar
from tosa_backends.spirv.binary import Id, Listing, Statement, encode
from tosa_backends.spirv.capabilities import capabilities, extensions
from tosa_backends.spirv.module import Block, Function, Instruction, Module, Value
from tosa_backends.spirv.types import (
    U32,
    Array,
    Bool,
    Constant,
    Float,
    FunctionType,
    Int,
    Matrix,
    Pointer,
    Struct,
    Type,
    Vector,
)

_SOURCE_CHUNK = 60_000
"""The most characters of source text in one instruction: at a word each, within its 65,535 words.
"""
_SECTIONS = ("import", "entry", "mode", "source", "name", "decoration", "global", "code")
"""The parts of a module after its capabilities and extensions, in SPIR-V's required order."""


def write(module: Module) -> bytes:
    """Give everything an id, and declare the types, constants and capabilities in use."""
    return encode(_Writer(module).listing())


class _Writer:
    """Collects a module's instructions by section.

    `ids` maps each object written so far to its id.
    """

    def __init__(self, module: Module) -> None:
        self.module = module
        self.ids: dict[Any, Id] = {}
        self.sections: dict[str, list[Statement]] = {name: [] for name in _SECTIONS}

    def add(self, section: str, op: str, *operands: Any, type_: int = 0, result: int = 0) -> None:
        self.sections[section].append(Statement(op, type_, result, operands))

    def new_id(self, key: Any) -> Id:
        self.ids[key] = id_ = Id(len(self.ids) + 1)
        return id_

    def listing(self) -> Listing:
        module = self.module
        for variable in module.variables:
            self.instruction("global", variable)
        for function in module.functions:
            self.function(function)
        # From SPIR-V 1.4 an entry point lists every global variable, and before that only inputs.
        interface = [
            self.ids[variable.result]
            for variable in module.variables
            if module.version >= (1, 4) or variable.operands[0] == "Input"
        ]
        for entry in module.entry_points:
            id_ = self.operand(entry.function)
            self.add("entry", "OpEntryPoint", "GLCompute", id_, entry.name, *interface)
            for mode in (("LocalSize", *entry.local_size), *entry.modes):
                self.add("mode", "OpExecutionMode", id_, *mode)

        types = [key for key in self.ids if isinstance(key, Type)]
        ops = {statement.op for statement in self.sections["code"]}
        modes = [mode[0] for entry in module.entry_points for mode in entry.modes]
        needed = capabilities(types, ops, modes).union(module.capabilities)
        extended = extensions(needed, types, module.version).union(module.extensions)
        self.add("import", "OpMemoryModel", "Logical", module.memory_model)
        statements = [Statement("OpCapability", 0, 0, (name,)) for name in sorted(needed)]
        statements += [Statement("OpExtension", 0, 0, (name,)) for name in sorted(extended)]
        statements += [statement for section in self.sections.values() for statement in section]
        return Listing(statements, module.version, bound=len(self.ids) + 1)

    def function(self, function: Function) -> None:
        result, type_ = self.type(function.result), self.type(function.type)
        self.add("code", "OpFunction", "None", type_, type_=result, result=self.operand(function))
        for parameter in function.parameters:
            self.instruction("code", Instruction("OpFunctionParameter", parameter))
        for block in function.blocks:
            self.add("code", "OpLabel", result=self.operand(block))
            line, follows_merge = None, False  # no OpLine may come between a merge and its branch
            for instruction in block.instructions:
                if instruction.line and instruction.line != line and not follows_merge:
                    line = instruction.line
                    self.add("code", "OpLine", self.file(line.file), line.line, 0)
                self.instruction("code", instruction)
                follows_merge = instruction.op.endswith("Merge")
        self.add("code", "OpFunctionEnd")

    def instruction(self, section: str, instruction: Instruction) -> None:
        op, result = instruction.op, instruction.result
        operands = [self.operand(operand) for operand in instruction.operands]
        if op.startswith("GLSL."):
            if "GLSL" not in self.ids:
                self.add("import", "OpExtInstImport", "GLSL.std.450", result=self.new_id("GLSL"))
            operands[:0] = self.ids["GLSL"], grammar.number_of("GLSL", op.removeprefix("GLSL."))
            op = "OpExtInst"
        type_, id_ = (self.type(result.type), self.operand(result)) if result else (0, 0)
        self.sections[section].append(Statement(op, type_, id_, tuple(operands)))

    def file(self, name: str) -> Id:
        """Return the id of a source file's name, and embed the file's text on first use."""
        if ("file", name) not in self.ids:
            id_ = self.new_id(("file", name))
            self.add("source", "OpString", name, result=id_)
            if text := self.module.sources.get(name):
                self.add("source", "OpSource", "Unknown", 0, id_, text[:_SOURCE_CHUNK])
                for at in range(_SOURCE_CHUNK, len(text), _SOURCE_CHUNK):
                    self.add("source", "OpSourceContinued", text[at : at + _SOURCE_CHUNK])
        return self.ids["file", name]

    def operand(self, operand: Any) -> Any:
        """Return an operand's id, naming and decorating it on first use.

        A literal stays as it is.
        """
        if isinstance(operand, int | str):
            return operand
        if id_ := self.ids.get(operand):
            return id_
        if isinstance(operand, Constant):
            return self.constant(operand)
        id_ = self.new_id(operand)
        if not isinstance(operand, Block) and operand.name:
            self.add("name", "OpName", id_, operand.name)
        if isinstance(operand, Value):
            for name, parameters in operand.decorations.items():
                self.add("decoration", "OpDecorate", id_, name, *parameters)
        return id_

    def constant(self, constant: Constant) -> Id:
        operands: list[int] = []
        if constant.value is None:
            op = "OpUndef"
        elif isinstance(constant.value, tuple):
            op, operands = "OpConstantComposite", [self.operand(part) for part in constant.value]
        elif isinstance(constant.type, Bool):
            op = "OpConstantTrue" if constant.value else "OpConstantFalse"
        elif isinstance(constant.type, Int):
            # An integer goes by its number, so that a narrow negative one is sign-extended to a
            # word, as SPIR-V requires. A float goes by its bits, which are its `value`.
            op, operands = "OpConstant", [constant.number]
        elif isinstance(constant.type, Float):
            op, operands = "OpConstant", [constant.value]
        else:
            op = "OpConstantNull"
        type_ = self.type(constant.type)
        id_ = self.new_id(constant)
        self.add("global", op, *operands, type_=type_, result=id_)
        return id_

    def type(self, type_: Type) -> Id:
        if id_ := self.ids.get(type_):
            return id_
        op, *operands = self.declaration(type_)
        id_ = self.new_id(type_)
        self.add("global", op, *operands, result=id_)
        if isinstance(type_, Array | Pointer) and type_.stride is not None:
            self.add("decoration", "OpDecorate", id_, "ArrayStride", type_.stride)
        if isinstance(type_, Struct):
            self.describe_struct(id_, type_)
        return id_

    def declaration(self, type_: Type) -> tuple[Any, ...]:
        """Return the opcode and the operands that declare a type."""
        op = f"OpType{type(type_).__name__}"
        match type_:
            case Int(width, signed):
                return op, width, int(signed)
            case Float(width):
                return op, width
            case Vector(element, length) | Matrix(element, length):
                return op, self.type(element), length
            case Array(element, None):
                return "OpTypeRuntimeArray", self.type(element)
            case Array(element, length):
                return op, self.type(element), self.operand(Constant(U32, length))
            case Struct(members):
                return op, *(self.type(member.type) for member in members)
            case Pointer(storage, pointee):
                return op, storage, self.type(pointee)
            case FunctionType(result, parameters):
                return "OpTypeFunction", *map(self.type, (result, *parameters))
        return (op,)

    def describe_struct(self, id_: Id, struct: Struct) -> None:
        if struct.name:
            self.add("name", "OpName", id_, struct.name)
        if struct.block:
            self.add("decoration", "OpDecorate", id_, struct.block)
        for index, member in enumerate(struct.members):
            if member.name:
                self.add("name", "OpMemberName", id_, index, member.name)
            offset = [] if member.offset is None else [("Offset", member.offset)]
            for decoration in (*offset, *member.decorations):
                self.add("decoration", "OpMemberDecorate", id_, index, *decoration)
