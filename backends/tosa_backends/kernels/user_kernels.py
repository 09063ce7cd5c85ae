"""The option `kernels`, by which a user's own shaders take the place of the shipped kernels.

The backends `spirv`, `wgsl` and `vulkan` ship a compute shader, or *kernel*, for each TOSA
operator, and all take this option. It lists one or more entries for an operator, and this module
chooses among them for each node. `entry` has an entry's keys, and `user_kernel` makes a node's
program from one. docs/reference/kernels.md describes the option.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import jinja2

from tosa_backends.kernels.entry import Entry, read_entries
from tosa_backends.kernels.shipped import Launch
from tosa_backends.kernels.user_kernel import UserKernel
from tosa_harness import Unavailable, Unsupported
from tosa_harness.toolkit.graphs import Graph, Node, Tensor
from tosa_harness.toolkit.operators import (
    CUSTOM_OPERATORS,
    VERSIONS,
    Operator,
    operators_of,
    record_for,
)


class UserKernels:
    """The kernels of the option `kernels`, by operator.

    A shipped kernel never stands in for an operator that is listed, so that a pass is always a pass
    of the user's code.
    """

    def __init__(self, option: Mapping[str, Any]) -> None:
        entries = read_entries(option)
        self.kernels = {op: [_load(op, entry) for entry in entries[op]] for op in entries}

    def __str__(self) -> str:
        names = (kernel.name for listed in self.kernels.values() for kernel in listed)
        return ", ".join(dict.fromkeys(names))

    def replaces(self, graph: Graph, node: Node) -> bool:
        return record_for(graph, node).qualified_name in self.kernels

    def check_used(self, graph: Graph, nodes: Sequence[Node]) -> None:
        """Raise `Unsupported` if none of the nodes that ran used a kernel of the user's.

        The message speaks of the test as a *case*, and of the configured backend as a *target*.
        """
        if not any(self.replaces(graph, node) for node in nodes):
            ran = dict.fromkeys(record_for(graph, node).qualified_name for node in nodes)
            raise Unsupported(
                f"the target has kernels only for {', '.join(self.kernels)}, and this case runs "
                f"{', '.join(ran) or 'no kernel'}: add the operator to `kernels`, or else exclude "
                "the case"
            )

    def launch(self, graph: Graph, node: Node, operands: Sequence[Tensor]) -> Launch:
        """Return the program of a node, from the first kernel whose `types` and `where` fit."""
        record = record_for(graph, node)
        # The element type is that of the first operand, or of the second if the first is a
        # condition, as in SELECT. An operator with no operands goes by its result.
        name, first_data = record.qualified_name, 1 if record.has_condition else 0
        dtype = graph.types[(*node.inputs, *node.outputs)[first_data]].dtype
        kernels = [
            kernel
            for kernel in self.kernels[name]
            if kernel.entry.types is None or dtype in kernel.entry.types
        ]
        if not kernels:
            raise Unsupported(f"the target has no {name} kernel for {dtype}: exclude that dtype")
        for kernel in kernels:
            if launch := kernel.launch(graph, node, operands):
                return launch
        conditions = ", or where ".join(str(kernel.entry.where) for kernel in kernels)
        raise Unsupported(
            f"the target has a {name} kernel only where {conditions}: exclude the other cases"
        )


def _record(op: str) -> Operator:
    """Return the harness's description of an operator, which must be one that runs as a kernel.

    `op` is a key of the option: an operator's name, or `domain.name` for a custom one.
    """
    domain, _, name = op.rpartition(".")
    record = CUSTOM_OPERATORS.get((domain, name)) if domain else operators_of(VERSIONS[-1]).get(op)
    if record is None:
        raise Unavailable(f"kernels.{op}: there is no such operator")
    # Control flow and variables run on the host, and an operator with no oracle is a CUSTOM whose
    # results the harness does not know.
    if record.runs_on_host or not record.has_oracle:
        raise Unavailable(f"kernels.{op}: it has no kernel to replace")
    return record


def _load(op: str, entry: Entry) -> UserKernel:
    record = _record(op)
    try:
        entry.check(record)
        return UserKernel(entry)
    except jinja2.TemplateSyntaxError as error:
        raise Unavailable(f"{entry.file}:{error.lineno}: {error.message}") from None
    except Exception as error:  # also a template that is over the sandbox's limits
        raise Unavailable(f"kernels.{op}: {error}") from None
