"""A failure's cause, and how its name and sentence are put together.

A name is `SUBJECT/KIND`, as in `exp/gives-nan`. The subject is the op at fault, several ops joined
by `+` if they were fused or judged as one, or `graph`. Users store names in their lists of known
failures, so nothing that varies between the cases of one fault may be in a name: no shape, value or
element type.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tosa_harness.judge.describe import op_with_types
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import find_record

WHOLE_GRAPH = "graph"
"""The subject of a cause that could not be laid on one op or pair."""
_LISTED_OPS = 6
_LISTED_VALUES = 8
_LISTED_OPERANDS = 6


@dataclass(frozen=True)
class Cause:
    """What goes into the `cause` and `why` of a result."""

    name: str
    why: str


def cause_in(graph: Graph, nodes: Sequence[Node], kind: str, finding: str) -> Cause:
    """Blame one node or a fused pair, or with no nodes, the graph as a whole.

    `finding` is the sentence from the colon after the ops onwards.
    """
    if not nodes:
        ops = ", ".join(graph.ops[:_LISTED_OPS]) + ", ..." * (len(graph.ops) > _LISTED_OPS)
        return Cause(f"{WHOLE_GRAPH}/{kind}", f"a graph of {ops or 'no ops'}: {finding}")
    records = [find_record(graph, node) for node in nodes]
    names = [r.qualified_name if r else node.op for r, node in zip(records, nodes, strict=True)]
    subject = re.sub(r"[^a-z0-9_.+]", "_", "+".join(names).lower())
    labels = " feeding ".join(op_with_types(graph, node) for node in nodes)
    return Cause(f"{subject}/{kind}", f"{labels}: {finding}")


def circumstances(graph: Graph, node: Node) -> str:
    """List what a compiler can know of a node: its operands' shapes, constants and attributes.

    One case cannot show which of these sets a fault off, so the sentence of a cause gives them all.
    """
    record, constants = find_record(graph, node), graph.known_values()
    facts = []
    for index, name in enumerate(node.inputs[:_LISTED_OPERANDS]):
        if name not in graph.types or not record or not record.operands:
            continue  # the graph may be invalid
        operand, shape = record.operand_at(index), list(graph.types[name].shape)
        if name in node.inputs[:index] and not operand.constant:
            facts.append(f"{operand.name} is the same tensor")
        elif name not in constants:
            source = next((f" from {n.op}" for n in graph.nodes if name in n.outputs), "")
            facts.append(f"{'non-constant ' * operand.constant}{operand.name} {shape}{source}")
        elif operand.constant and constants[name].size <= _LISTED_VALUES:
            values = constants[name].tolist()
            is_zero = operand.single and str(values) in ("[0]", "[0.0]")  # unlike a negative zero
            facts += [] if is_zero else [f"{operand.name}={values}"]
        else:
            tensor = constants[name].ravel()
            is_splat = tensor.size and tensor[1:].tobytes() == tensor[:-1].tobytes()
            facts.append(
                f"constant {operand.name} {shape}" + (f" of all {tensor[0]}" if is_splat else "")
            )
    if len(node.inputs) > _LISTED_OPERANDS:
        facts.append(f"{len(node.inputs)} operands in all")
    for key, value in node.attrs.items():
        if isinstance(value, int | float | str | tuple) and value != "":
            facts.append(f"{key}={list(value) if isinstance(value, tuple) else value}")
    return ", ".join(facts)
