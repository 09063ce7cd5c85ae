"""Filling in the jinja2 templates that stand in a manifest's YAML values.

A manifest is a YAML file of tests. One entry of it may expand to many cases, each with its own
variables. A value that is one `{{ expression }}` becomes that expression's result, of whatever
type. Any other template becomes text, and text is never read as YAML again. `sandbox.py` runs the
templates; this module finds them in a tree of values, caches their results, and words their errors.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from tosa_harness.case import BadInput
from tosa_harness.cases import sandbox
from tosa_harness.cases.document import MAX_DEPTH, ErrorAtKey, KeyPath
from tosa_harness.cases.sandbox import OverLimit, Template
from tosa_harness.cases.type_modes import TypeMode
from tosa_harness.wording import brief, unknown

Variables = Mapping[str, Any]
Render = Callable[[Variables], Any]
"""Gives a value with its templates filled in from the variables."""

MAX_CHARACTERS = 100_000
"""The length of one template, or of a file of macros."""

_ONE_EXPRESSION = re.compile(r"\s*\{\{((?:(?!\{\{).)*)\}\}\s*", re.DOTALL)
_CACHE_SIZE = 4096
_reprs_by_id: dict[int, tuple[str, object]] = {}


def is_template(value: Any) -> bool:
    return isinstance(value, str) and ("{{" in value or "{%" in value)


def without_braces(source: str) -> str:
    """Return the text of an expression, which may be written as `{{ expression }}`."""
    braced = _ONE_EXPRESSION.fullmatch(source)
    return (braced[1] if braced else source).strip()


@cache
def expression(source: str) -> Template:
    """Compile an expression, with or without braces around it. Its result is plain YAML data."""
    source = without_braces(_within_limit(source))
    if source.isidentifier() and source.lower() not in ("true", "false", "none"):
        # A lone variable is the commonest template, and needs no jinja2.
        return Template(lambda given: _lookup(source, given), frozenset([source]), frozenset())
    compiled = sandbox.compile_expression(source)
    results: dict[tuple[object, ...], Any] = {}

    def evaluate(variables: Variables) -> Any:
        # An expression reads few of the variables, so many cases give it the same values.
        used = {name: variables[name] for name in compiled.names if name in variables}
        key = (*used, *map(_cache_key, used.values()))
        if key not in results:
            if len(results) > _CACHE_SIZE:
                results.clear()
            results[key] = _as_plain_data(compiled(used))
        return results[key]

    return Template(evaluate, compiled.names, compiled.called_names)


def _within_limit(source: str) -> str:
    if len(source) > MAX_CHARACTERS:
        raise OverLimit(f"it is over the limit of {MAX_CHARACTERS:,} characters")
    return source


def _cache_key(value: Any) -> object:
    """Return a key that tells values apart, even 1 from 1.0.

    Cases share their lists and mappings and never change them, so each is printed only once.
    """
    if not isinstance(value, (dict, list)):
        return value if callable(value) else repr(value)
    if (known := _reprs_by_id.get(id(value))) is None:
        if len(_reprs_by_id) > _CACHE_SIZE:
            _reprs_by_id.clear()
        # Holding the value keeps its id from being used again.
        known = _reprs_by_id[id(value)] = repr(value), value
    return known[0]


def _lookup(name: str, variables: Variables) -> Any:
    if name not in variables:
        raise jinja2.UndefinedError(f"{name!r} is undefined")
    return variables[name]


def _as_plain_data(value: Any, depth: int = 0) -> Any:
    """Turn tuples and ranges into lists, and undefined values into errors."""
    if value is None or isinstance(value, (str, int, float, TypeMode)):
        return value
    if isinstance(value, jinja2.Undefined):
        # Turning an undefined value into text raises jinja2's error, which names the variable.
        return str(value)
    if not isinstance(value, Iterable):
        raise TypeError(f"a {type(value).__name__} is no value")
    if depth > MAX_DEPTH:
        raise OverLimit(f"the value is over the limit of {MAX_DEPTH} levels")
    if isinstance(value, Mapping):
        return {str(key): _as_plain_data(item, depth + 1) for key, item in value.items()}
    return [_as_plain_data(item, depth + 1) for item in value]


@cache
def _template(source: str) -> Template:
    if _ONE_EXPRESSION.fullmatch(_within_limit(source)):
        return expression(source)
    return sandbox.compile_text(source)


def cause_of(error: Exception) -> str:
    """Return the message for an error that compiling or evaluating a template raised."""
    if isinstance(error, RecursionError | SyntaxError | MemoryError):
        # Python's compiler reports too deep a nesting as a SyntaxError or a MemoryError.
        return "its nesting is over Python's limit"
    return str(error)


class TemplateCompiler:
    """Compiles the templates of one manifest entry, once for all the cases that it expands to.

    Whatever goes wrong in a template, then or later, is raised as an `ErrorAtKey`.
    """

    def __init__(self, functions: Mapping[str, Callable[..., Any]]) -> None:
        self.functions = functions
        self.names_read: set[str] = set()
        """The variables that any template compiled so far refers to."""

    def condition(self, source: str, at: KeyPath) -> Render:
        """Compile an expression that may be written without braces, such as that of `where`."""
        return self._compile(expression, source, at)

    def tree(self, value: Any, at: KeyPath = ()) -> Render:
        """Compile all the templates in a value, however deep in its lists and mappings."""
        return self._tree_if_templated(value, at) or (lambda _: value)

    def _tree_if_templated(self, value: Any, at: KeyPath) -> Render | None:
        """Compile a value as `tree` does, or return None if it holds no template.

        Only the items with templates are rendered again for each case. The others are shared.
        """
        if not isinstance(value, dict | list):
            return self._compile(_template, value, at) if is_template(value) else None
        items: Iterator[Any] = iter(value.items()) if isinstance(value, dict) else enumerate(value)
        parts = [
            (key, part)
            for key, item in items
            if not isinstance(item, (int, float))
            and (part := self._tree_if_templated(item, (*at, key)))
        ]

        def render(variables: Variables) -> Any:
            filled: Any = dict(value) if isinstance(value, dict) else list(value)
            for key, part in parts:
                filled[key] = part(variables)
            return filled

        return render if parts else None

    def _compile(self, compile_: Callable[[str], Template], source: str, at: KeyPath) -> Render:
        try:
            template = compile_(source)
        except Exception as error:
            raise ErrorAtKey(at, f"bad template {brief(source)}: {cause_of(error)}") from None
        self.names_read |= template.names
        # A template gets only the functions that it calls. Otherwise `step | default(1)` would
        # find the function `step`, where it asks for a variable that may be undefined.
        functions = {
            name: self.functions[name] for name in template.called_names & {*self.functions}
        }

        def render(variables: Variables) -> Any:
            try:
                return template({**functions, **variables} if functions else variables)
            except Exception as error:
                cause = cause_of(error)
                if name := re.fullmatch(r"'(\w+)' is undefined", cause):
                    cause = unknown("variable", name[1], variables, "undefined")
                raise ErrorAtKey(at, f"in {brief(source)}: {cause}") from None

        return render


def read_macros(path: Path) -> Variables:
    """Return the macros and variables that a jinja2 file defines."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            return _run_macros(file.read(MAX_CHARACTERS + 1))
    except Exception as error:
        raise BadInput.at(path, sandbox.line_of(error) or 1, cause_of(error)) from None


@cache
def _run_macros(source: str) -> Variables:
    return sandbox.run_macros(_within_limit(source))
