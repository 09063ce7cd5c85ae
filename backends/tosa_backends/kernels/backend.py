"""The backends `spirv`, `wgsl` and `vulkan`, which run our own GPU kernels for each operator.

All three work the same way. The harness's `execute` walks the graph and runs control flow and
variables on the host. For every other node, a template gives a `Program` of compute dispatches, and
an executor runs it. The backends differ in that executor: the SPIR-V interpreter, WebGPU or a
Vulkan driver. The harness finds the three classes by their entry points, and passes a user's
options to their constructors.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

from tosa_backends.kernels.language.emit import Modes
from tosa_backends.kernels.queue import NodeQueue, results_of_program
from tosa_backends.kernels.shipped import Launch, shipped_launch
from tosa_backends.program import Executor, Program, join_stages
from tosa_backends.spirv.capabilities import IEEE_MODES
from tosa_backends.spirv.errors import UndefinedBehavior
from tosa_harness import Backend, CompileError, Mismatch, Refused, Unsupported
from tosa_harness.toolkit.graphs import Graph, Node, Tensor
from tosa_harness.toolkit.operators import (
    Unpredictable,
    call_of,
    check_results,
    execute,
    records_in,
    validate,
)


class KernelBackend(Backend):
    """Runs kernels on any executor. `kernels` replaces some of ours with the user's own."""

    ieee_modes: Modes = ()
    """The SPIR-V execution modes by which our kernels ask for IEEE 754 floats.

    Only Vulkan and the inexact interpreter have any.
    """
    queue_capacity = 1
    """How many small programs go to the executor as one."""

    def __init__(self, executor: Executor, kernels: Mapping[str, Any] | None = None) -> None:
        self.executor = executor
        self.device = executor.device
        self.user_kernels = None
        # A test's FileCheck lines with the prefix BUILTIN describe our kernels, so they do not
        # apply to a user's.
        if kernels is None:
            self.check_prefixes = ("CHECK", "BUILTIN")
        else:
            from tosa_backends.kernels.user_kernels import UserKernels

            self.user_kernels = UserKernels(kernels)
            self.device += f", with {self.user_kernels}"

    @property
    def runs_op_by_op(self) -> bool:
        # A subclass may rewrite the graph first, and a user's kernels may differ from run to run.
        return type(self).run is KernelBackend.run and not self.user_kernels

    def launch(self, graph: Graph, node: Node, operands: Sequence[Tensor]) -> Launch:
        """Return the program of one node of a valid graph, and the text of its kernels."""
        if self.user_kernels and self.user_kernels.replaces(graph, node):
            return self.user_kernels.launch(graph, node, operands)
        return shipped_launch(graph, node, operands, self.ieee_modes)

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        validate(graph, inputs)
        nodes = []

        def program_of(region: Graph, node: Node, operands: Sequence[Tensor]) -> Program:
            nodes.append(node)
            _check_shapes(region, node, operands)
            return self.launch(region, node, operands).program

        if self.user_kernels:  # these are what is under test, so each node runs, and runs alone
            queue = NodeQueue(self.executor, program_of, capacity=1, computed=None)
        else:
            queue = NodeQueue(self.executor, program_of, self.queue_capacity, computed={})
        outputs = queue.run(graph, inputs)
        if self.user_kernels:
            # A graph that ran none of the user's kernels must not count as a pass of theirs.
            self.user_kernels.check_used(graph, nodes)
        return outputs

    def code(self, graph: Graph, inputs: dict[str, Tensor]) -> Mapping[str, str]:
        """Return the text of every kernel that the graph runs, at each stage of its compilation.

        The harness matches a test's FileCheck lines against these texts. The stages are `kernel`,
        for the source, and then the executor's: `spirv`, each pass, and `wgsl`.
        """
        validate(graph, inputs)
        shaders: list[Mapping[str, str]] = []

        def compute(region: Graph, node: Node, operands: list[Tensor]) -> list[Tensor]:
            program, sources = self.launch(region, node, operands)
            shaders.extend({"kernel": source} for source in sources)
            shaders.append(self.executor.code(program))
            # Which kernels come next can depend on a node's results, such as a shape or a
            # condition. So the node is run, unless it is the only one. If it cannot run,
            # placeholders stand in for its results. With those a loop might never end, so in a
            # graph with a loop, `Unpredictable` stops the walk. `region` is the graph that holds
            # the node: `graph` itself, or the body of a loop or a branch.
            if len(graph.nodes) > 1 or region is not graph:
                with suppress(Unsupported, CompileError, UndefinedBehavior, Mismatch):
                    types = [region.types[name] for name in node.outputs]
                    return results_of_program(self.executor, program, types)
                if any(record.role == "loop" for record in records_in(graph)):
                    raise Unpredictable("a loop may never end without its results")
            return [region.types[name].placeholder() for name in node.outputs]

        with suppress(Unpredictable):
            execute(graph, inputs, compute)
        return join_stages(shaders)


def _check_shapes(graph: Graph, node: Node, operands: Sequence[Tensor]) -> None:
    """Raise `Mismatch` if the shapes that kernels have computed do not suit a node that takes them.

    Buffers are sized by the graph's types, so a wrong shape would otherwise go unseen by RESHAPE.
    """
    computed = {
        name: values.tolist()
        for name, values in zip(node.inputs, operands, strict=True)
        if graph.types[name].dtype == "shape" and name not in graph.constants
    }
    if not computed:
        return
    try:
        check_results(call_of(graph, node, operands))
    except Refused as error:
        shapes = " and ".join(f"{name} = {values}" for name, values in computed.items())
        raise Mismatch(f"kernels computed {shapes}, and for {node.op} {error}") from None


class SpirvBackend(KernelBackend):
    """Runs the kernels on our SPIR-V interpreter, which reports undefined behaviour.

    `passes` names the rewrites in `spirv.passes` to apply first. By default there are none.
    `inexact` and `error_direction` make its floats as inexact as a Vulkan driver's may be.
    """

    def __init__(
        self,
        subgroup_size: int = 32,
        passes: Sequence[str] = (),
        kernels: Mapping[str, Any] | None = None,
        inexact: bool | Sequence[str] = False,
        error_direction: str = "mixed",
    ) -> None:
        from tosa_backends.spirv.executor import Interpreter

        interpreter = Interpreter(
            subgroup_size, passes, inexact=inexact, error_direction=error_direction
        )
        super().__init__(interpreter, kernels)
        if interpreter.imprecision:  # the kernels ask for what they ask of a Vulkan driver
            self.ieee_modes = tuple(product(IEEE_MODES, (16, 32)))


class WgslBackend(KernelBackend):
    """Runs the kernels through WebGPU, after translating their SPIR-V to WGSL.

    `passes` names the rewrites in `spirv.passes` to apply first. By default all are applied.
    `engine` names the implementation of WebGPU: `wgpu` or `dawn`.
    """

    queue_capacity = 32

    def __init__(
        self,
        passes: Iterable[str] | None = None,
        kernels: Mapping[str, Any] | None = None,
        engine: str = "wgpu",
    ) -> None:
        from tosa_backends.spirv.passes import PASSES
        from tosa_backends.wgsl.executor import WebGpu

        super().__init__(WebGpu(PASSES if passes is None else passes, engine), kernels)


class VulkanBackend(KernelBackend):
    """Runs the kernels' SPIR-V, unchanged, on a Vulkan driver.

    With `validate`, a case fails if Khronos' validation layer reports anything.
    """

    def __init__(self, kernels: Mapping[str, Any] | None = None, validate: bool = False) -> None:
        from tosa_backends.vulkan import Vulkan

        super().__init__(vulkan := Vulkan(validate), kernels)
        # Unless a shader asks otherwise, a driver may round towards zero and ignore NaN.
        self.ieee_modes = vulkan.ieee_modes
