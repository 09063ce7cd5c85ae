"""Type modes: the combinations of element types that an operator supports.

Each operator's page in the specification has a table of supported types. The operator's definition
in `operators/` states that table in a short notation, as a `ModeTable`, and each of its rows
becomes a `Mode`. A mode also knows the profiles and extensions that an implementation must claim
before it has to run that mode.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Self

from tosa_harness.tosa.types import DType
from tosa_harness.tosa.versions import DEFAULT_VERSION, DRAFT, Version, is_at_least

PROFILES = ("PRO-INT", "PRO-FP")
EXTENSIONS = (
    "EXT-BF16",
    "EXT-CONTROLFLOW",
    "EXT-DOUBLEROUND",
    "EXT-DYNAMIC",
    "EXT-FFT",
    "EXT-FP8E4M3",
    "EXT-FP8E5M2",
    "EXT-INEXACTROUND",
    "EXT-INT16",
    "EXT-INT4",
    "EXT-VARIABLE",
)
"""The extensions of the released version."""
DRAFT_EXTENSIONS = (
    "EXT-ARGMIN",
    "EXT-INT64",
    "EXT-MX-COMMON",
    "EXT-MX-FP4E2M1",
    "EXT-MX-FP6E2M3",
    "EXT-MX-FP6E3M2",
    "EXT-MX-FP8E4M3",
    "EXT-MX-FP8E5M2",
    "EXT-MX-INT8",
    "EXT-MXFP-CONV",
    "EXT-SHAPE",
)
"""The extensions that the draft adds."""


def extensions_of(version: Version) -> tuple[str, ...]:
    """List the extensions that one version of the specification has."""
    return EXTENSIONS + DRAFT_EXTENSIONS if version == DRAFT else EXTENSIONS


@dataclass(frozen=True)
class Mode:
    """One row of an operator's table of supported types."""

    name: str
    """The row's distinct type parameters, as in `i8,i4,i32,i32`."""
    inputs: tuple[DType | None, ...]
    """One type for each operand. Where it is None, the operator's shape rule checks the type."""
    outputs: tuple[DType | None, ...]
    acc: DType | None = None
    """The accumulator's type, or for VARIABLE the type that it declares."""
    sufficient_claims: tuple[frozenset[str], ...] = ()
    """Sets of profiles and extensions. An implementation that has any one set runs this mode."""
    since: Version = DEFAULT_VERSION
    """The first version whose table has a row with these types."""

    def has_types_of(self, other: "Mode") -> bool:
        return (self.inputs, self.outputs, self.acc) == (other.inputs, other.outputs, other.acc)

    def is_required_by(self, claimed: Collection[str]) -> bool:
        """Say whether an implementation with these profiles and extensions must run this mode."""
        return any(claims.issubset(claimed) for claims in self.sufficient_claims)

    @property
    def output(self) -> DType:
        """The type of the first result."""
        dtype = self.outputs[0]
        assert dtype is not None
        return dtype


@dataclass(frozen=True)
class Row:
    """One row of a `ModeTable` as it is written. With sets of types, it stands for many modes."""

    text: str
    signature: str = ""
    """The signature that the row fills, if that is not the table's."""
    since: Version = DEFAULT_VERSION

    @property
    def is_listed(self) -> bool:
        """Whether the specification has the row."""
        return not self.text.endswith(("@none", "@arm"))


@dataclass(frozen=True)
class ModeTable:
    """An operator's table of supported types: a signature, and rows that fill its parameters.

    The signature `in, in, i8 -> out by acc` has three operands, one result and an accumulator. Its
    parameters are `in`, `out` and `acc`, which the row `i16,i48,i48` fills in that order. `*` is
    any type, and `in.trait` is the type that this attribute of `in`'s `DType` names. A row may give
    a set of types for a parameter, as in `f16|bf16,i32|i64`, and then has every combination.

    A row's profile or extension follows from its types, unless the row ends in `@A+B` (all of
    these) or `@A|B` (either). There, `both` is either profile, and `DEDUCE-EXT` the extensions of
    the row's types. Rows with the same types make one mode, which the claims of any of them
    require. A row that ends in `@none` is no mode of the specification. It shows another kind of
    type on which the operator has a plain meaning, for graphs that may go beyond the profiles.
    `@arm` says the same of a row that Arm's generator uses as if the released version had it.
    """

    signature: str
    rows: tuple[Row, ...]

    def in_draft(self, *rows: str, signature: str = "") -> Self:
        """Add rows that only the draft has. They may fill a signature of their own."""
        return replace(self, rows=(*self.rows, *(Row(text, signature, DRAFT) for text in rows)))

    def of_version(self, version: Version) -> Self:
        """Return the table without the rows of later versions."""
        return replace(self, rows=tuple(r for r in self.rows if is_at_least(version, r.since)))

    def expand(self) -> tuple[Mode, ...]:
        """Return the modes that the specification lists."""
        by_types: dict[object, Mode] = {}
        for mode in self._modes(row for row in self.rows if row.is_listed):
            key = (mode.inputs, mode.outputs, mode.acc)
            if first := by_types.get(key):
                claims = dict.fromkeys(first.sufficient_claims + mode.sufficient_claims)
                by_types[key] = replace(first, sufficient_claims=tuple(claims))
            else:
                by_types[key] = mode
        return tuple(by_types.values())

    def added_by_arm(self) -> list[Mode]:
        """Return the modes of the rows that end in `@arm`."""
        return self._modes(row for row in self.rows if row.text.endswith("@arm"))

    def resembles(self, mode: Mode) -> bool:
        """Say whether a mode follows some row's signature, and differs from it only in widths.

        The validator accepts such a mode in a graph that may go beyond the profiles.
        """
        dtypes = (*mode.inputs, *mode.outputs, mode.acc)
        return any(
            all(map(_same_kind, (*listed.inputs, *listed.outputs, listed.acc), dtypes))
            for listed in self._modes(
                row for row in self.rows if _follows(mode, row.signature or self.signature)
            )
        )

    def _modes(self, rows: Iterable[Row]) -> list[Mode]:
        return [mode for row in rows for mode in _modes_of(row, row.signature or self.signature)]


def _slots(signature: str) -> tuple[list[str], list[str], list[str]]:
    """Split a signature into the words for the operands, results and accumulator."""
    inputs, _, rest = signature.replace(",", " ").partition("->")
    outputs, _, acc = rest.partition(" by ")
    return inputs.split(), outputs.split(), acc.split()


_FIXED_SLOTS: dict[str, DType | None] = {"*": None, **{dtype: dtype for dtype in DType}}


def _type_in(slot: str, types_by_word: Mapping[str, DType | None]) -> DType | None:
    word, _, trait = slot.partition(".")
    return DType(getattr(types_by_word[word], trait)) if trait else types_by_word[word]


def _follows(mode: Mode, signature: str) -> bool:
    """Say whether each parameter of a signature has one type wherever it stands in a mode."""
    inputs, outputs, _ = _slots(signature)
    slots = list(zip(inputs + outputs, mode.inputs + mode.outputs, strict=True))
    # A type's name in the signature stands for itself.
    types_by_word = dict(slots) | _FIXED_SLOTS
    return all(slot == "*" or _type_in(slot, types_by_word) == dtype for slot, dtype in slots)


@cache
def _modes_of(row: Row, signature: str) -> list[Mode]:
    """Make the modes of one row, such as `i16,i32@EXT-INT16`, by filling in the signature."""
    sets, _, claims = row.text.partition("@")
    inputs, outputs, acc = _slots(signature)
    words = (slot.partition(".")[0] for slot in inputs + outputs + acc)
    parameters = dict.fromkeys(word for word in words if word not in _FIXED_SLOTS)
    found = []
    for dtypes in product(*(map(DType, one.split("|")) for one in sets.split(",") if one)):
        types_by_word = _FIXED_SLOTS | dict(zip(parameters, dtypes, strict=True))
        found.append(
            Mode(
                ",".join(dtypes) or "any",
                tuple(_type_in(slot, types_by_word) for slot in inputs),
                tuple(_type_in(slot, types_by_word) for slot in outputs),
                types_by_word[acc[0]] if acc else None,
                _sufficient_claims(dtypes, claims),
                row.since,
            )
        )
    return found


def _same_kind(first: DType | None, second: DType | None) -> bool:
    if first is None or second is None:
        return True
    # A packed type does not fill its numpy type, so numpy's arithmetic on it has the wrong width.
    return (first.kind, first.is_packed) == (second.kind, second.is_packed)


def _sufficient_claims(dtypes: Sequence[DType], stated: str) -> tuple[frozenset[str], ...]:
    """Read what follows a row's `@`, or if nothing does, derive the claims from the row's types."""
    deduced = {name for dtype in dtypes if dtype.extension for name in dtype.extension.split("+")}
    if not stated:
        profile = "PRO-FP" if any(dtype.is_float for dtype in dtypes) else "PRO-INT"
        return (frozenset(deduced or [profile]),)
    choices = (one.replace("both", profile) for one in stated.split("|") for profile in PROFILES)
    claims = (frozenset(one.split("+")) for one in dict.fromkeys(choices))
    return tuple(one - {"DEDUCE-EXT"} | deduced if "DEDUCE-EXT" in one else one for one in claims)


def modes(signature: str, *rows: str) -> ModeTable:
    """Make a table from a signature and rows, in the notation that `ModeTable` describes."""
    return ModeTable(signature, tuple(map(Row, rows)))


def same_type(*rows: str) -> ModeTable:
    """Make the table of an operator whose operands and results all have one type.

    The `operator` decorator fills in the signature, as it knows how many of each there are.
    """
    return modes("", *rows)


def any_of(*dtypes: str) -> str:
    """Write a set of types, for one parameter of a row."""
    return "|".join(dtypes)


FLOATS = ("f16", "bf16", "f32")
FP8 = ("fp8e4m3", "fp8e5m2")
BLOCK_SCALED = tuple(dtype.value for dtype in DType if dtype.is_block_scaled)
MICROSCALING = ("fp4e2m1", "fp6e2m3", "fp6e3m2", "mxint8", "fp8ue8m0")
"""The types that are of use only as the values or the scales of blocks."""
INTEGERS = ("i8", "i16", "i32")
