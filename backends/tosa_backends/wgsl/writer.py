"""Translates an entry point of a SPIR-V module to WGSL text that needs no optional feature.

The module must already be free of what `spirv.passes` remove, such as 8- and 64-bit integers; if it
is not, the error names the passes to add. Vector instructions are first split into scalar ones, and
every buffer is redeclared as an array of words. This module then writes the declarations, and
`control_flow` the functions' bodies.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.module import (
    BUFFERS,
    EntryPoint,
    Function,
    Instruction,
    Module,
    Value,
    pointee,
    result_of,
    storage_of,
)
from tosa_backends.spirv.passes import PASSES
from tosa_backends.spirv.passes.flatten import accesses, flatten, writes
from tosa_backends.spirv.passes.rewrite import DATA_MOVES, instructions, involves
from tosa_backends.spirv.passes.scalarize import scalarize
from tosa_backends.spirv.types import F64, VOID, Pointer, part_count
from tosa_backends.wgsl.control_flow import indent, write_body
from tosa_backends.wgsl.fences import check_fences
from tosa_backends.wgsl.operations import HELPERS
from tosa_backends.wgsl.statements import ModuleContext
from tosa_harness import Unsupported

PUSH_CONSTANT_BINDING = 999
"""The binding of the buffer that stands in for push constants, which WebGPU lacks.

It is the highest number that WebGPU guarantees.
"""

_BUILTINS = {
    "GlobalInvocationId": "global_invocation_id",
    "LocalInvocationId": "local_invocation_id",
    "LocalInvocationIndex": "local_invocation_index",
    "NumWorkgroups": "num_workgroups",
    "WorkgroupId": "workgroup_id",
}
_HELPER_CALL = re.compile(rf"\b({'|'.join(HELPERS)})\(")


def write_wgsl(module: Module, entry_point: str | None = None) -> str:
    """Write one entry point and what it uses. In the text, its name is `main`."""
    module = _reachable(module, module.entry_point(entry_point))
    _refuse_what_wgsl_lacks(module)
    module = scalarize(module, lambda _: True)
    # `used` has the opcodes that touch each variable. WGSL's atomics need a variable declared as
    # atomic, so any variable that has one becomes an array of words, as buffers do.
    used = accesses(module)
    module = flatten(module, lambda each: storage_of(each) in BUFFERS or _is_atomic(used[each]))
    return _Writer(module).text()


def _reachable(module: Module, entry: EntryPoint) -> Module:
    """Keep what an entry point uses, with each function after those that it calls."""
    done: dict[Function, None] = {}
    used: set[Value] = set()

    def visit(function: Function, callers: tuple[Function, ...]) -> None:
        if function in callers:
            raise InvalidModule(f"function %{function.name or function.id} is recursive")
        for instruction in function.instructions():
            used.update(each for each in instruction.operands if isinstance(each, Value))
            if instruction.op == "OpFunctionCall" and instruction.operands[0] not in done:
                visit(instruction.operands[0], (*callers, function))
        done[function] = None

    visit(entry.function, ())
    variables = [variable for variable in module.variables if variable.result in used]
    return replace(module, entry_points=[entry], variables=variables, functions=list(done))


def _refuse_what_wgsl_lacks(module: Module) -> None:
    """Raise `Unsupported`, naming the feature, if a module cannot be written as WGSL."""
    doubles = frozenset({F64})
    for instruction in instructions(module):
        if instruction.op.startswith(("OpGroup", "OpSubgroup")):
            raise Unsupported(f"WGSL's subgroup operations are optional: {instruction}")
        if involves(instruction, doubles):
            raise Unsupported(f"WGSL has no f64, and no pass removes it: {instruction}")
    check_fences(module)
    for mode, *_ in module.entry_points[0].modes:
        if mode in ("RoundingModeRTZ", "DenormFlushToZero"):
            raise Unsupported(f"WGSL has no {mode}")
    # To name every pass that is missing, each is applied in turn: one may emit instructions that a
    # later one has to remove.
    reasons = []
    for name, pass_ in PASSES.items():
        if ops := dict.fromkeys(target.op for target in pass_.targets(module)):
            # Loads, stores and the like say little about the cause, so they are named only if
            # nothing else is.
            informative = [op for op in ops if op not in DATA_MOVES] or list(ops)
            reasons.append(f"{pass_.removes} ({', '.join(informative[:4])}): add the pass {name}")
            module = pass_.rewrite(module)
    if reasons:
        raise Unsupported(f"WGSL has no {'; nor '.join(reasons)}")


def _is_atomic(ops: set[str]) -> bool:
    return any(op.startswith("OpAtomic") for op in ops)


class _Writer:
    """Writes a module that `write_wgsl` has prepared."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._entry = module.entry_points[0]
        self._accesses = accesses(module)
        self._context = ModuleContext()
        self._name, self._type = self._context.syntax.name, self._context.syntax.type

    def text(self) -> str:
        variables = [line for each in self._module.variables for line in self._variable(each)]
        functions = ["\n".join(self._function(each)) for each in self._module.functions]
        declarations = "\n".join([*self._context.syntax.structs(), *variables])
        helpers: dict[str, str] = {}
        wanted = _HELPER_CALL.findall("\n".join(functions))
        while wanted:
            if (name := wanted.pop()) not in helpers:
                helpers[name] = f"fn {name}{HELPERS[name]}"
                wanted += _HELPER_CALL.findall(HELPERS[name])
        parts = ["\n".join(self._fixed_constants()), declarations, *helpers.values(), *functions]
        return "\n\n".join(filter(None, parts)) + "\n"

    def _fixed_constants(self) -> Iterator[str]:
        """Yield a comment for each specialization constant, since a host can no longer set it."""
        for each in sorted(self._module.spec_constants, key=lambda each: each.spec_id):
            origin = "its default" if each.is_default else "as given"
            yield f"// SpecId {each.spec_id} is fixed at {each.value.number}, {origin}."

    def _variable(self, declaration: Instruction) -> Iterator[str]:
        """Yield a global variable's declaration.

        A built-in input has none, as it becomes a parameter.
        """
        variable = result_of(declaration)
        storage, ops = storage_of(variable), self._accesses[variable]
        self._context.references[variable] = name = self._name(variable)
        word = "u32"
        if _is_atomic(ops):
            word = "atomic<u32>"
            self._context.atomic.add(variable)
        if storage in BUFFERS:
            if variable.decorations.get("DescriptorSet", (0,)) != (0,):
                raise Unsupported(f"%{variable.name} is outside descriptor set 0")
            (binding,) = variable.decorations.get("Binding", (PUSH_CONSTANT_BINDING,))
            access = "read_write" if writes(ops) else "read"
            yield f"@group(0) @binding({binding}) var<storage, {access}> {name}: array<{word}>;"
        elif _is_atomic(ops):
            yield f"var<workgroup> {name}: array<{word}, {part_count(pointee(variable))}>;"
        elif storage in ("Workgroup", "Private"):
            yield f"var<{storage.lower()}> {name}: {self._type(pointee(variable))};"
        elif _builtin(variable) not in _BUILTINS:
            raise Unsupported(f"WGSL without optional features has no {_builtin(variable)}")

    def _function(self, function: Function) -> Iterator[str]:
        context, is_entry = self._context, function is self._entry.function
        context.builtins[function] = inputs = self._builtins_read(function)
        parameters = [
            f"{self._name(each)}: {self._type(each.type)}" for each in function.parameters
        ]
        for pointer in function.parameters:
            if isinstance(pointer.type, Pointer):
                context.references[pointer] = f"(*{self._name(pointer)})"
        for each in inputs:
            attribute = f"@builtin({_BUILTINS[_builtin(each)]}) " if is_entry else ""
            parameters.append(f"{attribute}{self._name(each)}: {self._type(pointee(each))}")
        result = "" if function.result == VOID else f" -> {self._type(function.result)}"
        if is_entry:
            yield "@compute @workgroup_size({}, {}, {})".format(*self._entry.local_size)
        name = "main" if is_entry else self._name(function)
        yield f"fn {name}({', '.join(parameters)}){result} {{"
        if is_entry:
            yield from indent(self._initial_values())
        yield from indent(write_body(function, context))
        yield "}"

    def _builtins_read(self, function: Function) -> list[Value]:
        found: dict[Value, None] = {}
        for instruction in function.instructions():
            for operand in instruction.operands:
                if isinstance(operand, Function):
                    found.update(dict.fromkeys(self._context.builtins[operand]))
                elif isinstance(operand, Value) and "BuiltIn" in operand.decorations:
                    found[operand] = None
        return list(found)

    def _initial_values(self) -> Iterator[str]:
        """Yield assignments, for the start of `main`, that initialize the private variables.

        At module scope an initializer must be a constant expression, which an infinity is not.
        """
        for declaration in self._module.variables:
            if declaration.operands[0] == "Private" and declaration.operands[1:]:
                initial = self._context.syntax.operand(declaration.operands[1])
                yield f"{self._name(result_of(declaration))} = {initial};"


def _builtin(variable: Value) -> str:
    """Return the name of an input's BuiltIn, or else a description for an error message."""
    return variable.decorations.get("BuiltIn", (f"{storage_of(variable)} variables",))[0]
