"""Expanding a manifest's entries into cases: `matrix`, `defaults`, `let` and `where`.

A manifest is a YAML file of tests, and an *entry* is one item of its `cases` list. The entry's
`matrix` has *axes*: variables, each with a list of values. `let` and `defaults` define more
variables. A *mode* is one row of an operator's table of supported types.

Each combination of the matrix's axes is a "point": a set of variables, and the labels that end the
case's name, as in `values[dtype=i8,data=edges]`. The entry's templates are filled in once for each
point that `where` keeps. All of a file's points are counted before the first case is built, so a
file with too many is refused before it has taken the memory.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from tosa_harness.cases.attributes import operator_named
from tosa_harness.cases.document import ErrorAtKey, Place
from tosa_harness.cases.entries import VARIABLE_SECTIONS, Entry
from tosa_harness.cases.functions import Scope, functions_of, operator_variables
from tosa_harness.cases.schema import GenerateSpec, SketchSpec, SweepSpec
from tosa_harness.cases.shipped import is_shipped_sweep
from tosa_harness.cases.templates import TemplateCompiler, Variables, is_template
from tosa_harness.cases.type_modes import modes_named
from tosa_harness.cases.validation import as_list, parse
from tosa_harness.wording import unknown

MAX_CASES = 100_000
"""The limit on one matrix before `where` thins it, and on a whole file afterwards."""
MAX_POINTS = 1_000_000
"""The limit on all of a file's matrices together, before `where`."""

_SWEEP_KEYS = frozenset(SweepSpec.model_fields)
_GENERATE_KEYS, _SKETCH_KEYS = tuple(GenerateSpec.model_fields), tuple(SketchSpec.model_fields)
_KEYS_FROM_VARIABLES = {"generate": _GENERATE_KEYS, "sketch": _SKETCH_KEYS}


class Point(NamedTuple):
    """One combination of a matrix's axes: labels such as `dtype=i8`, and the variables."""

    labels: tuple[str, ...]
    variables: dict[str, Any]


class ExpandedCase(NamedTuple):
    """One case of an entry, with its templates filled in but its keys not yet checked."""

    entry: Entry
    suffix: str
    """What follows the entry's name in the case's, such as `[dtype=i8]`."""
    keys: dict[str, Any]


def expand(
    entries: Sequence[Entry], variables: Variables, inherited: Mapping[str, Any], scope: Scope
) -> Iterator[ExpandedCase]:
    """Return the cases of a file's entries. `inherited` is the file's own `op` or `model`."""
    expanders: list[_Expander] = []
    combinations = 0
    for origin, group in groupby(entries, lambda entry: entry.origin):
        first = len(expanders)
        for entry in group:
            expanders.append(_Expander(entry, variables, inherited, scope))
            combinations += expanders[-1].count
            _check_total(origin, combinations, MAX_POINTS, "combinations before `where`")
        _check_variables_are_read(expanders[first:])
    kept: list[tuple[_Expander, Point]] = []
    for expander in expanders:
        kept += [(expander, point) for point in expander.kept_points()]
        _check_total(expander.entry.origin, len(kept), MAX_CASES, "cases")
    return (expander.case_at(point) for expander, point in kept)


def _check_total(origin: Place, total: int, limit: int, unit: str) -> None:
    if total > limit:
        raise origin.error(f"with this entry, the file is over the limit of {limit:,} {unit}")


class _Expander:
    """One entry with its templates compiled. Its methods raise `BadInput`, with file and line."""

    def __init__(
        self, entry: Entry, variables: Variables, inherited: Mapping[str, Any], scope: Scope
    ) -> None:
        self.entry, self.variables, self.scope = entry, variables, scope
        self.generates = "generate" in entry.keys
        # A key that is left out under `generate` or `sketch` takes the variable of its name.
        self.keyed_section = next((key for key in _KEYS_FROM_VARIABLES if key in entry.keys), "")
        self.default_keys = _KEYS_FROM_VARIABLES.get(self.keyed_section, ())
        self.compiler = TemplateCompiler(functions_of(scope.version))
        try:
            self._compile(inherited)
            self.count, self.points = self._combinations()
        except ErrorAtKey as error:
            raise entry.error(error) from None

    def _compile(self, inherited: Mapping[str, Any]) -> None:
        """Compile the entry's templates: those of its axes, variables, `where` and body.

        `sweep` holds the keys that steer the expansion, and `body` those that make up each case.
        `tree` compiles the templates in a value into a function of the variables.
        """
        keys, tree = self.entry.keys, self.compiler.tree
        sweep = parse(SweepSpec, {key: keys[key] for key in keys if key in _SWEEP_KEYS})
        body = {key: value for key, value in keys.items() if key not in _SWEEP_KEYS}
        if not body.keys() & {"op", "model", "graph", "sketch"}:
            body |= inherited
        for key in body.keys() & {"dtype", "shapes", "data", "constant"}:
            raise ErrorAtKey((key,), f"{key!r} is no key of a case: put it under `generate`")
        axes, lets, generate = dict(sweep.matrix), dict(sweep.let), dict(sweep.generate or {})
        for key in generate:
            if key not in _GENERATE_KEYS:
                raise ErrorAtKey(("generate", key), unknown("key", key, _GENERATE_KEYS))
        # The operator's `modes` are needed by `generate`, and by a shared file (brought in by
        # `use`) whose own `dtype` axis is a template over them. `sweep_dtype` is that axis, if the
        # using entry replaced it.
        if self.generates or "modes" in str(self.entry.sweep_dtype):
            # One type, such as f16, can stand for several modes and so for several cases. A plain
            # `dtype` under `let` or `generate` therefore becomes an axis.
            for section in (lets, generate):
                if _is_plain_names(section.get("dtype")):
                    # The first mapping only puts `dtype` first, so that other axes can depend on
                    # it.
                    axes = {"dtype": None} | axes | {"dtype": section.pop("dtype")}
            self._describe_operator(body.get("op"), axes, narrow="dtype" not in lets)
        # Axes that are written out can be counted already, before any template is compiled.
        _check_count(math.prod(len(one) for one in axes.values() if isinstance(one, list | dict)))
        self.axes = [(name, tree(values, ("matrix", name))) for name, values in axes.items()]
        defined = axes.keys() | lets.keys()
        defaults = {name: one for name, one in sweep.defaults.items() if name not in defined}
        sections = {"defaults": defaults, "let": lets, "generate": generate}
        self.computed = [
            (name, tree(value, (section, name)))
            for section, values in sections.items()
            for name, value in values.items()
        ]
        self.is_wanted = self.compiler.condition(str(sweep.where), ("where",))
        self.body = tree(body)

    def _describe_operator(self, op: Any, axes: dict[str, Any], narrow: bool) -> None:
        """Add the variables that describe the operator, among them its `modes`.

        With `narrow`, a `dtype` axis of plain names, such as `[f32]`, cuts `modes` down to those of
        these types. If the entry uses a shared file, that file's own `dtype` axis then chooses
        among the remaining modes, so that its cases for other types drop out and do not become
        invalid.
        """
        if op is None and self.generates:
            raise ErrorAtKey(("generate",), "`generate` needs an `op`, in the entry or the file")
        if not isinstance(op, str) or is_template(op):
            return
        record = operator_named(op, ("op",), self.scope.version)
        self.variables = {**self.variables, **operator_variables(record, self.scope.only_new_modes)}
        try:
            names = self.compiler.tree(axes.get("dtype"))(self.variables)
        except ErrorAtKey:
            return  # it depends on other axes, or has a mistake that expanding will report
        if not narrow or not _is_plain_names(names) or record.is_custom:
            return
        try:
            modes = modes_named(record, as_list(names))
        except ValueError as error:
            raise ErrorAtKey(self.entry.path_of_variable("dtype"), str(error)) from None
        self.variables = {**self.variables, "modes": modes}
        axes["dtype"] = self.entry.sweep_dtype if is_template(self.entry.sweep_dtype) else modes

    def reads(self, section: str, name: str) -> bool:
        """Say whether a variable that the entry defines in this section has any effect."""
        if name in self.compiler.names_read or section == "generate":
            return True
        if self.keyed_section == "sketch" and self.entry.section(section).is_shared:
            return True
        return name in self.default_keys and name not in self.entry.section(self.keyed_section)

    def _combinations(self) -> tuple[int, Iterable[Point]]:
        """Return the number of points, and the points. The last axis is expanded lazily.

        An axis may depend on those before it, so the points grow one axis at a time.
        """
        count = 1
        points: Iterable[Point] = [Point((), {})]
        for name, render in self.axes:
            choices, count = [], 0
            for point in points:
                values = render({**self.variables, **point.variables})
                choices.append((point, values))
                count += len(values) if isinstance(values, list | dict) else 1
                _check_count(count)
            points = _with_axis(name, choices)
        return count, points

    def kept_points(self) -> Iterator[Point]:
        """Add the computed variables to each point, and yield those that `where` keeps."""
        try:
            for point in self.points:
                variables = {**self.variables, **point.variables}
                for name, render in self.computed:
                    point.variables[name] = variables[name] = render(variables)
                if self.is_wanted(variables):
                    yield point
        except ErrorAtKey as error:
            raise self.entry.error(error) from None

    def case_at(self, point: Point) -> ExpandedCase:
        """Fill in the entry's templates with one point's variables."""
        variables = {**self.variables, **point.variables}
        try:
            keys = self.body(variables)
        except ErrorAtKey as error:
            raise self.entry.error(error) from None
        if self.generates:
            keys = keys | {"generate": {k: variables[k] for k in _GENERATE_KEYS if k in variables}}
        if isinstance(keys.get("sketch"), dict):
            inherited = {key: variables[key] for key in _SKETCH_KEYS if key in variables}
            keys = keys | {"sketch": inherited | keys["sketch"]}
        return ExpandedCase(self.entry, f"[{','.join(point.labels)}]" if point.labels else "", keys)


def _check_variables_are_read(expanders: Sequence[_Expander]) -> None:
    """Refuse a variable that none of one `use`'s entries reads, as it is probably misspelt.

    This is for entries with `generate`, `sketch` or `defaults`. There a misspelt name would
    silently leave the default in force. Elsewhere the right name is undefined, which is an error
    already.
    """
    if not any(one.keyed_section or "defaults" in one.entry.keys for one in expanders):
        return
    # The entries of one `use` share the using entry's variables, so a definition goes by its name
    # and its place in a file. It is enough that one of them reads it.
    definitions = [
        (one, section, name, one.entry.section(section).places[name])
        for one in expanders
        for section in VARIABLE_SECTIONS
        for name in one.entry.section(section)
    ]
    read = {(name, at) for one, section, name, at in definitions if one.reads(section, name)}
    for one, section, name, at in definitions:
        # A default, or a variable of a shared file that comes with the harness, may well go unread.
        if (name, at) not in read and section != "defaults" and not is_shipped_sweep(at.path):
            known = [*one.default_keys, *one.entry.section("defaults")]
            overridden = f"`{one.keyed_section or 'generate'}` overrides it"
            cause = overridden if name in known else unknown("key", name, known)
            raise at.error(f"nothing reads the variable {name!r}: {cause}")


def _is_plain_names(value: Any) -> bool:
    """Say whether a value is a word, or a list of words, with no template."""
    items = value if isinstance(value, list) else [value]
    return bool(items) and all(isinstance(item, str) and not is_template(item) for item in items)


def _check_count(count: int) -> None:
    if count > MAX_CASES:
        raise ErrorAtKey(("matrix",), f"the matrix is over the limit of {MAX_CASES:,} cases")


def _with_axis(name: str, choices: list[tuple[Point, Any]]) -> Iterator[Point]:
    """Extend each point by each of the values that the next axis takes there."""
    for point, values in choices:
        for label, value in _labelled(values):
            yield Point((*point.labels, f"{name}={label}"), {**point.variables, name: value})


def _labelled(values: Any) -> list[tuple[str, Any]]:
    """Pair each value of an axis with its label. An axis that is a mapping gives its own labels."""
    if isinstance(values, Mapping):
        return list(values.items())
    return [(_label(value), value) for value in (values if isinstance(values, list) else [values])]


def _label(value: Any) -> str:
    """Spell a value for a case's name: `[2, 3]` is `2x3`, and the empty shape is `scalar`."""
    if isinstance(value, Mapping):
        return "-".join(map(_label, value.values()))
    if isinstance(value, list):
        separator = "x" if all(isinstance(item, int) for item in value) else "-"
        return separator.join(map(_label, value)) or "scalar"
    return str(value).lower() if isinstance(value, bool) else str(value)
