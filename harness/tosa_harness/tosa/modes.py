"""Type modes: the combinations of element types that an operator supports.

Each operator's page in the specification has a table of supported types. The operator's definition
in `operators/` states that table in a short notation, as a `ModeTable`, and each of its rows
becomes a `Mode`. A mode also knows the profiles and extensions that an implementation must claim
before it has to run that mode.
"""

from collections.abc import Collection
from dataclasses import dataclass

from tosa_harness.tosa.types import DType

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
class ModeTable:
    """An operator's table of supported types: a signature, and rows that fill its parameters.

    The signature `in, in, i8 -> out by acc` has three operands, one result and an accumulator. Its
    parameters are `in`, `out` and `acc`, which the row `i16,i48,i48` fills in that order. `*` is
    any type.

    A row's profile or extension follows from its types, unless the row ends in `@both` (either
    profile) or `@A+B` (all of these). A row that ends in `@none` is no mode of the specification.
    It shows another kind of type on which the operator has a plain meaning, for graphs that may go
    beyond the profiles.
    """

    signature: str
    rows: tuple[str, ...]

    def expand(self) -> tuple[Mode, ...]:
        """Return the modes that the specification lists."""
        return tuple(self._mode(row) for row in self.rows if not row.endswith("@none"))

    def resembles(self, mode: Mode) -> bool:
        """Say whether a mode follows the signature, and differs from some row only in widths.

        The validator accepts such a mode in a graph that may go beyond the profiles.
        """
        inputs, outputs, _ = self._slots()
        dtypes = mode.inputs + mode.outputs
        # A type's name in the signature stands for itself. A parameter takes the first type that it
        # meets, and must have the same one wherever else it stands.
        types_by_word: dict[str, str | None] = {name: name for name in DType}
        slots = zip(inputs + outputs, dtypes, strict=True)
        return all(
            s == "*" or types_by_word.setdefault(s, dtype) == dtype for s, dtype in slots
        ) and any(
            all(map(_same_kind, (*row.inputs, *row.outputs, row.acc), (*dtypes, mode.acc)))
            for row in map(self._mode, self.rows)
        )

    def _slots(self) -> tuple[list[str], list[str], list[str]]:
        """Split the signature into the words for the operands, results and accumulator."""
        inputs, _, rest = self.signature.replace(",", " ").partition("->")
        outputs, _, acc = rest.partition(" by ")
        return inputs.split(), outputs.split(), acc.split()

    def _mode(self, row: str) -> Mode:
        """Make the mode of one row, such as `i16,i32@EXT-INT16`, by filling in the signature."""
        name, _, profile = row.partition("@")
        inputs, outputs, acc = self._slots()
        fixed: dict[str, DType | None] = {"*": None, **{dtype: dtype for dtype in DType}}
        parameters = dict.fromkeys(slot for slot in inputs + outputs + acc if slot not in fixed)
        dtypes = [DType(word) for word in name.split(",") if word]
        types_by_word = fixed | dict(zip(parameters, dtypes, strict=True))
        return Mode(
            name or "any",
            tuple(types_by_word[slot] for slot in inputs),
            tuple(types_by_word[slot] for slot in outputs),
            types_by_word[acc[0]] if acc else None,
            _sufficient_claims(dtypes, profile),
        )


def _same_kind(first: DType | None, second: DType | None) -> bool:
    if first is None or second is None:
        return True
    # A packed type does not fill its numpy type, so numpy's arithmetic on it has the wrong width.
    return (first.kind, first.is_packed) == (second.kind, second.is_packed)


def _sufficient_claims(dtypes: list[DType], stated: str) -> tuple[frozenset[str], ...]:
    """Read what follows a row's `@`, or if nothing does, derive the claims from the row's types."""
    if stated == "both":
        return tuple(frozenset([name]) for name in PROFILES)
    if stated:
        return (frozenset(stated.split("+")),)
    extensions = frozenset(name for dtype in dtypes for name in dtype.extension.split("+") if name)
    profile = "PRO-FP" if any(dtype.is_float for dtype in dtypes) else "PRO-INT"
    return (extensions or frozenset([profile]),)


def modes(signature: str, *rows: str) -> ModeTable:
    """Make a table from a signature and rows, in the notation that `ModeTable` describes."""
    return ModeTable(signature, rows)


def same_type(*rows: str) -> ModeTable:
    """Make the table of an operator whose operands and results all have one type.

    The `operator` decorator fills in the signature, as it knows how many of each there are.
    """
    return ModeTable("", rows)


FLOATS = ("f16", "bf16", "f32")
FP8 = ("fp8e4m3", "fp8e5m2")
INTEGERS = ("i8", "i16", "i32")
