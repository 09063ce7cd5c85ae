"""Reading Arm's test folders: `desc.json`, a graph, and its inputs or a recipe for them."""

import ctypes
import json
import os
from dataclasses import dataclass, replace
from functools import cache
from io import FileIO
from pathlib import Path
from typing import Any

import numpy as np

from tosa_harness.backend import Unavailable
from tosa_harness.case import BadInput, Case, Trial, place
from tosa_harness.formats import npy
from tosa_harness.formats.arm_files import DESCRIPTION, as_declared
from tosa_harness.formats.arm_tools import installed_file
from tosa_harness.formats.flatbuffer.binary import decode
from tosa_harness.formats.flatbuffer.packing import packed_size, unpack
from tosa_harness.formats.flatbuffer.reader import Supply, graph_of, of_the_draft
from tosa_harness.formats.flatbuffer.schema import Document
from tosa_harness.tosa.errors import InvalidGraph, Unsupported
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.needs import MAX_RANK_8K
from tosa_harness.tosa.types import DType, Tensor, TensorType
from tosa_harness.tosa.validate import validate

GENERATOR = "tosa_reference_model/libtosa_reference_generate_lib.so"
_FAULTS_OF_A_FILE = (BadInput, ValueError, TypeError, AttributeError, OverflowError, RecursionError)


def read_cases(folder: Path) -> list[Case]:
    return [ArmCase(test=folder.name, name=folder.name, path=folder / DESCRIPTION)]


class _Blamed(BadInput):
    pass


@dataclass(slots=True)
class _Blaming:
    """Name the file in whatever goes wrong while it is read, unless a file is named already."""

    path: Path | str

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if error is None or isinstance(error, _Blamed):
            return
        if isinstance(error, OSError):
            cause = error.strerror
        elif isinstance(error, KeyError):
            cause = f"{error} is missing"
        elif isinstance(error, _FAULTS_OF_A_FILE):
            cause = str(error)
        else:
            return
        raise _Blamed(
            f"{place(Path(self.path), getattr(error, 'lineno', None))}: {cause}"
        ) from None


def _contents(path: Path | str) -> bytes:
    with FileIO(path) as file:
        return file.readall()


@dataclass(frozen=True, kw_only=True)
class ArmCase(Case):
    def outline(self) -> Graph:
        with _Blaming(self.path):
            description = json.loads(_contents(self.path))
            return self._graph(description, lambda _, held: held.placeholder())[0]

    def trial(self, seed: int) -> Trial:
        with _Blaming(self.path):
            description = json.loads(_contents(self.path))
            invalid = bool(description.get("expected_failure"))

            def supply(name: str, held: TensorType) -> Tensor:
                try:
                    return self._input(description, name, held)
                except (BadInput, KeyError):
                    if not invalid:
                        raise
                    # The fault under test may be that the input cannot exist.
                    return np.zeros([max(size, 0) for size in held.shape], held.dtype.numpy)

            graph, is_draft = self._graph(description, supply)
            declared = (name for name in graph.inputs if name in graph.types)
            inputs = {name: supply(name, graph.types[name]) for name in declared}
            if invalid:  # Arm counts a rank above level 8K's among the errors
                graph = replace(graph, max_rank=MAX_RANK_8K)
            elif is_draft:
                _refuse_draft(graph, inputs)
            test_set = _test_set(description)
        return Trial(graph, inputs, invalid=invalid, test_set=test_set, must_constrain=False)

    def _beside(self, name: str) -> str:
        return os.path.join(os.path.dirname(self.path), name)  # noqa: PTH118, PTH120 - pathlib is slow

    def _graph(self, description: Document, supply: Supply) -> tuple[Graph, bool]:
        path = self._beside(description["tosa_file"])
        with _Blaming(path):
            document = (json.loads if path.endswith(".json") else decode)(_contents(path))
            return graph_of(document, supply), document["version"].get("_minor", 0) > 0

    def _input(self, description: Document, name: str, held: TensorType) -> Tensor:
        files = dict(zip(description["ifm_name"], description["ifm_file"], strict=True))
        recipes = description.get("meta", {}).get("data_gen", {"tensors": {}})
        if name not in files and name not in recipes["tensors"]:
            raise _Blamed(f"{place(self.path)}: it gives no data for {name!r}")
        path = self._beside(files.get(name, f"{name}.npy"))
        with _Blaming(path):
            try:
                return as_declared(npy.load(path, held.dtype), held)
            except FileNotFoundError:
                as_text = Path(path).with_suffix(".json")
            if as_text.exists():
                with _Blaming(as_text):
                    stated = json.loads(_contents(as_text))
                    values = np.array(stated["data"]).astype(stated["type"])
                    return as_declared(npy.from_bits(values, held.dtype), held)
            if name not in recipes["tensors"]:
                raise ValueError("there is no such file")
        with _Blaming(self.path):
            return _generated(recipes, name, held)


def _refuse_draft(graph: Graph, inputs: dict[str, Tensor]) -> None:
    """What a legal test of the draft does against 1.0's rules is a feature of the draft."""
    try:
        validate(graph, inputs)
    except InvalidGraph as error:
        raise of_the_draft(f"a form that 1.0 refuses ({error})") from None


def _test_set(description: Document) -> int | None:
    """Return the dot-product test set, if the data is one."""
    tensors = description.get("meta", {}).get("data_gen", {}).get("tensors", {})
    sets = [one["dot_product_info"]["s"] for one in tensors.values() if "dot_product_info" in one]
    if not sets:
        tensors = description.get("meta", {}).get("compliance", {}).get("tensors", {})
        found = (one.get("dot_product_info", {}) for one in tensors.values())
        sets = [one["s"] for one in found if one.get("s", -1) >= 0]
    return sets[0] if sets else None


@cache
def _generator() -> Any:
    try:
        library = installed_file(GENERATOR)
    except Unavailable as error:
        raise Unsupported(f"the test's data is generated when it runs, but {error}") from None
    generate = ctypes.CDLL(str(library)).tgd_generate_data
    generate.argtypes = [ctypes.c_char_p, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_size_t]
    generate.restype = ctypes.c_bool
    return generate


def _generated(recipes: Document, name: str, held: TensorType) -> Tensor:
    # The library fills a buffer of the recipe's shape, and makes a shape's sizes as i32.
    made = replace(held, dtype=DType.I32) if held.dtype == "shape" else held
    if tuple(recipes["tensors"][name]["shape"]) != held.shape:
        raise ValueError(f"the recipe for {name!r} does not have the shape of {held}")
    buffer = np.zeros(packed_size(made), np.uint8)
    arguments = (json.dumps(recipes).encode(), name.encode(), buffer.ctypes.data, buffer.size)
    if buffer.size and not _generator()(*arguments):
        raise ValueError(f"Arm's generator cannot make {name!r} from its recipe")
    return unpack(buffer, made, name).astype(held.dtype.numpy, copy=False)
