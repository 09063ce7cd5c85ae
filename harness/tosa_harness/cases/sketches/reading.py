"""Building the case of a manifest's entry that has the key `sketch`."""

from collections.abc import Mapping
from typing import Any

from tosa_harness.cases.code_checks import read_checks
from tosa_harness.cases.document import ErrorAtKey
from tosa_harness.cases.entries import Entry
from tosa_harness.cases.manifest_case import check_keys
from tosa_harness.cases.schema import CaseSpec
from tosa_harness.cases.sketches.case import SketchCase
from tosa_harness.cases.sketches.parts import side_by_side
from tosa_harness.cases.sketches.strands import strands_of
from tosa_harness.cases.validation import parse


def build_sketch_case(
    filled_keys: Mapping[str, Any], suffix: str, entry: Entry
) -> SketchCase | None:
    """Do for a sketch what `build_case` does for other cases. Return None if it has no strand."""
    spec = parse(CaseSpec, filled_keys)
    path, line = entry.origin
    check_keys(spec, spec.name + suffix, entry.keys)
    assert spec.sketch  # `check_keys` has found no other kind of graph
    for key in ("inputs", "results"):
        if getattr(spec, key):
            raise ErrorAtKey((key,), f"a sketch has `{key}` of its own: put it under `sketch`")
    if spec.expect:
        raise ErrorAtKey(("expect",), "a sketch takes no `expect`: write the case as a `graph`")
    by_label = strands_of(spec.sketch)
    if not by_label:
        return None
    strands = [one.prefixed(f"{label}_") if label else one for label, one in by_label.items()]
    whole = side_by_side(strands)
    if not whole.graph.outputs:
        raise ErrorAtKey((), "the graph has no output, so nothing could be checked")
    return SketchCase(
        test=path.stem,
        name=spec.name + suffix,
        path=path,
        line=line,
        markers=frozenset(filter(None, spec.markers)),
        checks=tuple(read_checks(entry.keys)),
        graph=whole.graph,
        sources=whole.sources,
        strands=strands,
        within=spec.sketch.within,
        skip_invalid=spec.sketch.skip_invalid,
    )
