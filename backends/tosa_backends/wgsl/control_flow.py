"""Writes a function's body in WGSL, from the tree of ifs and loops that `spirv.structure` gives.

`writer` calls `write_body` for each function of a SPIR-V module. SPIR-V and WGSL differ in scope. A
SPIR-V value can be used wherever its definition dominates, but a WGSL `let` ends at its closing
brace. Values that outlive their braces are therefore *hoisted* into variables at the top of the
function.
"""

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
from tosa_backends.wgsl.statements import ModuleContext, Statements


def indent(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


def write_body(function: Function, context: ModuleContext) -> Iterator[str]:
    """Yield the lines between a function's braces."""
    nodes = structure(function)
    hoisted = _hoisted(nodes)
    for value in hoisted:
        yield f"var {context.syntax.name(value)}: {context.syntax.type(value.type)};"
    writer = _BodyWriter(function, context, set(hoisted))
    # A function with a result needs a final return in WGSL, even if no path reaches it. A void
    # function needs none, so its final return is left out.
    if not nodes or not isinstance(nodes[-1], Return):
        nodes.append(Return(None))
    yield from writer.sequence(nodes[:-1] if function.result == VOID else nodes, None)


def _hoisted(nodes: list[Node]) -> dict[Value, None]:
    """Find the values that need a variable: phis, and those used outside their own braces."""
    hoisted: dict[Value, None] = {}
    # True while a value's braces are open, and false once they have closed. Parameters and globals
    # are never entered, and count as visible.
    visible: dict[Value, bool] = {}
    # A pointer is written out where it is used, so using one uses its indices there too.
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


class _BodyWriter:
    """Writes a function's branches, loops and switches, and leaves the rest to `Statements`."""

    def __init__(self, function: Function, context: ModuleContext, hoisted: set[Value]) -> None:
        self._function = function
        self._operand = context.syntax.operand
        self._statements = Statements(context, hoisted)
        self._loop_exits: dict[Switch, tuple[str, Break]] = {}
        """For each switch that holds a break out of a loop: a flag's name, and that break.

        WGSL's `break` leaves only the switch, so the flag repeats the break after it.
        """

    def sequence(self, nodes: list[Node], within: Loop | Switch | None) -> Iterator[str]:
        """Write nodes. `within` is what a `break` here would leave."""
        for node in nodes:
            match node:
                case Instruction():
                    yield from self._statements.write(node)
                case Copy(pairs):
                    yield from self._copy(pairs)
                case If():
                    yield from self._if(self._operand(node.condition), node, within)
                case Loop():
                    yield from self._loop(node)
                case Switch():
                    yield from self._switch(node, within)
                case Break(target):
                    if isinstance(within, Switch) and target is not within:
                        flag = (f"leave{len(self._loop_exits)}", node)
                        yield f"{self._loop_exits.setdefault(within, flag)[0]} = true;"
                    yield "break;"
                case Continue():
                    yield "continue;"
                case Return(value):
                    yield self._return(value)
                case Unreachable():
                    pass

    def _return(self, value: Operand | None) -> str:
        """Return the text of a return. One that no path reaches has no value, and gets a zero."""
        if self._function.result == VOID:
            return "return;"
        return f"return {self._operand(value or Constant(self._function.result, 0))};"

    def _copy(self, pairs: list[tuple[Value, Operand]]) -> Iterator[str]:
        """Assign phis all at once, saving first any old value that another assignment reads."""
        targets = {target for target, _ in pairs}
        saved = {source: None for _, source in pairs if source in targets}
        assignments = [
            f"{self._operand(target)} = {'old_' * (source in saved)}{self._operand(source)};"
            for target, source in pairs
        ]
        if not saved:
            yield from assignments
            return
        yield "{"
        yield from indent(f"let old_{name} = {name};" for name in map(self._operand, saved))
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
        """Write a loop's `continuing` block.

        WGSL's only way out of it is a `break if` at its very end.

        So a final `if c { a; break; } else { b; }` is written as:

            let condition = c;
            if condition { a; } else { b; }
            break if condition;
        """
        match loop.continuing:
            case [*before, If(condition, [*then, Break()], otherwise, branch)]:
                negation = ""
            case [*before, If(condition, then, [*otherwise, Break()], branch)]:
                negation = "!"
            case _:
                yield from self.sequence(loop.continuing, loop)
                return
        yield from self.sequence(before, loop)
        yield f"let condition = {self._operand(condition)};"
        yield from self._if("condition", If(condition, then, otherwise, branch), loop)
        yield f"break if {negation}condition;"

    def _switch(self, switch: Switch, within: Loop | Switch | None) -> Iterator[str]:
        labels = [f"case {', '.join(f'{n}u' for n in literals)}" for literals, _ in switch.cases]
        lines = []
        for label, body in zip([*labels, "default"], bodies(switch), strict=True):
            lines += [f"{label} {{", *indent(self.sequence(body, switch)), "}"]
        loop_exit = self._loop_exits.get(switch)
        if loop_exit:
            yield f"var {loop_exit[0]} = false;"
        yield from (f"switch {self._operand(switch.selector)} {{", *indent(lines), "}")
        if loop_exit:
            yield from (
                f"if {loop_exit[0]} {{",
                *indent(self.sequence([loop_exit[1]], within)),
                "}",
            )
