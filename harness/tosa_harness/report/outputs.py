"""The files that commands write for the user, and the rule that none of them destroys other work.

An output may replace only an empty file, or an earlier output of its own kind. A forgotten value
is enough to name the wrong file: in `report --report results/*.jsonl` the shell makes the first
shard the report. So each command calls `check_outputs` before it does anything, and writes only
once it knows that it is valid. Devices, pipes, the command's own standard output and GitHub's step
summary are streams: they are added to, and never replaced.
"""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tosa_harness.case import BadInput
from tosa_harness.cases.files import MANIFESTS, MODELS
from tosa_harness.engine.result import Result
from tosa_harness.saving import save, write_errors

_BYTES_TO_RECOGNISE = 4096


class Kind(NamedTuple):
    """A kind of output."""

    name: str
    start: bytes
    """A regular expression for how a file of this kind begins."""


RESULTS = Kind(
    "a results file",
    rb'\{(?=[^\n]*"target" ?:)(?=[^\n]*"backend" ?:)(?=[^\n]*"case" ?:)|\{"format": 1, "target"',
)
HTML_REPORT = Kind("an HTML report", rb"(?s)<!doctype html>.*<title>tosa-harness report</title>")
SUMMARY = Kind("a summary", rb"## \S+ tosa-harness: ")
JUNIT = Kind("a JUnit file", rb"(<\?xml[^>]*>\s*)?<testsuites?[\s>]")


def check_outputs(*outputs: tuple[Path | None, Kind]) -> None:
    """Refuse any of a command's outputs that would destroy a file, or that cannot be written."""
    taken: dict[str, Kind] = {}
    for path, kind in outputs:
        if path is None or is_stream(path):
            continue
        real = Path(os.path.realpath(path))
        if (other := taken.setdefault(str(real), kind)) is not kind:
            raise BadInput.at(path, None, f"it cannot be both {other.name} and {kind.name}")
        with write_errors(path):
            if real.suffix.lower() in (*MANIFESTS, *MODELS) or not _is_replaceable(real, kind):
                cause = f"this is not {kind.name}, so it is not replaced; is a name missing?"
                raise BadInput.at(path, None, cause)


def _is_replaceable(path: Path, kind: Kind) -> bool:
    if not os.path.lexists(path):
        check_folder(path.parent)
        return True
    with path.open("r+b") as file:  # for writing too, so that a read-only file is noticed now
        start = file.read(_BYTES_TO_RECOGNISE)
    return not start or bool(re.match(kind.start, start.removeprefix(b"\xef\xbb\xbf").lstrip()))


def check_folder(path: Path) -> None:
    """Refuse a folder for outputs that neither exists nor can be made."""
    nearest = next(p for p in (path.absolute(), *path.absolute().parents) if os.path.lexists(p))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise BadInput.at(path, None, f"{nearest} is no folder that can be written to")


def _standard_descriptor(path: Path) -> int | None:
    """Return 1 or 2 if a path leads to where standard output or error goes."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def is_stream(path: Path) -> bool:
    step_summary = os.environ.get("GITHUB_STEP_SUMMARY")
    return (
        (os.path.exists(path) and not path.is_file() and not path.is_dir())  # noqa: PTH110 - never raises
        or _standard_descriptor(path) is not None
        or (bool(step_summary) and os.path.realpath(path) == os.path.realpath(str(step_summary)))
    )


def _open(path: Path) -> int:
    """Open an output for writing: a stream at its end, and a file emptied."""
    if descriptor := _standard_descriptor(path):
        return os.dup(descriptor)  # shares the offset, so that the two do not overwrite each other
    path.parent.mkdir(parents=True, exist_ok=True)
    position = os.O_APPEND if is_stream(path) else os.O_TRUNC
    return os.open(path, os.O_WRONLY | os.O_CREAT | position, 0o666)


def write_output(path: Path, text: str) -> None:
    """Write a whole output, which `check_outputs` has allowed."""
    contents = text.encode(errors="backslashreplace")
    if not is_stream(path):
        save(path, contents)
    elif contents:
        with write_errors(path), os.fdopen(_open(path), "wb") as stream:
            stream.write(contents)


class ResultsFile:
    """A results file that is written line by line, so that a killed run leaves what it had."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with write_errors(path):
            self._file = os.fdopen(_open(path), "w", encoding="utf-8", buffering=1)

    def write(self, result: Result) -> None:
        with write_errors(self._path):
            self._file.write(result.to_json() + "\n")

    def close(self) -> None:
        with suppress(OSError):  # each line is flushed, so `write` has reported the error
            self._file.close()
