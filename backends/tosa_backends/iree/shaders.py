"""Runs the SPIR-V of IREE's Vulkan modules on one of our executors, in place of IREE's runtime.

An IREE module holds shaders, and *host code* that allocates buffers and launches them. `Host`
interprets the host code, `Queue` gathers its commands into `Program`s, and the executor (the SPIR-V
interpreter, WebGPU or Vulkan) runs those.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from tosa_backends.iree.host import Host
from tosa_backends.iree.host_code import HostCode
from tosa_backends.iree.layout import check_written, find_poison, from_bytes, to_bytes
from tosa_backends.iree.library import HOST_CODE
from tosa_backends.iree.queue import Queue
from tosa_backends.iree.store import Archive, Compiled
from tosa_backends.poison import POISONS
from tosa_backends.program import Executor, Program, join_stages
from tosa_harness import Unavailable
from tosa_harness.toolkit.graphs import Graph, Tensor


class ShaderRunner:
    """Runs compiled graphs on the executor named `spirv`, `wgsl` or `vulkan`."""

    def __init__(self, executor: str) -> None:
        self._executor = _start_executor(executor)
        self.device = self._executor.device

    def can_load(self, compiled: Compiled) -> bool:
        """Always true: each shader is loaded when it is dispatched, so none can spoil another."""
        return True

    def run(self, compiled: Compiled, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        outputs = _call(compiled, graph, inputs, queue := self._queue(graph, self._executor.run))
        # The executor reports unwritten output itself, with two exceptions: an i4, which is half a
        # byte, and memory that was read back and uploaded again, which looks defined. There, an
        # element is unwritten if in two runs it equals the byte that filled the memory (the
        # poison).
        if queue.has_read_back or any(graph.types[name].dtype == "i4" for name in outputs):
            suspects = find_poison(outputs, graph, POISONS[0])
            if any(map(np.any, suspects.values())):
                queue = Queue(self._executor.run, poison=POISONS[1])
                again = find_poison(_call(compiled, graph, inputs, queue), graph, POISONS[1])
                check_written({name: suspects[name] & again[name] for name in suspects})
        return outputs

    def add_code(
        self, compiled: Compiled, graph: Graph, inputs: dict[str, Tensor], stages: dict[str, str]
    ) -> None:
        """Add the executor's text of each shader to `stages`, even if a dispatch fails.

        The graph has to run, because results can decide which shaders come next.
        """
        shaders: list[dict[str, str]] = []

        def execute(program: Program) -> dict[str, Tensor]:
            shaders.append(self._executor.code(program))
            return self._executor.run(program)

        try:
            _call(compiled, graph, inputs, self._queue(graph, execute))
        finally:
            stages |= join_stages(shaders)

    @staticmethod
    def _queue(graph: Graph, execute: Callable[[Program], dict[str, Tensor]]) -> Queue:
        return Queue(execute, [graph.types[name].dtype.numpy.itemsize for name in graph.outputs])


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
    arguments = [to_bytes(inputs[name], graph.types[name]) for name in graph.inputs]
    results = zip(graph.outputs, host.run(compiled.function, arguments), strict=True)
    return {name: from_bytes(data, graph.types[name]) for name, data in results}


@lru_cache(maxsize=32)
def _host_code_and_shaders(archive: Archive) -> tuple[HostCode, dict[str, bytes]]:
    files = archive.files()
    return HostCode(files.pop(HOST_CODE).decode()), files
