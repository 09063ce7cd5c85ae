"""How MLIR spells TOSA's types, strings, numbers and tensors, for the reader and the writer.

The tables serve both directions. The functions write text, and `values.py` reads it.
"""

import math
import re

import numpy as np

from tosa_harness.tosa import microscaling
from tosa_harness.tosa.graph import Axes
from tosa_harness.tosa.types import DType, Tensor, TensorType, round_to, unsigned
from tosa_harness.tosa.versions import DEFAULT_VERSION, DRAFT

LLVM = 22
"""The release of LLVM for which text is written by default. Later ones, as in IREE, read it too."""
OLDEST_LLVM = 21
"""The first release whose dialect is TOSA 1.0."""

ELEMENT_TYPES = {dtype: str(dtype) for dtype in DType} | {
    DType.BOOL: "i1",
    DType.FP8E4M3: "f8E4M3FN",
    DType.FP8E5M2: "f8E5M2",
    DType.FP6E2M3: "f6E2M3FN",
    DType.FP6E3M2: "f6E3M2FN",
    DType.FP4E2M1: "f4E2M1FN",
    DType.FP8UE8M0: "f8E8M0FNU",
    DType.MXINT8: "!tosa.mxint8",
    DType.SHAPE: "index",
}
_BLOCK_SCALED = "!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:{}>"
ELEMENT_TYPES |= {
    dtype: _BLOCK_SCALED.format(ELEMENT_TYPES[values])
    for values, dtype in microscaling.BLOCK_SCALED_TYPES.items()
}
DTYPES = {text: dtype for dtype, text in ELEMENT_TYPES.items()} | {
    # `tosa-opt` is of a later LLVM than IREE, in which this type is a builtin one.
    "mxi8": DType.MXINT8,
    _BLOCK_SCALED.format("mxi8"): DType.BS32_MXINT8,
}
VERSION_NAMES = {DEFAULT_VERSION: "1.0", DRAFT: "1.1.draft"}
TARGET_ATTRIBUTE = "tosa.target_env"
"""The attribute of a module that states its version, and the extensions that it may use."""
VERSION_ATTRIBUTE = "tosa.specification_version"
"""Our own attribute for one function's version, as functions of several may share a module."""
_NAN_SCALE = "0x7FF8000000000000"
"""MLIR reads a scale's bits as those of an fp64, though it prints them as the scale's own."""
NAME_ATTRIBUTE = "ml_program.identifier"
"""Carries the name of a function's argument or result."""

RETURN_AS_IS = "identity"
"""The operator that the reader adds where a function returns an argument, or one value twice.

Each output of a graph must be the result of a node of its own.
"""
ALL_CHECKS_HOLD = "logical_and"
"""A branch may hold several checks. In a graph, this operator joins them into one result."""
FLIP_BITS = "bitwise_xor"
"""The operator with which the reader turns unsigned integers into signed ones of the same order."""

MOST_LISTED = 256
"""The most elements that are written as a list. More are written as a hexadecimal string."""

_NEEDS_ESCAPE = re.compile(rb'[^ -~]|["\\]')


def quoted(text: str) -> str:
    """Spell text as a string literal."""
    raw = text.encode(errors="surrogateescape")
    escaped = _NEEDS_ESCAPE.sub(lambda found: rb"\%02X" % ord(found[0]), raw)
    return f'"{escaped.decode()}"'


def symbol(name: str) -> str:
    return "@" + (name if re.fullmatch(r"[A-Za-z_][\w$.]*", name, re.ASCII) else quoted(name))


def tensor_type(type_: TensorType, dynamic: Axes = ()) -> str:
    """Spell a tensor's type, with `?` for the size of each axis in `dynamic`."""
    sizes = ("?x" if axis in dynamic else f"{size}x" for axis, size in enumerate(type_.shape))
    return f"tensor<{''.join(sizes)}{ELEMENT_TYPES[type_.dtype]}>"


def value_type(type_: TensorType, dynamic: Axes = ()) -> str:
    """Spell the type of an operand or a result, which may be a shape."""
    return f"!tosa.shape<{type_.size}>" if type_.dtype == "shape" else tensor_type(type_, dynamic)


def number(dtype: DType, value: float) -> str:
    """Spell a number of an element type, without the type."""
    if dtype == "bool":
        return "true" if value else "false"
    if not dtype.is_float:
        return str(int(value))
    return _float(round_to(dtype, np.asarray(value, np.float64)))


def _float(scalar: Tensor) -> str:
    value = float(scalar)
    if not math.isfinite(value):
        # MLIR has no word for an infinity or a NaN, and takes their bits in hex.
        return f"0x{int(unsigned(scalar)):X}"
    # Nine digits tell every f32 apart. MLIR wants a point in each float.
    digits, _, exponent = f"{value:.9g}".partition("e")
    return digits + ("" if "." in digits else ".0") + (exponent and f"e{exponent}")


def dense(dtype: DType, values: Tensor) -> str:
    """Spell a tensor as an attribute, with its type."""
    values = np.asarray(values, dtype.numpy)
    if dtype.is_block_scaled:
        return _block_scaled(dtype, values)
    return f"dense<{_elements(dtype, values)}> : {tensor_type(TensorType(dtype, values.shape))}"


def _block_scaled(dtype: DType, codes: Tensor) -> str:
    """Spell a block-scaled constant, whose scales MLIR lists within its element type."""
    values, scales = microscaling.split(dtype, codes)
    numbers = microscaling.decode(microscaling.SCALE_TYPE, scales).ravel()
    listed = ", ".join(_NAN_SCALE if np.isnan(one) else f"{one:.17e}" for one in numbers)
    type_ = tensor_type(TensorType(dtype, codes.shape)).removesuffix(">>")
    return f"dense<{_hexadecimal(dtype.value_type, values)}> : {type_}, {{{listed}}}>>"


def _elements(dtype: DType, values: Tensor) -> str:
    """Spell what stands between the brackets of `dense<...>`: one value, lists, or a string."""
    bits = unsigned(values.ravel())
    if not bits.size:
        return ""
    if dtype.is_coded:  # MLIR has no literal for an mxint8
        return _hexadecimal(dtype, values)
    if (bits == bits[0]).all():
        return _nested(dtype, values.ravel()[:1].reshape(()))
    # Bools are always listed: releases of MLIR disagree on whether a string packs them into bits.
    if values.size <= MOST_LISTED or dtype == "bool":
        return _nested(dtype, values)
    return _hexadecimal(dtype, values)


def _hexadecimal(dtype: DType, values: Tensor) -> str:
    bits = unsigned(values.ravel())
    if dtype.bits == 4:
        bits = bits & 0xF
    # Each element keeps only as many whole bytes as its bits need.
    stored = bits.view(np.uint8).reshape(values.size, -1)[:, : -(-dtype.bits // 8)]
    return f'"0x{stored.tobytes().hex().upper()}"'


def _nested(dtype: DType, values: Tensor) -> str:
    if not dtype.is_float:
        return str(values.tolist()).lower()
    if not values.ndim:
        return _float(values)
    return f"[{', '.join(_nested(dtype, values[row, ...]) for row in range(len(values)))}]"
