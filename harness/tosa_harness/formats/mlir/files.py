"""Opening `.mlir` text files, and `.mlirbc` bytecode, which an MLIR tool must turn into text.

`open_module` gives the `Module` from which `reader.py` reads each function as a graph.
"""

import shutil
import subprocess
import sysconfig
from pathlib import Path

from tosa_harness.case import BadInput
from tosa_harness.formats.limits import MAX_MODEL_BYTES
from tosa_harness.formats.mlir.module import Module
from tosa_harness.formats.mlir.scanner import Unreadable
from tosa_harness.formats.opening import kept_open

_BYTECODE = b"ML\xefR"
"""The bytes with which MLIR bytecode starts."""
_PRINTERS = ("iree-opt", "mlir-opt", "tosa-opt")


@kept_open
def open_module(path: Path) -> Module:
    """Read a file's declarations."""
    if path.stat().st_size > MAX_MODEL_BYTES:
        raise BadInput.at(path, None, f"it is over the limit of {MAX_MODEL_BYTES >> 30} GiB")
    data = path.read_bytes()
    is_bytecode = data.startswith(_BYTECODE)
    try:
        text = (_printed(path) if is_bytecode else data).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput.at(path, line, "it is neither UTF-8 text nor MLIR bytecode") from None
    module = Module(text, path.name, has_lines=not is_bytecode)
    try:
        module.declare()
    except Unreadable as error:
        raise BadInput.at(path, module.line(error.at), str(error)) from None
    return module


def _printed(path: Path) -> bytes:
    """Turn bytecode into text. Each tool is tried, as one release may not read another's."""
    beside = sysconfig.get_path("scripts")
    complaints = []
    for name in _PRINTERS:
        if tool := shutil.which(name) or shutil.which(name, path=beside):
            flags = ["--mlir-print-op-generic", "--mlir-print-debuginfo"]
            words = [tool, *flags, "--allow-unregistered-dialect", str(path.absolute())]
            done = subprocess.run(words, capture_output=True, stdin=subprocess.DEVNULL)
            if not done.returncode:
                return done.stdout
            complaints.append(f"\n{name}: {done.stderr.decode(errors='replace').strip()[:500]}")
    if complaints:
        raise BadInput.at(path, None, f"the bytecode cannot be read:{''.join(complaints)}")
    raise BadInput.at(
        path,
        None,
        "reading bytecode takes iree-opt or mlir-opt on PATH: pip install 'tosa-harness[iree]'",
    )
