"""Building the case of a manifest's entry that has the key `sketch`."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any

from tosa_harness.cases.document import ErrorAtKey, Map
from tosa_harness.cases.entries import Entry
from tosa_harness.cases.manifest_case import common_fields, read_case_keys
from tosa_harness.cases.schema import SketchSpec
from tosa_harness.cases.sketches.case import SketchCase
from tosa_harness.cases.sketches.enclosing import ENCLOSURES
from tosa_harness.cases.sketches.formulas import formula_strands
from tosa_harness.cases.sketches.omissions import Omissions
from tosa_harness.cases.sketches.parts import Strand, side_by_side
from tosa_harness.cases.sketches.strands import step_strands
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.versions import DEFAULT_VERSION, Version


def build_sketch_case(
    filled_keys: Mapping[str, Any],
    suffix: str,
    entry: Entry,
    version: Version | None,
    omissions: Omissions,
) -> SketchCase | None:
    """Do for a sketch what `build_case` does for other cases. Return None if it has no strand.

    `omissions` collects what is left out, over all the cases of the entry.
    """
    if version not in (None, DEFAULT_VERSION):
        cause = f"a sketch is of TOSA {DEFAULT_VERSION}: for {version}, write the `graph` out"
        raise ErrorAtKey(("sketch",), cause)
    spec = read_case_keys(filled_keys, suffix, entry)
    assert spec.sketch  # `read_case_keys` has found no other kind of graph
    for key in ("inputs", "results"):
        if getattr(spec, key):
            raise ErrorAtKey((key,), f"a sketch has `{key}` of its own: put it under `sketch`")
    for key in ("expect", "beyond_profiles"):
        if getattr(spec, key):
            raise ErrorAtKey((key,), f"a sketch takes no `{key}`: write the case as a `graph`")
    _check_form(spec.sketch)
    find_strands = formula_strands if spec.sketch.formulas else step_strands
    if not (found := list(find_strands(spec.sketch, omissions))):
        omissions.left_out((), "this sketch makes no case")
        return None
    omissions.made(())
    strands = [one.labelled() for one in found]
    whole = side_by_side(strands)
    written_inputs = entry.section("sketch").get("inputs")
    if isinstance(written_inputs, Map) and not written_inputs.is_shared:
        _note_unread_inputs(spec.sketch.inputs, found, omissions)
    if spec.sketch.within:
        _note_idle_enclosure(spec.sketch.within, whole.graph, omissions)
    return SketchCase(
        **common_fields(spec, suffix, entry, whole.graph, whole.sources),
        strands=strands,
        within=spec.sketch.within,
        optional=frozenset(compress(strands, (one.is_optional for one in found))),
    )


def _note_unread_inputs(
    names: Iterable[str], strands: Sequence[Strand], omissions: Omissions
) -> None:
    """An input that nothing reads was probably meant to be `x`, which then has other data."""
    read = {name for strand in strands for name in strand.part.sources}
    for name in names:
        if name in read:
            omissions.made(("sketch", "inputs", name))
        else:
            reason = f"nothing reads the input {name!r}; a sketch's own are x, y and z"
            omissions.left_out(("sketch", "inputs", name), reason)


def _note_idle_enclosure(within: str, graph: Graph, omissions: Omissions) -> None:
    enclosed, _ = ENCLOSURES[within](graph)
    if enclosed.nodes == graph.nodes:
        reason = f"`within: {within}` finds no tensor that it can put in a variable"
        omissions.left_out(("sketch", "within"), reason)
    else:
        omissions.made(("sketch", "within"))


def _check_form(spec: SketchSpec) -> None:
    """Refuse a sketch that mixes the keys of its two forms."""
    if bool(spec.steps) == bool(spec.formulas):
        raise ErrorAtKey(("sketch",), "a sketch takes exactly one of `steps` and `formulas`")
    form, foreign = ("steps", ("functions", "vary")) if spec.steps else ("formulas", ("results",))
    for key in foreign:
        if getattr(spec, key):
            raise ErrorAtKey(("sketch", key), f"`{key}` does not go with `{form}`")
