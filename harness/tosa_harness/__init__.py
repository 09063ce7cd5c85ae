"""End-to-end tests of TOSA operators. These names are all that a backend needs."""

from tosa_harness.backend import Backend, CompileError, Mismatch, Unavailable, load_backend
from tosa_harness.tosa.errors import Refused, Unsupported

__all__ = [
    "Backend",
    "CompileError",
    "Mismatch",
    "Refused",
    "Unavailable",
    "Unsupported",
    "load_backend",
]
