"""An end-to-end test harness for TOSA operators: it runs graphs on a backend, and judges the
results.

The names here are all that a simple backend needs, and `tosa_harness.toolkit` has the rest.
Importing this module must stay quick, as the command line does it even for `--help`.

The subpackages form layers, listed in pyproject.toml, and imports go only downwards. The harness
never imports `tosa_backends`. docs/design/architecture.md follows one test case through the layers,
and is the place to start reading.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tosa_harness.backend import Backend, CompileError, Mismatch, Run, Unavailable, load_backend
from tosa_harness.tosa.errors import Refused, Unsupported

if TYPE_CHECKING:
    from os import PathLike

    from tosa_harness.formats.writable import WritableGraph
    from tosa_harness.tosa.types import TensorType

__all__ = [
    "Backend",
    "CompileError",
    "Mismatch",
    "Refused",
    "Run",
    "Unavailable",
    "Unsupported",
    "load_backend",
    "read_graph",
]


def read_graph(
    path: str | PathLike[str], input_types: Sequence[TensorType] = (), spec: str | None = None
) -> WritableGraph:
    """Return the graph of a `.tosa` file, or of `main` or the only function of an `.mlir` file.

    `input_types`, in the inputs' order, give sizes to their dynamic dimensions. `spec`, such as
    `"1.1"`, overrides the file's version of TOSA. The graph may be invalid. Raises
    `tosa_harness.toolkit.graphs.BadInput` for a file that holds no graph, and `Unsupported` for a
    function that is not TOSA.
    """
    # Imported here, as they load numpy.
    from pathlib import Path

    from tosa_harness.cases.model_file import read_model
    from tosa_harness.formats.writable import writable

    return writable(read_model(Path(path), input_types, spec))
