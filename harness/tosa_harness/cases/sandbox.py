"""jinja2's sandbox, with a limit on the work that a template may do.

Work is counted in steps, not in seconds, so that every machine takes the same templates. A loop or
a macro pays for its text on each turn. An operation pays before it starts, for the size of its
operands and for what it will add to them.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import reduce, wraps
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.nativetypes import NativeCodeGenerator, native_concat
from jinja2.runtime import Context, Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace

MAX_STEPS = 2_000_000
MAX_BITS = 4096

_CALL = 10
"""The steps of a call, a filter, an attribute or a collection."""
_VIEWS = map(type, ({0: 0}.keys(), {0: 0}.values(), {0: 0}.items()))
_COLLECTIONS: tuple[type, ...] = (list, tuple, range, set, *_VIEWS)
_left: float = MAX_STEPS


class OverLimit(Exception):
    pass


def restart() -> None:
    """Give the next evaluation all the steps."""
    global _left
    _left = MAX_STEPS


def _spend(steps: float) -> bool:
    global _left
    _left -= steps
    if _left < 0:
        raise OverLimit(f"its loops and values are over the limit of {MAX_STEPS:,} steps")
    return True


def weigh(*values: Any) -> int:
    """Pay for the size of values, as if all that they share were written out, and return it."""
    size = 0
    waiting: list[Any] = [values]
    while waiting and size <= _left:
        items = waiting.pop()
        size += len(items)
        for item in items:
            if isinstance(item, str):
                size += len(item)
            elif isinstance(item, int):
                if item.bit_length() > 64:
                    size += _bits(item.bit_length()) // 16
            elif isinstance(item, dict):
                size += _CALL
                waiting += (item, item.values())
            elif isinstance(item, _COLLECTIONS):
                size += _CALL
                waiting.append(item)
            elif type(item) is Namespace:
                waiting.append((item._Namespace__attrs,))
    _spend(size)
    return size


def _bits(count: int) -> int:
    if count > MAX_BITS:
        raise OverLimit(f"a number is over the limit of {MAX_BITS} bits")
    return count


def _magnitude(*values: Any) -> int:
    return max((abs(one) if isinstance(one, int) else weigh(one) for one in values), default=0)


def _scaled(subject: Any, *arguments: Any) -> float:
    return weigh(subject) * _magnitude(*arguments)


def _counted(subject: Any, *arguments: Any) -> float:
    return _magnitude(*arguments) * _CALL


def _formatted(form: Any, *arguments: Any) -> float:
    if not isinstance(form, str):
        return 0
    fields = re.findall(r"%(?:\(\w*\))?([-+ #.*\d]*)|\{[^{}:]*(?::([^{}]*\{?))?", form)
    if any("*" in old or "{" in new for old, new in fields):
        raise OverLimit("a computed width has no limit: write it in the format")
    widths = sum(float(n) for field in fields for n in re.findall(r"\d+", "".join(field)))
    return widths + len(fields) * weigh(*arguments)


def _multiplied(left: Any, right: Any) -> float:
    items, times = (right, left) if isinstance(left, int) else (left, right)
    is_repetition = isinstance(items, str | list | tuple) and isinstance(times, int)
    return (
        (len(items) if isinstance(items, str) else weigh(*items)) * max(times, 0)
        if is_repetition
        else 0
    )


def _raised(base: Any, power: Any) -> float:
    return _bits(base.bit_length() * max(power, 0)) // 16 if isinstance(base, int) else 0


_GROWTH: Mapping[str, Callable[..., float]] = {
    "*": _multiplied,
    "**": _raised,
    "round": lambda number, digits=0, *_: _bits(4 * _magnitude(digits)),
    "sum": lambda items, *more: weigh(items) ** 2 if list in map(type, more) else 0,
    **dict.fromkeys(["%", "format", "format_map"], _formatted),
    **dict.fromkeys(["center", "ljust", "rjust", "zfill", "to_bytes", "batch", "slice"], _counted),
    **dict.fromkeys(["expandtabs", "indent", "join", "replace", "tojson", "translate"], _scaled),
}
"""The further steps of the operators, filters and methods that can outgrow their operands."""

_FREE = frozenset(
    ["count", "d", "default", "first", "last", "length", "defined", "mapping", "undefined", "none"]
)
"""These take the same time whatever they are given."""
_UNWANTED = ("random", "pprint", "striptags", "urlize", "wordwrap")
"""Every worker and shard must see the same cases; the others are slow, and for pages of text."""
_JINJA_KEYWORDS = ("_loop_vars", "_block_vars")


def _pay(name: str, *operands: Any) -> None:
    _spend(_CALL)
    weigh(*operands)
    if growth := _GROWTH.get(name):
        _spend(growth(*operands))


def _whole(value: Any) -> Any:
    """What a generator holds could not be weighed."""
    return list(value) if hasattr(type(value), "__next__") else value


def _metered(name: str, function: Any) -> Any:
    first = int(hasattr(function, "jinja_pass_arg"))

    @wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        _pay(name, *arguments[first:], *named.values())
        return _whole(function(*arguments, **named))

    return function if name in _FREE else call


@jinja2.pass_context  # which keeps jinja2 from working out constants while it compiles
def _weighed(context: Context, value: Any) -> Any:
    weigh(value)
    return value


@jinja2.pass_context
def _searched(context: Context, value: Any) -> Any:
    return value if isinstance(value, dict) else _weighed(context, value)


def _product(items: Sequence[Any]) -> Any:
    def times(left: Any, right: Any) -> Any:
        _pay("*", left, right)
        return left * right

    return reduce(times, items, 1)


_OPERANDS: Mapping[type[nodes.Node], str] = {
    nodes.Concat: "nodes",
    nodes.Output: "nodes",
    nodes.Pair: "key",
    nodes.For: "iter",
    nodes.Getitem: "arg",
}
"""Those of the operations for which the sandbox has no hook."""


def _meter(node: nodes.Node) -> int:
    """Add the payments to a tree, and return the steps of going through it once."""
    steps = sum(map(_meter, node.iter_child_nodes()))
    steps += _CALL if isinstance(node, nodes.Getattr) else 1
    if isinstance(node, nodes.Const | nodes.TemplateData):
        steps += len(str(node.value if isinstance(node, nodes.Const) else node.data))
    if isinstance(node, nodes.Compare):
        _meter_comparison(node)
    elif field := _OPERANDS.get(type(node)):
        if isinstance(getattr(node, field), nodes.Slice):
            field = "node"
        held = getattr(node, field)
        setattr(node, field, [*map(_operand, held)] if isinstance(held, list) else _operand(held))
    if isinstance(node, nodes.For | nodes.Macro | nodes.CallBlock | nodes.Block):
        payment = _filtered(nodes.Const(steps), "_spend")
        node.body.insert(0, nodes.ExprStmt(payment, lineno=node.lineno))
        if isinstance(node, nodes.For) and node.test:
            node.test = nodes.And(payment, node.test, lineno=node.lineno)
    return steps


def _meter_comparison(node: nodes.Compare) -> None:
    [first, *more] = node.ops
    if more or not isinstance(first.expr, nodes.Const):  # which would end it within its own length
        node.expr = _operand(node.expr)
    for one in node.ops:
        one.expr = _operand(one.expr, "_searched" if one.op in ("in", "notin") else "_weighed")


def _operand(node: nodes.Expr, payment: str = "_weighed") -> nodes.Expr:
    is_paid = isinstance(node, nodes.Const | nodes.TemplateData)
    return node if is_paid else _filtered(node, payment)


def _filtered(node: nodes.Expr, name: str) -> nodes.Expr:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


class _Generator(CodeGenerator):
    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        _meter(node)
        super().visit_Template(node.set_environment(self.environment), frame)  # type: ignore[arg-type]


class _NativeGenerator(_Generator, NativeCodeGenerator):
    pass


class Sandbox(ImmutableSandboxedEnvironment):
    code_generator_class = _Generator
    intercepted_binops = frozenset(ImmutableSandboxedEnvironment.default_binop_table)

    def __init__(self, **options: Any) -> None:
        super().__init__(undefined=jinja2.StrictUndefined, optimized=False, **options)
        self._safe: dict[tuple[type, str], bool] = {}
        functions = {"dict": dict, "len": len, "min": min, "max": max, "zip": zip}
        self.globals = functions | {"range": self.globals["range"], "namespace": Namespace}
        self.tests = {name: _metered(name, test) for name, test in self.tests.items()}
        self.filters = {
            **{
                name: _metered(name, f) for name, f in self.filters.items() if name not in _UNWANTED
            },
            "product": _product,
            "_spend": lambda steps: _spend(max(steps, 0)),
            "_weighed": _weighed,
            "_searched": _searched,
        }

    def make_globals(self, d: Mapping[str, Any] | None) -> dict[str, Any]:
        """Each evaluation copies them, which is slow from jinja2's chain of maps."""
        return {**self.globals, **(d or {})}

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        _pay(operator, left, right)
        return self.binop_table[operator](left, right)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        """jinja2 goes by the type and the name alone, and takes its time."""
        if (key := (type(obj), attr)) not in self._safe:
            self._safe[key] = super().is_safe_attribute(obj, attr, value)
        return self._safe[key]

    def call(self, context: Context, function: Any, /, *arguments: Any, **named: Any) -> Any:
        for key in _JINJA_KEYWORDS:  # for functions that take the context, and we have none
            named.pop(key, None)
        if isinstance(function, Macro):
            _spend(_CALL + len(arguments) + len(named))
            return function(context.eval_ctx, *arguments, **named)
        method = getattr(function, "__wrapped__", function)  # the sandbox wraps `format`
        owner = getattr(method, "__self__", None)
        if function is len:
            _spend(_CALL)
        elif function is dict or function is Namespace or isinstance(owner, dict):
            # They hash their keys, and look into no value.
            _spend(_CALL + len(named) + len(owner or ()))
            for one in arguments:
                _spend(len(one) if isinstance(one, dict) else weigh(one))
        else:
            _pay(getattr(method, "__name__", ""), owner, *arguments, *named.values())
        return _whole(function(*arguments, **named))


class MacroSandbox(Sandbox):
    """Its macros return lists and mappings, not only text."""

    code_generator_class = _NativeGenerator
    concat = staticmethod(native_concat)  # type: ignore[assignment]
