"""jinja2 in YAML values: sandboxed, with undefined names an error.

A value that is one `{{ expression }}` becomes that expression's value, of whatever type. Any other
template becomes text, and text is never read as YAML again.
"""

import math
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.nativetypes import NativeCodeGenerator, native_concat
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from tosa_harness.case import BadInput
from tosa_harness.suite.document import MAX_DEPTH, MAX_VALUES, Misplaced, unknown

Variables = Mapping[str, Any]
Render = Callable[[Variables], Any]
At = tuple[str | int, ...]

_WHOLE = re.compile(r"\s*\{\{((?:(?!\{\{).)*)\}\}\s*", re.DOTALL)
_MAX_POWER_BITS = 4096
_REMEMBERED = 4096


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(["*", "**"])

    def call_binop(self, context: Context, symbol: str, left: Any, right: Any) -> Any:
        if symbol == "**":
            if isinstance(left, int) and left.bit_length() * right > _MAX_POWER_BITS:
                raise OverflowError(f"a power is over the limit of {_MAX_POWER_BITS} bits")
            return operator.pow(left, right)
        for items, times in ((left, right), (right, left)):
            if isinstance(items, str | list | tuple) and len(items) * times > MAX_VALUES:
                raise OverflowError(f"a repetition is over the limit of {MAX_VALUES:,} values")
        return operator.mul(left, right)


class _MacroSandbox(_Sandbox):
    """Its macros return lists and mappings, not only text."""

    code_generator_class = NativeCodeGenerator
    concat = staticmethod(native_concat)  # type: ignore[assignment]


_TEXT = _Sandbox(undefined=jinja2.StrictUndefined, keep_trailing_newline=True, optimized=False)
_MACROS = _MacroSandbox(undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
for _environment in (_TEXT, _MACROS):
    _environment.globals = {"range": _environment.globals["range"], "dict": dict, "len": len}
    _environment.globals |= {
        "min": min,
        "max": max,
        "zip": zip,
        "namespace": jinja2.utils.Namespace,
    }
    _environment.filters["product"] = math.prod
    del _environment.filters["random"]  # every worker and shard must see the same cases


@cache
def expression(source: str) -> Render:
    """Compile an expression, with or without braces around it."""
    whole = _WHOLE.fullmatch(source)
    source = (whole[1] if whole else source).strip()
    if source.isidentifier() and source.lower() not in ("true", "false", "none"):
        return lambda variables: _variable(source, variables)
    compiled = _TEXT.compile_expression(source, undefined_to_none=False)
    words = set(re.findall(r"(?<![\w.])[^\W\d]\w*", source))
    known: dict[tuple[object, ...], Any] = {}

    def render(variables: Variables) -> Any:
        """An expression depends only on the variables that it names, which most cases share."""
        used = {name: variables[name] for name in words if name in variables}
        key = (*used, *(value if callable(value) else repr(value) for value in used.values()))
        if key not in known:
            if len(known) > _REMEMBERED:
                known.clear()
            known[key] = _plain(compiled(used), [MAX_VALUES])
        return known[key]

    return render


def _variable(name: str, variables: Variables) -> Any:
    if name not in variables:
        raise jinja2.UndefinedError(f"{name!r} is undefined")
    return variables[name]


def _plain(value: Any, budget: list[int], depth: int = 0) -> Any:
    """Turn tuples, ranges and generators into lists, and undefined values into errors."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, jinja2.Undefined):
        return str(value)
    if not isinstance(value, Iterable):
        raise TypeError(f"a {type(value).__name__} is no value")
    items = value if isinstance(value, Mapping) else list(value)
    budget[0] -= len(items)
    if budget[0] < 0 or depth > MAX_DEPTH:
        raise OverflowError(
            f"the value is over the limit of {MAX_VALUES:,} items or {MAX_DEPTH} levels"
        )
    if isinstance(items, Mapping):
        return {str(key): _plain(item, budget, depth + 1) for key, item in items.items()}
    return [_plain(item, budget, depth + 1) for item in items]


@cache
def _template(source: str) -> Render:
    return expression(source) if _WHOLE.fullmatch(source) else _TEXT.from_string(source).render


def guarded(compile_: Callable[[str], Render], source: str, at: At) -> Render:
    """Compile a template so that whatever goes wrong in it is a fault at its place."""
    try:
        render = compile_(source)
    except (jinja2.TemplateSyntaxError, RecursionError) as error:
        raise Misplaced(at, f"bad template {source!r}: {error}") from None

    def run(variables: Variables) -> Any:
        try:
            return render(variables)
        except Exception as error:
            name = re.fullmatch(r"'(\w+)' is undefined", str(error))
            cause = unknown("variable", name[1], variables, "undefined") if name else error
            raise Misplaced(at, f"in {source!r}: {cause}") from None

    return run


def renderer(node: Any, at: At = ()) -> Render:
    """Compile the templates in a tree, once for all the variables that it will be given."""
    return _dynamic(node, at) or (lambda _: node)


def _dynamic(node: Any, at: At) -> Render | None:
    if isinstance(node, str):
        return guarded(_template, node, at) if "{{" in node or "{%" in node else None
    if not isinstance(node, dict | list):
        return None
    items = node.items() if isinstance(node, dict) else enumerate(node)
    parts = [
        (key, part)
        for key, item in items
        if not isinstance(item, int | float) and (part := _dynamic(item, (*at, key)))
    ]

    def render(variables: Variables) -> Any:
        filled = node.copy()
        for key, part in parts:
            filled[key] = part(variables)
        return filled

    return render if parts else None


def read_macros(path: Path) -> Variables:
    """Return the macros and variables that a jinja2 file defines."""
    try:
        return _macros(path.read_text(encoding="utf-8-sig"))
    except Exception as error:
        raise BadInput.at(path, getattr(error, "lineno", 1), str(error)) from None


@cache
def _macros(source: str) -> Variables:
    module = _MACROS.from_string(source).module
    return {name: value for name, value in vars(module).items() if not name.startswith("_")}
