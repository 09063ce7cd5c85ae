"""The statement of `tosa-harness conformance`: how far each target meets what it claims.

A *claim* is a profile or an extension of TOSA. Each claim has *requirements*: type modes of
operators or, for an extension that adds no type, the operators on which it has an effect. A
requirement passes only if a case shows it to work, and no case of it fails, is expected to fail,
needs a `tolerate` entry or is excluded. This module works that out from results, as plain tables.
The text here, `markdown.py` and the HTML report each lay them out.

A target has a statement for each version whose cases it took. No case of the draft counts for 1.0.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from tosa_harness.cases.files import is_test_file
from tosa_harness.engine.result import Result
from tosa_harness.engine.text import printable
from tosa_harness.report.coverage import (
    claims_of,
    counting_for,
    is_evidence,
    modes_concerned,
    required_modes,
    versions_in,
)
from tosa_harness.report.words import counted
from tosa_harness.tosa.extensions import features_of
from tosa_harness.tosa.lookup import operators_of
from tosa_harness.tosa.modes import PROFILES
from tosa_harness.tosa.versions import DEFAULT_VERSION, DRAFT, Version
from tosa_harness.wording import table

DISCLAIMER = (
    "This is no certificate: it says how these tests went, and tests cover only some shapes and "
    "values. An xfail or an exclusion counts against a claim. CUSTOM has no meaning to check."
)
_STANDINGS = ("fail", "excluded", "tolerated", "pass", "not run")
"""How a requirement can stand. It takes the first of these that any of its cases gives it."""
_COLUMNS = ("pass", "fail", "excluded", "tolerated", "not run")

Table = list[list[str]]
"""Rows of cells, of which the first is the header."""


class Requirement(NamedTuple):
    """An operator with a type mode, or with an extension such as EXT-DOUBLEROUND."""

    op: str
    variant: str


class Statement(NamedTuple):
    """All that is said of one target, for one version."""

    target: str
    is_met: bool
    headline: str
    notes: list[str]
    totals: Table
    """A row for each claim."""
    shortfalls: Table
    """A row for each op and reason that keeps a requirement from passing. Empty if none does."""


class _Finding(NamedTuple):
    """What one result says of a requirement."""

    standing: str
    status: str
    why: str


_PASS = _Finding("pass", "pass", "")
_NOT_RUN = _Finding("not run", "not run", "no case shows that it works")


def statements_of(
    results: Sequence[Result], gaps: Sequence[str] = (), version: Version | None = None
) -> list[Statement]:
    """Make each target's statements, or with `version`, the one for that version.

    `gaps` say what the results lack, such as a shard.
    """
    by_target = defaultdict(list)
    for result in results:
        by_target[result.target].append(result)
    return [
        _statement(of_target, gaps, one)
        for of_target in by_target.values()
        for one in ([version] if version else versions_in(of_target))
    ]


def _statement(results: Sequence[Result], gaps: Sequence[str], version: Version) -> Statement:
    requirements = _requirements(claims_of(results, version), version)
    every = {one for required in requirements.values() for one in required}
    claimed = [result for result in counting_for(version, results) if not result.beyond_claims]
    findings: dict[Requirement, Counter[_Finding]] = defaultdict(Counter)
    for result in claimed:
        if not result.invalid and (finding := _finding(result)):
            for requirement in _concerned(result, version, every):
                findings[requirement][finding] += 1
    totals = [["claim", "required", *_COLUMNS]]
    for claim, required in requirements.items():
        counts = Counter(_standing(findings[one]) for one in required)
        totals.append([claim, str(len(required)), *(str(counts[one]) for one in _COLUMNS)])
    passing = sum(_standing(findings[one]) == "pass" for one in every)
    shortfalls = [*_shortfalls(requirements, findings), *_other_shortfalls(claimed)]
    gaps = [*gaps, *_partial_selections(results)]
    is_met = not shortfalls and not gaps
    first = results[0]
    devices = "; ".join(sorted({result.device for result in results} - {""}))
    name = f"{first.target} ({devices})" if devices else first.target
    name += f", by the TOSA {DRAFT} draft" if version == DRAFT else ""
    verdict = "its claims are met" if is_met else "its claims are not shown to be met"
    headline = f"{name}: {passing} of {len(every)} required modes pass, so {verdict}"
    notes = [*(f"Incomplete: {gap}." for gap in gaps), *_notes(claimed, version)]
    header = [["claim", "op", "modes", "status", "cases", "cause or reason"]] if shortfalls else []
    return Statement(first.target, is_met, headline, notes, totals, [*header, *shortfalls])


def _partial_selections(results: Sequence[Result]) -> list[str]:
    """Say where no run took the whole suites. A run on one device does not speak for another."""
    gap = "only a part of the target's suites was selected"
    # Each group of shards knows only of its own tests, so all the shards of a run must agree.
    partial_runs = {one.selection for one in results if not one.whole_suite} - {""}
    whole = {one.device for one in results if one.whole_suite and one.selection not in partial_runs}
    if not whole:
        return [gap]
    others = {result.device for result in results} - whole - {""}
    return [f"{gap} on {device}" for device in sorted(others)]


def _requirements(claims: Sequence[str], version: Version) -> dict[str, list[Requirement]]:
    """List what each claim requires. A mode that needs an extension is listed under that alone."""
    required: dict[str, list[Requirement]] = {claim: [] for claim in claims}
    records = operators_of(version)
    modes = [
        (op, mode) for op, mode in required_modes(claims, version) if not records[op].is_custom
    ]
    for op, mode in modes:
        owners = {c for one in mode.sufficient_claims if one.issubset(claims) for c in one}
        for claim in owners.difference(PROFILES) or owners:
            required[claim].append(Requirement(op, mode.name))
    for op in dict.fromkeys(op for op, _ in modes):
        for extension in features_of(records[op]).intersection(claims):
            required[extension].append(Requirement(op, extension))
    return required


def _finding(result: Result) -> _Finding | None:
    if result.status in ("excluded", "tolerated"):
        return _Finding(result.status, result.status, result.reason or "by a `tolerate` entry")
    if result.status == "pass":
        return _PASS if is_evidence(result) else None
    return _Finding("fail", result.status, result.cause or result.reason or result.observed)


def _concerned(
    result: Result, version: Version, required: Collection[Requirement]
) -> list[Requirement]:
    """List the requirements that a result speaks for or against.

    Where the ops concerned need an extension, a failure says nothing against a profile, provided
    that the extension has a `required` mode to count it against.
    """
    modes = [Requirement(*one) for one in modes_concerned(result)]
    ops = {op for op, _ in modes}
    features = [Requirement(*name.split()) for name in result.features if name.split()[0] in ops]
    if result.status == "pass":
        return modes + features
    of_extensions = [one for one in modes if not _is_in_a_profile(one, version)]
    return [one for one in features + of_extensions if one in required] or modes


def _is_in_a_profile(requirement: Requirement, version: Version) -> bool:
    record = operators_of(version).get(requirement.op)
    modes = (mode for form in (record.forms if record else ()) for mode in form.modes)
    return any(m.is_required_by(PROFILES) for m in modes if m.name == requirement.variant)


def _standing(findings: Collection[_Finding]) -> str:
    return min((one.standing for one in findings), key=_STANDINGS.index, default="not run")


def _shortfalls(
    requirements: dict[str, list[Requirement]], findings: dict[Requirement, Counter[_Finding]]
) -> Iterator[list[str]]:
    for claim, required in requirements.items():
        variants: dict[tuple[_Finding, str], Counter[str]] = defaultdict(Counter)
        for one in required:
            for finding, count in (findings[one] or {_NOT_RUN: 0}).items():
                if finding != _PASS:
                    variants[finding, one.op][one.variant] = count
        for finding, op in sorted(variants, key=lambda key: _STANDINGS.index(key[0].standing)):
            counts = variants[finding, op]
            yield [claim, op, " ".join(counts), finding.status, str(counts.total()), finding.why]


def _other_shortfalls(results: Sequence[Result]) -> Iterator[list[str]]:
    """Yield rows for the cases with no type mode: invalid graphs, and unreadable tests."""
    others = (one for one in results if one.invalid or not one.modes)
    counts = Counter(
        (finding, " ".join(result.ops) or result.test)
        for result in others
        if (finding := _finding(result)) not in (None, _PASS) and finding
    )
    for (finding, ops), count in counts.items():
        yield ["any", ops, "(invalid or unread)", finding.status, str(count), finding.why]


def _notes(results: Sequence[Result], version: Version) -> Iterator[str]:
    if version == DRAFT:
        yield f"The valid graphs of {DEFAULT_VERSION} count too, as the draft keeps their meaning."
    if not any(result.claims for result in results):
        yield "The target states no `profiles` or `extensions`, and so is held to them all."
    ran = [result for result in results if result.ran]
    refusals = [result.observed == "pass" for result in ran if result.invalid]
    of_arm = sum(not is_test_file(PurePath(one.file).name) for one in ran if one.file)
    yield (
        f"{counted(len(ran), 'case')} ran, {of_arm:,} of them from Arm's test folders. "
        f"Of {counted(len(refusals), 'invalid graph')}, {sum(refusals):,} were refused."
    )
    if against_self := sum(one.status == "pass" and one.against == "self" for one in results):
        yield f"Passes against the harness itself, which show nothing: {against_self:,}."
    if unchanged := sum(one.status == "pass" and one.against == "unchanged" for one in results):
        yield f"Passes on graphs that came back unchanged, which show nothing: {unchanged:,}."


def as_text(statements: Sequence[Statement]) -> str:
    """Lay the statements out for a terminal."""
    parts = []
    for one in statements:
        parts += ["\n".join([one.headline, *one.notes]), table(one.totals, indent="  ")]
        parts += [table(one.shortfalls, indent="  ")] if one.shortfalls else []
    return printable("\n\n".join([*parts, DISCLAIMER])) + "\n"
