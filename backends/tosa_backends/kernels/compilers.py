"""From the text of a user's kernel to a shader that an executor takes."""

import re
import subprocess
import tempfile
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

from tosa_backends import toolchain
from tosa_backends.memo import remembered
from tosa_backends.spirv import InvalidModule, assemble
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
    glslang = toolchain.program("glslang")
    if re.search(r"#\s*include", text):  # The other file may have changed.
        return _run_glslang(glslang, name, text)
    inputs = glslang, glslang.stat().st_mtime_ns, name, text
    return remembered("glsl", inputs, partial(_run_glslang, glslang, name, text))


def _run_glslang(glslang: Path, name: str, text: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(text, "utf-8")
        command = [str(glslang.absolute()), *_GLSLANG_FLAGS, "-o", "kernel.spv", f"./{name}"]
        ran = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
        if ran.returncode:
            raise CompileError((ran.stdout + ran.stderr).strip())
        return Path(folder, "kernel.spv").read_bytes()


COMPILERS: dict[str, Callable[[str, str], bytes | str]] = {
    ".wgsl": lambda _, text: text,
    ".comp": _glsl,
    ".glsl": _glsl,
    ".spvasm": _assembly,
}
"""By a file's ending. Each takes the file's name and its rendered text."""
