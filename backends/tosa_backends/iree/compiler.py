"""One build of `iree-compile` with its flags: running it, and telling it from any other."""

import hashlib
import os
import platform
import re
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from tosa_backends.iree.diagnostics import Failure, failure_of
from tosa_harness import Unavailable
from tosa_harness.cache import cache_folder, sweep
from tosa_harness.saving import save

INSTALL = "pip install 'tosa-harness[iree]'"

# With these set, glibc's and macOS's loaders name what they load, behind a wrapper script too.
_TRACING = {"LD_DEBUG": "libs", "DYLD_PRINT_LIBRARIES": "1"}
_LOADED = re.compile(r"(?:calling init:|initialize program:|dyld\[\d+\]: <[^>]*>) (/.*)")


def find_compiler(given: str | None) -> Path:
    """Return the user's `iree-compile`, or else the wheel's binary, without its Python wrapper."""
    if given is not None:
        if found := shutil.which(Path(given).expanduser()) or shutil.which(given):
            return Path(found).absolute()
        raise Unavailable(f"the option compiler={given} names no program that can be run")
    spec = find_spec("iree") and find_spec("iree.compiler")
    for folder in (spec and spec.submodule_search_locations) or ():
        if found := shutil.which("iree-compile", path=Path(folder, "_mlir_libs")):
            return Path(found)
    raise Unavailable(f"IREE's compiler is not installed. Run: {INSTALL}")


class Compiler:
    def __init__(self, program: Path, defaults: Sequence[str], flags: Sequence[str]) -> None:
        """`flags` replace the `defaults` of the same name. Their paths start from here."""
        named = set(map(_flag_name, flags))
        self.flags = [*(flag for flag in defaults if _flag_name(flag) not in named), *flags]
        self.program, self.folder = program, Path.cwd()
        self.version, libraries = self._introduce()
        values = (part for flag in flags for part in re.split("[=,@]", flag) if part)
        mentioned = [Path(value).absolute() for value in values if os.path.exists(value)]  # noqa: PTH110
        self._parts = [program, *libraries, *mentioned]

    def _introduce(self) -> tuple[str, list[Path]]:
        """Return its version, and the files that it loads."""
        try:
            done = self._call(["--version"], None, os.environ | _TRACING)
        except OSError as error:
            raise Unavailable(f"{self.program} does not start: {error.strerror}") from None
        if done.returncode or "IREE" not in done.stdout:
            raise Unavailable(f"{self.program} does not answer as iree-compile does")
        version = re.search(r"IREE compiler version (\d\S*)", done.stdout)
        beside = self.program.resolve().parent.glob("*IREECompiler*")  # Windows has no tracing
        loaded = {*map(Path, _LOADED.findall(done.stderr)), *beside}
        return version[1] if version else "(unversioned)", sorted(filter(Path.is_file, loaded))

    def check_flags(self) -> None:
        if failure := self.compile("", ["--compile-to=input"], 60):
            raise Unavailable(f"iree-compile does not take these flags: {failure.message}")

    def identity(self) -> str:
        """Digest all that decides its output, as it is now: a rebuild may come at any time."""
        files = (file for part in self._parts for file in _files_at(part))
        host = [platform.node()] if any(re.search(r"[= ]host\b", f) for f in self.flags) else []
        return digest("\0".join([*self.flags, *host, *sorted(map(_fingerprint, files))]))

    def compile(self, source: str, options: Sequence[str], seconds: float) -> Failure | None:
        """Compile a module. `options` say what to write, and where."""
        try:
            done = self._call(["-", *self.flags, *options], seconds, source=source)
        except subprocess.TimeoutExpired:
            message = f"iree-compile gave no answer within {seconds:g} s"
            return Failure("timeout", message, repeatable=False)
        return failure_of(source, done.returncode, done.stderr) if done.returncode else None

    def _call(
        self,
        words: Sequence[str],
        seconds: float | None,
        environment: dict[str, str] | None = None,
        source: str = "",
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [self.program, *words],
            input=source,
            capture_output=True,
            cwd=self.folder,
            env=environment,
            timeout=seconds,
            encoding="utf-8",
            errors="replace",
        )


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:32]


def _flag_name(flag: str) -> str:
    return flag.lstrip("-").partition("=")[0]


def _files_at(path: Path) -> list[Path]:
    return sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]


def _fingerprint(file: Path) -> str:
    try:
        status = file.stat()
    except FileNotFoundError:
        return "missing"
    return _contents(file, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache
def _contents(file: Path, *stamp: int) -> str:
    """Digest a file once for each time that it is written: the library has 300 MB."""
    note = cache_folder("iree/files") / digest(repr((file, stamp)))
    with suppress(FileNotFoundError):
        os.utime(note)
        return note.read_text()
    sweep(note.parent)
    with file.open("rb") as stream:
        found = hashlib.file_digest(stream, "sha256").hexdigest()
    save(note, found.encode())
    return found
