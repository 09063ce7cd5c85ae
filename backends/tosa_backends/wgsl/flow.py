"""A function's body in WGSL."""

from collections.abc import Iterable, Iterator

from tosa_backends.spirv.module import Function, Instruction, Operand, Value, is_alias, result_of
from tosa_backends.spirv.structure import (
    Break,
    Continue,
    Copy,
    If,
    Loop,
    Node,
    Return,
    Switch,
    Unreachable,
    bodies,
    structure,
)
from tosa_backends.spirv.types import VOID, Constant
from tosa_backends.wgsl.statements import Scope, Statements


def indent(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


def write_body(function: Function, scope: Scope) -> Iterator[str]:
    nodes = structure(function)
    hoisted = _hoisted(nodes)
    for value in hoisted:
        yield f"var {scope.spelling.name(value)}: {scope.spelling.type(value.type)};"
    flow = _Flow(function, scope, set(hoisted))
    # WGSL wants a return at the end even where every path has already left.
    if not nodes or not isinstance(nodes[-1], Return):
        nodes.append(Return(None))
    yield from flow.sequence(nodes[:-1] if function.result == VOID else nodes, None)


def _hoisted(nodes: list[Node]) -> dict[Value, None]:
    """Find the values that need a variable: phis, and those used outside their own braces."""
    hoisted: dict[Value, None] = {}
    visible: dict[Value, bool] = {}
    indices: dict[Value, tuple[object, ...]] = {}

    def use(operands: Iterable[object]) -> None:
        for operand in operands:
            if isinstance(operand, Value):
                use(indices.get(operand, ()))
                if not visible.get(operand, True):
                    hoisted[operand] = None

    def visit(body: list[Node]) -> None:
        defined = []
        for node in body:
            match node:
                case Instruction() if is_alias(node):
                    indices[result_of(node)] = node.operands
                case Instruction(_, result, operands):
                    use(operands)
                    if result:
                        visible[result] = True
                        defined.append(result)
                case Copy(pairs):
                    use(source for _, source in pairs)
                    hoisted.update((target, None) for target, _ in pairs)
                case If(value) | Switch(value) | Return(value):
                    use([value])
            for inner in bodies(node):
                visit(inner)
        visible.update(dict.fromkeys(defined, False))

    visit(nodes)
    return hoisted


class _Flow:
    def __init__(self, function: Function, scope: Scope, hoisted: set[Value]) -> None:
        self._function = function
        self._spell = scope.spelling.operand
        self._statements = Statements(scope, hoisted)
        self._escapes: dict[Switch, tuple[str, Break]] = {}
        """For a switch that breaks out of a loop: a flag, since `break` leaves only the switch."""

    def sequence(self, nodes: list[Node], within: Loop | Switch | None) -> Iterator[str]:
        """Write nodes. `within` is what a `break` here would leave."""
        for node in nodes:
            match node:
                case Instruction():
                    yield from self._statements.write(node)
                case Copy(pairs):
                    yield from self._copy(pairs)
                case If():
                    yield from self._if(self._spell(node.condition), node, within)
                case Loop():
                    yield from self._loop(node)
                case Switch():
                    yield from self._switch(node, within)
                case Break(target):
                    if isinstance(within, Switch) and target is not within:
                        flag = (f"leave{len(self._escapes)}", node)
                        yield f"{self._escapes.setdefault(within, flag)[0]} = true;"
                    yield "break;"
                case Continue():
                    yield "continue;"
                case Return(value):
                    yield self._return(value)
                case Unreachable():
                    pass

    def _return(self, value: Operand | None) -> str:
        if self._function.result == VOID:
            return "return;"
        return f"return {self._spell(value or Constant(self._function.result, 0))};"

    def _copy(self, pairs: list[tuple[Value, Operand]]) -> Iterator[str]:
        targets = {target for target, _ in pairs}
        saved = {source: None for _, source in pairs if source in targets}
        assignments = [
            f"{self._spell(target)} = {'old_' * (source in saved)}{self._spell(source)};"
            for target, source in pairs
        ]
        if not saved:
            yield from assignments
            return
        yield "{"
        yield from indent(f"let old_{name} = {name};" for name in map(self._spell, saved))
        yield from indent(assignments)
        yield "}"

    def _if(self, condition: str, node: If, within: Loop | Switch | None) -> Iterator[str]:
        then, otherwise = (list(self.sequence(body, within)) for body in bodies(node))
        if not then:
            condition, then, otherwise = f"!{condition}", otherwise, []
        if then:
            yield f"if {condition} {{"
            yield from indent(then)
            if otherwise:
                yield "} else {"
                yield from indent(otherwise)
            yield "}"

    def _loop(self, loop: Loop) -> Iterator[str]:
        yield "loop {"
        yield from indent(self.sequence(loop.body, loop))
        if continuing := list(self._continuing(loop)):
            yield from indent(["continuing {", *indent(continuing), "}"])
        yield "}"

    def _continuing(self, loop: Loop) -> Iterator[str]:
        """WGSL's only way out of `continuing` is a `break if` at its very end."""
        match loop.continuing:
            case [*before, If(condition, [*then, Break()], otherwise, branch)]:
                negation = ""
            case [*before, If(condition, then, [*otherwise, Break()], branch)]:
                negation = "!"
            case _:
                yield from self.sequence(loop.continuing, loop)
                return
        yield from self.sequence(before, loop)
        yield f"let condition = {self._spell(condition)};"
        yield from self._if("condition", If(condition, then, otherwise, branch), loop)
        yield f"break if {negation}condition;"

    def _switch(self, switch: Switch, within: Loop | Switch | None) -> Iterator[str]:
        labels = [f"case {', '.join(f'{n}u' for n in literals)}" for literals, _ in switch.cases]
        lines = []
        for label, body in zip([*labels, "default"], bodies(switch), strict=True):
            lines += [f"{label} {{", *indent(self.sequence(body, switch)), "}"]
        escape = self._escapes.get(switch)
        if escape:
            yield f"var {escape[0]} = false;"
        yield from (f"switch {self._spell(switch.selector)} {{", *indent(lines), "}")
        if escape:
            yield from (f"if {escape[0]} {{", *indent(self.sequence([escape[1]], within)), "}")
