"""Where the extra `[arm]` keeps Arm's programs and libraries, and their form of `.npy` files."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np

from tosa_harness.backend import Unavailable
from tosa_harness.tosa.types import Tensor, TensorType

INSTALL = "pip install 'tosa-harness[arm]'"


def installed_file(relative: str) -> Path:
    """Find a file of the package `tosa_tools`, without importing it."""
    package = find_spec("tosa_tools")
    for folder in (package and package.submodule_search_locations) or ():
        if (path := Path(folder, relative)).exists():
            return path
    raise Unavailable(f"Arm's tosa-tools are not installed: {INSTALL}")


def save_tensor(path: Path, values: Tensor) -> None:
    """numpy cannot name bf16 and fp8: Arm's tools expect raw bytes, and uint8 for fp8e5m2."""
    values = np.asarray(values, order="C")
    np.save(path, values.view(np.uint8) if values.dtype.name == "float8_e5m2" else values)


def as_type(values: Tensor, held: TensorType) -> Tensor:
    """Take an array that Arm's tools saved as the type that the graph gives it."""
    dtype = held.dtype
    if values.size != held.size or (values.shape != held.shape and held.size > 1):
        raise ValueError(f"it has shape {list(values.shape)}, and the graph needs {held}")
    if values.dtype.kind in "Vu" and values.itemsize == dtype.numpy.itemsize:
        values = values.view(dtype.numpy)
    elif values.dtype != dtype.numpy:
        with np.errstate(all="ignore"):
            given, values = values, values.astype(dtype.numpy)
            if not np.array_equal(values.astype(given.dtype), given, equal_nan=dtype.is_float):
                raise ValueError(f"it holds {given.dtype} values that do not fit {dtype}")
    return np.asarray(values, order="C").reshape(held.shape)
