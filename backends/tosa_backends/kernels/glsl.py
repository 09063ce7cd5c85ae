"""Compiles a user's GLSL kernel to SPIR-V with glslang, together with the files that it includes.

glslang runs on copies of those files in a temporary folder. The cache's key covers those copies,
so a changed file is always noticed.
"""

import codecs
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path

from tosa_backends import toolchain
from tosa_backends.disk_cache import cached_on_disk
from tosa_backends.fingerprints import Trace, digest_files, trace_program
from tosa_backends.processes import run_program
from tosa_harness import CompileError

_FLAGS = ("--quiet", "--target-env", "vulkan1.1", "-g", "-S", "comp")
_INCLUDE = re.compile(rb"""\binclude(?:[\s\\]|/\*[^\n]*?\*/)*["<]([^">\n\0]+)[">]""")
"""Finds the name in each `#include`. It also matches in a comment, which does no harm."""

_RECURSION_GUARD = b"""#ifdef TOSA_OPEN_TWICE_%(file)d
#error this file includes itself without end
#else
#ifdef TOSA_OPEN_%(file)d
#define TOSA_OPEN_TWICE_%(file)d
#endif
#define TOSA_OPEN_%(file)d
#line 1
%(contents)s
#ifdef TOSA_OPEN_TWICE_%(file)d
#undef TOSA_OPEN_TWICE_%(file)d
#else
#undef TOSA_OPEN_%(file)d
#endif
#endif
"""
"""Goes around each included file, since glslang follows a cycle until memory runs out.

A file with a guard of its own may be opened a second time within itself, but never a third.
"""


@dataclass(frozen=True)
class _Job:
    """All that decides what glslang writes, but for glslang itself. Each path is absolute."""

    file: Path
    contents: tuple[tuple[Path, bytes], ...]
    """The kernel's text under `file`, and each file that it may include."""
    flags: tuple[str, ...]
    include_dirs: tuple[Path, ...]


def compile_glsl(
    file: Path,
    text: str,
    defines: Mapping[str, str],
    include_dirs: Sequence[Path],
    workgroup_size: Sequence[int] | None,
) -> bytes:
    """Compile `text` as if it were the contents of `file`. The paths must be absolute.

    `workgroup_size` has x, y and z, for a shader that declares none.
    """
    source = text.encode()
    # A macro ends with its line, so a value of several lines is joined into one.
    flags = [f"-D{name}={' '.join(value.splitlines())}" for name, value in defines.items()]
    if _INCLUDE.search(source):
        flags.append("-P#extension GL_GOOGLE_include_directive : enable")
    if workgroup_size:
        sizes = zip("xyz", workgroup_size, strict=True)
        flags.append(f"-Playout({', '.join(f'local_size_{a} = {n}' for a, n in sizes)}) in;")
    contents = _with_includes(file, source, include_dirs)
    return _compile(_Job(file, tuple(contents.items()), tuple(flags), tuple(include_dirs)))


def _with_includes(file: Path, source: bytes, include_dirs: Sequence[Path]) -> dict[Path, bytes]:
    """Return the source, and the contents of every file that it may include, at any depth."""
    contents, unscanned = {file: source}, [file]
    while unscanned:
        includer = unscanned.pop()
        for path in _candidates(contents[includer], [includer.parent, file.parent, *include_dirs]):
            if path not in contents and os.path.isfile(path):  # noqa: PTH113 - Path's can raise
                # glslang takes a byte order mark for a stray token.
                contents[path] = path.read_bytes().removeprefix(codecs.BOM_UTF8)
                unscanned.append(path)
    return contents


def _candidates(source: bytes, folders: Sequence[Path]) -> Iterator[Path]:
    for name in _included_names(source):
        yield from (Path(os.path.normpath(folder / name)) for folder in folders)


@lru_cache(maxsize=256)
def _included_names(source: bytes) -> list[str]:
    return list(map(os.fsdecode, _INCLUDE.findall(source)))


@lru_cache(maxsize=1024)
def _compile(job: _Job) -> bytes:
    """Run glslang, and cache the SPIR-V on disk where that is safe.

    A `Trace` is what one trial run of a program shows: the `files` that it loads, whose digest goes
    in the key, and whether it `is_direct`, which means the real program and no wrapper script.
    """
    glslang = toolchain.program("glslang")
    trace = _trace(glslang)
    # The key cannot cover what a wrapper script around glslang reads.
    if not trace.is_direct:
        return _run_glslang(glslang, job)
    inputs = digest_files(trace.files), job
    return cached_on_disk("glsl", inputs, partial(_run_glslang, glslang, job))


@cache
def _trace(glslang: Path) -> Trace:
    return trace_program(glslang, ["--version"])


def _run_glslang(glslang: Path, job: _Job) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        # The copies keep their whole paths, so that a name such as ../common.glsl leads to one.
        def copy_of(path: Path) -> Path:
            return Path(scratch, "sources", *path.parts[1:])

        for number, (path, contents) in enumerate(job.contents):
            guarded = _RECURSION_GUARD % {b"file": number, b"contents": contents}
            copy_of(path).parent.mkdir(parents=True, exist_ok=True)
            copy_of(path).write_bytes(contents if path == job.file else guarded)
        folder, output = copy_of(job.file.parent), Path(scratch, "kernel.spv")
        # Messages and debug lines show the paths as glslang is given them, so those are relative.
        searched = [f"-I{os.path.relpath(copy_of(each), folder)}" for each in job.include_dirs]
        flags = [*_FLAGS, *job.flags, *searched, "-o", str(output)]
        finished = run_program([glslang.absolute(), *flags, f"./{job.file.name}"], cwd=folder)
        if finished.exit_code:
            # Reports show the first line, where glslang has a warning or says only that it failed.
            before, error, after = (finished.stdout + finished.stderr).partition("ERROR: ")
            raise CompileError(f"{error}{after.strip()}\n{before}".strip())
        return output.read_bytes()
