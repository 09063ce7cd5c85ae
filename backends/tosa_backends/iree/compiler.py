"""Finds and runs `iree-compile`, and decides whether its output may be cached between runs.

`Compiler.identity` is the part of the cache key that stands for the compiler: its files, its flags
and its environment. Where something outside that key, such as a wrapper script or a linker, could
change the output, `is_cacheable` is false, and compiled code lasts for one run only.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path

from tosa_backends.fingerprints import digest, digest_files, trace_program
from tosa_backends.iree.diagnostics import MACHINE_FAULT, Failure, failure_of
from tosa_backends.processes import run_program
from tosa_harness import Unavailable

_FLAG_CHECK_SECONDS = 60
"""The time limit for compiling an empty module, which shows whether the flags are accepted."""
INSTALL = "pip install 'tosa-harness[iree]'"
"""The command that messages here and in `runtime` suggest when IREE is missing."""

_RELEASE_VARIABLES = re.compile(r"(IREE|LLVM|MLIR)_")
"""The environment variables that can change what a released compiler writes."""

_SHELL_VARIABLES = re.compile(r"(_|PWD|OLDPWD|SHLVL|PYTEST_\w+|TOSA_HARNESS_\w+)$")
"""The variables that change from one shell command to the next, and so stay out of the key.

A compiler that the user built may read any other variable, so all others are in its key.
"""

_OPAQUE_FLAG = re.compile(r"^@|link|[= ]host\b")
"""Flags whose effect depends on more than their text: a response file, a linker, the host's CPU."""

_LINKERS = ("iree-lld", "lld", "ld.lld")


def find_compiler(given: str | None) -> Path:
    """Return the user's `iree-compile`, or else the wheel's binary, without its Python wrapper."""
    if given is not None:
        if found := shutil.which(Path(given).expanduser()) or shutil.which(given):
            return Path(found).absolute()
        raise Unavailable(f"the option compiler={given} names no program that can be run")
    # `iree.compiler.tools` can find the binary too, but importing it loads the whole compiler.
    spec = find_spec("iree") and find_spec("iree.compiler")
    for package in (spec and spec.submodule_search_locations) or ():
        folders = os.pathsep.join(map(str, sorted(Path(package).iterdir())))
        if found := shutil.which("iree-compile", path=folders):
            return Path(found)
    raise Unavailable(f"IREE's compiler is not installed. Run: {INSTALL}")


class Compiler:
    """One build of `iree-compile`, with the flags and the environment in which it runs."""

    def __init__(self, given: str | None, defaults: Sequence[str], flags: Sequence[str]) -> None:
        """`given` is the user's program, if any. `flags` replace the `defaults` of the same name.

        Relative paths in `flags` start from the current folder, even if it changes later.
        """
        named = set(map(_flag_name, flags))
        self.flags = [*(flag for flag in defaults if _flag_name(flag) not in named), *flags]
        self.program, self._folder = find_compiler(given), Path.cwd()
        self._environment = dict(os.environ)
        try:
            trace = trace_program(self.program, ["--version"])
        except OSError as error:
            raise Unavailable(f"{self.program} does not start: {error.strerror}") from None
        if trace.finished.exit_code or "IREE" not in trace.finished.stdout:
            raise Unavailable(f"{self.program} does not answer as iree-compile does")
        version = re.search(r"IREE compiler version (\d\S*)", trace.finished.stdout)
        self.version = version[1] if version else "(unversioned)"

        # A release is the wheel's own binary, of which we know which variables it reads.
        is_release = given is None and version is not None
        self._variables = sorted(
            f"{name}={value}"
            for name, value in self._environment.items()
            if (_RELEASE_VARIABLES.match(name) if is_release else not _SHELL_VARIABLES.match(name))
        )
        # A flag can name a file, such as a tuning spec, whose contents then belong in the key.
        flag_files = _files_named_in(flags)
        self._files = [*trace.files, *_support_files(trace.files), *flag_files]
        self.is_cacheable = (
            # Where the system cannot tell a wrapper from the real program, trust only the wheel.
            (is_release if trace.is_direct is None else trace.is_direct)
            and not any(map(_OPAQUE_FLAG.search, flags))
            # A folder or a program, such as a linker, leads to files that we cannot list.
            and all(file.is_file() and not os.access(file, os.X_OK) for file in flag_files)
            and not any(re.fullmatch(r"IREE_\w*LINKER_PATH", name) for name in self._environment)
        )

    def check_flags(self) -> None:
        if failure := self.compile("", ["--compile-to=input"], _FLAG_CHECK_SECONDS):
            raise Unavailable(f"iree-compile does not take these flags: {failure.message}")

    def identity(self) -> str:
        """Return a digest of the compiler as it is now: the user may rebuild it during a run."""
        files = digest_files(file for file in self._files if not file.is_dir())
        return digest(repr((self.flags, self._variables, files)))

    def compile(self, source: str, options: Sequence[str], seconds: float) -> Failure | None:
        """Compile an MLIR module, and return None or the failure.

        `options` say what to write where.
        """
        try:
            finished = run_program(
                [self.program, "-", *self.flags, *options],
                cwd=self._folder,
                env=self._environment,
                stdin=source.encode(),
                timeout=seconds,
                watch=[MACHINE_FAULT],
            )
        except subprocess.TimeoutExpired:
            return Failure("timeout", f"iree-compile gave no answer within {seconds:g} s")
        if finished.exit_code:
            return failure_of(source, finished.exit_code, finished.stderr)
        return None


def _flag_name(flag: str) -> str:
    return flag.lstrip("-").partition("=")[0]


def _files_named_in(flags: Sequence[str]) -> list[Path]:
    values = (part for flag in flags for part in re.split("[=,@]", flag) if part)
    # Unlike pathlib's, this `exists` takes a value that is too long to be a file's name.
    return [Path(value).absolute() for value in values if os.path.exists(value)]  # noqa: PTH110


def _support_files(loaded: Iterable[Path]) -> list[Path]:
    """Return what the compiler opens as it works: its linker, and its libraries of device code.

    Its main library is included, for systems whose loader does not list it.
    """
    folders = sorted({file.resolve().parent for file in loaded if "iree" in file.name.lower()})
    patterns = ("*IREECompiler*", "iree-lld*", "iree_platform_libs/**/*")
    files = [file for folder in folders for each in patterns for file in sorted(folder.glob(each))]
    if not any(file.stem == "iree-lld" for file in files):
        files += map(Path, filter(None, map(shutil.which, _LINKERS)))
    return list(filter(Path.is_file, files))
