"""The profiles and extensions that a graph requires of an implementation.

An implementation *claims* some of the specification's profiles, such as PRO-INT, and extensions,
such as EXT-BF16. A node's type mode (its row in the operator's table of supported types), its
attributes and the sources of its operands decide which claims it takes to run that node. An invalid
node requires nothing, since it must be refused anyway.
"""

from collections.abc import Collection, Iterator
from functools import cache

from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_for
from tosa_harness.tosa.modes import EXTENSIONS, PROFILES, Mode
from tosa_harness.tosa.validate import find_call


def modes_used(graph: Graph) -> Iterator[tuple[Graph, Node, Mode]]:
    """Yield each node that has a type mode, with the graph or region around it, and the mode."""
    for region, node in graph.walk():
        if call := find_call(region, node):
            yield region, node, call.types


def _sufficient_claims(graph: Graph) -> Iterator[list[frozenset[str]]]:
    """Yield, for each node, the sets of profiles and extensions of which any one is enough."""
    known_values = cache(Graph.known_values)
    for region, node, mode in modes_used(graph):
        record, known = record_for(region, node), known_values(region)
        # Some values of attributes need an extension, as RESCALE's DOUBLE_ROUND does. The `record`
        # is the operator's definition, which lists them.
        required = {
            by_value[node.attrs[name]]
            for name, by_value in record.extensions_by_attribute.items()
            if node.attrs[name] in by_value
        }
        # An operand that should be a compile-time constant, and is not, takes this extension.
        if any(record.operand_at(i).constant and n not in known for i, n in enumerate(node.inputs)):
            required.add("EXT-DYNAMIC")
        yield [claims | required for claims in mode.sufficient_claims]


def within_claims(graph: Graph, claimed: Collection[str]) -> bool:
    """Say whether an implementation with these profiles and extensions must run the graph."""
    return all(
        any(claims.issubset(claimed) for claims in choices) for choices in _sufficient_claims(graph)
    )


def claims_needed(graph: Graph) -> tuple[list[str], list[str]]:
    """List the profiles of which any one covers the graph, and the extensions that it requires."""
    named = {name for choices in _sufficient_claims(graph) for claims in choices for name in claims}
    extensions = [name for name in EXTENSIONS if name in named]
    return [name for name in PROFILES if within_claims(graph, [name, *extensions])], extensions
