"""Compiles the tests' GLSL. A file in shaders/ holds many, each after a line `//// name`."""

import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from tosa_backends.toolchain import program

SHADERS = Path(__file__).with_name("shaders")
PRELUDE = (SHADERS / "prelude.glsl").read_text()
GROUPS, INVOCATIONS, RESULTS = (3, 2, 1), 6 * 32, 48


def shaders(*stems):
    found = {}
    for stem in stems:
        parts = re.split(r"^//// (.*)\n", (SHADERS / f"{stem}.glsl").read_text(), flags=re.M)
        found |= dict(zip(parts[1::2], parts[2::2], strict=True))
    return found


def tool(name, *arguments, data):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "shader.comp").write_bytes(data)
        command = [program(name), *arguments, "shader.comp", "-o", "out"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return Path(folder, "out").read_bytes()


@cache
def compile_glsl(body, *flags):
    """Compile a shader after the prelude. Its own lines count from 1."""
    source = f"{PRELUDE}#line 1\n{body}"
    flags = flags or ("--target-env", "vulkan1.1", "-g")
    return tool("glslang", "-V", *flags, data=source.encode())


def optimize(binary):
    return tool("spirv-opt", "-O", data=binary)


def arrays(seed=1):
    """Integers that start with the edges, floats whose short sums are exact, and the results."""
    random = np.random.default_rng(seed)
    integers = random.integers(-(2**31), 2**31, 1024, dtype=np.int32)
    integers[:12] = [0, 1, -1, 2, 2**31 - 1, -(2**31), 255, -128, 65535, -32768, 31, 32]
    floats = (random.integers(-64, 64, 1024) / 8).astype(np.float32)
    return {0: integers, 1: floats, 2: np.zeros(INVOCATIONS * RESULTS, np.uint32)}
