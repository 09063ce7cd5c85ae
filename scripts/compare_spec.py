"""List the differences between our operator records and a `tosa.xml` of the specification.

The file's own version chooses the records. Both sides are reduced to *facts*, such as an operand's
ranks or a type mode, and each fact that only one side has is a difference. The exit code is 1 if
any is not among the `EXPLAINED`. The pseudocode and the precision rules are not in the file, so
read their changes in the specification's history.
"""

import argparse
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby, product
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from tosa_harness.tosa.arguments import Operand
from tosa_harness.tosa.levels import level_8k
from tosa_harness.tosa.lookup import operators_of
from tosa_harness.tosa.microscaling import SCALE_TYPE
from tosa_harness.tosa.modes import PROFILES, extensions_of
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import DType
from tosa_harness.tosa.validate import MAX_NESTING
from tosa_harness.tosa.versions import DRAFT, REVISIONS, VERSIONS, Version

EXPLAINED: list[tuple[tuple[Version, ...], str, str]] = [
    (VERSIONS, r"CONCAT: .*: input1 has rank [01] to", "at rank 0, its check on the axis fails"),
    (VERSIONS, r"COND_IF: .*: \((bool|\*), \* ->", "its shape rule asks for a bool"),
    ((DRAFT,), r"(ARGMIN|extensions): only ours: (exists|EXT-ARGMIN)", "tosa-tools has ARGMIN"),
    ((DRAFT,), r"MATMUL(_T)?: .*: [AB] has rank", "tosa-tools has any number of batch axes"),
    ((DRAFT,), r"DIM: only in the file: .*input1", "only the sizes of input1 must be known"),
    ((DRAFT,), r"ROW_GATHER: .*: \(i16, ", "the text deduces EXT-INT16 from i16 too"),
    (
        (DRAFT,),
        r"(TRANSPOSE_)?CONV[23]D: only ours: .*-> (f16 by f16|bf16 by (bf16|f32))\)",
        "tosa-tools has mixed factors with these results and accumulators",
    ),
    ((DRAFT,), r"(GATHER|SCATTER): only ours: \(bs32", "tosa-tools has these modes"),
    (
        (DRAFT,),
        r"(RESHAPE|ROW_GATHER)_BLOCK_SCALED: .*: (operands|results|\w+ has rank)",
        "each tensor of its lists is an argument of its own",
    ),
]
"""The differences that we mean: in which versions, a pattern for the line, and why."""

_ANY_RANK = Operand().ranks
_MOST_LISTED = 3
_RENAMED = {"fp16": "f16", "fp32": "f32"}
_BLOCK_SCALED = {f"{dtype}_t": dtype for dtype in DType if dtype.is_block_scaled}
_LIMITS_OF_EVERY_OPERATOR = ("MAX_RANK", "MAX_TENSOR_LIST_SIZE")


class Fact(NamedTuple):
    subject: str
    """An operator, `extensions` or a level."""
    kind: str
    """Facts of one subject and kind share a line."""
    text: str


class Difference(NamedTuple):
    line: str
    reason: str
    """Why we differ, or nothing if that is not explained."""


Claims = frozenset[frozenset[str]]


def _mode_facts(name: str, modes: dict[str, Claims]) -> Iterator[Fact]:
    for types, claims in modes.items():
        # A set of claims that includes another adds nothing to it.
        least = [one for one in claims if not any(other < one for other in claims)]
        listed = " or ".join(sorted("+".join(sorted(one)) for one in least))
        yield Fact(name, "mode", f"({types}) with {listed}")


def _mode_text(inputs: Iterable[str], outputs: Iterable[str], accumulator: str | None) -> str:
    by = f" by {accumulator}" if accumulator else ""
    return f"{', '.join(inputs)} -> {', '.join(outputs)}{by}".strip()


def _rank_fact(name: str, operand: str, ranks: range) -> Fact:
    return Fact(name, "", f"{operand} has rank {ranks[0]} to {ranks[-1]}")


def _argument_facts(name: str, **names: Iterable[str]) -> Iterator[Fact]:
    yield Fact(name, "", "exists")
    yield from (Fact(name, "", f"{kind} ({', '.join(listed)})") for kind, listed in names.items())


def our_facts(version: Version) -> Iterator[Fact]:
    yield from (Fact("extensions", "name", name) for name in (*PROFILES, *extensions_of(version)))
    yield from (Fact("level 8K", "", f"{k} is {limit}") for k, limit in level_8k(version).items())
    yield Fact("level none", "", f"MAX_RANK is {_ANY_RANK[-1]}")
    yield Fact("level none", "", f"MAX_NESTING is {MAX_NESTING}")
    for record in operators_of(version).values():
        yield from _record_facts(record.name.upper(), record)


def _record_facts(name: str, record: Operator) -> Iterator[Fact]:
    operands = [operand.name for operand in record.operands]
    yield from _argument_facts(
        name, operands=operands, attributes=record.attributes, results=record.results
    )
    for operand in record.operands:
        if not operand.is_shape:
            yield _rank_fact(name, operand.name, operand.ranks)
        if operand.constant:
            yield Fact(name, "constant", operand.name)
    for attribute in record.attributes.values():
        yield from (Fact(name, attribute.name, choice) for choice in attribute.choices)
    if record.level_checks:
        yield Fact(name, "", "has level checks of its own")
    modes: dict[str, Claims] = {}
    # Where the file has a list of values and scales, it gives only the values' type.
    unnamed = [SCALE_TYPE] if record.further_forms else []
    for mode in (mode for form in record.forms for mode in form.modes):
        inputs, outputs = (
            [dtype or "*" for dtype in side if dtype not in unnamed]
            for side in (mode.inputs, mode.outputs)
        )
        accumulator = mode.acc if {"acc_type", "type"} & set(record.attributes) else None
        text = _mode_text(inputs, outputs, accumulator)
        modes[text] = modes.get(text, frozenset()) | frozenset(mode.sufficient_claims)
    yield from _mode_facts(name, modes)


def stated_facts(root: Element) -> Iterator[Fact]:
    for claim in (*root.iter("profile"), *root.iter("profile_extension")):
        yield Fact("extensions", "name", claim.attrib["name"])
    for level in root.iter("level"):
        limits = {key.upper(): value for key, value in level.items() if key != "name"}
        name = level.attrib["name"]
        # Of the limits that hold with no level, a graph that fits in memory can pass only these.
        for key in ("MAX_RANK", "MAX_NESTING") if name == "none" else limits:
            yield Fact(f"level {name}", "", f"{key} is {limits[key]}")
    enums = {enum.get("name"): [v.attrib["name"] for v in enum] for enum in root.iter("enum")}
    for operator in root.iter("operator"):
        yield from _operator_facts(operator.findtext("name", ""), operator, enums)


def _operator_facts(
    name: str, operator: Element, enums: dict[str | None, list[str]]
) -> Iterator[Fact]:
    operands, attributes, results = (
        operator.findall(f"arguments/argument[@category='{category}']")
        for category in ("input", "attribute", "output")
    )
    sides = {"operands": operands, "attributes": attributes, "results": results}
    names = {kind: [one.attrib["name"] for one in side] for kind, side in sides.items()}
    yield from _argument_facts(name, **names)
    for operand in operands:
        if not _is_shape(operand):
            yield _rank_fact(name, operand.attrib["name"], _ranks(operand))
        if operand.find("ctc") is not None:
            yield Fact(name, "constant", operand.attrib["name"])
    for attribute in attributes:
        choices = enums.get(attribute.get("type"), [])
        yield from (Fact(name, attribute.attrib["name"], choice) for choice in choices)
    if any(
        one.get("limit") not in _LIMITS_OF_EVERY_OPERATOR for one in operator.iter("levellimit")
    ):
        yield Fact(name, "", "has level checks of its own")
    # A mode is told by the types of its tensors, and by one that an attribute states.
    stated = (
        "acc_t" if "acc_type" in names["attributes"] else "in_t" * ("type" in names["attributes"])
    )
    modes: dict[str, Claims] = {}
    for row in operator.iter("typesupport"):
        for types in _combinations(row):
            inputs, outputs = (
                [_type_of(one, types) for one in side] for side in (operands, results)
            )
            text = _mode_text(inputs, outputs, _type_name(types[stated]) if stated else None)
            modes[text] = modes.get(text, frozenset()) | _claims(row, types.values())
    yield from _mode_facts(name, modes)


def _is_shape(argument: Element) -> bool:
    return argument.get("type") in ("shape_t", "shape_list_t")


def _ranks(argument: Element) -> range:
    if (rank := argument.find("rank")) is None:
        return _ANY_RANK
    low, high = (rank.attrib[end].replace("MAX_RANK", str(_ANY_RANK[-1])) for end in ("min", "max"))
    return range(int(low), int(high) + 1)


def _type_name(stated: str) -> str:
    name = stated.removesuffix("_t")
    return _RENAMED.get(name, name)


def _type_of(argument: Element, types: dict[str, str]) -> str:
    """Name an argument's element type in one mode, or `*` if the mode leaves it open."""
    if _is_shape(argument):
        return "shape"
    stated = argument.get("tensor-element-type", "-")
    name = _type_name(types.get(stated, stated))
    return name if name in set(DType) or stated in types else "*"


def _combinations(row: Element) -> Iterator[dict[str, str]]:
    """Yield the types by parameter, for each combination of the sets that a row binds."""
    fixed = {key: value for key, value in row.items() if key.endswith("_t")}
    sets = {
        one.attrib["name"]: [
            member
            for value in one.attrib["values"].split()
            for member in (_BLOCK_SCALED if value.endswith("_set_t") else [value])
        ]
        for one in row.iter("type_set")
    }
    bindings = {one.attrib["type"]: one for one in row.iter("type_bind")}
    derived = {
        name for name, one in bindings.items() if {"same_as", "access_elem_type"} & {*one.keys()}
    }
    free = {name: sets[one.attrib["set"]] for name, one in bindings.items() if name not in derived}
    for chosen in product(*free.values()):
        types = fixed | dict(zip(free, chosen, strict=True))
        for name in derived:
            if source := bindings[name].get("same_as"):
                types[name] = types[source]
            else:  # an element of a block-scaled tensor is read as an f32
                element = types[bindings[name].attrib["access_elem_type"]]
                types[name] = "fp32_t" if element in _BLOCK_SCALED else element
        yield types


def _claims(row: Element, types: Iterable[str]) -> Claims:
    """Return the sets of profiles and extensions of which each requires a mode."""
    dtypes = [DType(name) for name in map(_type_name, types) if name in set(DType)]
    deduced = {name for dtype in dtypes for name in dtype.extension.split("+") if name}
    stated = [frozenset(one.attrib.values()) for one in row.iter("op_profile")]
    claims = (one - {"DEDUCE-EXT"} | deduced if "DEDUCE-EXT" in one else one for one in stated)
    # Only rows of f16 and f32 deduce no extension and name no profile.
    return frozenset(one or frozenset(["PRO-FP"]) for one in claims)


def version_of(root: Element) -> Version:
    stated = root.find("version")
    version = "" if stated is None else f"{stated.get('major')}.{stated.get('minor')}"
    if version not in VERSIONS:
        raise ValueError(f"its version is {version or 'missing'}, not one of {', '.join(VERSIONS)}")
    return version


def differences(root: Element) -> Iterator[Difference]:
    version = version_of(root)
    ours, stated = set(our_facts(version)), set(stated_facts(root))
    lone = [(fact, "only ours") for fact in ours - stated]
    lone += [(fact, "only in the file") for fact in stated - ours]
    # Of an operator that one side lacks, nothing more need be said.
    missing = {fact.subject for fact, _ in lone if fact.text == "exists"}
    lines = sorted(
        (fact.subject, side, fact.kind or fact.text, fact.text)
        for fact, side in lone
        if fact.subject not in missing or fact.text == "exists"
    )
    explained = [(pattern, why) for versions, pattern, why in EXPLAINED if version in versions]

    def group(line: tuple[str, ...]) -> tuple[str, ...]:
        subject, side, kind, text = line
        whole = f"{subject}: {side}: {text}"
        return subject, side, kind, next((why for p, why in explained if re.match(p, whole)), "")

    for (subject, side, kind, reason), members in groupby(sorted(lines, key=group), group):
        texts = [text for *_, text in members]
        more = f", and {len(texts) - _MOST_LISTED} more" if len(texts) > _MOST_LISTED else ""
        label = "" if texts == [kind] else f"{kind} "
        yield Difference(
            f"{subject}: {side}: {label}{'; '.join(texts[:_MOST_LISTED])}{more}", reason
        )


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("xml", type=Path, help="the specification's tosa.xml")
    path = parser.parse_args(arguments).xml
    try:
        root = ElementTree.parse(path).getroot()
        version, found = version_of(root), list(differences(root))
    except (OSError, ElementTree.ParseError, ValueError, KeyError) as error:
        parser.error(f"{path} cannot be read as a tosa.xml: {error}")
    print(f"The records of TOSA {version} follow {REVISIONS[version].specification}.")
    for line, reason in found:
        print(f"explained: {line} ({reason})" if reason else line)
    unexplained = sum(not reason for _, reason in found)
    print(f"{len(found) - unexplained} explained differences, and {unexplained} others")
    return int(unexplained > 0)


if __name__ == "__main__":
    sys.exit(main())
