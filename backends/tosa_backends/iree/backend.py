"""The backend `iree`: checks its options, and joins a compiler to a way of running its code.

A `Library` compiles graphs and caches the code. A *runner* runs it: `Runtime` on IREE's own
runtime, or `ShaderRunner` on one of our executors (the SPIR-V interpreter, WebGPU or Vulkan). For
an AMD chip there is no runner, and only the generated code is checked.
"""

import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress

from tosa_backends.compiling.library import Library
from tosa_backends.compiling.store import Compiled
from tosa_backends.iree.compiler import IreeCompile
from tosa_backends.iree.modules import ModuleCompiler
from tosa_backends.iree.runtime import Runtime
from tosa_backends.iree.shaders import ShaderRunner
from tosa_backends.iree.spinning import COMPILER_NICENESS
from tosa_harness import Backend, Unavailable, Unsupported
from tosa_harness.toolkit.graphs import Graph, Tensor

_TARGETS = {
    # A generic CPU, so that results and cached code are the same on every machine of a kind.
    "cpu": (
        "--iree-hal-target-device=local",
        "--iree-hal-local-target-device-backends=llvm-cpu",
        "--iree-llvmcpu-target-cpu=generic",
    ),
    "vulkan": ("--iree-hal-target-device=vulkan",),
}
_DRIVERS = {"cpu": "local-sync", "vulkan": "vulkan"}
"""The driver of IREE's runtime for each value of the option `device` that can run code."""
_ONE_THREAD = "--mlir-disable-threading"  # the harness already runs a process on each core


class IreeBackend(Backend):
    """Compiles with IREE for `device`: `cpu`, `vulkan`, or an AMD chip, for which nothing runs.

    `executor` runs the SPIR-V for Vulkan on `spirv`, `wgsl` or `vulkan`, in place of IREE's
    runtime. `flags` go to `compiler`, which is by default the installed wheel's `iree-compile`.
    """

    def __init__(
        self,
        device: str | None = None,
        executor: str | None = None,
        flags: str | Sequence[str] = (),
        compiler: str | None = None,
        compile_timeout: float = 240,
    ) -> None:
        # `llvm-cpu` is IREE's own name for the CPU, so it is accepted too.
        device = str(device or ("vulkan" if executor else "cpu")).replace("llvm-cpu", "cpu")
        if executor and device != "vulkan":
            raise Unavailable(f"executor={executor} runs SPIR-V, so it needs device=vulkan")
        if not isinstance(compile_timeout, int | float) or not compile_timeout > 0:
            raise Unavailable(f"compile_timeout={compile_timeout} is not a number of seconds")
        user_flags = shlex.split(flags) if isinstance(flags, str) else list(map(str, flags))
        iree_compile = IreeCompile(compiler, [*target_flags(device), _ONE_THREAD], user_flags)
        if user_flags:
            iree_compile.check_flags()
        self._compiler = ModuleCompiler(
            iree_compile, compile_timeout, keeps_shaders=device == "vulkan"
        )
        self._library = Library(self._compiler)
        self._unloaded: list[Compiled] = []
        """The code of the coming graphs, between `prepare` and `prepare_invalid`."""
        self._runner = _start_runner(device, executor)
        if isinstance(self._runner, Runtime):
            # An idle software Vulkan device keeps cores busy, which would slow each compile.
            self._compiler.before_compile = self._runner.close_if_spinning
            iree_compile.batch_niceness = COMPILER_NICENESS if self._runner.spins else 0
        self.compile_only = self._runner is None
        self.device = (
            f"{self._runner.device if self._runner else device}, IREE {iree_compile.version}"
        )
        # `compile_only` tells the harness to check `code` and never call `run`. Only AMD chips have
        # no runner, so only they get prefixes such as AMDGPU and GFX942.
        chip_prefixes = ("AMDGPU", device.upper()) if self.compile_only else ()
        self.check_prefixes = ("CHECK", "IREE", *chip_prefixes)
        """The FileCheck prefixes of a test's checks that apply to this backend's generated code."""

    def prepare(self, graphs: Sequence[Graph]) -> None:
        """Compile the coming graphs in batches, which is far quicker than one at a time."""
        if self._runner is not None:
            self._unloaded = self._library.add(graphs)

    def prepare_invalid(self, graphs: Sequence[Graph]) -> None:
        """Compile these too, and only then load the modules, as a compile closes the device."""
        if self._runner is None:
            return
        # If a load crashes the process now, no test is running that would be blamed, and the next
        # process compiles the module's graphs separately.
        for compiled in self._unloaded + self._library.add(graphs, are_invalid=True):
            self._runner.can_load(compiled)
        self._unloaded = []

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        if self._runner is None:
            raise Unsupported(f"code for {self.device} is only compiled")
        return self._runner.run(self._compiled(graph), graph, inputs)

    def code(self, graph: Graph, inputs: dict[str, Tensor]) -> Mapping[str, str]:
        """Return the text of each stage of a graph's compilation, as far as the compiler got.

        A compile failure is raised only if there is no runner. Otherwise `run` reports it.

        The stages are `mlir`, then `spirv`, or `llvm.ir` and `asm`. An executor may add its own,
        such as `wgsl`. The harness matches a test's FileCheck lines against these texts.
        """
        stages, failure = self._compiler.stages(self._library.source(graph), self._library.store())
        if failure and self.compile_only:
            raise failure.exception()
        if isinstance(self._runner, ShaderRunner) and not failure:
            with suppress(Exception):  # `run` reports the failure; here the code is wanted
                self._runner.add_shader_texts(self._compiled(graph), graph, inputs, stages)
        return stages

    def _compiled(self, graph: Graph) -> Compiled:
        """Return a graph's code, compiled alone if the module that it shares does not load."""
        assert self._runner is not None
        compiled = self._library.get(graph)
        if compiled.is_alone or self._runner.can_load(compiled):
            return compiled
        return self._library.get(graph, alone=True)


def target_flags(device: str) -> Sequence[str]:
    """Return the compiler's flags for a value of the option `device`."""
    if re.fullmatch(r"gfx[0-9a-f]{3,4}", device):
        return "--iree-hal-target-device=hip", f"--iree-rocm-target={device}"
    if device not in _TARGETS:
        raise Unavailable(f"device={device} is none of cpu, vulkan, and AMD's chips (as gfx942)")
    return _TARGETS[device]


def _start_runner(device: str, executor: str | None) -> Runtime | ShaderRunner | None:
    if executor:
        return ShaderRunner(executor)
    return Runtime(_DRIVERS[device]) if device in _DRIVERS else None
