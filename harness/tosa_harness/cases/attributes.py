"""Finding the operator that a manifest names, and reading its attributes.

A manifest is a YAML file of tests. The operator's record (its `Operator` object) says which
attributes there are, and of what kind. Those whose meaning depends on the operands' types are
finished later, by `GraphBuilder`. Each `at` is the path of keys to the value being read, from which
an error gets its line.
"""

from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter, ValidationError

from tosa_harness.cases.document import ErrorAtKey, KeyPath
from tosa_harness.cases.schema import element_type
from tosa_harness.cases.tensors import read_number
from tosa_harness.tosa.arguments import REQUIRED, Attribute
from tosa_harness.tosa.lookup import operators_of
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import SPEC_NAMES, DType
from tosa_harness.tosa.versions import DEFAULT_VERSION, DRAFT, Version
from tosa_harness.wording import unknown

DRAFT_HAS_IT = f'the {DRAFT} draft allows this: write `spec: "{DRAFT}"` at the top of the manifest'
_BOOLEAN = TypeAdapter(bool)


def operator_named(name: str, at: KeyPath, version: Version = DEFAULT_VERSION) -> Operator:
    """Return an operator's record. Its name may be in capitals, and may start with `tosa.`."""
    op = name.lower().removeprefix("tosa.")
    if record := operators_of(version).get(op):
        return record
    if op in operators_of(DRAFT):
        raise ErrorAtKey(at, f"TOSA {version} has no operator {op}; {DRAFT_HAS_IT}")
    raise ErrorAtKey(at, unknown("operator", name, operators_of(version)))


def read_attributes(record: Operator, written: Mapping[str, Any], at: KeyPath) -> dict[str, Any]:
    """Fill in defaults, and read the plain attributes.

    Tensors, regions and numbers of the operands' type come back as they were written.
    """
    for name in written:
        if name not in record.attributes:
            is_operand = any(operand.name == name for operand in record.operands)
            raise ErrorAtKey(
                (*at, name),
                f"{name!r} is an operand of {record.name}: put it under `inputs`"
                if is_operand
                else unknown(f"attribute of {record.name}:", name, record.attributes),
            )
    attrs = {}
    for name, attribute in record.attributes.items():
        if name in written:
            attrs[name] = _read(attribute, written[name], (*at, name))
        elif attribute.default is REQUIRED:
            raise ErrorAtKey(at, f"{record.name} needs the attribute {name!r}")
        else:
            attrs[name] = attribute.default
    return attrs


def _read(attribute: Attribute, value: Any, at: KeyPath) -> Any:
    match attribute.kind:
        case "int":
            return read_number(value, at, DType.I32)
        case "ints":
            if not isinstance(value, list):
                raise ErrorAtKey(at, f"{attribute.name} takes a list of integers, not {value!r}")
            return tuple(read_number(item, at, DType.I32) for item in value)
        case "bool":
            try:
                return _BOOLEAN.validate_python(value)
            except ValidationError:
                raise ErrorAtKey(
                    at, f"{attribute.name} takes true or false, not {value!r}"
                ) from None
        case "enum":
            return _choice(attribute, str(value), at)
        case "str":
            return str(value)
    return value


def _choice(attribute: Attribute, word: str, at: KeyPath) -> str:
    """Return the enum value that a word means, capitals or not. `f32` stands for `FP32` too."""
    # `NEAREST` is how `.tosa` files spell this value.
    name = {"NEAREST": "NEAREST_NEIGHBOR"}.get(word.upper(), word.upper())
    if name not in attribute.choices:
        try:
            # The word may be an element type, as for `acc_type`, which the specification spells its
            # own way.
            name = SPEC_NAMES.get(element_type(word), name)
        except ValueError:
            name = word
    if name not in attribute.choices:
        raise ErrorAtKey(at, unknown(attribute.name, word, attribute.choices))
    return name
