"""Type modes: the rows of an operator's table of supported types, with the profiles they need."""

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
_EXTENSION_OF = {
    "bf16": "EXT-BF16",
    "fp8e4m3": "EXT-FP8E4M3",
    "fp8e5m2": "EXT-FP8E5M2",
    "i4": "EXT-INT4",
    "i48": "EXT-INT16",
}


@dataclass(frozen=True)
class Mode:
    name: str
    """The row's distinct type parameters, as in `i8,i4,i32,i32`."""
    inputs: tuple[DType | None, ...]
    """One type for each operand. None leaves it to the shape rule."""
    outputs: tuple[DType | None, ...]
    acc: DType | None = None
    """The accumulator's type, or a variable's."""
    needs: tuple[frozenset[str], ...] = ()
    """Sets of profiles and extensions. Any one set is enough."""

    @property
    def output(self) -> DType:
        dtype = self.outputs[0]
        assert dtype is not None
        return dtype


@dataclass(frozen=True)
class ModeTable:
    """A signature such as `in, in, i8 -> out by acc`, and rows that fill its parameters in order.

    `*` is any type. A row's profile follows from its types, unless it ends in `@both` (either
    profile) or `@A+B` (all of these). A row that ends in `@none` is no mode of the specification,
    but shows other kinds of type on which the operator has a plain meaning.
    """

    signature: str
    rows: tuple[str, ...]

    def expand(self) -> tuple[Mode, ...]:
        return tuple(self._mode(row) for row in self.rows if not row.endswith("@none"))

    def resembles(self, mode: Mode) -> bool:
        """Say whether a mode follows the signature, and is one of the rows at other widths."""
        left, right, _ = self._slots()
        dtypes = mode.inputs + mode.outputs
        bound: dict[str, str | None] = {name: name for name in DType}
        slots = zip(left + right, dtypes, strict=True)
        return all(s == "*" or bound.setdefault(s, dtype) == dtype for s, dtype in slots) and any(
            all(map(_alike, (*row.inputs, *row.outputs, row.acc), (*dtypes, mode.acc)))
            for row in map(self._mode, self.rows)
        )

    def _slots(self) -> tuple[list[str], list[str], list[str]]:
        left, _, rest = self.signature.replace(",", " ").partition("->")
        right, _, acc = rest.partition(" by ")
        return left.split(), right.split(), acc.split()

    def _mode(self, row: str) -> Mode:
        name, _, profile = row.partition("@")
        left, right, acc = self._slots()
        fixed: dict[str, DType | None] = {"*": None, **{dtype: dtype for dtype in DType}}
        parameters = dict.fromkeys(slot for slot in left + right + acc if slot not in fixed)
        dtypes = [DType(word) for word in name.split(",") if word]
        bound = fixed | dict(zip(parameters, dtypes, strict=True))
        return Mode(
            name or "any",
            tuple(bound[slot] for slot in left),
            tuple(bound[slot] for slot in right),
            bound[acc[0]] if acc else None,
            _needs(dtypes, profile),
        )


def _alike(first: DType | None, second: DType | None) -> bool:
    return first is None or second is None or _kind(first) == _kind(second)


def _kind(dtype: DType) -> str:
    if dtype in ("bool", "shape"):
        return dtype
    # i4 and i48 do not fill their holders, so numpy's arithmetic on them has the wrong width.
    return "float" if dtype.is_float else "packed" if dtype in ("i4", "i48") else "integer"


def _needs(dtypes: list[DType], profile: str) -> tuple[frozenset[str], ...]:
    if profile == "both":
        return tuple(frozenset([name]) for name in PROFILES)
    if profile:
        return (frozenset(profile.split("+")),)
    extensions = frozenset(_EXTENSION_OF[dtype] for dtype in dtypes if dtype in _EXTENSION_OF)
    base = "PRO-FP" if any(dtype.is_float for dtype in dtypes) else "PRO-INT"
    return (extensions or frozenset([base]),)


def modes(signature: str, *rows: str) -> ModeTable:
    return ModeTable(signature, rows)


def same_type(*rows: str) -> ModeTable:
    """All operands and results have one type. The operator's record supplies the signature."""
    return ModeTable("", rows)


FLOATS = ("f16", "bf16", "f32")
FP8 = ("fp8e4m3", "fp8e5m2")
INTEGERS = ("i8", "i16", "i32")
