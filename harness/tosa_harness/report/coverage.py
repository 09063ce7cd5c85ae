"""The table of `tosa-harness coverage`: which type modes of which operators pass on each target.

A type mode is one of the combinations of element types that the specification lists for an
operator. A mode that a target claims, and that has no passing case that counts, is a hole.

A valid graph of the released version is one of the draft too, so its result counts for both, but a
pass does not where the draft's rule is stricter. A case of the draft counts for the draft alone.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from tosa_harness.engine.result import Result
from tosa_harness.tosa.lookup import operators_of
from tosa_harness.tosa.modes import PROFILES, Mode, extensions_of
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.stricter import stricter_in_draft
from tosa_harness.tosa.versions import DEFAULT_VERSION, DRAFT, VERSIONS, Version
from tosa_harness.wording import table

_CONTROL_FLOW = {name for name, record in OPERATORS.items() if record.is_control_flow}
_CUSTOM = {name for name, record in OPERATORS.items() if record.is_custom}


def versions_in(results: Sequence[Result]) -> list[Version]:
    """List the versions of the cases that the targets take, or else the released version."""
    taken = {result.spec for result in results if not result.beyond_claims}
    return [version for version in VERSIONS if version in taken] or [DEFAULT_VERSION]


def counting_for(version: Version, results: Sequence[Result]) -> list[Result]:
    """Keep the results that speak for a version. What 1.0 refuses, the draft may allow."""
    return [
        result if result.spec == version else _for_the_draft(result)
        for result in results
        if result.spec == version or (result.spec == DEFAULT_VERSION and not result.invalid)
    ]


def _for_the_draft(result: Result) -> Result:
    """Take from a pass of the released version the modes in which the draft asks for more."""
    if result.status != "pass":
        return result
    stricter = stricter_in_draft()
    kept = [name for name in result.modes if name.partition(" ")[::2] not in stricter]
    return result if kept == result.modes else replace(result, modes=kept)


def claims_of(results: Sequence[Result], version: Version) -> list[str]:
    """List what the target of some results claims. One that states nothing claims everything."""
    stated = {claim for result in results for claim in result.claims}
    return [
        claim for claim in (*PROFILES, *extensions_of(version)) if claim in stated or not stated
    ]


def required_modes(claims: Collection[str], version: Version) -> list[tuple[str, Mode]]:
    """List each operator's type modes that these profiles and extensions require."""
    records = operators_of(version)
    modes = (
        (op, mode) for op in sorted(records) for form in records[op].forms for mode in form.modes
    )
    return [(op, mode) for op, mode in modes if mode.is_required_by(claims)]


def is_evidence(result: Result) -> bool:
    """A pass counts if the backend computed values, and a wrong value would have failed it."""
    judged = result.against in ("oracle", "expect") and result.constrained > 0
    return result.status == "pass" and judged


def modes_concerned(result: Result) -> Iterator[tuple[str, str]]:
    """Yield each op, with its mode, that a result says something about.

    Those are the ops at fault if any are known. Otherwise, in a graph with control flow, it is only
    the control flow itself, as an op in a region may never have run.
    """
    subject, _, _ = result.cause.partition("/")
    blamed = set(subject.split("+")).intersection(result.ops)
    only = blamed or _CONTROL_FLOW.intersection(result.ops) or result.blamed_ops
    for op, _, mode in (name.partition(" ") for name in result.modes):
        if op not in _CUSTOM and (not only or op in only):
            yield op, mode


def coverage(results: Sequence[Result], version: Version | None = None) -> str:
    """Cover all the modes of one version or, with None, those that each version tested adds."""
    if version:
        return _section(results, version, only_new=False)
    sections = []
    for version in versions_in(results):
        if version == DRAFT:
            taking = {one.target for one in results if one.spec == DRAFT and not one.beyond_claims}
            sections.append(f"The type modes that the TOSA {DRAFT} draft adds:")
            results = [result for result in results if result.target in taking]
        sections.append(_section(results, version, only_new=version == DRAFT))
    return "\n\n".join(sections)


def _section(results: Sequence[Result], version: Version, only_new: bool) -> str:
    """Return the table, then each target's holes, then each target's total."""
    passes: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    failures: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for result in (result for result in counting_for(version, results) if not result.invalid):
        if is_evidence(result):
            passes[result.target].update(modes_concerned(result))
        elif result.status not in ("pass", "xpass", "tolerated", "excluded"):
            failures[result.target].update(modes_concerned(result))
    backends = dict(sorted({result.target: result.backend for result in results}.items()))
    claims = {
        name: claims_of([r for r in results if r.target == name], version) for name in backends
    }
    claimed = {name: _named_modes(claims[name], version, only_new) for name in backends}
    any_claim = {claim for of_target in claims.values() for claim in of_target}

    def cell(target: str, mode: tuple[str, str]) -> str:
        failing = f" ({failures[target][mode]} FAIL)" if failures[target][mode] else ""
        hole = "-" if mode in claimed[target] else "unclaimed"
        return f"{passes[target][mode] or hole}{failing}"

    listed = _named_modes(any_claim, version, only_new)
    rows = [[*mode, *(cell(target, mode) for target in backends)] for mode in listed]
    lines, totals = [table([["op", "mode", *backends], *rows])], []
    kind = "new modes" if only_new else "modes"
    for target, backend in backends.items():
        modes = claimed[target]
        holes = [mode for mode in modes if not passes[target][mode]]
        if backend == "arm":
            unconfirmed = [mode for mode in holes if mode[0] not in _CUSTOM]
            lines += _listed(f"{target}: Arm's model does not confirm the oracle for", unconfirmed)
        else:
            lines += _listed(f"holes on {target}", holes)
        mixed = [mode for mode in modes if passes[target][mode] and failures[target][mode]]
        lines += _listed(f"on {target}, some cases pass and some fail for", mixed)
        also = f", {len(mixed)} of them with failures too" if mixed else ""
        totals.append(f"{target}: {len(modes) - len(holes)} of {len(modes)} {kind} pass{also}")
    return "\n".join([*lines, "", *totals])


def _named_modes(
    claims: Collection[str], version: Version, only_new: bool
) -> list[tuple[str, str]]:
    modes = required_modes(claims, version)
    return [
        (op, mode.name)
        for op, mode in modes
        if not only_new or op not in OPERATORS or mode.since == version
    ]


def _listed(heading: str, modes: Sequence[tuple[str, str]]) -> list[str]:
    names = defaultdict(list)
    for op, mode in modes:
        names[op].append(mode)
    notes = dict.fromkeys(_CUSTOM, " (the specification gives it no meaning to check)")
    lines = [f"  {op}: {' | '.join(names[op])}{notes.get(op, '')}" for op in names]
    return ["", f"{heading}:", *lines] if lines else []
