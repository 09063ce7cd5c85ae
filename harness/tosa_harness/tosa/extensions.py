"""The profiles and extensions that a graph requires of an implementation.

An implementation *claims* some of the specification's profiles, such as PRO-INT, and extensions,
such as EXT-BF16. A node's type mode (its row in the operator's table of supported types), its
attributes and the sources of its operands decide which claims it takes to run that node. An invalid
node requires nothing, since it must be refused anyway.
"""

from collections.abc import Collection, Container, Iterator
from functools import cache

from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_for
from tosa_harness.tosa.modes import PROFILES, Mode, extensions_of
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.validate import compile_time_values, find_call

_DYNAMIC = "EXT-DYNAMIC"


def modes_used(graph: Graph) -> Iterator[tuple[Graph, Node, Mode]]:
    """Yield each node that has a type mode, with the graph or region around it, and the mode."""
    for region, node in graph.walk():
        if call := find_call(region, node):
            yield region, node, call.types


def _sufficient_claims(graph: Graph) -> Iterator[list[frozenset[str]]]:
    """Yield, for each node, the sets of profiles and extensions of which any one is enough."""
    known_values = cache(compile_time_values)
    for region, node, mode in modes_used(graph):
        required = features_used(record_for(region, node), node, known_values(region))
        yield [claims | required for claims in mode.sufficient_claims]


def features_used(record: Operator, node: Node, constants: Container[str]) -> set[str]:
    """Name the extensions that a valid node needs whatever its types, given its operator's record.

    Some values of attributes need one, as RESCALE's DOUBLE_ROUND does. So does an operand that
    should be a compile-time constant, and is not among the `constants`.
    """
    required = {
        by_value[node.attrs[name]]
        for name, by_value in record.extensions_by_attribute.items()
        if node.attrs[name] in by_value
    }
    if any(record.operand_at(i).constant and n not in constants for i, n in enumerate(node.inputs)):
        required.add(_DYNAMIC)
    return required


def features_of(record: Operator) -> set[str]:
    """Name the extensions that `features_used` can give for an operator. Shapes stay constant."""
    found = {
        one for by_value in record.extensions_by_attribute.values() for one in by_value.values()
    }
    may_vary = any(operand.constant and not operand.stays_constant for operand in record.operands)
    return found | {_DYNAMIC} if may_vary else found


def within_claims(graph: Graph, claimed: Collection[str]) -> bool:
    """Say whether an implementation with these profiles and extensions must run the graph."""
    return all(
        any(claims.issubset(claimed) for claims in choices) for choices in _sufficient_claims(graph)
    )


def claims_needed(graph: Graph) -> tuple[list[str], list[str]]:
    """List the profiles of which any one covers the graph, and the extensions that it requires."""
    named = {name for choices in _sufficient_claims(graph) for claims in choices for name in claims}
    extensions = [name for name in extensions_of(graph.version) if name in named]
    return [name for name in PROFILES if within_claims(graph, [name, *extensions])], extensions
