"""Compiles a user's kernel, in WGSL, GLSL or SPIR-V assembly, to a shader for a `Dispatch`.

`user_kernels` renders the user's file as a template, and then picks its compiler from `COMPILERS`.
GLSL and assembly become a SPIR-V binary. WGSL stays text, which WebGPU compiles itself.
"""

import tempfile
from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path

from tosa_backends import toolchain
from tosa_backends.disk_cache import cached_on_disk
from tosa_backends.fingerprints import Trace, digest_files, trace_program
from tosa_backends.processes import run_program
from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.text import assemble
from tosa_harness import CompileError

_GLSLANG_FLAGS = ("--quiet", "--target-env", "vulkan1.1", "-g", "-S", "comp")


@lru_cache(maxsize=1024)
def _assembly(name: str, text: str) -> bytes:
    try:
        return assemble(text)
    except InvalidModule as error:
        raise CompileError(f"{name}: {error}") from None


@lru_cache(maxsize=1024)
def _glsl(name: str, text: str) -> bytes:
    """Compile GLSL with glslang, and cache the SPIR-V on disk where that is safe.

    A `Trace` is what one trial run of a program shows: the `files` that it loads, whose digest goes
    in the key, and whether it `is_direct`, which means the real program and no wrapper script.
    """
    glslang = toolchain.program("glslang")
    trace = _trace(glslang)
    # The cache key cannot cover what a wrapper script around glslang reads, nor the files that a
    # shader includes, so those compiles are not cached on disk.
    if not trace.is_direct or "include" in text:
        return _run_glslang(glslang, name, text)
    inputs = digest_files(trace.files), name, text
    return cached_on_disk("glsl", inputs, partial(_run_glslang, glslang, name, text))


@cache
def _trace(glslang: Path) -> Trace:
    return trace_program(glslang, ["--version"])


def _run_glslang(glslang: Path, name: str, text: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(text, "utf-8")
        command = [str(glslang.absolute()), *_GLSLANG_FLAGS, "-o", "kernel.spv", f"./{name}"]
        finished = run_program(command, cwd=Path(folder))
        if finished.exit_code:
            raise CompileError((finished.stdout + finished.stderr).strip())
        return Path(folder, "kernel.spv").read_bytes()


COMPILERS: dict[str, Callable[[str, str], bytes | str]] = {
    ".wgsl": lambda _, text: text,
    ".comp": _glsl,
    ".glsl": _glsl,
    ".spvasm": _assembly,
}
"""The compiler for each file extension. Each takes the file's name and its rendered text."""
