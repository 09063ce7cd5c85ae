"""Running the jinja2 that users write: in test files, in BUILD.yaml's `where`, and in kernels.

jinja2's own sandbox keeps a template away from Python's internals. This module adds the limits of
`budget.py`, so that a mistaken loop ends in a message and not in a hang. Calls, operators, filters
and tests are counted through the sandbox's hooks. Loops, literals and output have no hook, so
the parsed template is given a filter that counts them.
"""

from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from functools import wraps
from traceback import walk_tb
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.nativetypes import NativeEnvironment
from jinja2.runtime import Context, Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace
from jinja2.visitor import NodeTransformer

from tosa_harness.cases.budget import OverLimit, check_growth, count, restart

__all__ = [
    "FlatGlobalsEnvironment",
    "OverLimit",
    "Template",
    "compile_expression",
    "compile_text",
    "line_of",
    "run_macros",
]

Variables = Mapping[str, Any]

_REMOVED_FILTERS = ("random", "pprint", "striptags", "urlize", "wordwrap")
"""`random` would give each worker other cases. The rest can spend minutes within one call."""
_RETURN_AN_ARGUMENT = ("d", "default", "first", "last", "get")
"""Filters and methods that make no new value, however large the one that they return."""


@dataclass(frozen=True)
class Template:
    """A compiled text or expression. Calling it with variables evaluates it within the limits."""

    evaluate: Callable[[Variables], Any]
    names: frozenset[str]
    """The variables that it reads, and the functions that it calls, apart from built-in ones."""
    called_names: frozenset[str]

    def __call__(self, variables: Variables) -> Any:
        restart()
        return self.evaluate(variables)


def compile_text(source: str) -> Template:
    """Compile a template whose result is text."""
    tree = _TEXT.parse(source)
    return _with_names(_TEXT.from_string(tree).render, tree)


def compile_expression(source: str) -> Template:
    """Compile an expression, written without braces, whose result keeps its type."""
    # Rendering would turn the value into text. So the expression becomes `{% set result = ... %}`,
    # and its value is read from the variables that the template exports.
    match _TEXT.parse("{{ " + source + " }}").body:
        case [nodes.Output(nodes=[expression])]:
            tree = nodes.Template([nodes.Assign(nodes.Name("result", "store"), expression)])
        case _:
            raise jinja2.TemplateSyntaxError("expected one expression", 1)
    template = _TEXT.from_string(tree.set_lineno(1))  # type: ignore[arg-type]

    def evaluate(variables: Variables) -> Any:
        result = vars(template.make_module(dict(variables)))["result"]
        # An undefined value raises its error when it is turned into text.
        return str(result) if isinstance(result, jinja2.Undefined) else result

    return _with_names(evaluate, tree)


def run_macros(source: str) -> Variables:
    """Run a file of macros, and return the macros and variables that it defines."""
    template = _MACROS.from_string(source)
    try:
        defined = vars(template.module)
    except Exception:
        _MACROS.handle_exception()  # raises it again, with the template's lines in the traceback
    return {name: value for name, value in defined.items() if not name.startswith("_")}


def line_of(error: Exception) -> int | None:
    """Return the line of the template at which an error arose, if it is known."""
    if isinstance(error, jinja2.TemplateSyntaxError):
        return error.lineno
    frames = walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == "<template>"]
    return lines[-1] if lines else None


def _with_names(evaluate: Callable[[Variables], Any], tree: nodes.Template) -> Template:
    names = {name.name for name in tree.find_all(nodes.Name) if name.ctx == "load"}
    callees = (call.node for call in tree.find_all(nodes.Call))
    called = {callee.name for callee in callees if isinstance(callee, nodes.Name)}
    return Template(evaluate, frozenset(names - (called & _TEXT.globals.keys())), frozenset(called))


class FlatGlobalsEnvironment(jinja2.Environment):
    """An environment for templates that are rendered thousands of times.

    Each rendering copies the template's globals, which is slow from the ChainMap that jinja2 keeps
    them in. Here they are a dict, so set `globals` before loading the first template.
    """

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Give jinja2 a template's globals as a plain dict."""
        return {**self.globals, **(d or {})}


class _Sandbox(FlatGlobalsEnvironment, ImmutableSandboxedEnvironment):
    """An environment in which an undefined name is an error, and all work is counted."""

    intercepted_binops = frozenset(["+", "-", "*", "**", "%"])

    def __init__(self, **options: Any) -> None:
        super().__init__(undefined=jinja2.StrictUndefined, optimized=False, **options)
        functions = {"dict": dict, "len": len, "min": min, "max": max, "zip": zip}
        self.globals = functions | {"range": self.globals["range"], "namespace": _OpaqueNamespace}
        self.tests = {name: _counting(name, test) for name, test in self.tests.items()}
        kept = {name: one for name, one in self.filters.items() if name not in _REMOVED_FILTERS}
        self.filters = {name: _counting(name, function) for name, function in kept.items()}
        self.filters |= {"product": _product, "_count": _count_filter}

    def from_string(
        self, source: str | nodes.Template, *more: Any, **named: Any
    ) -> jinja2.Template:
        """Compile a template, with counting added where jinja2 has no hook."""
        restart()  # jinja2 applies filters to constants while it compiles
        tree = self.parse(source) if isinstance(source, str) else source
        return super().from_string(_AddCounting().visit(tree).set_environment(self), *more, **named)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        """Run one of `intercepted_binops` for jinja2, within the budget."""
        check_growth(operator, left, right)
        return count(super().call_binop(context, operator, left, right))

    def call(self, context: Context, function: Any, /, *arguments: Any, **named: Any) -> Any:
        """Make a template's call for jinja2, within the budget."""
        if isinstance(function, Macro):  # what it makes is counted as it runs
            count(None)  # only checks the clock
            return super().call(context, function, *arguments, **named)
        method = getattr(function, "__wrapped__", function)  # the sandbox wraps `str.format`
        name = getattr(method, "__name__", "")
        check_growth(name, getattr(method, "__self__", None), *arguments, *named.values())
        return _counted_result(name, super().call(context, function, *arguments, **named))


class _MacroSandbox(_Sandbox, NativeEnvironment):
    """A sandbox whose macros can return lists and mappings as well as text."""


class _OpaqueNamespace(Namespace):
    """A namespace that does not print its contents, which can grow after it has been counted."""

    def __repr__(self) -> str:
        return "<namespace>"


class _AddCounting(NodeTransformer):
    """Applies the `_count` filter wherever a value is made, or a loop turns, with no hook."""

    def generic_visit(self, node: nodes.Node, *arguments: Any, **named: Any) -> nodes.Node:
        """Rewrite one node, after its children. jinja2's `visit` calls this for every node."""
        node = super().generic_visit(node)
        match node:
            case nodes.For():
                # A loop's `if` filter runs at every turn, so a loop with none gets `if true`.
                node.test = _through_count(node.test or nodes.Const(True, lineno=node.lineno))
            case nodes.Output() | nodes.Concat():
                node.nodes = [_through_count(part) for part in node.nodes]
            case nodes.List() | nodes.Dict() | nodes.Tuple(ctx="load"):
                return _through_count(node)
            case nodes.Getitem(arg=nodes.Slice()):
                return _through_count(node)
        return node


def _through_count(node: nodes.Node) -> nodes.Filter:
    return nodes.Filter(node, "_count", [], [], None, None, lineno=node.lineno)


@jinja2.pass_context  # which keeps jinja2 from applying the filter once, at compile time
def _count_filter(_context: Context, value: Any) -> Any:
    return count(value)


def _counting(name: str, function: Any) -> Any:
    """Wrap a filter or a test so that its work is counted."""

    @wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        # jinja2 passes some filters its context first, which is no operand.
        takes_context = isinstance(arguments[0], _CONTEXTS)
        check_growth(name, *arguments[takes_context:], *named.values())
        return _counted_result(name, function(*arguments, **named))

    return call


def _counted_result(name: str, result: Any) -> Any:
    if name in _RETURN_AN_ARGUMENT:
        return result
    return count(list(result) if isinstance(result, Iterator) else result)


def _product(items: Sequence[Any]) -> Any:
    result = 1
    for item in items:
        check_growth("*", result, item)
        result = count(result * item)
    return result


_CONTEXTS = (jinja2.Environment, Context, nodes.EvalContext)
_TEXT = _Sandbox(keep_trailing_newline=True)
_MACROS = _MacroSandbox(trim_blocks=True, lstrip_blocks=True)
