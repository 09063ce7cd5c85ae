"""Turning the text of MLIR's types, numbers and tensors into our types and numpy arrays.

`scanner.py` leaves these as text, so that only what a test needs is converted. Every fault is a
`ValueError`, to which the caller adds the operation and its line.
"""

import math
import re
from binascii import unhexlify
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from tosa_harness.formats.limits import sized
from tosa_harness.formats.mlir.module import Module
from tosa_harness.formats.mlir.scanner import ALIAS, Elements, Number
from tosa_harness.formats.mlir.spelling import DTYPES, ELEMENT_TYPES
from tosa_harness.tosa import microscaling
from tosa_harness.tosa.arguments import Attribute
from tosa_harness.tosa.graph import Axes
from tosa_harness.tosa.types import SPEC_TYPES, DType, Shape, Tensor, TensorType, round_to

_ENUM_TYPES = {ELEMENT_TYPES[dtype]: name for name, dtype in SPEC_TYPES.items()}
_TENSOR = re.compile(r"(?:tensor|memref)<\s*((?:(?:\d+|[?*])\s*x\s*)*+)(.*)>", re.DOTALL)
_SHAPE = re.compile(r"!tosa\.shape<\s*(\d+)\s*>")
_INTEGER = re.compile(r"(?:!quant\.\w+<\s*(?=.*:))?(u|ui|si|i)(\d+)\b", re.DOTALL)
"""An integer's sign and width, as in `ui8`, or in `!quant.uniform<i8:f32, 0.5>`."""
_SCALES = re.compile(r",\s*\{([^}]*)\}")
"""The scales that a block-scaled constant lists within its element type."""
_TYPE_OF_VALUE = re.compile(rb":\s*[\w!.]+")
_ONLY_STRUCTURE = bytes(set(range(256)) - set(b"[],"))
"""The bytes to delete from nested lists so that only their brackets and commas remain."""
_STRUCTURE_TO_SPACES = bytes.maketrans(b"[],", b"   ")
_OPENING_QUOTE = re.compile(r'\s*"(?:0x)?')
_BYTES_AT_ONCE = 1 << 16
_TRUTH = {b"true": 1, b"false": 0}


@dataclass(frozen=True)
class Declared:
    """A type as MLIR states it, which may leave open more than a `TensorType` can.

    In `shape`, None is a dynamic dimension. A `shape` of None is an unknown rank.
    """

    dtype: DType
    shape: tuple[int | None, ...] | None
    unsigned: bool = False

    @classmethod
    def of(cls, tensor_type: TensorType, dynamic: Axes = ()) -> "Declared":
        """Declare a tensor type, leaving the sizes of the axes in `dynamic` open."""
        sizes = (None if axis in dynamic else n for axis, n in enumerate(tensor_type.shape))
        return cls(tensor_type.dtype, tuple(sizes))

    @property
    def static(self) -> TensorType | None:
        """The tensor type, if every dimension is stated."""
        if self.shape is None or None in self.shape:
            return None
        return sized(self.dtype, tuple(size or 0 for size in self.shape))

    def dynamic_axes(self, tensor_type: TensorType) -> Axes:
        """Return the axes of a tensor of this declaration whose sizes it leaves open."""
        if self.shape is None:
            return tuple(range(len(tensor_type.shape)))
        return tuple(axis for axis, size in enumerate(self.shape) if size is None)

    def admits(self, tensor_type: TensorType) -> bool:
        """Say whether a tensor of this type fits the declaration."""
        wanted = tensor_type.shape if self.shape is None else self.shape
        return (tensor_type.dtype, len(tensor_type.shape)) == (self.dtype, len(wanted)) and all(
            size in (None, actual) for size, actual in zip(wanted, tensor_type.shape, strict=True)
        )

    def __str__(self) -> str:
        sizes = ["*"] if self.shape is None else ["?" if n is None else n for n in self.shape]
        return f"{'u' * self.unsigned}{self.dtype}[{','.join(map(str, sizes))}]"


def declared(module: Module, text: str) -> Declared:
    """Read a type. A quantised element is the integer that stores it, and a scalar has rank 0."""
    if rank := _SHAPE.fullmatch(text):
        return Declared(DType.SHAPE, (int(rank[1]),))
    tensor = _TENSOR.fullmatch(text)
    sizes, element = (tensor[1], tensor[2].strip()) if tensor else ("", text)
    element = module.aliases.get(element, element)
    if element.startswith("!tosa.block_scaled"):
        element = "".join(_SCALES.sub("", element).split())
    return _declared(sizes, element)


@lru_cache(maxsize=1024)
def _declared(sizes: str, element: str) -> Declared:
    integer = _INTEGER.match(element)
    dtype = DTYPES.get(f"i{integer[2]}" if integer else element)
    if dtype is None:
        raise ValueError(f"TOSA has no type {element[:60]}")
    listed = sizes.replace("x", " ").split()
    shape = None if "*" in listed else tuple(None if n == "?" else int(n) for n in listed)
    return Declared(dtype, shape, bool(integer and integer[1][0] == "u"))


def tensor(module: Module, attribute: Any) -> tuple[TensorType, Tensor]:
    """Return the type and the values of a tensor attribute, or of a scalar one."""
    if isinstance(attribute, bool):
        return TensorType(DType.BOOL, ()), np.array(attribute)
    if isinstance(attribute, Number):
        tensor_type = TensorType(declared(module, attribute.type or "i64").dtype, ())
        return tensor_type, _numbers([attribute.text.encode()], tensor_type.dtype).reshape(())
    if not isinstance(attribute, Elements):
        raise ValueError("its values are not in the file")
    stated = declared(module, attribute.type).static
    if stated is None:
        raise ValueError("a constant's shape must be static")
    shape = stated.shape
    flat = _elements(module, attribute, TensorType(stated.dtype.value_type, shape))
    values = flat.reshape(shape) if flat.size == stated.size else np.broadcast_to(flat[0], shape)
    if stated.dtype.is_block_scaled:
        values = microscaling.join(values, _scales(module, attribute.type, shape))
    return stated, values


def _scales(module: Module, tensor_type: str, shape: Shape) -> Tensor:
    """Read the scales in the type of a block-scaled constant of this shape."""
    aliased = (str(module.aliases.get(name, "")) for name in ALIAS.findall(tensor_type))
    listed = _SCALES.search(" ".join([tensor_type, *aliased]))
    words = listed[1].replace(",", " ").encode().split() if listed else []
    wanted = microscaling.scale_shape(shape)
    if len(words) != math.prod(wanted):
        raise ValueError(f"its type lists {len(words)} scales, for {math.prod(wanted)} blocks")
    return _scale_codes(words).reshape(wanted)


def _scale_codes(words: list[bytes]) -> Tensor:
    """Read fp8ue8m0 numbers. In hexadecimal they are the type's own bits, or those of an fp64."""

    def number(word: bytes) -> float:
        if not word.startswith(b"0x"):
            return _number(word, DType.F32)
        bits = int(word, 16)
        if bits >> 8:
            return float(np.array(bits % (1 << 64), np.uint64).view(np.float64))
        return float(microscaling.decode(DType.FP8UE8M0, np.array(bits, np.uint8)))

    return microscaling.encode(DType.FP8UE8M0, np.array([*map(number, words)]))


def _elements(module: Module, attribute: Elements, tensor_type: TensorType) -> Tensor:
    """Return all the elements in a flat array, or for a splat, the one that they all equal.

    MLIR writes them as `dense<[1, 2]>`, as raw bytes in `dense<"0x0102">`, or as
    `dense_resource<name>`, whose bytes are in a blob at the end of the file.
    """
    span = attribute.span
    if attribute.form == "dense" and _OPENING_QUOTE.match(module.text, span.start):
        return _from_bytes(_hexadecimal(module.text, span), tensor_type, may_repeat=True)
    if attribute.form == "dense":
        return _listed(module.text[span].encode(errors="replace"), tensor_type)
    if attribute.form == "sparse":
        raise ValueError("sparse constants are not supported")
    key = module.text[span].strip()
    if key not in module.resources:
        raise ValueError(
            f"its values were elided ({attribute.form}<{key[:40]}>): "
            "export the model again with its weights"
        )
    # A blob starts with its alignment, in four bytes.
    data = _hexadecimal(module.text, module.resources[key])[4:]
    return _from_bytes(data, tensor_type, may_repeat=False)


def _hexadecimal(text: str, span: slice) -> Tensor:
    """Read the string in a span as bytes. It can be most of the file, so it is copied only once."""
    opening, end = _OPENING_QUOTE.match(text, span.start), text.rfind('"', span.start, span.stop)
    with suppress(ValueError):
        if opening and not text[end + 1 : span.stop].strip():
            return np.frombuffer(unhexlify(text[opening.end() : end]), np.uint8)
    raise ValueError("its string is not whole bytes in hexadecimal")


def _from_bytes(data: Tensor, tensor_type: TensorType, may_repeat: bool) -> Tensor:
    """Read raw elements. With `may_repeat`, one element may stand for them all."""
    # `-(-n // 8)` is the number of whole bytes that n bits take.
    dtype, width = tensor_type.dtype, -(-tensor_type.dtype.bits // 8)
    # Some releases of MLIR pack eight bools into each byte of a `dense` string.
    if dtype == "bool" and may_repeat and data.size == -(-tensor_type.size // 8) < tensor_type.size:
        # Packed, this byte is one true and then falses. Unpacked, it is a splat of true.
        if data.tolist() == [1]:
            raise ValueError('"0x01" is all true in some releases of MLIR, and one true in others')
        return np.unpackbits(data, count=tensor_type.size, bitorder="little").view(np.bool_)
    if data.size != tensor_type.size * width and not (may_repeat and data.size == width):
        raise ValueError(
            f"it has {data.size} bytes, and {tensor_type} takes {tensor_type.size * width}"
        )
    if dtype == "bool":
        return data != 0
    if not dtype.is_packed:
        return data.view(dtype.numpy)
    if dtype.is_float:
        return (data & (1 << dtype.bits) - 1).view(dtype.numpy)
    # An i4 or an i48 is held in a wider numpy type, so fill each element out to that width.
    padded = np.pad(data.reshape(-1, width), [(0, 0), (0, dtype.numpy.itemsize - width)])
    return _sign_extended(padded.view(dtype.numpy).ravel(), dtype)


def _sign_extended(values: Tensor, dtype: DType) -> Tensor:
    spare = 8 * values.itemsize - dtype.bits
    return (values << spare) >> spare


def _listed(data: bytes, tensor_type: TensorType) -> Tensor:
    """Read elements that are written as nested lists, or as one value for them all."""
    data = re.sub(rb"//[^\n]*", b"", data) if b"/" in data else data
    data = _TYPE_OF_VALUE.sub(b"", data) if b":" in data else data
    if not tensor_type.size:
        return np.zeros(0, tensor_type.dtype.numpy)
    structure = data.translate(None, _ONLY_STRUCTURE)
    # With no brackets it is a splat, such as `dense<1>`. Comparing just the brackets and commas
    # checks the shape without parsing each list.
    if not structure or structure == _structure(tensor_type.shape):
        parts = [_numbers(words, tensor_type.dtype) for words in _words(data) if words]
        if sum(map(len, parts)) == (tensor_type.size if structure else 1):
            return np.concatenate(parts)
    raise ValueError(f"its values do not have the shape of {tensor_type}")


def _structure(shape: Shape) -> bytes:
    """Return the brackets and commas that nested lists of this shape must have."""
    if not shape:
        return b""
    inner = _structure(shape[1:])
    return b"[%b%b]" % ((inner + b",") * (shape[0] - 1), inner)


def _words(data: bytes) -> Iterator[list[bytes]]:
    """Split a list into its numbers a part at a time, to keep the memory that this takes small."""
    start = 0
    while start < len(data):
        end = data.find(b",", start + _BYTES_AT_ONCE) + 1 or len(data)
        yield data[start:end].translate(_STRUCTURE_TO_SPACES).split()
        start = end


def _numbers(words: list[bytes], dtype: DType) -> Tensor:
    """Convert the words of a list to an array, refusing integers outside the element type."""
    if dtype == DType.FP8UE8M0:
        return _scale_codes(words)
    parse = float if dtype.is_float else int
    try:
        numbers: list[Any] = list(map(parse, words))
    except ValueError:
        numbers = [_number(word, dtype) for word in words]
    if dtype.is_float:
        values = round_to(dtype, np.array(numbers, np.float64))
        # Converting would make a signalling NaN quiet.
        for index in np.flatnonzero(np.isnan(values)):
            if words[index].startswith(b"0x"):
                values.view(f"u{values.itemsize}")[index] = int(words[index], 16)
        return values
    # A signless integer may be written signed or unsigned.
    for extreme in (min(numbers), max(numbers)):
        if not -(1 << dtype.bits - 1) <= extreme < 1 << dtype.bits:
            raise ValueError(f"{extreme} is outside {dtype}")
    if dtype.bits == 64:
        return np.array([number % (1 << 64) for number in numbers], np.uint64).view(np.int64)
    return _sign_extended(np.array(numbers, np.int64), dtype).astype(dtype.numpy)


def _number(word: bytes, dtype: DType) -> float:
    """Read what Python's own parsers do not: truth values, and bit patterns."""
    try:
        if dtype.is_float and word.startswith(b"0x"):
            return float(np.array(int(word, 16), f"u{dtype.numpy.itemsize}").view(dtype.numpy))
        if dtype == "bool" and word in _TRUTH:
            return _TRUTH[word]
        return float(word) if dtype.is_float else int(word, 16 if b"0x" in word else 10)
    except (ValueError, OverflowError):
        raise ValueError(
            f"{word[:40].decode(errors='replace')} is not a value of {dtype}"
        ) from None


def scalar(module: Module, value: Any, dtype: DType) -> Any:
    """Read a number attribute. `dtype` is its type if it states none."""
    if isinstance(value, Number):
        value = Number(value.text, value.type or ELEMENT_TYPES[dtype])
    tensor_type, values = tensor(module, value)
    if tensor_type.shape or tensor_type.dtype.is_float != dtype.is_float:
        raise ValueError(f"it is {tensor_type}, not one value of {dtype}")
    return float(values) if dtype.is_float else int(values)


def attribute_value(module: Module, attribute: Attribute, value: Any, element: DType) -> Any:
    """Convert an attribute to the form in `Node.attrs`. `element` is the first operand's type."""
    match attribute.kind, value:
        case "bool", bool():
            return value
        case "bool", Number():
            return bool(scalar(module, value, DType.BOOL))
        case "int", Number():
            return scalar(module, value, DType.I64)
        case "element", Number() | bool():
            return scalar(module, value, element)
        case "ints", list():
            return tuple(scalar(module, one, DType.I64) for one in value)
        case "ints", Elements():
            return tuple(map(int, tensor(module, value)[1].ravel()))
        case "str", str():
            return value
        case "enum", str():
            return _ENUM_TYPES.get(value, value)
        case "tensor", Elements():
            return np.asarray(tensor(module, value)[1], order="C")
    raise ValueError("it has the wrong kind of value")
