"""Reading a manifest into cases."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from tosa_harness.case import BadInput, Case, CodeCheck, place
from tosa_harness.cases.document import ErrorAtKey, Map, Place, locate, read_document
from tosa_harness.cases.graph_case import GraphCase
from tosa_harness.cases.graphs import GraphBuilder, as_tensor_spec, operator_named
from tosa_harness.cases.matrix import entries, expand
from tosa_harness.cases.schema import (
    CaseSpec,
    ExpectedSpec,
    ManifestSpec,
    NodeSpec,
    TensorSpec,
    element_type,
)
from tosa_harness.cases.templates import Variables, read_macros
from tosa_harness.cases.tensors import NpyFile, Source, read_tensor
from tosa_harness.cases.validation import parse
from tosa_harness.data import Recipe
from tosa_harness.tosa.bounds import Tolerance
from tosa_harness.tosa.errors import Unsupported
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import DType, Tensor
from tosa_harness.tosa.validate import gives_unsigned
from tosa_harness.wording import unknown

STAGES = (
    *("kernel", "spirv", "wgsl", "mlir", "asm"),
    *("emulate-wide-integers", "emulate-narrow-types", "expand-extended-arithmetic"),
)
"""Another backend's stage has a dot in its name, so that a misspelt one cannot go unchecked."""

_DIRECTIVE = re.compile(r"\s*([A-Z][A-Z0-9_]*)(-(NEXT|SAME|EMPTY|NOT|DAG|LABEL|COUNT-\d+))?:")


def read_manifest(path: Path, marker: str = "") -> list[Case]:
    """With `marker`, entries that cannot have it are not expanded."""
    cases: dict[str, Case] = {}
    for entry, origin, suffix, body in expansions(path, marker):
        try:
            case = _case(parse(CaseSpec, body), suffix, entry, origin)
        except ErrorAtKey as error:
            raise _blame(
                error, entry, origin, f"{body.get('name')}{suffix}" if suffix else ""
            ) from None
        if case.name in cases:
            first = cases[case.name].line
            raise origin.error(f"duplicate case name {case.name!r}, first on line {first}")
        cases[case.name] = case
    return list(cases.values())


def expansions(path: Path, marker: str = "") -> Iterator[tuple[Map, Place, str, dict[str, Any]]]:
    """Yield each case's entry, its place in the manifest, its suffix, and its filled keys."""
    document = read_document(path)
    try:
        spec = parse(ManifestSpec, document)
        variables = _operator_variables(operator_named(spec.op, ("op",))) if spec.op else {}
    except ErrorAtKey as error:
        raise locate(document, error.at).error(str(error)) from None
    for name in spec.macros:
        if not (path.parent / name).is_file():
            raise document.places["macros"].error(f"there is no file {name!r}")
        variables = {**variables, **read_macros(path.parent / name)}
    shared = {key: document[key] for key in ("op", "model") if key in document}
    filled = set()
    for entry, origin in entries(document["cases"], {}):
        if marker and marker not in (markers := str(entry.get("markers"))) and "{" not in markers:
            filled.add(origin)
            continue
        defaults = {} if entry.keys() & {"op", "model", "graph"} else shared
        try:
            for suffix, body in expand(entry, variables):
                filled.add(origin)
                yield entry, origin, suffix, defaults | body
        except ErrorAtKey as error:
            raise _blame(error, entry, origin) from None
    for index in range(len(document["cases"])):
        if (origin := locate(document["cases"], [index])) not in filled:
            raise origin.error(
                "this entry makes no case: its matrix is empty, or `where` never holds"
            )


def models_named(path: Path) -> set[Path]:
    """Return the files that a manifest takes graphs from."""
    try:
        named = (body["model"] for *_, body in expansions(path) if "model" in body)
        return {(path.parent / str(name)).resolve() for name in named}
    except BadInput:
        return set()  # reported when the manifest is read as a test


def _operator_variables(record: Operator) -> Variables:
    """Let shared cases be written for any operator."""
    operands = [operand.name for operand in record.operands]
    modes = {
        "-".join(mode.name.split(",")): {
            **dict(zip(operands, mode.inputs, strict=True)),
            **dict(zip(record.results, mode.outputs, strict=True)),
            "acc": mode.acc,
        }
        for mode in record.modes
    }
    return {"op": record.name, "operands": operands, "modes": modes}


def _blame(error: ErrorAtKey, entry: Map, origin: Place, case: str = "") -> BadInput:
    found = locate(entry, error.at)
    cause = f"{error} (in {case})" if case else str(error)
    if found.path != origin.path:
        cause += f" (used at {place(*origin)})"
    return found.error(cause)


def _case(spec: CaseSpec, suffix: str, entry: Map, origin: Place) -> Case:
    name, folder = spec.name + suffix, origin.path.parent
    if not spec.name.strip() or re.search(
        r"::|[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", name
    ):
        raise ErrorAtKey(
            ("name",), f"a case cannot be named {name!r}: it must be one line, without ::"
        )
    if [spec.op, spec.graph, spec.model].count(None) != 2:
        raise ErrorAtKey((), "a case takes exactly one of `op`, `graph` and `model`")
    if not spec.op and (stray := "attrs" if spec.attrs else "outputs" if spec.outputs else ""):
        raise ErrorAtKey(
            (stray,), f"`{stray}` belongs to an operator; a graph's outputs are `results`"
        )
    if spec.expect == "error" and entry.get("checks"):
        raise ErrorAtKey(("checks",), "a graph that is refused has no code to check")
    for marker in filter(None, spec.markers):
        if not re.fullmatch(r"[^\W_][\w.+-]*", marker):
            raise ErrorAtKey(
                ("markers",), f"a marker is one word, not {marker!r}: list them in [ ]"
            )
    written = {} if spec.expect == "error" else _flattened(spec.expect)
    if spec.model:
        graph, sources = _model(folder / spec.model, spec, folder)
    else:
        graph, sources = _graph(spec, written, entry, folder)
    if not graph.outputs and spec.expect != "error":
        raise ErrorAtKey((), "the graph has no output, so nothing could be checked")
    return GraphCase(
        test=origin.path.stem,
        name=name,
        path=origin.path,
        line=origin.line,
        markers=frozenset(filter(None, spec.markers)),
        checks=tuple(_checks(entry)),
        graph=graph,
        sources=sources,
        expect={name: _expected(name, value, graph, folder) for name, value in written.items()},
        invalid=spec.expect == "error",
    )


def _flattened(expect: Mapping[str, Any]) -> dict[str, Any]:
    items = dict(expect)
    if isinstance(items.get("output_list"), list):
        items |= {f"output_list_{i}": item for i, item in enumerate(items.pop("output_list"))}
    return items


def _graph(
    spec: CaseSpec, expect: Mapping[str, Any], entry: Map, folder: Path
) -> tuple[Graph, dict[str, Source]]:
    builder = GraphBuilder(folder, invalid=spec.expect == "error")
    if spec.op:
        keys = {"op": spec.op, "inputs": spec.inputs, "attrs": spec.attrs, "outputs": spec.outputs}
        builder.add(NodeSpec.model_construct(name=[], **keys), (), hints=dict(_dtypes(expect)))  # type: ignore[arg-type]
    else:
        builder.waiting = dict(spec.inputs)
        for index, node in enumerate(spec.graph or ()):
            found = locate(entry, ("graph", index))
            builder.add(node, ("graph", index), f"{found.path.name}:{found.line}")
    return builder.finish(spec.results, ()), builder.sources


def _dtypes(expect: Mapping[str, Any]) -> Iterator[tuple[str, DType]]:
    for name, written in expect.items():
        try:
            yield name, element_type(written["dtype"])
        except (TypeError, KeyError, ValueError):
            continue  # reported when the tensor itself is read


def _model(path: Path, spec: CaseSpec, folder: Path) -> tuple[Graph, dict[str, Source]]:
    from tosa_harness.cases.model_file import read_model

    given = {
        name: read_tensor(parse(TensorSpec, written, ("inputs", name)), ("inputs", name), folder)
        for name, written in spec.inputs.items()
    }
    try:
        graph = read_model(path, {name: held for name, (held, _) in given.items()})
    except (BadInput, Unsupported) as error:
        raise ErrorAtKey(("model",), str(error)) from None
    stated = {name: source for name, (_, source) in given.items()}
    return graph, {name: stated.get(name, Recipe("random")) for name in graph.inputs}


def _expected(
    name: str, written: Any, graph: Graph, folder: Path
) -> tuple[Tensor | NpyFile, Tolerance | None]:
    at = ("expect", name)
    if name not in graph.outputs:
        raise ErrorAtKey(at, unknown("output", name, graph.outputs))
    wanted = graph.types[name]
    spec = parse(ExpectedSpec, as_tensor_spec(written, wanted.dtype == "shape"), at)
    held, source = read_tensor(spec, at, folder, wanted.dtype, gives_unsigned(graph, name))
    if held != wanted:
        raise ErrorAtKey(at, f"{name} is expected as {held}, but the graph gives {wanted}")
    assert not isinstance(source, Recipe)
    return source, Tolerance(**dict(spec.tolerance)) if spec.tolerance else None


def _is_slip(prefix: str) -> bool:
    """Say whether a prefix is a misspelt `CHECK`, which no backend would heed."""
    near = get_close_matches(prefix, ["CHECK"], cutoff=0.8) and not prefix.startswith("CHECK")
    return bool(near or re.search(r"(_|CHECK)(NEXT|SAME|EMPTY|NOT|DAG|LABEL)$", prefix))


def _checks(entry: Map) -> Iterator[CodeCheck]:
    for stage, lines in entry.get("checks", {}).items():
        at = ("checks", stage)
        if stage not in STAGES and "." not in stage:
            raise ErrorAtKey(at, unknown("stage", stage, STAGES))
        written = [line for line in lines.splitlines() if line.strip() and line.strip()[0] != "#"]
        for line in written or [""]:
            if not (directive := _DIRECTIVE.match(line)) or _is_slip(directive[1]):
                raise ErrorAtKey(
                    at, f"{line.strip()!r} is no FileCheck line, such as `CHECK-DAG: text`"
                )
        yield CodeCheck(stage, lines, locate(entry, at).line)
