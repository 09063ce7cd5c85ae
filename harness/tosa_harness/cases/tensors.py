"""Reading a tensor as a manifest gives it: written out, in a `.npy` file, or to be generated.

A manifest is a YAML file of tests. These are the three forms:

    {dtype: i8, values: [[1, 2], [3, 4]]}
    {file: weights.npy}
    {dtype: f32, shape: [2, 3], data: random, range: [0, 1]}

A block-scaled tensor is written as its `values` before scaling, with the `scales` of its blocks.

The result is the tensor's type and a `Source` of its data: an array, a file to load, or a `Recipe`
for generating it. Written numbers are checked against the element type here, so that a value that
does not fit is an error and never wraps. Each `at` is the path of keys to the value being read,
from which an error gets its line.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np

from tosa_harness.case import BadInput
from tosa_harness.cases.document import ErrorAtKey, Hex, KeyPath, scalar
from tosa_harness.cases.schema import StatedTensor, TensorSpec
from tosa_harness.cases.sources import NpyFile, Source
from tosa_harness.data import Recipe
from tosa_harness.formats.limits import sized
from tosa_harness.tosa.microscaling import (
    SCALE_TYPE,
    decode,
    encode,
    join,
    scale_shape,
    whole_range,
)
from tosa_harness.tosa.types import DType, Shape, Tensor, TensorType, round_to


def as_tensor_keys(written: Any, is_shape: bool) -> Any:
    """Expand the short form of a shape, which may be written as a plain list."""
    if is_shape and isinstance(written, list):
        return {"dtype": "shape", "values": written}
    return written


def read_tensor(
    spec: StatedTensor,
    at: KeyPath,
    folder: Path,
    default_dtype: DType | None = None,
    unsigned: bool = False,
) -> tuple[TensorType, Source]:
    """Return a tensor's type and where its data comes from.

    With `unsigned`, integers are written in the unsigned range, and stored as the same bits.
    """
    dtype = spec.dtype or default_dtype
    shape = None if spec.shape is None else tuple(spec.shape)
    # Only an operand's `TensorSpec` can ask for generated data. An expected output cannot.
    kind, limits = (spec.data, spec.range) if isinstance(spec, TensorSpec) else (None, None)
    ways_given = [way for way in (spec.values, spec.file, kind) if way is not None]
    if len(ways_given) != 1 or (kind and shape is None):
        raise ErrorAtKey(at, "a tensor takes one of `values`, `file`, or `shape` with `data`")
    if limits and not kind:
        raise ErrorAtKey((*at, "range"), "`range` goes with `data`")
    has_blocks = spec.values is not None and dtype is not None and dtype.is_block_scaled
    if has_blocks != (spec.scales is not None):
        raise ErrorAtKey(at, "`scales` and the `values` of a block-scaled type go together")
    try:
        if spec.file is not None:
            file = NpyFile.open(folder / spec.file, dtype, unsigned)
            if shape not in (None, file.type.shape):
                raise ValueError(f"{spec.file} has shape {list(file.type.shape)}, not {spec.shape}")
            return file.type, file
        if dtype is None:
            raise ValueError("the key 'dtype' is missing")
        if kind and shape is not None:
            return sized(dtype, shape), _recipe(kind, limits, at, dtype, unsigned)
        values = _read_values(spec.values, (*at, "values"), dtype.value_type, unsigned)
        if has_blocks:
            scales = _read_values(spec.scales, (*at, "scales"), SCALE_TYPE, unsigned)
            shape = sized(dtype, values.shape if shape is None else shape).shape
            values = join(_spread(values, shape), _spread(scales, scale_shape(shape), "scales"))
        if shape is None:
            return sized(dtype, values.shape), values
        tensor_type = sized(dtype, shape)
        # A single value is spread over the shape only when the case is run.
        return tensor_type, _spread(values, shape) if values.ndim else values
    except (ValueError, BadInput) as error:
        raise ErrorAtKey(at, str(error)) from None


def _spread(values: Tensor, shape: Shape, key: str = "values") -> Tensor:
    """Give a shape to values that are nested lists, one flat list, or a single value."""
    if values.shape not in (shape, (math.prod(shape),), ()):
        raise ValueError(f"the {key} have shape {list(values.shape)}, not {list(shape)}")
    return values.reshape(shape) if values.ndim else np.broadcast_to(values, shape)


def check_dynamic_axes(
    axes: list[int], tensor_type: TensorType, is_constant: bool, at: KeyPath
) -> None:
    """Check an operand's `dynamic` key. For a shape, the axes are those that it gives sizes to."""
    is_shape = tensor_type.dtype == "shape"
    if is_constant and not is_shape:
        raise ErrorAtKey(
            at, "a constant has no dynamic axes: make it an input, with `const: false`"
        )
    rank = tensor_type.size if is_shape else len(tensor_type.shape)
    if max(axes) >= rank:
        raise ErrorAtKey(at, f"axis {max(axes)} is outside rank {rank}")


def _recipe(
    kind: str, limits: tuple[Any, Any] | None, at: KeyPath, dtype: DType, unsigned: bool
) -> Recipe:
    if dtype == "shape":
        raise ErrorAtKey((*at, "data"), "a shape cannot be generated: write its values")
    if limits is None:
        return Recipe(kind, unsigned=unsigned)
    low, high = (read_number(end, (*at, "range"), dtype, unsigned) for end in limits)
    if not low <= high or math.isinf(high - low):
        raise ErrorAtKey((*at, "range"), f"[{low}, {high}] is no finite range from low to high")
    return Recipe(kind, (low, high), unsigned)


def _read_values(values: Any, at: KeyPath, dtype: DType, unsigned: bool) -> Tensor:
    """Turn nested lists of numbers into an array."""
    # The first item at each depth gives the shape, to which `gather` holds all the others.
    shape, inner = [], values
    while isinstance(inner, list):
        shape.append(len(inner))
        inner = inner[0] if inner else None
    flat: list[Any] = []
    is_real = dtype.is_float or dtype.is_coded
    bits_by_index: dict[int, int] = {}  # by way of a Python float, a NaN would lose its payload

    def gather(items: Any, where: KeyPath, sizes: list[int]) -> None:
        if not sizes and not isinstance(items, list):
            if isinstance(items := _number_in_text(items), Hex) and is_real:
                bits_by_index[len(flat)] = items
            flat.append(read_number(items, where, dtype, unsigned))
        elif not sizes or not isinstance(items, list) or len(items) != sizes[0]:
            raise ErrorAtKey(where, f"the list is ragged: its first entries have shape {shape}")
        else:
            for index, item in enumerate(items):
                gather(item, (*where, index), sizes[1:])

    gather(values, at, shape)
    # An unsigned i64 is beyond numpy's int64, so it wraps here.
    wrapped = (one - (one >> 63 > 0) * 2**64 for one in flat)
    array = (
        encode(dtype, np.array(flat))
        if is_real
        else round_to(dtype, np.fromiter(wrapped, np.int64))
    )
    # Put in the exact bits of the floats that were written in hex.
    array.view(f"u{array.itemsize}")[list(bits_by_index)] = list(bits_by_index.values())
    return array.reshape(shape)


def read_number(value: Any, at: KeyPath, dtype: DType, unsigned: bool = False) -> Any:
    """Return a written value as a Python number, or refuse it if it is outside the element type.

    A number written in hex is the element's bit pattern, so `0xFF` is -1 as an i8.
    """
    value = _number_in_text(value)
    if not isinstance(value, int | float) or (isinstance(value, bool) and dtype != "bool"):
        raise ErrorAtKey(at, f"{value!r} is not a value of {dtype}")
    if isinstance(value, Hex):
        if value >> dtype.bits:
            raise ErrorAtKey(at, f"{value} has more bits than {dtype}")
        if dtype.is_float or dtype.is_coded:
            return float(
                decode(dtype, np.array(value, f"u{dtype.numpy.itemsize}").view(dtype.numpy))
            )
        negative = value >> (dtype.bits - 1) and not unsigned and dtype != "bool"
        value = value - (1 << dtype.bits) if negative else int(value)
    if dtype.is_coded:
        return _coded_number(value, at, dtype)
    if dtype.is_float:
        # A value just above the largest is accepted if it rounds to it, as 3.4028235e38 does for
        # f32. One over twice the largest cannot, and may be an integer that no Python float holds.
        too_large = dtype.max < abs(value) < math.inf
        if too_large and (
            abs(value) > (2 if dtype.has_nan else 1) * dtype.max
            or not np.isfinite(round_to(dtype, value * 1.0))
        ):
            raise ErrorAtKey(at, f"{value} is outside {dtype}, which reaches {dtype.max:g}")
        if math.isinf(value) and not dtype.has_infinity:
            raise ErrorAtKey(at, f"{dtype} has no infinity")
        if math.isnan(value) and not dtype.has_nan:
            raise ErrorAtKey(at, f"{dtype} has no NaN")
        return float(value)
    low, high = dtype.limits(unsigned)
    if not low <= value <= high or value != int(value):
        name = f"unsigned {dtype}" if unsigned else dtype
        raise ErrorAtKey(at, f"{value} is outside {name}, the whole numbers from {low} to {high}")
    return int(value)


def _coded_number(value: float, at: KeyPath, dtype: DType) -> float:
    """Return a number of a coded type. mxint8 rounds as a float does, but a scale must be exact."""
    low, high = whole_range(dtype)
    if value != value and dtype == SCALE_TYPE:  # NaN
        return value
    if not low <= value <= high:
        raise ErrorAtKey(at, f"{value} is outside {dtype}, which reaches from {low:g} to {high:g}")
    if dtype == SCALE_TYPE and math.frexp(value)[0] != 0.5:
        raise ErrorAtKey(at, f"{value} is no power of two, as a value of {dtype} must be")
    return float(value)


def _number_in_text(text: Any) -> Any:
    """Read a number that came as text: quoted, from a template, or a word such as `inf`."""
    if not isinstance(text, str):
        return text
    value = scalar(text.strip().replace("\N{MINUS SIGN}", "-"))
    special = isinstance(value, str) and value.lower().lstrip("+-") in ("inf", "infinity", "nan")
    return float(value) if special else value
