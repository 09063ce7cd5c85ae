"""The SPIR-V interpreter, with all its checks, beside lavapipe's CPU time for the same modules.

To time kernels of your own too, set TOSA_BENCH_KERNELS to a BUILD.yaml. Each case in the suites of
its targets gets a row, so give them a few large cases that their `kernels` take.
"""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

import numpy as np

from benchmarks.cpu_time import least_cpu_time
from benchmarks.seed import seed
from tosa_backends.kernels.backend import KernelBackend
from tosa_backends.program import Binding, Buffer, Dispatch, Executor, Program
from tosa_backends.spirv.executor import Interpreter
from tosa_backends.toolchain import program
from tosa_backends.vulkan import Vulkan
from tosa_harness.cases.files import read_cases
from tosa_harness.targets.build import find_build
from tosa_harness.tosa.types import Tensor

GROUP = 64
PRELUDE = f"""#version 450
layout(local_size_x = {GROUP}) in;
layout(binding = 0) buffer A {{ uint a[SIZE]; }};
layout(binding = 1) buffer B {{ uint b[SIZE]; }};
layout(binding = 2) buffer C {{ uint c[SIZE]; }};
"""
KERNELS = {
    "naive 128x128x128 i32 matmul": (
        128 * 128,
        """void main() {
            uint row = gl_GlobalInvocationID.x / 128u, column = gl_GlobalInvocationID.x % 128u;
            int sum = 0;
            for (uint k = 0u; k < 128u; k++)
                sum += int(a[row * 128u + k]) * int(b[k * 128u + column]);
            c[row * 128u + column] = uint(sum);
        }""",
    ),
    "elementwise multiply-add": (
        1 << 20,
        "void main() { uint i = gl_GlobalInvocationID.x; c[i] = a[i] * b[i] + a[i]; }",
    ),
    "divergent Collatz loops": (
        1 << 16,
        """void main() {
            uint i = gl_GlobalInvocationID.x, n = (a[i] & 0x7fffu) + 1u, steps = 0u;
            while (n != 1u) {
                if ((n & 1u) == 0u) n >>= 1; else n = 3u * n + 1u;
                steps++;
            }
            c[i] = steps;
        }""",
    ),
    "shared-memory tree reduction": (
        1 << 18,
        """shared uint sums[64];
        void main() {
            uint i = gl_GlobalInvocationID.x, own = gl_LocalInvocationID.x;
            sums[own] = a[i];
            barrier();
            for (uint reach = 32u; reach > 0u; reach >>= 1) {
                if (own < reach) sums[own] += sums[own + reach];
                barrier();
            }
            c[i] = sums[0];
        }""",
    ),
    "shared-memory tiled matmul": (
        128 * 128,
        """shared uint left[64], right[64];
        void main() {
            uint own = gl_LocalInvocationID.x, x = own % 8u, y = own / 8u, sum = 0u;
            uint row = gl_WorkGroupID.x / 16u * 8u + y, column = gl_WorkGroupID.x % 16u * 8u + x;
            for (uint start = 0u; start < 128u; start += 8u) {
                left[own] = a[row * 128u + start + x];
                right[own] = b[(start + y) * 128u + column];
                barrier();
                for (uint k = 0u; k < 8u; k++) sum += left[y * 8u + k] * right[k * 8u + x];
                barrier();
            }
            c[row * 128u + column] = sum;
        }""",
    ),
}


def make_program(size: int, body: str) -> Program:
    with tempfile.TemporaryDirectory() as folder:
        source, binary = Path(folder, "kernel.comp"), Path(folder, "kernel.spv")
        source.write_text(PRELUDE + body)
        command = [program("glslang"), "-V", f"-DSIZE={size}", source, "-o", binary]
        subprocess.run(command, check=True, capture_output=True)
        shader = binary.read_bytes()
    a, b = np.random.default_rng(seed()).integers(0, 2**32, (2, size), dtype=np.uint32)
    buffers = {"a": Buffer(a.nbytes, a), "b": Buffer(b.nbytes, b), "c": Buffer(a.nbytes)}
    bindings = dict(enumerate(map(Binding, buffers)))
    return Program(buffers, (Dispatch(shader, bindings, (size // GROUP, 1, 1)),), ("c",))


class _Recorder(Interpreter):
    """Keeps the programs that it runs."""

    def __init__(self) -> None:
        super().__init__()
        self.programs: list[Program] = []

    def run(self, program: Program) -> dict[str, Tensor]:
        self.programs.append(program)
        return super().run(program)


def programs_of(path: Path) -> Iterator[tuple[str, list[Program]]]:
    """Yield the name of each case of a BUILD.yaml's targets, and the programs that it runs."""
    for target in find_build(path).defaults:
        recorder = _Recorder()
        with chdir(path.parent):  # the kernels' files are relative to it
            backend = KernelBackend(recorder, target.options()["kernels"])
        for case in (case for test in target.tests() for case in read_cases(test)):
            recorder.programs, trial = [], case.trial(seed())
            backend.run(trial.graph, trial.inputs)
            yield f"{target.name}, {case.name}", recorder.programs


def _run_all(executor: Executor, programs: list[Program]) -> None:
    for each in programs:
        executor.run(each)


def rows() -> Iterator[tuple[str, str, float, float]]:
    ours, driver, jobs = Interpreter(), Vulkan(), {}
    for name, (size, body) in KERNELS.items():
        job = make_program(size, body)
        np.testing.assert_array_equal(ours.run(job)["c"], driver.run(job)["c"])
        jobs[name] = [job]
    if build := os.environ.get("TOSA_BENCH_KERNELS"):
        jobs.update(programs_of(Path(build)))
    for name, programs in jobs.items():
        seconds = [least_cpu_time(_run_all, each, programs) for each in (ours, driver)]
        yield f"interpreter: {name}", "lavapipe's CPU time", seconds[0], seconds[1]
