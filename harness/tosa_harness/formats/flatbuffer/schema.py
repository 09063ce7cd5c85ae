"""The schema of `.tosa` files: the tables and enums of Arm's `tosa.fbs`, as Python data.

`binary.py` reads and writes files by it. It mirrors the `tosa.fbs` of tosa-tools 2026.11, which is
for TOSA 1.0 and the draft of 1.1.

Order matters throughout. A name's position in an `Enum` is the number that a file stores, and a
field's position in a `Table` is its flatbuffer slot.

The table of each operator's attributes is derived from the operator's *record*, the `Operator`
object that defines it. The few operators that a file treats in a way of its own are named here.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

from tosa_harness.tosa.arguments import Attribute
from tosa_harness.tosa.lookup import operators_of
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import DType
from tosa_harness.tosa.versions import DEFAULT_VERSION, DRAFT

Document: TypeAlias = dict[str, Any]
"""A table's contents, by field name, as in the JSON that `flatc` makes of a file."""
IDENTIFIER = b"TOSA"
FILE_VERSIONS: dict[str, Document] = {
    DEFAULT_VERSION: {"_major": 1, "_minor": 0, "_patch": 2, "_draft": False},
    DRAFT: {"_major": 1, "_minor": 1, "_patch": 0, "_draft": True},
}
"""What a file that we write states for each version. A reader heeds only the first two numbers."""
BLOCK_SCALED_FEATURE, UNSIGNED_CAST_FEATURE = 1 << 1, 1 << 2
"""The bits of `compatibility.features`. Each marks a field that an older reader would overlook."""
FEATURES_BY_ATTRIBUTE = {("cast", "input_unsigned"): UNSIGNED_CAST_FEATURE}
"""The bit that a file sets where an operator has such an attribute, and it is true."""
OLDEST_READER_OF_FEATURES: Document = {"_major": 2026, "_minor": 8, "_micro": 0, "_modifier": ""}


@dataclass(frozen=True)
class Enum:
    """A field stored as a uint32, which is an index into `names`. A `Document` has the name."""

    names: tuple[str, ...]


@dataclass(frozen=True)
class Vector:
    """A field that holds any number of items of one kind."""

    item: "Kind"


Table: TypeAlias = dict[str, "Kind"]
"""The name and the kind of each field, in the order of their slots."""
Kind: TypeAlias = "str | Enum | Vector | Table"
"""The type of a field. Where it is a Python `str`, it is one of these:

- a `struct` format for a scalar, such as `"i"` for an int32 or `"?"` for a bool;

- `"string"` for text, or `"bytes"` for a vector of bytes;

- `"attribute"` for an operator's attributes, whose table `attribute_table` gives.
"""


def _enum(names: str) -> Enum:
    """Make an enum of names that are separated by spaces. Number 0 is always `UNKNOWN`."""
    return Enum(("UNKNOWN", *names.split()))


OPS = _enum("""
    ARGMAX AVG_POOL2D CONV2D CONV3D DEPTHWISE_CONV2D FFT2D MATMUL MAX_POOL2D RFFT2D TRANSPOSE_CONV2D
    CLAMP ERF SIGMOID TANH ADD ARITHMETIC_RIGHT_SHIFT BITWISE_AND BITWISE_OR BITWISE_XOR INTDIV
    LOGICAL_AND LOGICAL_LEFT_SHIFT LOGICAL_RIGHT_SHIFT LOGICAL_OR LOGICAL_XOR MAXIMUM MINIMUM MUL
    POW SUB TABLE ABS BITWISE_NOT CEIL CLZ COS EXP FLOOR LOG LOGICAL_NOT NEGATE RECIPROCAL RSQRT SIN
    SELECT EQUAL GREATER GREATER_EQUAL REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PRODUCT
    REDUCE_SUM CONCAT PAD RESHAPE REVERSE SLICE TILE TRANSPOSE GATHER SCATTER RESIZE CAST RESCALE
    CONST IDENTITY CUSTOM COND_IF WHILE_LOOP VARIABLE VARIABLE_WRITE VARIABLE_READ CONST_SHAPE
    MATMUL_T_BLOCK_SCALED CAST_FROM_BLOCK_SCALED CAST_TO_BLOCK_SCALED DIM CONCAT_SHAPE ADD_SHAPE
    SUB_SHAPE MUL_SHAPE SLICE_SHAPE EXP2_SHAPE LOG2_CEIL_SHAPE LOG2_FLOOR_SHAPE MAX_SHAPE MIN_SHAPE
    MOD_SHAPE DIV_CEIL_SHAPE DIV_FLOOR_SHAPE ASSERT_EQUAL_SHAPE CONV2D_BLOCK_SCALED
    MAX_POOL2D_ADAPTIVE AVG_POOL2D_ADAPTIVE RESHAPE_BLOCK_SCALED ROW_GATHER_BLOCK_SCALED ROW_GATHER
    MATMUL_T ARGMIN
""")
_TYPES = _enum("""
    BOOL INT4 INT8 INT16 INT32 INT48 FP32 FP16 BF16 SHAPE FP8E4M3 FP8E5M2
    FP6E2M3 FP6E3M2 FP4E2M1 FP8UE8M0 INT64 MXINT8
""")
_RENAMED = {"f16": "FP16", "f32": "FP32"} | {f"i{n}": f"INT{n}" for n in (4, 8, 16, 32, 48, 64)}
TYPE_NAMES = {dtype: _RENAMED.get(dtype, dtype.value_type.upper()) for dtype in DType}
"""The name that a file gives each element type, or its values. `DTYPES` is the reverse."""
DTYPES = {name: dtype for dtype, name in TYPE_NAMES.items() if not dtype.is_block_scaled}
BLOCK_SCALING: Document = {"scale_type": "FP8UE8M0", "block_shape": "BLOCK_SHAPE_32"}
"""The further fields that make a tensor block-scaled."""
DATA_FIELDS = ("data", "scale_data")
"""The fields that hold a constant's values and, if it is block-scaled, its scales."""


def _sizes(prefix: str) -> Enum:
    """Make an enum whose numbers are sizes. It names invalid ones too, to keep them."""
    return _enum(" ".join(f"{prefix}_{size}" for size in range(1, 33)))


FILE_SPELLING = {"NEAREST_NEIGHBOR": "NEAREST"}
"""The enum values that a file spells unlike the specification."""

VARIABLE_ACCESS_OP = "identity"
"""The operator with which Arm's tools read and write a variable.

In a file, a variable is a tensor marked `variable`, which this operator copies from or to.
"""
OPS_WRITTEN_ON_BOOL = ("gather", "scatter")
"""Operators that TOSA 1.0 does not define on bool, but that Arm's tools write so in 1.0 files.

The reader accepts such a graph as one that goes beyond the specification's types.
"""


def stores_attributes_in_tensors(record: Operator) -> bool:
    """Say whether a file keeps an operator's attributes with its tensor, and not with the node."""
    return record.is_constant or record.is_variable


_KINDS: dict[str, Kind] = {
    "bool": "?",
    "int": "i",
    "ints": Vector("i"),
    "str": "string",
    # A region is given by its name.
    "graph": "string",
    # A number of the operand's element type, such as CLAMP's `min_val`, is stored as its bytes.
    "element": "bytes",
}


def _kind(attribute: Attribute) -> Kind:
    """Return how a file stores an attribute. `acc_type` uses the enum of all element types."""
    if attribute.name == "acc_type":
        return _TYPES
    if attribute.name == "implementation_attrs":
        return "bytes"
    if attribute.name == "block_size":
        return _sizes("BLOCK_SIZE")
    if attribute.choices:
        return _enum(" ".join(FILE_SPELLING.get(choice, choice) for choice in attribute.choices))
    return _KINDS[attribute.kind]


@cache
def attribute_table(op: str) -> Table:
    """Return the table for an operator's attributes, by its name in a file.

    The draft only adds attributes, so its tables serve every version.
    """
    record = operators_of(DRAFT).get(str(op).lower())
    if record is None or stores_attributes_in_tensors(record):
        return {}
    # The fields are in the specification's order, but `acc_type` comes last.
    attributes = sorted(record.attributes.values(), key=lambda a: a.name == "acc_type")
    return {attribute.name: _kind(attribute) for attribute in attributes}


_NAMES = Vector("string")
_TENSOR: Table = {
    "name": "string",
    "shape": Vector("i"),
    "type": _TYPES,
    "data": "bytes",
    "variable": "?",
    "is_unranked": "?",
    "variable_name": "string",
    "offset": "Q",
    "size": "Q",
    "scale_type": _TYPES,
    "scale_data": "bytes",
    "block_shape": _sizes("BLOCK_SHAPE"),
    "scale_offset": "Q",
    "scale_size": "Q",
}
_OPERATOR: Table = {
    "op": OPS,
    "attribute_type": "B",
    "attribute": "attribute",
    "inputs": _NAMES,
    "outputs": _NAMES,
    "location": {"text": "string"},
}
_BLOCK: Table = {
    "name": "string",
    "operators": Vector(_OPERATOR),
    "tensors": Vector(_TENSOR),
    "inputs": _NAMES,
    "outputs": _NAMES,
    "shapes": Vector({"name": "string", "rank": "I", "data": "bytes"}),
}
_RELEASE: Table = {"_major": "i", "_minor": "i", "_micro": "i", "_modifier": "string"}
GRAPH: Table = {
    "version": {"_major": "i", "_minor": "i", "_patch": "i", "_draft": "?"},
    "regions": Vector({"name": "string", "blocks": Vector(_BLOCK)}),
    "software_version": _RELEASE,
    "compatibility": {"min_reader_version": _RELEASE, "features": "Q"},
}
"""The root table of a file."""
