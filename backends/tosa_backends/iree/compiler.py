"""Finds and runs `iree-compile`, and decides whether its output may be cached between runs.

`IreeCompile.identity` is the part of the cache key that stands for the compiler: its files, its
flags and its environment. Where something outside that key, such as a wrapper script or a linker,
could change the output, `is_cacheable` is false, and compiled code lasts for one run only.
"""

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path

from tosa_backends.compiling.failure import Failure
from tosa_backends.compiling.tool import Tool, files_named_in
from tosa_backends.fingerprints import digest, digest_files
from tosa_harness import Unavailable

_FLAG_CHECK_SECONDS = 60
"""The time limit for compiling an empty module, which shows whether the flags are accepted."""
INSTALL = "pip install 'tosa-harness[iree]'"
"""The command that messages here and in `runtime` suggest when IREE is missing."""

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


class IreeCompile:
    """One build of `iree-compile`, with the flags and the environment in which it runs."""

    def __init__(self, given: str | None, defaults: Sequence[str], flags: Sequence[str]) -> None:
        """`given` is the user's program, if any. `flags` replace the `defaults` of the same name.

        Relative paths in `flags` start from the current folder, even if it changes later.
        """
        self.batch_niceness = 0
        """How much lower a compile of several functions is in priority. The backend sets it.

        That of one function keeps its priority, as a case fails if it runs out of time.
        """
        named = set(map(_flag_name, flags))
        self.flags = [*(flag for flag in defaults if _flag_name(flag) not in named), *flags]
        self._tool = tool = Tool(
            find_compiler(given), is_release=given is None, name="iree-compile"
        )
        if "IREE" not in tool.version_text:
            raise Unavailable(f"{tool.program} does not answer as iree-compile does")
        version = re.search(r"IREE compiler version (\d\S*)", tool.version_text)
        self.version = version[1] if version else "(unversioned)"
        if given is None and version is None:  # the user built the installed package
            self._tool = tool = Tool(tool.program, is_release=False)
        # A flag can name a file, such as a tuning spec, whose contents then belong in the key.
        flag_files = files_named_in(flags)
        self._files = [*tool.files, *_support_files(tool.files), *flag_files]
        self.is_cacheable = (
            tool.is_cacheable
            and not any(map(_OPAQUE_FLAG.search, flags))
            # A folder or a program, such as a linker, leads to files that we cannot list.
            and all(file.is_file() and not os.access(file, os.X_OK) for file in flag_files)
            and not any(re.fullmatch(r"IREE_\w*LINKER_PATH", name) for name in tool.environment)
        )

    def check_flags(self) -> None:
        if failure := self.compile([], ["--compile-to=input"], _FLAG_CHECK_SECONDS):
            raise Unavailable(f"iree-compile does not take these flags: {failure.message}")

    def identity(self) -> str:
        """Return a digest of the compiler as it is now: the user may rebuild it during a run."""
        files = digest_files(file for file in self._files if not file.is_dir())
        return digest(repr((self.flags, self._tool.variables, files)))

    def compile(
        self, functions: Sequence[str], options: Sequence[str], seconds: float
    ) -> Failure | None:
        """Compile MLIR functions as one module, and return None or the failure.

        `options` say what to write where.
        """
        niceness = self.batch_niceness if len(functions) > 1 else 0
        return self._tool.compile(functions, ["-", *self.flags, *options], seconds, niceness)


def _flag_name(flag: str) -> str:
    return flag.lstrip("-").partition("=")[0]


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
