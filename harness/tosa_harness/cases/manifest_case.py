"""Building one case of a manifest from its keys, once their templates are filled in.

A *manifest* is a YAML file of tests, and a *case* is one graph in it with a recipe for its data. An
*entry* is one item of the file's `cases` list, whose templates may expand it to many cases. The
case's graph is one operator (`op`), several (`graph`), or a function of a file (`model`).

A tensor's *source* says where its data will come from: values written in the manifest, a `.npy`
file, or a `Recipe` for generated data. The data is made only when the case is run.

Mistakes are raised as `ErrorAtKey`, with the path of keys that leads to the faulty value, which
`manifest.py` turns into a file and a line. An empty path means the case as a whole.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from tosa_harness.case import BadInput, Case, Expected, Trial
from tosa_harness.cases.code_checks import read_checks
from tosa_harness.cases.document import ErrorAtKey, Map, locate
from tosa_harness.cases.entries import Entry
from tosa_harness.cases.generate import generated_node
from tosa_harness.cases.graphs import GraphBuilder
from tosa_harness.cases.model_file import read_model
from tosa_harness.cases.schema import CaseSpec, ExpectedSpec, NodeSpec, TensorSpec, element_type
from tosa_harness.cases.sources import NpyFile, Source, load, make_trial, with_placeholders
from tosa_harness.cases.tensors import as_tensor_keys, read_tensor
from tosa_harness.cases.validation import parse
from tosa_harness.data import Recipe
from tosa_harness.tosa.bounds import Tolerance
from tosa_harness.tosa.errors import Unsupported
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import DType, Tensor
from tosa_harness.tosa.validate import gives_unsigned
from tosa_harness.tosa.versions import DEFAULT_VERSION, Version
from tosa_harness.wording import unknown

_NOT_IN_A_NAME = re.compile(r"::|[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
"""pytest's separator, control characters, line breaks, and what UTF-8 cannot encode."""


class ExpectedSource(NamedTuple):
    """An output's values as `expect` states them, not yet loaded."""

    source: Tensor | NpyFile
    tolerance: Tolerance | None


@dataclass(frozen=True, kw_only=True, eq=False)
class ManifestCase(Case):
    """A case that carries its graph, and a source for each tensor that the graph is given."""

    graph: Graph
    """Incomplete: the constants that have a source get their values in `trial`."""
    sources: Mapping[str, Source]
    expect: Mapping[str, ExpectedSource] = field(default_factory=dict)
    invalid: bool = False
    """Whether the case says `expect: error`, so that a backend must refuse the graph."""
    is_model: bool = False
    """Whether the graph comes from a `model` file.

    The case's report then says how far the graph's outputs lay from the harness's own results.
    """

    def outline(self) -> Graph:
        """Return the graph with zeros for the constants whose data is not made yet."""
        return with_placeholders(self.graph, self.sources)

    def version(self) -> Version:
        return self.graph.version

    def trial(self, seed: int) -> Trial:
        """Load or generate the data, and return it with the graph and the expected outputs."""
        expect = {
            name: Expected(load(source, self.graph.types[name]), tolerance)
            for name, (source, tolerance) in self.expect.items()
        }
        trial = make_trial(self.graph, self.sources, seed, self.name)
        return replace(trial, expect=expect, invalid=self.invalid, is_model=self.is_model)


def build_case(
    filled_keys: Mapping[str, Any], suffix: str, entry: Entry, version: Version | None
) -> ManifestCase:
    """Build one of the cases that `entry` expands to.

    `filled_keys` is the case's YAML mapping, with its templates filled in, and `spec` below is that
    mapping once it is checked. `entry.keys` is the mapping as it was written: only that knows line
    numbers, and has the FileCheck lines under `checks`, which are no templates. `suffix`, such as
    `[dtype=i8]`, ends the case's name. `version` is the manifest's, if it states one.
    """
    spec, path = read_case_keys(filled_keys, suffix, entry), entry.origin.path
    expect = {} if spec.expect == "error" else _by_output(spec.expect)
    if spec.model:
        graph, sources = _model(path.parent / spec.model, spec, path.parent, version)
    else:
        graph, sources = _graph(spec, expect, entry.keys, path.parent, version or DEFAULT_VERSION)
    return ManifestCase(
        **common_fields(spec, suffix, entry, graph, sources),
        needs_dynamic_shapes=bool(graph.dynamic) and not spec.model,
        expect={name: _expected(name, value, graph, path.parent) for name, value in expect.items()},
        invalid=spec.expect == "error",
        is_model=bool(spec.model),
    )


def common_fields(
    spec: CaseSpec, suffix: str, entry: Entry, graph: Graph, sources: Mapping[str, Source]
) -> dict[str, Any]:
    """Return the fields that every `ManifestCase` has, however its graph is written."""
    if not graph.outputs and spec.expect != "error":
        raise ErrorAtKey((), "the graph has no output, so nothing could be checked")
    return {
        "test": entry.origin.path.stem,
        "name": spec.name + suffix,
        "path": entry.origin.path,
        "line": entry.origin.line,
        "markers": frozenset(filter(None, spec.markers)),
        "checks": tuple(read_checks(entry.keys)),
        "graph": graph,
        "sources": sources,
    }


def read_case_keys(filled_keys: Mapping[str, Any], suffix: str, entry: Entry) -> CaseSpec:
    """Check a case's keys: each by itself, and that they make sense together and as a name."""
    spec = parse(CaseSpec, filled_keys)
    name = spec.name + suffix
    if not spec.name.strip() or _NOT_IN_A_NAME.search(name):
        cause = f"a case cannot be named {name!r}: it must be one line, without ::"
        raise ErrorAtKey(("name",), cause)
    if sum(key is not None for key in (spec.op, spec.graph, spec.sketch, spec.model)) != 1:
        raise ErrorAtKey((), "a case takes exactly one of `op`, `graph`, `sketch` and `model`")
    for key in () if spec.op else ("attrs", "outputs"):
        if getattr(spec, key):
            hint = "; a graph's outputs are `results`" if key == "outputs" else ""
            raise ErrorAtKey((key,), f"`{key}` belongs to a case of one `op`{hint}")
    for key in ("results", "beyond_profiles") if spec.model else ():
        if getattr(spec, key):
            raise ErrorAtKey((key,), f"`{key}` does not go with `model`, whose file decides that")
    if spec.expect == "error" and entry.keys.get("checks"):
        raise ErrorAtKey(("checks",), "a graph that is refused has no code to check")
    for marker in filter(None, spec.markers):
        if not re.fullmatch(r"[^\W_][\w.+-]*", marker):
            cause = f"a marker is one word, not {marker!r}: list them in [ ]"
            raise ErrorAtKey(("markers",), cause)
    return spec


def _by_output(expect: Mapping[str, Any]) -> dict[str, Any]:
    """Key the values under `expect` by the names that the graph gives its outputs.

    An operator with any number of results, such as COND_IF, has the one result `output_list` in the
    specification. So `output_list: [a, b]` becomes `output_list_0: a` and `output_list_1: b`.
    """
    items = dict(expect)
    if isinstance(items.get("output_list"), list):
        items |= {f"output_list_{i}": item for i, item in enumerate(items.pop("output_list"))}
    return items


def _graph(
    spec: CaseSpec, expect: Mapping[str, Any], written_keys: Map, folder: Path, version: Version
) -> tuple[Graph, dict[str, Source]]:
    """Build the graph of an `op` or a `graph` case, and give the sources of its data by name."""
    builder = GraphBuilder(
        folder,
        invalid=spec.expect == "error",
        version=version,
        beyond_profiles=spec.beyond_profiles,
    )
    if spec.op:
        node = NodeSpec.model_construct(
            op=spec.op, name=[], inputs=spec.inputs, attrs=spec.attrs, outputs=spec.outputs
        )
        if spec.generate:
            node = generated_node(node, spec.generate, version)
        builder.add_only_node(node, dict(_expected_dtypes(expect)))
    else:
        # Every input starts out unused. The builder takes each off when a node names it, and
        # `finish` refuses any that are left.
        builder.unused_inputs = dict(spec.inputs)
        for index, node in enumerate(spec.graph or ()):
            found = locate(written_keys, ("graph", index))
            builder.add(node, ("graph", index), f"{found.path.name}:{found.line}")
    return builder.finish(spec.results), builder.sources


def _expected_dtypes(expect: Mapping[str, Any]) -> Iterator[tuple[str, DType]]:
    """Yield the element types that `expect` states, which settle a choice of result types."""
    for name, written in expect.items():
        try:
            yield name, element_type(written["dtype"])
        except (TypeError, KeyError, ValueError):
            continue  # reported when the tensor itself is read


def _model(
    path: Path, spec: CaseSpec, folder: Path, version: Version | None
) -> tuple[Graph, dict[str, Source]]:
    """Read the graph of a `model` case. The inputs that the case leaves out get random data."""
    given = {}
    for name, written in spec.inputs.items():
        at = ("inputs", name)
        if (tensor := parse(TensorSpec, written, at)).dynamic:
            raise ErrorAtKey((*at, "dynamic"), "a model's own types say which axes are dynamic")
        if tensor.const:
            cause = "a model's inputs stay inputs: a target's `constants` can change that"
            raise ErrorAtKey((*at, "const"), cause)
        given[name] = read_tensor(tensor, at, folder)
    try:
        types = {name: tensor_type for name, (tensor_type, _) in given.items()}
        graph = read_model(path, types, version)
    except (BadInput, Unsupported) as error:
        raise ErrorAtKey(("model",), str(error)) from None
    sources = {name: source for name, (_, source) in given.items()}
    return graph, {name: sources.get(name, Recipe("random")) for name in graph.inputs}


def _expected(name: str, written: Any, graph: Graph, folder: Path) -> ExpectedSource:
    """Read what `expect` states for one output, whose type must be the one that the graph gives."""
    at = ("expect", name)
    if name not in graph.outputs:
        raise ErrorAtKey(at, unknown("output", name, graph.outputs))
    actual = graph.types[name]
    spec = parse(ExpectedSpec, as_tensor_keys(written, actual.dtype == "shape"), at)
    stated, source = read_tensor(spec, at, folder, actual.dtype, gives_unsigned(graph, name))
    if stated != actual:
        raise ErrorAtKey(at, f"{name} is expected as {stated}, but the graph gives {actual}")
    assert not isinstance(source, Recipe)  # `ExpectedSpec` has no `data` key
    return ExpectedSource(source, Tolerance(**dict(spec.tolerance)) if spec.tolerance else None)
