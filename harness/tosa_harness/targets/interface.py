"""What can pass between the harness and a device: the keys `constants`, `takes` and `returns`.

A target is a backend with its settings. Many devices need their weights when a graph is compiled,
and move only some element types to and from memory. `lists.py` leaves out the cases that do not
fit, and the engine asks a device for no tensor that it cannot return.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from tosa_harness.case import Trial
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.lookup import find_record
from tosa_harness.tosa.types import DType

ALL_OPERANDS = "all"
"""In a target's `constants`, this makes a constant of every input."""


def constant_inputs(graph: Graph, operands: Sequence[str]) -> list[str]:
    """List the graph's inputs that are used as these operands, such as `weight`, or as any."""
    if not operands:
        return []
    if ALL_OPERANDS in operands:
        return list(graph.inputs)
    inputs = set(graph.inputs)
    found = (
        name
        for node in graph.nodes
        if (record := find_record(graph, node)) and record.operands
        for index, name in enumerate(node.inputs)
        if name in inputs and record.operand_at(index).name in operands
    )
    return list(dict.fromkeys(found))


def with_constants(trial: Trial, operands: Sequence[str]) -> Trial:
    """Turn the inputs that are used as these operands, such as `weight`, into constants."""
    graph = trial.graph
    moved = {n: trial.inputs[n] for n in constant_inputs(graph, operands) if n in trial.inputs}
    if not moved:
        return trial
    kept = {name: tensor for name, tensor in trial.inputs.items() if name not in moved}
    graph = replace(graph, inputs=tuple(kept), constants=graph.constants | moved)
    return replace(trial, graph=graph, inputs=kept)


@dataclass(frozen=True)
class Interface:
    """The element types of the tensors that a device takes and returns. None stands for all."""

    takes: Collection[DType] | None = None
    returns: Collection[DType] | None = None

    def unfit_key(self, graph: Graph, constants: Sequence[str] = ()) -> str:
        """Name the key that a graph breaks, `takes` or `returns`, or return "" if it fits.

        `constants` names the operands that will be made constants before the device sees the graph.
        """
        moved = set(constant_inputs(graph, constants))
        inputs = [name for name in graph.inputs if name not in moved]
        if _of_types(graph, inputs, self.takes) != inputs:
            return "takes"
        outputs = list(graph.outputs)
        return "returns" if _of_types(graph, outputs, self.returns) != outputs else ""

    def exposable(self, graph: Graph) -> list[str]:
        """List the intermediates of a graph that the device could return as further outputs."""
        return _of_types(graph, graph.intermediates, self.returns)


def _of_types(graph: Graph, names: list[str], dtypes: Collection[DType] | None) -> list[str]:
    """Keep the tensors that have one of these types, or none at all, as in an invalid graph."""
    if dtypes is None:
        return names
    return [name for name in names if name not in graph.types or graph.types[name].dtype in dtypes]
