"""Reading a manifest, the YAML file in which users write tests, into its cases.

A *case* is one graph with a recipe for its data. An *entry* is one item of the file's `cases` list,
and may expand to many cases. This module handles the file as a whole: its top-level keys, its
macros, and the rule that names are unique. `entries.py` and `matrix.py` expand the `cases` list,
and `manifest_case.py` builds each case.
"""

from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path

from tosa_harness.case import BadInput, Case
from tosa_harness.cases.attributes import DRAFT_HAS_IT, operator_named
from tosa_harness.cases.code_checks import STAGES as STAGES
from tosa_harness.cases.document import ErrorAtKey, Map, locate, read_document
from tosa_harness.cases.entries import Entry, read_entries
from tosa_harness.cases.functions import Scope, common_variables, operator_variables
from tosa_harness.cases.manifest_case import build_case
from tosa_harness.cases.matrix import ExpandedCase, expand
from tosa_harness.cases.schema import ManifestSpec
from tosa_harness.cases.sketches.omissions import Omissions
from tosa_harness.cases.sketches.reading import build_sketch_case
from tosa_harness.cases.templates import Variables, read_macros
from tosa_harness.cases.validation import parse
from tosa_harness.tosa.versions import DEFAULT_VERSION, DRAFT, Version


def read_manifest(path: Path, marker: str = "", version: Version | None = None) -> list[Case]:
    """Return a manifest's cases. With `marker`, entries that cannot have it are not expanded.

    `version` overrides the manifest's own `spec`.
    """
    document = read_document(path)
    top = _top_level(document, version)
    try:
        return _cases(document, top, marker)
    except BadInput as error:
        if top.spec == DRAFT or DRAFT_HAS_IT in str(error) or not _suits_draft(document, marker):
            raise
        raise BadInput(f"{error}; {DRAFT_HAS_IT}") from None


def _suits_draft(document: Map, marker: str) -> bool:
    try:
        return bool(_cases(document, _top_level(document, DRAFT), marker))
    except BadInput:
        return False


def _cases(document: Map, top: ManifestSpec, marker: str) -> list[Case]:
    def may_have_marker(entry: Entry) -> bool:
        markers = str(entry.keys.get("markers"))
        # Markers that come from a template are not known until the entry is expanded.
        return marker in markers or "{" in markers

    cases: dict[str, Case] = {}
    expanded = _expanded(document, top, may_have_marker)
    for origin, group in groupby(expanded, lambda one: one.entry.origin):
        for case in _built(group, top.spec):
            if case.name in cases:
                first = cases[case.name].line
                raise origin.error(f"duplicate case name {case.name!r}, first on line {first}")
            cases[case.name] = case
    return list(cases.values())


def _built(expanded: Iterator[ExpandedCase], version: Version | None) -> Iterator[Case]:
    """Build the cases of one item of the `cases` list. A sketch may leave some of them out."""
    omissions = Omissions()
    for entry, suffix, keys in expanded:
        try:
            if not keys.get("sketch"):
                yield build_case(keys, suffix, entry, version)
            elif case := build_sketch_case(keys, suffix, entry, version, omissions):
                yield case
        except ErrorAtKey as error:
            raise entry.error(error, f"{keys.get('name')}{suffix}" if suffix else "") from None
    try:
        omissions.refuse_any()
    except ErrorAtKey as error:
        raise entry.error(error) from None


def models_named(path: Path) -> set[Path]:
    """Return the model files that a manifest takes graphs from."""
    try:
        document = read_document(path)
        cases = _expanded(
            document,
            _top_level(document),
            lambda entry: "model" in entry.keys or "model" in document,
        )
        named = {str(case.keys["model"]) for case in cases if "model" in case.keys}
    except BadInput:
        return set()  # reported when the manifest is read as a test
    return {(path.parent / name).resolve() for name in named}


def _expanded(
    document: Map, top: ManifestSpec, is_needed: Callable[[Entry], bool]
) -> Iterator[ExpandedCase]:
    """Yield the cases of the needed entries, and refuse an entry that makes none.

    An item with `use` stands for several entries. If one of them is needed, all are expanded.
    """
    scope = Scope(top.spec or DEFAULT_VERSION, top.modes == "new")
    variables = _variables(document, top, scope)
    entries = read_entries(document["cases"])
    # An entry's `origin` is the place of the item in this file's own list that it came from.
    needed = {entry.origin for entry in entries if is_needed(entry)}
    inherited = {key: document[key] for key in ("op", "model") if key in document}
    origins = {locate(document["cases"], [index]) for index in range(len(document["cases"]))}
    # Each item is struck off as it gives a case. One whose `use` brought no entry never is.
    without_cases = needed | (origins - {entry.origin for entry in entries})
    entries = [one for one in entries if one.origin in needed]
    for case in expand(entries, variables, inherited, scope):
        without_cases.discard(case.entry.origin)
        yield case
    if without_cases:
        cause = "this entry makes no case: its matrix is empty, or `where` never holds"
        raise min(without_cases).error(cause)


def _top_level(document: Map, version: Version | None = None) -> ManifestSpec:
    """Check the file's top-level keys. `version` takes the place of its `spec`."""
    try:
        top = parse(ManifestSpec, document | {"spec": version} if version else document)
        version = top.spec or DEFAULT_VERSION
        if top.modes == "new" and version == DEFAULT_VERSION:
            raise ErrorAtKey(("modes",), f"`modes: new` needs a `spec` later than {version}")
        if top.op:
            operator_named(top.op, ("op",), version)
    except ErrorAtKey as error:
        raise locate(document, error.at).error(str(error)) from None
    return top


def _variables(document: Map, top: ManifestSpec, scope: Scope) -> Variables:
    """Return the variables that all the file's templates see."""
    variables = dict(common_variables(scope.version))
    if top.op:
        record = operator_named(top.op, ("op",), scope.version)
        variables |= operator_variables(record, scope.only_new_modes)
    for name in top.macros:
        if not (path := document.place.path.parent / name).is_file():
            raise document.places["macros"].error(f"there is no file {name!r}")
        variables |= read_macros(path)
    return variables
