"""An end-to-end test harness for TOSA operators: it runs graphs on a backend, and judges the
results.

The names here are all that a simple backend needs, and `tosa_harness.toolkit` has the rest.
Importing this module must stay quick, as the command line does it even for `--help`.

The subpackages form layers, listed in pyproject.toml, and imports go only downwards. The harness
never imports `tosa_backends`. docs/architecture.md follows one test case through the layers, and is
the place to start reading.
"""

from tosa_harness.backend import Backend, CompileError, Mismatch, Run, Unavailable, load_backend
from tosa_harness.tosa.errors import Refused, Unsupported

__all__ = [
    "Backend",
    "CompileError",
    "Mismatch",
    "Refused",
    "Run",
    "Unavailable",
    "Unsupported",
    "load_backend",
]
