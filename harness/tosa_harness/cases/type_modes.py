"""An operator's type modes, in the form in which manifests name them and templates read them.

A manifest is a YAML file of tests, whose values may be jinja2 templates. A type mode is one row of
an operator's table of supported types in the specification. Its label joins the row's distinct type
parameters with hyphens: `f32` for ADD, or `i8-i32` for MATMUL.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache

from tosa_harness.cases.schema import element_type
from tosa_harness.tosa.lookup import operators_of
from tosa_harness.tosa.modes import Mode
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import DType
from tosa_harness.tosa.versions import DEFAULT_VERSION
from tosa_harness.wording import unknown


class TypeMode(dict[str, DType | None]):
    """The element type of each operand and result by name, and the accumulator's under `acc`.

    A mode prints as its label, and equals both that label and the type of the operator's data. So
    `where: dtype != 'f16'` does what it says, whether `dtype` is a mode or a plain type.
    """

    def __init__(self, record: Operator, mode: Mode) -> None:
        operands = (operand.name for operand in record.operands)
        super().__init__(zip(operands, mode.inputs, strict=True))
        self.update(zip(record.results, mode.outputs, strict=True), acc=mode.acc)
        self.label = mode.name.replace(",", "-")
        # The data is the first operand, or the second if the first is a condition, as in SELECT.
        self.data_type = list(self.values())[record.has_condition]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            return other in (self.label, self.data_type)
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __str__(self) -> str:
        return self.label


@cache
def modes_of(record: Operator) -> dict[str, TypeMode]:
    """Return an operator's type modes by label."""
    modes = (TypeMode(record, mode) for mode in record.modes)
    return {mode.label: mode for mode in modes}


def new_modes_of(record: Operator) -> dict[str, TypeMode]:
    """Return those of an operator's type modes that TOSA 1.0 lacks."""
    earlier = operators_of(DEFAULT_VERSION).get(record.name)
    known = list(modes_of(earlier).values()) if earlier else []
    return {label: mode for label, mode in modes_of(record).items() if mode not in known}


def modes_named(record: Operator, names: Iterable[str]) -> dict[str, TypeMode]:
    """Return the modes that have one of these labels, or whose data has one of these types."""
    found: dict[str, TypeMode] = {}
    for name in names:
        # A type may be spelt in several ways, such as `float32`. A label is no type, and stays.
        with suppress(ValueError):
            name = element_type(name)
        matching = {label: mode for label, mode in modes_of(record).items() if mode == name}
        if not matching:
            raise ValueError(unknown(f"type mode of {record.name}:", name, modes_of(record)))
        found |= matching
    return found


def one_mode(
    record: Operator, given: str | Mapping[str, DType | None]
) -> Mapping[str, DType | None]:
    """Return the single mode that a label, a type or a mapping stands for."""
    if not isinstance(given, str):
        names = (*(operand.name for operand in record.operands), *record.results)
        if missing := [name for name in names if not given.get(name)]:
            raise ValueError(f"the type mode gives no type for {missing[0]!r} of {record.name}")
        return given
    matching = modes_named(record, [given])
    if given not in matching and len(matching) > 1:
        raise ValueError(f"{record.name} has several modes for {given}: {', '.join(matching)}")
    # Going round again makes the check above, that the mode has a type for every tensor.
    return one_mode(record, matching.get(given) or next(iter(matching.values())))
