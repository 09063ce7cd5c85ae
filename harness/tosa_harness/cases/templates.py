"""jinja2 in YAML values: sandboxed, with undefined names an error.

A value that is one `{{ expression }}` becomes that expression's value, of whatever type. Any other
template becomes text, and text is never read as YAML again.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from traceback import walk_tb
from typing import Any

import jinja2

from tosa_harness.case import BadInput
from tosa_harness.cases.document import MAX_DEPTH, Misplaced
from tosa_harness.cases.sandbox import MacroSandbox, OverLimit, Sandbox, restart, weigh
from tosa_harness.wording import brief, unknown

Variables = Mapping[str, Any]
Render = Callable[[Variables], Any]
At = tuple[str | int, ...]

MAX_CHARACTERS = 100_000
"""In one template, or a file of macros."""

_WHOLE = re.compile(r"\s*\{\{((?:(?!\{\{).)*)\}\}\s*", re.DOTALL)
_REMEMBERED = 4096
_KEYS: dict[int, tuple[object, object]] = {}
_TEXT = Sandbox(keep_trailing_newline=True)
_MACROS = MacroSandbox(trim_blocks=True, lstrip_blocks=True)


def _short(source: str) -> str:
    if len(source) > MAX_CHARACTERS:
        raise OverLimit(f"it is over the limit of {MAX_CHARACTERS:,} characters")
    return source


@cache
def expression(source: str) -> Render:
    """Compile an expression, with or without braces around it."""
    whole = _WHOLE.fullmatch(_short(source))
    source = (whole[1] if whole else source).strip()
    if source.isidentifier() and source.lower() not in ("true", "false", "none"):
        return lambda variables: _variable(source, variables)
    compiled = _TEXT.compile_expression(source, undefined_to_none=False)
    words = set(re.findall(r"(?<![\w.])[^\W\d]\w*", source))
    known: dict[tuple[object, ...], Any] = {}

    def render(variables: Variables) -> Any:
        """An expression depends only on the variables that it names, which most cases share."""
        used = {name: variables[name] for name in words if name in variables}
        key = (*used, *map(_key, used.values()))
        if key not in known:
            if len(known) > _REMEMBERED:
                known.clear()
            restart()
            value = compiled(used)
            restart()
            weigh(value)
            known[key] = _plain(value)
        return known[key]

    return render


def _key(value: Any) -> object:
    """Tell values apart, 1 from 1.0 too. Cases share their lists and mappings, which stay put."""
    if not isinstance(value, (dict, list)):
        return value if callable(value) else repr(value)
    if id(value) not in _KEYS:
        if len(_KEYS) > _REMEMBERED:
            _KEYS.clear()
        _KEYS[id(value)] = repr(value), value  # kept, so that its id is not used again
    return _KEYS[id(value)][0]


def _variable(name: str, variables: Variables) -> Any:
    if name not in variables:
        raise jinja2.UndefinedError(f"{name!r} is undefined")
    return variables[name]


def _plain(value: Any, depth: int = 0) -> Any:
    """Turn tuples and ranges into lists, and undefined values into errors."""
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, jinja2.Undefined):
        return str(value)
    if not isinstance(value, Iterable):
        raise TypeError(f"a {type(value).__name__} is no value")
    if depth > MAX_DEPTH:
        raise OverLimit(f"the value is over the limit of {MAX_DEPTH} levels")
    if isinstance(value, Mapping):
        return {str(key): _plain(item, depth + 1) for key, item in value.items()}
    return [_plain(item, depth + 1) for item in value]


@cache
def _template(source: str) -> Render:
    if _WHOLE.fullmatch(_short(source)):
        return expression(source)
    template = _TEXT.from_string(source)

    def render(variables: Variables) -> str:
        restart()
        return template.render(variables)

    return render


def cause_of(error: Exception) -> str:
    if isinstance(error, RecursionError | SyntaxError | MemoryError):
        return "its nesting is over Python's limit"  # the last two are from Python's compiler
    return str(error)


def guarded(compile_: Callable[[str], Render], source: str, at: At) -> Render:
    """Compile a template so that whatever goes wrong in it is a fault at its place."""
    try:
        render = compile_(source)
    except Exception as error:
        raise Misplaced(at, f"bad template {brief(source)}: {cause_of(error)}") from None

    def run(variables: Variables) -> Any:
        try:
            return render(variables)
        except Exception as error:
            name = re.fullmatch(r"'(\w+)' is undefined", str(error))
            cause = (
                unknown("variable", name[1], variables, "undefined") if name else cause_of(error)
            )
            raise Misplaced(at, f"in {brief(source)}: {cause}") from None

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
        if not isinstance(item, (int, float)) and (part := _dynamic(item, (*at, key)))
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
        # jinja2 puts a template's lines in the traceback.
        frames = [
            at
            for frame, at in walk_tb(error.__traceback__)
            if "__jinja_exception__" in frame.f_globals
        ]
        raise BadInput.at(path, frames[-1] if frames else 1, cause_of(error)) from None


@cache
def _macros(source: str) -> Variables:
    template = _MACROS.from_string(_short(source))
    restart()
    try:
        module = template.module
    except Exception:
        _MACROS.handle_exception()
    weigh(*vars(module).values())
    return {name: value for name, value in vars(module).items() if not name.startswith("_")}
