"""Expanding one entry of a manifest into its cases: `use`, `matrix`, `let` and `where`."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tosa_harness.cases.document import ErrorAtKey, Map, Place, Seq, locate, read_document
from tosa_harness.cases.schema import Sweep
from tosa_harness.cases.templates import Render, TemplateCompiler, Variables
from tosa_harness.cases.validation import parse

MAX_CASES = 100_000
"""In one matrix, before `where` thins it."""
MAX_USES = 8
"""How deep shared files may use one another."""
MAX_ENTRIES = 20_000
"""In one file, with those that `use` brings."""


def entries(
    cases: Seq, shared: dict[Path, list[Map]], chain: tuple[Path, ...] = ()
) -> list[tuple[Map, Place]]:
    """Return a list's entries, each `use` replaced by its file's, with the outermost's place."""
    found: list[tuple[Map, Place]] = []
    for index, entry in enumerate(cases):
        place = locate(cases, [index])
        if not isinstance(entry, Map):
            raise place.error("a case is a mapping, with at least a `name`")
        if "use" not in entry:
            found.append((entry, place))
            continue
        path = entry.places["use"].path.parent / str(entry["use"])
        if not path.is_file():
            raise entry.places["use"].error(f"there is no file {entry['use']!r} to use")
        if len(chain) >= MAX_USES or (real := path.resolve()) in chain:
            raise place.error(f"`use` is circular, or over the limit of {MAX_USES} levels")
        if real not in shared:
            shared[real] = [base for base, _ in entries(_cases_in(path), shared, (*chain, real))]
        if len(found) + len(shared[real]) > MAX_ENTRIES:
            raise place.error(f"`use` gives more than the limit of {MAX_ENTRIES:,} entries")
        found += [(_extended(base, entry), place) for base in shared[real]]
    return found


def _cases_in(path: Path) -> Seq:
    shared = read_document(path)
    if list(shared) != ["cases"] or not isinstance(shared["cases"], Seq):
        raise shared.place.error("a shared file holds a list of `cases` and nothing else")
    return shared["cases"]


def _extended(base: Map, entry: Map) -> Map:
    merged = _merged(base, entry)
    del merged["use"]
    if "name" in base and "name" in entry:
        merged["name"] = f"{entry['name']}_{base['name']}"
    if "where" in base and "where" in entry:
        merged["where"] = f"({base['where']}) and ({entry['where']})"
    return merged


def _merged(base: Map, over: Map, whole_values: bool = False) -> Map:
    """Merge in depth. The keys of `over` come first, so that those of `base` can depend on them."""
    merged = Map(dict.fromkeys(over) | base | over)
    merged.place, merged.places = base.place, base.places | over.places
    for key in base.keys() & over.keys():
        if isinstance(base[key], Map) and isinstance(over[key], Map) and not whole_values:
            merged[key] = _merged(base[key], over[key], key in ("matrix", "let"))
    return merged


def expand(entry: Map, variables: Variables) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each case's suffix, such as `[dtype=i8]`, and its keys with the templates filled in."""
    sweep = parse(Sweep, {key: value for key, value in entry.items() if key in Sweep.model_fields})
    compiler = TemplateCompiler({})
    renderer = compiler.tree
    body = renderer({key: value for key, value in entry.items() if key not in Sweep.model_fields})
    lets = [(name, renderer(value, ("let", name))) for name, value in sweep.let.items()]
    wanted = compiler.condition(str(sweep.where), ("where",))
    axes = [(name, renderer(value, ("matrix", name))) for name, value in sweep.matrix.items()]
    written = (len(values) for values in sweep.matrix.values() if isinstance(values, list | dict))
    _check_count(math.prod(written))
    for labels, point in _points(axes, variables):
        for name, value in lets:
            point[name] = value(point)
        if wanted(point):
            yield f"[{','.join(labels)}]" if labels else "", body(point)


def _check_count(count: int) -> None:
    if count > MAX_CASES:
        raise ErrorAtKey(("matrix",), f"the matrix is over the limit of {MAX_CASES:,} cases")


def _points(
    axes: list[tuple[str, Render]], variables: Variables
) -> list[tuple[tuple[str, ...], dict[str, Any]]]:
    """An axis may depend on those before it, so the points grow one axis at a time."""
    points: list[tuple[tuple[str, ...], dict[str, Any]]] = [((), {})]
    for name, render in axes:
        choices, count = [], 0
        for _, point in points:
            choices.append(render({**variables, **point}))
            count += len(choices[-1]) if isinstance(choices[-1], list | dict) else 1
            _check_count(count)
        points = [
            ((*labels, f"{name}={label}"), {**point, name: value})
            for (labels, point), values in zip(points, choices, strict=True)
            for label, value in _labelled(values)
        ]
    return [(labels, {**variables, **point}) for labels, point in points]


def _labelled(values: Any) -> list[tuple[str, Any]]:
    if isinstance(values, Mapping):
        return list(values.items())
    return [(_label(value), value) for value in (values if isinstance(values, list) else [values])]


def _label(value: Any) -> str:
    if isinstance(value, Mapping):
        return "-".join(map(_label, value.values()))
    if isinstance(value, list):
        joint = "x" if all(isinstance(item, int) for item in value) else "-"
        return joint.join(map(_label, value)) or "scalar"
    return str(value).lower() if isinstance(value, bool) else str(value)
