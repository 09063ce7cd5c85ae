"""Reading and writing tensors as `.npy` files.

numpy's header has no names for bf16 and fp8, so files hold their raw bits. Reading raises
`OSError`, or a `ValueError` to which the caller must add the file's name.
"""

import io
import math
import os
import re
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from tosa_harness.tosa.microscaling import decode, encode, split
from tosa_harness.tosa.types import DType, Shape, Tensor, round_to

_USUAL_HEADER = re.compile(
    rb"\x93NUMPY\x01\x00(..)\{'descr': '([<|](?:b1|[iuf][1248]|V[12]))', 'fortran_order': False, "
    rb"'shape': \(([\d, ]*)\), \}",
    re.DOTALL,
)
"""Matches most headers, and quickly.

numpy's own parser, which reads the others, takes longer than running a small test does.
"""


class Header(NamedTuple):
    """What a `.npy` file says about its array, before the data."""

    dtype: np.dtype[Any]
    shape: Shape
    fortran_order: bool = False


def _read_header(file: io.FileIO) -> Header:
    """Read the header, check that all the data follows, and leave the file at that data."""
    # A header that is longer than this read does not match, and goes to numpy's parser.
    if usual := _USUAL_HEADER.match(file.read(256)):
        # `np.save` writes fp8e5m2 as f1, which `np.load` does not know.
        dtype = np.dtype(usual[2].replace(b"f1", b"V1").decode())
        header = Header(dtype, tuple(map(int, usual[3].replace(b",", b" ").split())))
        # The pattern's groups are the header's length in two bytes, the type, and the shape.
        start = file.seek(usual.end(1) + int.from_bytes(usual[1], "little"))
    else:
        file.seek(0)
        npy: Any = np.lib.format
        try:
            is_first = npy.read_magic(file) == (1, 0)
            read = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
            shape, fortran_order, dtype = read(file)
        except (ValueError, TypeError, TokenError) as error:
            raise ValueError(f"it is no .npy file: {error}") from None
        header, start = Header(dtype, shape, fortran_order), file.tell()
    # numpy's kinds for bools, signed and unsigned integers, floats, and raw bytes.
    if dtype.kind not in "biufV" or dtype.fields or dtype.subdtype:
        raise ValueError(f"it holds {dtype}, which is no element type")
    size = math.prod(header.shape) * dtype.itemsize
    if min(header.shape, default=0) < 0 or start + size > os.fstat(file.fileno()).st_size:
        raise ValueError(f"it is cut short: its header gives {dtype}{list(header.shape)}")
    return header


def header_of(path: Path | str) -> Header:
    """Return a file's element type and shape, without reading its data."""
    with io.FileIO(path) as file:
        return _read_header(file)


def load(path: Path | str, dtype: DType) -> Tensor:
    """Return an array of `dtype` if the file holds that or its bits, or else as it was saved."""
    with io.FileIO(path) as file:
        header = _read_header(file)
        flat = np.empty(math.prod(header.shape), header.dtype)
        unread = flat.view(np.uint8).data
        while unread:  # one read gives 2 GiB at most
            if not (count := file.readinto(unread)):
                raise ValueError("it was cut short while it was read")
            unread = unread[count:]
    if not flat.dtype.isnative:
        flat = flat.astype(flat.dtype.newbyteorder())
    flat = from_bits(flat, dtype)
    if header.fortran_order:
        return np.asarray(flat.reshape(header.shape, order="F"), order="C")
    return flat.reshape(header.shape)


def from_bits(stored: Tensor, dtype: DType) -> Tensor:
    """View an array as `dtype` if it holds that type's bits, and otherwise return it as it is.

    Raw bytes are the bits of any type of their width, and unsigned integers those of bf16 and fp8.
    """
    kind = stored.dtype.kind
    is_bits = kind == "V" or (kind == "u" and not dtype.is_native)
    fits = stored.itemsize == dtype.numpy.itemsize
    return stored.view(dtype.numpy) if is_bits and fits else stored


def converted(stored: Tensor, dtype: DType, unsigned: bool = False) -> Tensor:
    """Convert loaded numbers to an element type. Floats are rounded. All must be in its range.

    For a type whose arrays hold codes, integers are those codes, and floats the numbers themselves.
    """
    if stored.dtype == dtype.numpy and dtype.is_float:
        return _checked_codes(stored, dtype)
    if stored.dtype.kind not in "biuf":
        raise ValueError(f"it holds {stored.dtype}, which is not {dtype}")
    if dtype.is_coded and stored.dtype.kind == "f":
        return _exactly_encoded(stored, dtype)
    values = round_to(dtype, stored)
    low, high = dtype.limits(unsigned)
    if dtype.is_float:
        lost = np.isfinite(stored) & ~np.isfinite(values)
        if not dtype.has_nan:  # such a type saturates
            lost |= ~(np.abs(stored) <= high)
        if not dtype.has_infinity:
            lost |= np.isinf(stored)
    elif stored.dtype.kind == "f":
        wide = stored.astype(np.float64)  # in a narrower float, the limits would be rounded
        # i64's highest value is no float, but the power of two above it is, hence `< high + 1`.
        lost = ~((low <= wide) & (wide < high + 1) & (wide == np.trunc(wide)))
    else:
        lost = (stored < low) | (stored > high)
    if lost.any():
        raise ValueError(f"its value {stored[lost][0]} is outside {dtype}")
    return _checked_codes(values, dtype)


def _checked_codes(codes: Tensor, dtype: DType) -> Tensor:
    """Refuse the bit patterns that an array can hold, and its element type cannot."""
    values = split(dtype, codes)[0] if dtype.is_block_scaled else codes
    if dtype.value_type.is_float and dtype.value_type.is_packed:
        bits = values.view(np.uint8)
        if (wide := bits >> dtype.value_type.bits != 0).any():
            raise ValueError(f"its code {bits[wide][0]:#x} has more bits than {dtype.value_type}")
    return codes


def _exactly_encoded(numbers: Tensor, dtype: DType) -> Tensor:
    codes = encode(dtype, numbers)
    held = decode(dtype, codes)
    if (lost := (held != numbers) & ~(np.isnan(held) & np.isnan(numbers))).any():
        raise ValueError(f"its value {numbers[lost][0]} is no value of {dtype}")
    return codes


def save(path: Path | BinaryIO, values: Tensor) -> None:
    """Write a file that Arm's tools can read: bf16 and fp8 as raw bytes, but fp8e5m2 as uint8."""
    values = np.asarray(values, order="C")
    np.save(path, values.view(np.uint8) if values.dtype == DType.FP8E5M2.numpy else values)
