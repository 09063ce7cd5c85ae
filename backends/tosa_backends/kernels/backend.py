"""The backends that run one kernel program for each operator."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from tosa_backends.kernels.language.emit import Modes
from tosa_backends.kernels.shipped import Launch, shipped_launch
from tosa_backends.program import Executor, Program, elements, join_stages
from tosa_backends.spirv.errors import UndefinedBehavior
from tosa_harness import Backend, CompileError, Mismatch, Unsupported
from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.execute import execute
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.types import Tensor
from tosa_harness.tosa.validate import validate


class KernelBackend(Backend):
    """Runs kernels on any executor. `kernels` replaces some of ours with the user's own."""

    modes: Modes = ()
    """What the shipped kernels declare."""

    def __init__(self, executor: Executor, kernels: Mapping[str, Any] | None = None) -> None:
        self.executor = executor
        self.device = executor.device
        self.own = None
        if kernels is None:
            self.check_prefixes = ("CHECK", "BUILTIN")
        else:
            from tosa_backends.kernels.own import OwnKernels

            self.own = OwnKernels(kernels)
            self.device += f", with {self.own}"

    def launch(self, graph: Graph, node: Node, operands: Sequence[Tensor]) -> Launch:
        """Return the program of one node of a valid graph, and the text of its kernels."""
        if self.own and self.own.replaces(node):
            return self.own.launch(graph, node, operands)
        return shipped_launch(graph, node, operands, self.modes)

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        validate(graph, inputs)
        nodes = []

        def compute(graph: Graph, node: Node, operands: list[Tensor]) -> list[Tensor]:
            nodes.append(node)
            return self._results(graph, node, self.launch(graph, node, operands).program)

        outputs = execute(graph, inputs, compute)
        if self.own:
            self.own.check_used(nodes)
        return outputs

    def code(self, graph: Graph, inputs: dict[str, Tensor]) -> Mapping[str, str]:
        validate(graph, inputs)
        shaders: list[Mapping[str, str]] = []

        def compute(region: Graph, node: Node, operands: list[Tensor]) -> list[Tensor]:
            program, sources = self.launch(region, node, operands)
            shaders.extend({"kernel": source} for source in sources)
            shaders.append(self.executor.code(program))
            # Results can decide which kernels come next: through a shift, a shape or a condition.
            if len(graph.nodes) > 1 or region is not graph:
                with suppress(Unsupported, CompileError, UndefinedBehavior, Mismatch):
                    return self._results(region, node, program)
                if any(each.op == "while_loop" for _, each in graph.walk()):
                    raise Unpredictable("a loop may never end without its results")
            return [region.types[name].placeholder() for name in node.outputs]

        with suppress(Unpredictable):
            execute(graph, inputs, compute)
        return join_stages(shaders)

    def _results(self, graph: Graph, node: Node, program: Program) -> list[Tensor]:
        types = [graph.types[name] for name in node.outputs]
        if not program.dispatches:  # the empty shape of a rank-0 tensor
            return [held.placeholder() for held in types]
        contents = self.executor.run(program)
        return [
            elements(contents[name], held)
            for name, held in zip(program.outputs, types, strict=True)
        ]


class SpirvBackend(KernelBackend):
    """The sanitizing interpreter, on SPIR-V as it is lowered or after `passes`."""

    def __init__(
        self,
        subgroup_size: int = 32,
        passes: Sequence[str] = (),
        kernels: Mapping[str, Any] | None = None,
    ) -> None:
        from tosa_backends.spirv.executor import Interpreter

        super().__init__(Interpreter(subgroup_size=subgroup_size, passes=passes), kernels)


class WgslBackend(KernelBackend):
    """WebGPU, on WGSL written from the SPIR-V after `passes`: by default, all of them."""

    def __init__(
        self, passes: Iterable[str] | None = None, kernels: Mapping[str, Any] | None = None
    ) -> None:
        from tosa_backends.wgsl.executor import WebGpu

        super().__init__(WebGpu() if passes is None else WebGpu(passes), kernels)


class VulkanBackend(KernelBackend):
    """A Vulkan driver, on unmodified SPIR-V."""

    def __init__(self, kernels: Mapping[str, Any] | None = None) -> None:
        from tosa_backends.vulkan import Vulkan

        super().__init__(vulkan := Vulkan(), kernels)
        # Unasked, a driver may round towards zero, and assume that no infinity or NaN occurs.
        self.modes = vulkan.ieee_modes
