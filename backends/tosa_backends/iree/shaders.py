"""Runs the SPIR-V of IREE's Vulkan modules on one of our executors."""

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from pathlib import Path

from tosa_backends.iree.host import Host
from tosa_backends.iree.host_code import HostCode
from tosa_backends.iree.layout import from_bytes, to_bytes
from tosa_backends.iree.library import HOST_CODE
from tosa_backends.iree.queue import Queue
from tosa_backends.iree.store import Compiled, read_archive
from tosa_backends.program import Executor, Program, join_stages
from tosa_harness import Unavailable
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import Tensor

_EXECUTORS = {
    "spirv": ("tosa_backends.spirv.executor", "Interpreter"),
    "wgsl": ("tosa_backends.wgsl.executor", "WebGpu"),
    "vulkan": ("tosa_backends.vulkan", "Vulkan"),
}


class Shaders:
    def __init__(self, executor: str) -> None:
        if executor not in _EXECUTORS:
            raise Unavailable(f"executor={executor} is none of {', '.join(_EXECUTORS)}")
        module, name = _EXECUTORS[executor]
        self._executor: Executor = getattr(import_module(module), name)()
        self.device = self._executor.device

    def loads(self, compiled: Compiled) -> bool:
        """Each shader is loaded when it is dispatched, so none can spoil another."""
        return True

    def run(self, compiled: Compiled, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        return _play(compiled, graph, inputs, self._executor.run)

    def code(
        self, compiled: Compiled, graph: Graph, inputs: dict[str, Tensor], stages: dict[str, str]
    ) -> None:
        """Add the executor's stages of all that runs. Results can decide what runs next."""
        shaders: list[dict[str, str]] = []

        def execute(program: Program) -> dict[str, Tensor]:
            shaders.append(self._executor.code(program))
            return self._executor.run(program)

        try:
            _play(compiled, graph, inputs, execute)
        finally:
            stages |= join_stages(shaders)


def _play(
    compiled: Compiled,
    graph: Graph,
    inputs: dict[str, Tensor],
    execute: Callable[[Program], dict[str, Tensor]],
) -> dict[str, Tensor]:
    host = Host(*_open(compiled.archive), Queue(execute))
    arguments = [to_bytes(inputs[name], graph.types[name]) for name in graph.inputs]
    results = zip(graph.outputs, host.run(compiled.function, arguments), strict=True)
    return {name: from_bytes(data, graph.types[name]) for name, data in results}


@lru_cache(maxsize=32)
def _open(archive: Path) -> tuple[HostCode, dict[str, bytes]]:
    files = read_archive(archive)
    return HostCode(files.pop(HOST_CODE).decode()), files
