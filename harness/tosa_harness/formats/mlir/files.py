"""Opening `.mlir` text files, and `.mlirbc` bytecode, which an MLIR tool must turn into text.

MLIR's own tests put many small files in one, as *parts* between lines of `// -----`. Each part is
indexed as a `Module` of its own, so parts may use the same names, and a faulty one spoils no other.
`open_file` gives the file's *entries*: the functions to run, and the pieces that cannot be read.
"""

import codecs
import re
import shutil
import subprocess
import sysconfig
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from tosa_harness.case import BadInput
from tosa_harness.formats.limits import MAX_MODEL_BYTES
from tosa_harness.formats.mlir.module import Function, Module
from tosa_harness.formats.mlir.scanner import Unreadable
from tosa_harness.formats.opening import kept_open

_BYTECODE = b"ML\xefR"
"""The bytes with which MLIR bytecode starts."""
_PRINTERS = ("iree-opt", "mlir-opt", "tosa-opt")
_SEPARATOR = re.compile(r"// -----[ \t\r]*$", re.MULTILINE)
_OTHER_FORMS = {
    re.compile(rb"\xff\xfe\0\0|\0\0\xfe\xff|[^\0]\0\0\0|\0\0\0[^\0]"): "it is UTF-32",
    re.compile(rb"\xff\xfe|\xfe\xff|[^\0]\0[^\0]\0|\0[^\0]\0[^\0]"): "it is UTF-16",
    re.compile(rb"[^\r\n]*+\r++(?!\n)"): "its lines end in CR alone",
}
"""How a file starts that we do not read, and what to tell its user."""


@dataclass(frozen=True)
class Entry:
    """What becomes one case: a public function, or else the fault of a piece that is not read."""

    module: Module
    content: Function | Unreadable

    @property
    def line(self) -> int | None:
        return self.module.line(self.content.at)


@kept_open
def open_file(path: Path) -> Mapping[str, Entry]:
    """Return a file's entries by name. The second function `f` is `f.2`, and so on."""
    if path.stat().st_size > MAX_MODEL_BYTES:
        raise BadInput.at(path, None, f"it is over the limit of {MAX_MODEL_BYTES >> 30} GiB")
    data = path.read_bytes()
    is_bytecode = data.startswith(_BYTECODE)
    whole = Module(_text(path, _printed(path) if is_bytecode else data), path.name, not is_bytecode)
    parts = _declared_parts(whole)
    # The line may also be a mere ornament, within a module or a function.
    if not parts or any(fault for _, fault in parts):
        undivided = Module(whole.text, whole.file, whole.has_lines)
        fault = _declare(undivided)
        if fault and not parts:
            raise BadInput.at(path, whole.line(fault.at), str(fault))
        parts = parts if fault else [(undivided, None)]
    return _by_unique_name(_entries(parts))


def _text(path: Path, data: bytes) -> str:
    """Decode a file. As MLIR does, take any bytes in comments and strings."""
    for start, cause in _OTHER_FORMS.items():
        if start.match(data.removeprefix(codecs.BOM_UTF8)):
            raise BadInput.at(path, None, f"{cause}: save it as UTF-8, with LF line ends")
    return data.decode("utf-8-sig", "surrogateescape")


def _declare(module: Module) -> Unreadable | None:
    try:
        module.declare()
    except Unreadable as fault:
        # What is missing at the end of a part is missed only in the next.
        return Unreadable(min(fault.at, (module.span.stop or len(module.text)) - 1), str(fault))
    return None


def _declared_parts(whole: Module) -> list[tuple[Module, Unreadable | None]]:
    """Index each part of a file that has several, and return it with its fault, if any.

    MLIR's tools divide a file only when asked. So a name that a part lacks is looked up in the
    others.
    """
    starts = [found.start() for found in _SEPARATOR.finditer(whole.text) if found.start()]
    parts = []
    for start, stop in pairwise([0, *starts, len(whole.text)] if starts else []):
        part = whole.part(slice(start, stop))
        parts.append((part, _declare(part)))
        whole.adopt_names(part)
    return parts


def _entries(parts: list[tuple[Module, Unreadable | None]]) -> Iterator[tuple[str, Entry]]:
    for number, (part, fault) in enumerate(parts, 1):
        if fault:
            yield f"part_{number}", Entry(part, fault)
        else:
            yield from ((name, Entry(part, content)) for name, content in part.to_run)


def _by_unique_name(entries: Iterable[tuple[str, Entry]]) -> dict[str, Entry]:
    listed = list(entries)
    written, named = {name for name, _ in listed}, {}
    uses: Counter[str] = Counter()
    for name, entry in listed:
        unique = name
        while unique in named or (unique != name and unique in written):
            uses[name] += 1
            unique = f"{name}.{uses[name] + 1}"
        named[unique] = entry
    return named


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
