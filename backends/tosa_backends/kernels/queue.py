"""Running the programs of one graph's nodes with as little work as gives the same results.

For small tensors, handing a program to a device and waiting for it costs more than computing. So
the programs of nodes that do not depend on each other wait in a queue, and go to the device as one.
A node that repeats an earlier one, on the same values, is not run again.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace

from tosa_backends.program import Binding, DeviceLost, Executor, Program, as_tensor
from tosa_harness.toolkit.graphs import Graph, Node, Tensor, TensorType
from tosa_harness.toolkit.operators import Walker, fingerprint

_SMALL_BYTES = 1 << 16
"""A program whose buffers are larger than this runs alone, and its results are not kept."""
_MOST_KEPT = 1000


@dataclass(eq=False)
class Pending:
    """A tensor, which has its array once the program that computes it has run."""

    array: Tensor | None = None


@dataclass(frozen=True)
class _Job:
    program: Program
    types: Sequence[TensorType]
    results: Sequence[Pending]


@dataclass
class NodeQueue:
    """Runs one graph. `program_of` gives a node's program for its operands."""

    executor: Executor
    program_of: Callable[[Graph, Node, Sequence[Tensor]], Program]
    capacity: int
    """How many programs may go to the executor as one."""
    computed: dict[Hashable, list[Pending]] | None
    """The results so far, by each node's fingerprint. With None, every node is run."""
    _waiting: list[_Job] = field(default_factory=list)

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        walker = Walker(self._compute, Pending, lambda flag: bool(self._read(flag).item()))
        outputs = walker.run(graph, {name: Pending(array) for name, array in inputs.items()})
        self._flush()
        return {name: self._read(value) for name, value in outputs.items()}

    def _read(self, value: Pending) -> Tensor:
        if value.array is None:
            self._flush()
        assert value.array is not None
        return value.array

    def _compute(self, graph: Graph, node: Node, operands: list[Pending]) -> list[Pending]:
        arrays = [self._read(operand) for operand in operands]
        computed = {} if self.computed is None else self.computed
        if (key := fingerprint(graph, node, arrays)) in computed:
            return computed[key]
        program = self.program_of(graph, node, arrays)
        results = [Pending() for _ in node.outputs]
        is_small = sum(buffer.size for buffer in program.buffers.values()) <= _SMALL_BYTES
        if not is_small:
            self._flush()
        elif key and len(computed) < _MOST_KEPT:
            computed[key] = results
        self._waiting.append(_Job(program, [graph.types[name] for name in node.outputs], results))
        if not is_small or len(self._waiting) >= self.capacity:
            self._flush()
        return results

    def _flush(self) -> None:
        """Run the programs that are waiting."""
        jobs, self._waiting = self._waiting, []
        if not jobs:
            return
        program = jobs[0].program if len(jobs) == 1 else _merged([job.program for job in jobs])
        try:
            arrays = results_of_program(self.executor, program, [t for j in jobs for t in j.types])
        except DeviceLost:
            raise
        except Exception:
            # Alone, the program at fault gives a message with its own buffers' names.
            for job in jobs if len(jobs) > 1 else ():
                results_of_program(self.executor, job.program, job.types)
            raise
        for result, array in zip((one for job in jobs for one in job.results), arrays, strict=True):
            result.array = array


def results_of_program(
    executor: Executor, program: Program, types: Sequence[TensorType]
) -> list[Tensor]:
    """Run a program, and return its outputs as tensors of these types."""
    if not program.dispatches:  # the result has no elements: it is the shape of a scalar
        return [tensor_type.placeholder() for tensor_type in types]
    contents = executor.run(program)
    return [
        as_tensor(contents[name], tensor_type)
        for name, tensor_type in zip(program.outputs, types, strict=True)
    ]


def _merged(programs: Sequence[Program]) -> Program:
    """Make one program of several. A buffer's name gets the number of its program."""
    numbered = list(enumerate(programs))
    dispatches = (
        replace(
            dispatch,
            bindings={
                at: Binding(f"{number}.{binding.buffer}", binding.offset, binding.size)
                for at, binding in dispatch.bindings.items()
            },
        )
        for number, program in numbered
        for dispatch in program.dispatches
    )
    return Program(
        {f"{n}.{name}": one for n, program in numbered for name, one in program.buffers.items()},
        tuple(dispatches),
        tuple(f"{n}.{name}" for n, program in numbered for name in program.outputs),
    )
