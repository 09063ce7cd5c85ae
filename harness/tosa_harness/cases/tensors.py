"""Tensors as a manifest gives them: written out, in a `.npy` file, or to be generated."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tosa_harness.case import BadInput
from tosa_harness.cases.document import ErrorAtKey, Hex, KeyPath, scalar
from tosa_harness.cases.schema import StatedTensor, TensorSpec, element_type
from tosa_harness.data import KINDS, Recipe
from tosa_harness.formats import npy
from tosa_harness.formats.limits import sized
from tosa_harness.tosa.types import DType, Tensor, TensorType, round_to
from tosa_harness.wording import unknown


@dataclass(frozen=True)
class NpyFile:
    path: Path
    type: TensorType
    unsigned: bool = False

    @classmethod
    def open(cls, path: Path, dtype: DType | None = None, unsigned: bool = False) -> "NpyFile":
        """Read only the header. With no `dtype`, the file's own must be an element type."""
        with _blaming(path):
            stored = npy.header_of(path)
            try:
                held = sized(dtype or element_type(stored.dtype.name), stored.shape)
            except ValueError as error:
                raise ValueError(f"{error}; state its dtype, or save it as another") from None
        return cls(path, held, unsigned)

    def load(self) -> Tensor:
        dtype = self.type.dtype
        with _blaming(self.path):
            return npy.converted(npy.load(self.path, dtype), dtype, self.unsigned)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput.at(path, None, f"cannot read it: {error.strerror}") from None
    except ValueError as error:
        raise BadInput.at(path, None, str(error)) from None


Source = Tensor | NpyFile | Recipe


def read_tensor(
    spec: StatedTensor,
    at: KeyPath,
    folder: Path,
    dtype: DType | None = None,
    unsigned: bool = False,
) -> tuple[TensorType, Source]:
    """Return a tensor's type and where its data comes from. `dtype` is used if it states none."""
    dtype = spec.dtype or dtype
    shape = None if spec.shape is None else tuple(spec.shape)
    kind = getattr(spec, "data", None)
    given = [way for way in (spec.values, spec.file, kind) if way is not None]
    if len(given) != 1 or (kind and shape is None):
        raise ErrorAtKey(at, "a tensor takes one of `values`, `file`, or `shape` with `data`")
    if getattr(spec, "range", None) and not kind:
        raise ErrorAtKey((*at, "range"), "`range` goes with `data`")
    try:
        if spec.file is not None:
            file = NpyFile.open(folder / spec.file, dtype, unsigned)
            if shape not in (None, file.type.shape):
                raise ValueError(f"{spec.file} has shape {list(file.type.shape)}, not {spec.shape}")
            return file.type, file
        if dtype is None:
            raise ValueError("the key 'dtype' is missing")
        if isinstance(spec, TensorSpec) and kind and shape is not None:
            return sized(dtype, shape), _recipe(spec, kind, at, dtype, unsigned)
        values = _written(spec.values, (*at, "values"), dtype, unsigned)
        if shape is None:
            return sized(dtype, values.shape), values
        held = sized(dtype, shape)
        if values.shape not in (shape, (held.size,), ()):
            raise ValueError(f"the values have shape {list(values.shape)}, not {spec.shape}")
        return held, values.reshape(shape) if values.ndim else values
    except (ValueError, BadInput) as error:
        raise ErrorAtKey(at, str(error)) from None


def loaded(source: Tensor | NpyFile, held: TensorType) -> Tensor:
    """Return the array. One value that stands for a whole tensor is spread only now."""
    if isinstance(source, NpyFile):
        return source.load()
    return source if source.shape == held.shape else np.full(held.shape, source)


def _recipe(spec: TensorSpec, kind: str, at: KeyPath, dtype: DType, unsigned: bool) -> Recipe:
    if kind.lower() not in KINDS:
        raise ErrorAtKey((*at, "data"), unknown("kind of data", kind, KINDS))
    if dtype == "shape":
        raise ErrorAtKey((*at, "data"), "a shape cannot be generated: write its values")
    if spec.range is None:
        return Recipe(kind.lower(), unsigned=unsigned)
    low, high = (number(end, (*at, "range"), dtype, unsigned) for end in spec.range)
    if not low <= high or math.isinf(high - low):
        raise ErrorAtKey((*at, "range"), f"[{low}, {high}] is no finite range from low to high")
    return Recipe(kind.lower(), (low, high), unsigned)


def _written(values: Any, at: KeyPath, dtype: DType, unsigned: bool) -> Tensor:
    shape, inner = [], values
    while isinstance(inner, list):
        shape.append(len(inner))
        inner = inner[0] if inner else None
    flat: list[Any] = []
    patterns: dict[int, int] = {}  # as floats, NaNs would lose their bits

    def gather(items: Any, where: KeyPath, sizes: list[int]) -> None:
        if not sizes and not isinstance(items, list):
            if isinstance(items := _number_in(items), Hex) and dtype.is_float:
                patterns[len(flat)] = items
            flat.append(number(items, where, dtype, unsigned))
        elif not sizes or not isinstance(items, list) or len(items) != sizes[0]:
            raise ErrorAtKey(where, f"the list is ragged: its first entries have shape {shape}")
        else:
            for index, item in enumerate(items):
                gather(item, (*where, index), sizes[1:])

    gather(values, at, shape)
    held = round_to(dtype, np.array(flat, np.float64 if dtype.is_float else np.int64))
    held.view(f"u{held.itemsize}")[list(patterns)] = list(patterns.values())
    return held.reshape(shape)


def number(value: Any, at: KeyPath, dtype: DType, unsigned: bool = False) -> Any:
    """Return a written value as a Python number, if the element type holds it."""
    value = _number_in(value)
    if not isinstance(value, int | float) or (isinstance(value, bool) and dtype != "bool"):
        raise ErrorAtKey(at, f"{value!r} is not a value of {dtype}")
    if isinstance(value, Hex):
        if value >> dtype.bits:
            raise ErrorAtKey(at, f"{value} has more bits than {dtype}")
        if dtype.is_float:
            return float(np.array(value, f"u{dtype.numpy.itemsize}").view(dtype.numpy))
        negative = value >> (dtype.bits - 1) and not unsigned and dtype != "bool"
        value = value - (1 << dtype.bits) if negative else int(value)
    if dtype.is_float:
        too_large = dtype.max < abs(value) < math.inf
        if too_large and (
            abs(value) > 2 * dtype.max or not np.isfinite(round_to(dtype, value * 1.0))
        ):
            raise ErrorAtKey(at, f"{value} is outside {dtype}, which reaches {dtype.max:g}")
        if math.isinf(value) and not dtype.has_infinity:
            raise ErrorAtKey(at, f"{dtype} has no infinity")
        return float(value)
    low, high = dtype.limits(unsigned)
    if not low <= value <= high or value != int(value):
        name = f"unsigned {dtype}" if unsigned else dtype
        raise ErrorAtKey(at, f"{value} is outside {name}, the whole numbers from {low} to {high}")
    return int(value)


def _number_in(text: Any) -> Any:
    if not isinstance(text, str):
        return text
    value = scalar(text.strip().replace("\N{MINUS SIGN}", "-"))
    special = isinstance(value, str) and value.lower().lstrip("+-") in ("inf", "infinity", "nan")
    return float(value) if special else value
