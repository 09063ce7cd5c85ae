"""Imports wgpu's native backend with its C header ready parsed.

wgpu has cffi parse the header in Python at every start, and all its type names again for each type
that a call first names. That is most of the time to a first result. cffi's out-of-line mode does
the same from a table, which we make once and keep.
"""

from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cffi

from tosa_backends.memo import remembered

_FFI = cffi.FFI


def import_native() -> Any:
    cffi.FFI = _OutOfLine
    try:
        return import_module("wgpu.backends.wgpu_native")
    finally:
        cffi.FFI = _FFI


class _OutOfLine:
    """Stands in for `cffi.FFI`, for a caller that declares all in one `cdef`."""

    def cdef(self, header: str) -> None:
        code = remembered("wgsl", (header, cffi.__version__), lambda: _table_of(header))
        module: dict[str, Any] = {}
        exec(code, module)
        vars(self).update((name, getattr(module["ffi"], name)) for name in _public(module["ffi"]))

    def set_source(self, name: str, source: None) -> None:
        """There is nothing left to build."""


def _public(thing: object) -> list[str]:
    return [name for name in dir(thing) if not name.startswith("_")]


def _table_of(header: str) -> bytes:
    builder = _FFI()
    builder.cdef(header)
    builder.set_source("wgpu_header", None)
    with TemporaryDirectory() as folder, redirect_stdout(None):
        code = Path(folder, "table.py")  # cffi 1.17.0 cannot write to a stream
        builder.emit_python_code(str(code))
        return code.read_bytes()
