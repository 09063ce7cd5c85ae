"""Building the case of a manifest's entry that has the key `sketch`."""

from collections.abc import Mapping
from itertools import compress
from typing import Any

from tosa_harness.cases.code_checks import read_checks
from tosa_harness.cases.document import ErrorAtKey
from tosa_harness.cases.entries import Entry
from tosa_harness.cases.manifest_case import check_keys
from tosa_harness.cases.schema import CaseSpec, SketchSpec
from tosa_harness.cases.sketches.case import SketchCase
from tosa_harness.cases.sketches.formulas import formula_strands
from tosa_harness.cases.sketches.parts import side_by_side
from tosa_harness.cases.sketches.strands import step_strands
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
    _check_form(spec.sketch)
    found = list((formula_strands if spec.sketch.formulas else step_strands)(spec.sketch))
    if not found:
        return None
    strands = [one.labelled() for one in found]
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
        optional=frozenset(compress(strands, (one.is_optional for one in found))),
    )


def _check_form(spec: SketchSpec) -> None:
    """Refuse a sketch that mixes the keys of its two forms."""
    if bool(spec.steps) == bool(spec.formulas):
        raise ErrorAtKey(("sketch",), "a sketch takes exactly one of `steps` and `formulas`")
    form, foreign = ("steps", ("functions", "vary")) if spec.steps else ("formulas", ("results",))
    for key in foreign:
        if getattr(spec, key):
            raise ErrorAtKey(("sketch", key), f"`{key}` does not go with `{form}`")
