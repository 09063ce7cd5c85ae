"""The schema of `.tosa` files: the tables and enums of Arm's `tosa.fbs`, as Python data.

`binary.py` reads and writes files by it. The table of each operator's attributes follows from the
operator's record. The few operators that a file treats in a way of its own are named here.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

from tosa_harness.tosa.arguments import Attribute
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import DType

Document: TypeAlias = dict[str, Any]
IDENTIFIER = b"TOSA"


@dataclass(frozen=True)
class Enum:
    """A uint32 that a document holds by name."""

    names: tuple[str, ...]


@dataclass(frozen=True)
class Vector:
    """A field that holds any number of items of one kind."""

    item: "Kind"


Table: TypeAlias = dict[str, "Kind"]
"""The name and the kind of each field, in the order of their slots."""
Kind: TypeAlias = "str | Enum | Vector | Table"
"""A string is a `struct` format, `string`, `bytes`, or `attribute` for an operator's own table."""


def _enum(names: str) -> Enum:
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
_RENAMED = {"f16": "FP16", "f32": "FP32"}
TYPE_NAMES = {dtype: _RENAMED.get(dtype, dtype.replace("i", "int").upper()) for dtype in DType}
DTYPES = {name: dtype for dtype, name in TYPE_NAMES.items()}

FILE_SPELLING = {"NEAREST_NEIGHBOR": "NEAREST"}
"""The enum values that a file spells unlike the specification."""

COPY = "identity"
"""A file has variable *tensors*. Arm's tools read and write them with this operator."""
ALSO_ON_BOOL = ("gather", "scatter")
"""Arm's tools write these on bool in files of version 1.0, whose tables lack that mode."""
DRAFT_ATTRIBUTES: dict[str, Table] = {"CAST": {"input_unsigned": "?"}}
"""What the 1.1 draft adds to operators that had no attributes. It is read only to be refused."""


def stores_attributes_in_tensors(record: Operator) -> bool:
    """Say whether a file keeps an operator's attributes with its tensor, and not with the node."""
    return record.is_constant or record.is_variable


_KINDS: dict[str, Kind] = {
    "bool": "?",
    "int": "i",
    "ints": Vector("i"),
    "str": "string",
    "graph": "string",
    "element": "bytes",
}


def _kind(attribute: Attribute) -> Kind:
    if attribute.name == "acc_type":
        return _TYPES
    if attribute.name == "implementation_attrs":
        return "bytes"
    if attribute.choices:
        return _enum(" ".join(FILE_SPELLING.get(choice, choice) for choice in attribute.choices))
    return _KINDS[attribute.kind]


@cache
def attribute_table(op: str) -> Table:
    """Return the table for an operator's attributes, by its name in a file."""
    record = OPERATORS.get(str(op).lower())
    if op in DRAFT_ATTRIBUTES or record is None or stores_attributes_in_tensors(record):
        return DRAFT_ATTRIBUTES.get(op, {})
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
GRAPH: Table = {
    "version": {"_major": "i", "_minor": "i", "_patch": "i", "_draft": "?"},
    "regions": Vector({"name": "string", "blocks": Vector(_BLOCK)}),
}
