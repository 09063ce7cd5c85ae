"""Runs the SPIR-V of IREE's Vulkan modules on one of our executors, in place of IREE's runtime.

An IREE module holds shaders, and *host code* that allocates buffers and launches them. `Host`
interprets the host code, `Queue` gathers its commands into `Program`s, and the executor (the SPIR-V
interpreter, WebGPU or Vulkan) runs those.
"""

from dataclasses import replace
from functools import lru_cache

from tosa_backends.compiling.store import Archive, Compiled
from tosa_backends.iree.host import Contents, Host
from tosa_backends.iree.host_code import HostCode
from tosa_backends.iree.layout import find_poison, from_bytes, to_bytes
from tosa_backends.iree.modules import HOST_CODE
from tosa_backends.iree.queue import Queue
from tosa_backends.poison import POISONS, run_checking_writes
from tosa_backends.program import Executor, Program, join_stages
from tosa_harness import Unavailable
from tosa_harness.toolkit.graphs import Graph, Tensor


class ShaderRunner:
    """Runs compiled graphs on the executor named `spirv`, `wgsl` or `vulkan`.

    `IreeBackend` uses one when its option `executor` is set, and otherwise a `Runtime`, which also
    has `device`, `can_load` and `run`. A `Compiled` says which function of which module holds a
    graph's code: many graphs may share a module.
    """

    def __init__(self, executor: str) -> None:
        self._executor = _start_executor(executor)
        self.device = self._executor.device

    def can_load(self, compiled: Compiled) -> bool:
        """Say whether a module that several graphs share can be used, which here is always so.

        IREE's own runtime loads all of a module's shaders at once, so there one bad shader fails
        every graph in the module. Here a shader is loaded only when its own graph dispatches it.
        """
        return True

    def run(self, compiled: Compiled, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        """Run a graph and return its outputs. Raise if an output element was never written.

        Such an element could hold the right value by chance, so it is an error in itself. The
        executor finds most of them, and this method looks for the two kinds that it can miss:

        - An i4 that shares its byte with one that was written, since a GPU's executor checks whole
          bytes.
        - Any element, once the host code has read memory back in mid-run. `Queue` then uploads that
          memory again, and the executor takes all of it for written.

        In both cases, memory that nothing wrote holds the poison. See `tosa_backends.poison`.
        """
        first = Queue(self._executor.run, _output_element_sizes(graph))
        has_i4 = any(graph.types[name].dtype == "i4" for name in graph.outputs)

        def run(poison: int) -> dict[str, Tensor]:
            # The first queue leaves the poisoning to the executor, which then makes its own search.
            # The second fills every buffer in advance.
            queue = first if poison == POISONS[0] else Queue(self._executor.run, poison=poison)
            return _call(compiled, graph, inputs, queue)

        def suspects(outputs: dict[str, Tensor], poison: int) -> dict[str, Tensor]:
            return find_poison(outputs, graph, poison) if first.has_read_back or has_i4 else {}

        return run_checking_writes(run, suspects)

    def add_shader_texts(
        self, compiled: Compiled, graph: Graph, inputs: dict[str, Tensor], texts: dict[str, str]
    ) -> None:
        """Add the text of the graph's shaders to `texts`, for a test's checks on generated code.

        `texts` is keyed by the step of compilation, such as `spirv` or `wgsl`. It is updated in
        place, so that the caller keeps the shaders seen so far if a dispatch raises. The graph has
        to run, because results can decide which shaders come next.
        """
        shaders: list[dict[str, str]] = []

        def execute(program: Program) -> dict[str, Tensor]:
            shaders.append(self._executor.code(program))
            return self._executor.run(program)

        try:
            _call(compiled, graph, inputs, Queue(execute, _output_element_sizes(graph)))
        finally:
            texts |= join_stages(shaders)


def _output_element_sizes(graph: Graph) -> list[int]:
    """Return each output's bytes per element, so that the executor checks it element by element."""
    return [graph.types[name].dtype.numpy.itemsize for name in graph.outputs]


def _start_executor(name: str) -> Executor:
    """Return a new executor. Only the chosen one is imported, as each takes a while to import."""
    if name == "spirv":
        from tosa_backends.spirv.executor import Interpreter

        return Interpreter()
    if name == "wgsl":
        from tosa_backends.wgsl.executor import WebGpu

        return WebGpu()
    if name == "vulkan":
        from tosa_backends.vulkan import Vulkan

        return Vulkan()
    raise Unavailable(f"executor={name} is none of spirv, wgsl, vulkan")


def _call(
    compiled: Compiled, graph: Graph, inputs: dict[str, Tensor], queue: Queue
) -> dict[str, Tensor]:
    """Interpret a graph's host code with its commands going to `queue`, and return its outputs."""
    host = Host(*_host_code_and_shaders(compiled.archive), queue)
    types = graph.types
    arguments = [Contents(to_bytes(inputs[n], types[n]), types[n].shape) for n in graph.inputs]
    results = zip(graph.outputs, host.run(compiled.function, arguments), strict=True)
    # A result has the shape that the code gave it, which for a dynamic axis may be wrong.
    return {
        name: from_bytes(result.data, replace(types[name], shape=result.shape))
        for name, result in results
    }


@lru_cache(maxsize=32)
def _host_code_and_shaders(archive: Archive) -> tuple[HostCode, dict[str, bytes]]:
    files = archive.files()
    return HostCode(files.pop(HOST_CODE).decode()), files
