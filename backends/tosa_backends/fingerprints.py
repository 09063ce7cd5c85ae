"""Tells one build of a compiler from another, so that its output can be cached between runs.

A cache key must cover everything that decides the output. For a native program, that is the program
and the libraries that it loads, which the dynamic loader can list. A wrapper that starts another
program may read any file or variable on the way, so no key covers it. The callers, which run
`iree-compile` and glslang, therefore cache nothing on disk unless they know that there is no
wrapper.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tosa_backends.processes import Finished, run_program
from tosa_harness.toolkit.cache import cache_folder, sweep, write_entry

# With these variables set, the loaders of glibc and macOS report on stderr what they load.
_TRACING = {"LD_DEBUG": "libs", "DYLD_PRINT_LIBRARIES": "1"}
_LOADED_FILE = re.compile(r"(?:calling init:|dyld\[\d+\]: <[^>]*>) (/.*)")
_STARTED_PROGRAM = re.compile(r"initialize program: (.*)")


@dataclass(frozen=True)
class Trace:
    """One run of a program, with the files that the dynamic loader reported."""

    finished: Finished
    files: tuple[Path, ...]
    """The program and its libraries."""
    is_direct: bool | None
    """True if the program was the only one to run, and false if it is a wrapper.

    None where the loader does not tell: only glibc's reports the programs that it starts.
    """


def trace_program(program: Path, arguments: Sequence[str]) -> Trace:
    """Run a program to learn what it loads. Raises `OSError` if it cannot start."""
    finished = run_program([program, *arguments], env=os.environ | _TRACING)
    started = _STARTED_PROGRAM.findall(finished.stderr)
    libraries = sorted(set(map(Path, _LOADED_FILE.findall(finished.stderr))))
    # glibc prints "initialize program: PATH" for each program that starts, and "calling init: PATH"
    # for each library. So a wrapper shows as a second program, or as a shell. A library that is no
    # file cannot be hashed, and so counts against the program too.
    is_direct = started == [str(program)] and all(map(Path.is_file, libraries))
    return Trace(finished, (program, *libraries), is_direct if started else None)


def digest(text: str) -> str:
    """Return a hash that can name a file of the cache."""
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:32]


def digest_files(files: Iterable[Path]) -> str:
    """Return a hash of what the files hold now."""
    return digest(" ".join(map(_digest_file, files)))


def _digest_file(file: Path) -> str:
    try:
        status = file.stat()
    except FileNotFoundError:
        return "missing"
    return _digest_once(file, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache
def _digest_once(file: Path, *file_status: int) -> str:
    """Return a file's digest, which is cached on disk because IREE's compiler library has 300 MB.

    `file_status` serves only as part of the key, so that the file is read again after it changes.
    """
    entry = cache_folder("digests") / digest(repr((file, file_status)))
    with suppress(OSError):
        os.utime(entry)
        if stored := entry.read_text():
            return stored
    sweep(entry.parent)
    with file.open("rb") as stream:
        found = hashlib.file_digest(stream, "sha256").hexdigest()
    with suppress(OSError):
        write_entry(entry, found.encode())
    return found
