"""Checks a kernel's types, and lowers its Python syntax tree to instructions in SSA form.

A kernel is a compute shader in a subset of Python. The module `emit` calls `lower`, and writes the
result as SPIR-V. Every call is inlined, so the result is one function. Variables need no memory: a
`Scope` maps each name to its current value, and where control flow joins, a phi merges the values.
Branches and loops get the merge instructions that SPIR-V's structured control flow requires.

In the calls of `self.emit`, an instruction with no result gets the type `BOOL`, which nothing
reads. The last operand of a merge instruction, 0, is SPIR-V's empty mask of hints.
"""

import ast
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from tosa_backends.kernels.language.arithmetic import OPERATIONS, Arithmetic, pair_up
from tosa_backends.kernels.language.values import (
    BOOL,
    TYPES,
    U32,
    Annotation,
    Buffer,
    Constant,
    Instruction,
    KernelError,
    LanguageError,
    Type,
    Typed,
    Value,
    as_annotated,
    as_type,
    describe,
    unify,
)

Scope: TypeAlias = dict[str, Value]

_SYMBOLS: dict[type[ast.AST], str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%",
    ast.LShift: "<<", ast.RShift: ">>", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^",
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
    ast.USub: "unary -", ast.Invert: "~", ast.Not: "not", ast.And: "and", ast.Or: "or",
}  # fmt: skip
_NUMBERS: Scope = {"inf": math.inf, "nan": math.nan, "pi": math.pi}
"""The named constants that every kernel can use."""
_RETURNED = "the result"
"""The name under which a scope holds its function's return value. No variable can have it."""


@dataclass
class Lowering(Arithmetic):
    """The state of lowering one kernel.

    When it is done, `instructions` and `parameters` are the result.
    """

    functions: dict[str, ast.FunctionDef] = field(default_factory=dict)
    buffers: dict[str, Buffer] = field(default_factory=dict)
    parameters: dict[str, Type] = field(default_factory=dict)
    globals: Scope = field(default_factory=lambda: dict(_NUMBERS))
    calls: list[ast.FunctionDef] = field(default_factory=list)
    """The functions that are being inlined, the innermost last."""
    block: Instruction = field(init=False)
    """The label of the block that instructions are being added to."""

    def module(self, tree: ast.Module) -> None:
        self.begin(Instruction("Label"))
        for statement in tree.body:
            self.line = statement.lineno
            self.declare(statement)
        if "main" not in self.functions:
            raise LanguageError("a kernel needs `def main(invocation: u32) -> None`")
        self.line = self.functions["main"].lineno
        self.inline(self.functions["main"], [self.emit("Invocation", U32)])
        self.emit("Return")

    def declare(self, statement: ast.stmt) -> None:
        """Lower a top-level statement, which declares a function, buffer, parameter or global."""
        match statement:
            case ast.FunctionDef(name=name) | ast.AnnAssign(ast.Name(name)) if any(
                name in names for names in (self.functions, self.buffers, self.globals)
            ):
                raise LanguageError(f"{name} is defined twice")
            case ast.FunctionDef(name=name):
                self.functions[name] = statement
            case ast.AnnAssign(ast.Name(name), ast.Subscript(ast.Name(role), inner), None):
                type = self.type(inner)
                if role == "Parameter" and type.bits == 32 and type.lanes == 1:
                    self.globals[name] = self.emit("Parameter", type, len(self.parameters))
                    self.parameters[name] = type
                elif role in ("Input", "Output") and type.bits and type.lanes == 1:
                    binding = len(self.buffers) + 1  # binding 0 holds the parameters
                    self.buffers[name] = Buffer(name, type, binding, role == "Output")
                else:
                    raise LanguageError(
                        "declare an Input or Output of numbers, or a 32-bit Parameter"
                    )
            case _:
                self.statement(statement, self.globals)

    def type(self, node: ast.expr | None) -> Type:
        if isinstance(node, ast.Name) and node.id in TYPES:
            return TYPES[node.id]
        raise LanguageError(f"{ast.unparse(node)} is not a type" if node else "a type is missing")

    def annotation(self, node: ast.expr | None) -> Annotation:
        match node:
            case ast.Constant(None):
                return ()
            case ast.Subscript(ast.Name("tuple"), ast.Tuple(parts)):
                return tuple(map(self.annotation, parts))
        return self.type(node)

    def inline(self, function: ast.FunctionDef, arguments: Sequence[Value]) -> Value:
        """Lower a function's body in place of a call, and return the value that it returns."""
        parameters, line = function.args.args, self.line
        if function in self.calls:
            raise LanguageError(f"{function.name} is recursive")
        if len(arguments) != len(parameters):
            raise LanguageError(
                f"{function.name} takes {len(parameters)} arguments, not {len(arguments)}"
            )
        scope = {
            parameter.arg: as_annotated(argument, self.annotation(parameter.annotation))
            for parameter, argument in zip(parameters, arguments, strict=True)
        }
        self.calls.append(function)
        self.body(function.body, scope)
        self.calls.pop()
        self.line = function.lineno
        if _RETURNED not in scope and self.annotation(function.returns) != ():
            raise LanguageError(f"{function.name} can end without returning a value")
        self.line = line
        return scope.get(_RETURNED, ())

    def body(self, statements: list[ast.stmt], scope: Scope) -> None:
        for position, statement in enumerate(statements):
            self.line = statement.lineno
            rest = statements[position + 1 :]
            match statement:
                case ast.Return(value):
                    result = self.expression(value, scope) if value else ()
                    scope[_RETURNED] = as_annotated(result, self.annotation(self.calls[-1].returns))
                    return
                case ast.If(test, chosen, otherwise) if _contains_return(statement):
                    # Each arm gets a copy of the remaining statements, which a return skips.
                    return self.branch(test, [chosen + rest, otherwise + rest], scope)
                case ast.If(test, chosen, otherwise):
                    self.branch(test, [chosen, otherwise], scope)
                case ast.For():
                    self.loop(statement, scope)
                case _:
                    self.statement(statement, scope)

    def statement(self, statement: ast.stmt, scope: Scope) -> None:
        """Lower a statement that is not control flow."""
        match statement:
            case ast.Assign([target], value):
                self.assign(target, self.expression(value, scope), scope)
            case ast.AnnAssign(target, annotation, ast.expr() as value):
                typed = as_annotated(self.expression(value, scope), self.annotation(annotation))
                self.assign(target, typed, scope)
            case ast.AugAssign(target, op, value):
                operands = self.expression(target, scope), self.expression(value, scope)
                self.assign(target, self.apply(_symbol(op), *operands), scope)
            case ast.Expr(ast.Call() as call):
                self.expression(call, scope)
            case ast.Expr(ast.Constant(str())):
                pass
            case _:
                raise LanguageError("this statement is not in the kernel language")

    def assign(self, target: ast.expr, value: Value, scope: Scope) -> None:
        match target:
            case ast.Name(name) if name in self.globals and name not in scope:
                raise LanguageError(f"{name} is global, and cannot be assigned in a function")
            case ast.Name(name):
                earlier = scope.get(name)
                scope[name] = as_type(value, earlier.type) if isinstance(earlier, Typed) else value
            case ast.Tuple(parts) if isinstance(value, tuple) and len(parts) == len(value):
                for part, item in zip(parts, value, strict=True):
                    self.assign(part, item, scope)
            case ast.Subscript(ast.Name(name), index) if name in self.buffers:
                buffer = self.buffers[name]
                if not buffer.writable:
                    raise LanguageError(f"{name} is an Input, and cannot be written")
                position = as_type(self.expression(index, scope), U32)
                self.emit("Store", BOOL, buffer, position, as_type(value, buffer.element))
            case _:
                raise LanguageError(
                    f"{describe(value)} cannot be assigned to {ast.unparse(target)}"
                )

    def begin(self, label: Instruction) -> None:
        self.instructions.append(label)
        self.block = label

    def branch(self, test: ast.expr, arms: list[list[ast.stmt]], scope: Scope) -> None:
        """Lower an `if` with two arms. Afterwards, a variable exists only if both arms have it."""
        condition, line = as_type(self.expression(test, scope), BOOL), self.line
        merge, header = Instruction("Label"), self.block
        labels = [Instruction("Label") if arm else merge for arm in arms]
        self.emit("SelectionMerge", BOOL, merge, 0)
        self.emit("BranchConditional", BOOL, condition, *labels)
        # `ends` has the block from which each arm reaches the merge. An empty arm has no block, and
        # comes straight from the header.
        scopes, ends = [dict(scope), dict(scope)], [header, header]
        for side, arm in enumerate(arms):
            if arm:
                self.begin(labels[side])
                self.body(arm, scopes[side])
                self.emit("Branch", BOOL, merge)
                ends[side] = self.block
        self.begin(merge)
        self.line = line

        def join(first: Value, second: Value) -> Value:
            if first is second:
                return first
            if isinstance(first, tuple):
                return tuple(join(*pair) for pair in pair_up(first, second))
            one, other = unify(first, second)
            return self.emit("Phi", one.type, one, ends[0], other, ends[1])

        shared = [name for name in scopes[0] if name in scopes[1]]
        # If both arms have returned, the function is over, and only its result needs a phi.
        for name in [_RETURNED] if _RETURNED in shared else shared:
            scope[name] = join(scopes[0][name], scopes[1][name])

    def loop(self, statement: ast.For, scope: Scope) -> None:
        """Lower a `for` over a range.

        Each outer variable that the body assigns gets a phi in the header.

        The blocks are those of SPIR-V's structured loop:

            header: i = Phi(begin, next); LoopMerge merge, latch
                    BranchConditional i < end, body, merge
            body:   ...; Branch latch
            latch:  next = i + 1; Branch header
            merge:

        Each phi starts with only its value from before the loop, and gets the one from the latch
        once the body has been lowered.
        """
        match statement:
            case ast.For(ast.Name(counter), ast.Call(ast.Name("range"), [_] | [_, _] as limits)):
                bounds = [as_type(self.expression(limit, scope), U32) for limit in limits]
            case _:
                raise LanguageError("a loop is `for name in range(end)` or `range(begin, end)`")
        if statement.orelse or _contains_return(statement):
            raise LanguageError("a loop can have no `return` and no `else`")
        if counter in scope or counter in self.globals:
            raise LanguageError(f"the counter {counter} already has a value")
        # With only one bound, the range begins at 0.
        begin, end = [Constant(U32, 0), *bounds][-2:]
        line, before = self.line, self.block
        header, body, latch, merge = (Instruction("Label") for _ in range(4))
        self.emit("Branch", BOOL, header)
        self.begin(header)
        position = self.emit("Phi", U32, begin, before)
        carried = {}
        for name in _assigned(statement):
            if name in scope:
                [initial] = unify(scope[name])
                scope[name] = carried[name] = self.emit("Phi", initial.type, initial, before)
        unfinished = self.emit("ULessThan", BOOL, position, end)
        self.emit("LoopMerge", BOOL, merge, latch, 0)
        self.emit("BranchConditional", BOOL, unfinished, body, merge)
        self.begin(body)
        inner = scope | {counter: position}
        self.body(statement.body, inner)
        self.line = line
        self.emit("Branch", BOOL, latch)
        self.begin(latch)
        position.operands += [self.emit("IAdd", U32, position, Constant(U32, 1)), latch]
        for name, phi in carried.items():
            phi.operands += [as_type(inner[name], phi.type), latch]
        self.emit("Branch", BOOL, header)
        self.begin(merge)

    def expression(self, node: ast.expr, scope: Scope) -> Value:
        def value(part: ast.expr) -> Value:
            return self.expression(part, scope)

        match node:
            case ast.Constant(bool(flag)):
                return Constant(BOOL, flag)
            case ast.Constant(int(number) | float(number)):
                return number
            case ast.Name(name):
                if name not in scope and name not in self.globals:
                    raise LanguageError(f"{name} has no value here")
                return scope[name] if name in scope else self.globals[name]
            case ast.Tuple(parts):
                return tuple(map(value, parts))
            case ast.UnaryOp(unary, operand):
                return self.apply(_symbol(unary), value(operand))
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                return self.apply(_symbol(op), value(left), value(right))
            case ast.BoolOp(logical, [first, *others]):
                result = value(first)
                for other in others:
                    result = self.apply(_symbol(logical), result, value(other))
                return result
            case ast.IfExp(test, chosen, otherwise):
                return self.select(value(test), value(chosen), value(otherwise))
            case ast.Subscript(ast.Name(name), index) if name in self.buffers:
                buffer = self.buffers[name]
                return self.emit("Load", buffer.element, buffer, as_type(value(index), U32))
            case ast.Subscript(vector, index):
                return self.lane(value(vector), value(index))
            case ast.Call(ast.Name(name), arguments, []):
                return self.call(name, arguments, value)
        raise LanguageError(f"`{ast.unparse(node)}` is not in the kernel language")

    def call(
        self, name: str, arguments: list[ast.expr], value: Callable[[ast.expr], Value]
    ) -> Value:
        """Lower a call of a function, a type or a built-in. `value` lowers an argument."""
        if name == "bitcast" and len(arguments) == 2:
            return self.bitcast(self.type(arguments[0]), value(arguments[1]))
        values = [value(argument) for argument in arguments]
        if name in self.functions:
            return self.inline(self.functions[name], values)
        if name in TYPES:
            return self.construct(TYPES[name], *values)
        if name in OPERATIONS:
            return self.apply(name, *values)
        raise LanguageError(f"no function {name} takes {len(values)} arguments")


def parse(source: str, file: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError as error:
        raise _error_at(error.msg, source, file, error.lineno or 1) from None


def lower(source: str, file: str) -> Lowering:
    """Check a kernel's types, and return its instructions without those that nothing uses."""
    lowering = Lowering(line=1)
    try:
        lowering.module(parse(source, file))
    except LanguageError as error:
        raise _error_at(str(error), source, file, lowering.line) from None
    lowering.instructions = _without_dead_code(lowering.instructions)
    return lowering


def _error_at(cause: str, source: str, file: str, line: int) -> KernelError:
    text = "".join(source.splitlines()[line - 1 : line]).strip()
    return KernelError(f"{file}:{line}: {cause}\n    {text}")


EFFECTS = frozenset(
    {"Label", "Branch", "BranchConditional", "SelectionMerge", "LoopMerge", "Store", "Return"}
)
"""The ops that have no result.

They are never dropped as unused, and are written to SPIR-V with no type.
"""


def _without_dead_code(instructions: list[Instruction]) -> list[Instruction]:
    pending = [instruction for instruction in instructions if instruction.op in EFFECTS]
    live = set(pending)
    while pending:
        for operand in pending.pop().operands:
            if isinstance(operand, Instruction) and operand not in live:
                live.add(operand)
                pending.append(operand)
    return [instruction for instruction in instructions if instruction in live]


def _symbol(op: ast.AST) -> str:
    if type(op) not in _SYMBOLS:
        raise LanguageError(f"the operator {type(op).__name__} is not in the kernel language")
    return _SYMBOLS[type(op)]


def _contains_return(statement: ast.stmt) -> bool:
    return any(isinstance(node, ast.Return) for node in ast.walk(statement))


def _assigned(loop: ast.For) -> list[str]:
    """Return the names that a loop's body assigns to."""
    nodes = (node for statement in loop.body for node in ast.walk(statement))
    names = (node for node in nodes if isinstance(node, ast.Name))
    return list(dict.fromkeys(name.id for name in names if isinstance(name.ctx, ast.Store)))
