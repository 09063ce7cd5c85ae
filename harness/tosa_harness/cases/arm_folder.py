"""Reading one of Arm's test folders, such as those of the TOSA conformance suite, as a case.

A folder has a description (`desc.json`), a graph as a flatbuffer or as JSON, and its inputs. Those
are `.npy` or JSON files, or else recipes from which Arm's own library generates them. The folder
has no expected outputs, so results are compared with those that the harness computes itself.

A *case* is a graph whose data is not loaded yet, and a *trial* is the graph with that data.
`files.py` calls `read_cases` for each such folder.
"""

import ctypes
import json
import os
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from tosa_harness.backend import Unavailable
from tosa_harness.case import BadInput, Case, Trial, place
from tosa_harness.cases.reading import read_bytes
from tosa_harness.formats import npy
from tosa_harness.formats.arm_files import PART_SUFFIXES, as_declared
from tosa_harness.formats.arm_tools import DESCRIPTION, installed_file
from tosa_harness.formats.flatbuffer.binary import decode
from tosa_harness.formats.flatbuffer.packing import joined, packed_size, part_types, unpack
from tosa_harness.formats.flatbuffer.reader import Supply, file_version, graph_of
from tosa_harness.formats.flatbuffer.schema import Document
from tosa_harness.formats.limits import MAX_MODEL_BYTES
from tosa_harness.tosa.errors import Unsupported
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.levels import MAX_RANK_8K
from tosa_harness.tosa.types import DType, Tensor, TensorType
from tosa_harness.tosa.versions import Version

GENERATOR = "tosa_reference_model/libtosa_reference_generate_lib.so"
"""Arm's library that generates data from a recipe, by its path in the tosa-tools package."""
_MALFORMED_FILE_ERRORS = (
    BadInput,
    ValueError,
    TypeError,
    AttributeError,
    OverflowError,
    RecursionError,
)


def read_cases(folder: Path, version: Version | None = None) -> list[Case]:
    """Return a folder's one case. Nothing is read until its graph is asked for."""
    return [ArmCase(test=folder.name, name=folder.name, path=folder / DESCRIPTION, spec=version)]


class _ErrorInFile(BadInput):
    """An error whose message already names the file that caused it."""


@dataclass(slots=True)
class _NamingFile:
    """A context that turns errors into a `BadInput` naming a file, unless they name one already.

    It is a class because `contextlib.contextmanager` is slow over thousands of folders.
    """

    path: Path | str

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if error is None or isinstance(error, _ErrorInFile):
            return
        if isinstance(error, OSError):
            cause = error.strerror
        elif isinstance(error, KeyError):
            cause = f"{error} is missing"
        elif isinstance(error, _MALFORMED_FILE_ERRORS):
            cause = str(error)
        else:
            return
        raise _ErrorInFile(
            f"{place(Path(self.path), getattr(error, 'lineno', None))}: {cause}"
        ) from None


def _contents(path: Path | str) -> bytes:
    try:
        return read_bytes(path, MAX_MODEL_BYTES)
    except BadInput as error:
        raise _ErrorInFile(str(error)) from None


@dataclass(frozen=True, kw_only=True)
class ArmCase(Case):
    """A case whose `path` is a folder's description. The seed has no effect on its data."""

    spec: Version | None = None
    """The version by which to read the graph, whatever its file states."""

    def version(self) -> Version:
        """Read only as much as it takes, since a suite has thousands of folders."""
        with _NamingFile(self.path):
            path = self._graph_file(json.loads(_contents(self.path)))
            return self.spec or file_version(_document(path)) or super().version()

    def outline(self) -> Graph:
        """Read the graph, with zeros for any constant whose values are not in the graph's file."""
        with _NamingFile(self.path):
            description = json.loads(_contents(self.path))
            return self._graph(description, lambda _, tensor_type: tensor_type.placeholder())

    def trial(self, seed: int) -> Trial:
        """Read the graph, and load or generate its inputs."""
        with _NamingFile(self.path):
            description = json.loads(_contents(self.path))
            invalid = bool(description.get("expected_failure"))

            def supply(name: str, tensor_type: TensorType) -> Tensor:
                try:
                    return self._input(description, name, tensor_type)
                except (BadInput, KeyError):
                    if not invalid:
                        raise
                    # The fault under test may be that the input cannot exist.
                    return np.zeros(
                        [max(size, 0) for size in tensor_type.shape], tensor_type.dtype.numpy
                    )

            graph = self._graph(description, supply)
            # An invalid graph may list an input that has no type, for which no data can be made.
            declared = (name for name in graph.inputs if name in graph.types)
            inputs = {name: supply(name, graph.types[name]) for name in declared}
            if invalid:  # Arm's tests expect a refusal of any rank above level 8K's limit
                graph = replace(graph, max_rank=MAX_RANK_8K)
            test_set = _test_set(description)
        return Trial(graph, inputs, invalid=invalid, test_set=test_set, must_constrain=False)

    def _path_in_folder(self, name: str) -> str:
        return os.path.join(os.path.dirname(self.path), name)  # noqa: PTH118, PTH120 - pathlib is slow

    def _graph_file(self, description: Document) -> str:
        return self._path_in_folder(description["tosa_file"])

    def _graph(self, description: Document, supply: Supply) -> Graph:
        """Read the graph. `supply` gives the values of constants that the file leaves out."""
        path = self._graph_file(description)
        with _NamingFile(path):
            return graph_of(_document(path), supply, self.spec)

    def _input(self, description: Document, name: str, tensor_type: TensorType) -> Tensor:
        """Load or generate a tensor. A block-scaled one's scales are a tensor of their own."""
        parts = zip(PART_SUFFIXES, part_types(tensor_type), strict=False)
        return joined([self._part(description, name, suffix, part) for suffix, part in parts])

    def _part(
        self, description: Document, name: str, suffix: str, tensor_type: TensorType
    ) -> Tensor:
        """Load a tensor from its `.npy` file, else its JSON file, else generate it.

        In the description, `ifm_name` and `ifm_file` list the inputs ("input feature maps") and
        their files, and `meta.data_gen.tensors` has the recipes by name. A tensor's JSON file has
        its values under `data`, and their numpy type under `type`.
        """
        files = dict(zip(description["ifm_name"], description["ifm_file"], strict=True))
        recipes = description.get("meta", {}).get("data_gen", {"tensors": {}})
        if name not in files and name not in recipes["tensors"]:
            raise _ErrorInFile(f"{place(self.path)}: it gives no data for {name!r}")
        stem, extension = os.path.splitext(files.get(name, f"{name}.npy"))  # noqa: PTH122
        name, path = name + suffix, self._path_in_folder(stem + suffix + extension)
        with _NamingFile(path):
            try:
                return as_declared(npy.load(path, tensor_type.dtype), tensor_type)
            except FileNotFoundError:
                as_text = Path(path).with_suffix(".json")
            if as_text.exists():
                with _NamingFile(as_text):
                    stated = json.loads(_contents(as_text))
                    values = np.array(stated["data"]).astype(stated["type"])
                    return as_declared(npy.from_bits(values, tensor_type.dtype), tensor_type)
            if name not in recipes["tensors"]:
                raise ValueError("there is no such file")
        with _NamingFile(self.path):
            return _generated(recipes, name, tensor_type)


def _document(path: str) -> Document:
    with _NamingFile(path):
        return (json.loads if path.endswith(".json") else decode)(_contents(path))


def _test_set(description: Document) -> int | None:
    """Return which of the specification's sets of dot-product data the test uses, if any.

    The number is `dot_product_info.s`, in a tensor's recipe or in the rule for checking an output.
    """
    tensors = description.get("meta", {}).get("data_gen", {}).get("tensors", {})
    sets = [one["dot_product_info"]["s"] for one in tensors.values() if "dot_product_info" in one]
    if not sets:
        tensors = description.get("meta", {}).get("compliance", {}).get("tensors", {})
        found = (one.get("dot_product_info", {}) for one in tensors.values())
        # `s` is the set's number, or -1 for other data.
        sets = [one["s"] for one in found if one.get("s", -1) >= 0]
    return sets[0] if sets else None


@cache
def _generator() -> Any:
    """Return the C function of Arm's library that fills a buffer from a recipe."""
    try:
        library = installed_file(GENERATOR)
    except Unavailable as error:
        raise Unsupported(f"the test's data is generated when it runs, but {error}") from None
    generate = ctypes.CDLL(str(library)).tgd_generate_data
    generate.argtypes = [ctypes.c_char_p, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_size_t]
    generate.restype = ctypes.c_bool
    return generate


def _generated(recipes: Document, name: str, tensor_type: TensorType) -> Tensor:
    # The library fills a buffer of the recipe's shape, and makes a shape's sizes as i32.
    generated_type = (
        replace(tensor_type, dtype=DType.I32) if tensor_type.dtype == "shape" else tensor_type
    )
    if tuple(recipes["tensors"][name]["shape"]) != tensor_type.shape:
        raise ValueError(f"the recipe for {name!r} does not have the shape of {tensor_type}")
    buffer = np.zeros(packed_size(generated_type), np.uint8)
    arguments = (json.dumps(recipes).encode(), name.encode(), buffer.ctypes.data, buffer.size)
    if buffer.size and not _generator()(*arguments):
        raise ValueError(f"Arm's generator cannot make {name!r} from its recipe")
    return unpack(buffer, generated_type, name).astype(tensor_type.dtype.numpy, copy=False)
