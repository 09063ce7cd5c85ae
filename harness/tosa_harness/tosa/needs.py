"""What a graph asks of an implementation: type modes, profiles, extensions and a level."""

from collections.abc import Collection, Iterator
from functools import cache

from tosa_harness.tosa.errors import Refused, Unsupported
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.modes import EXTENSIONS, PROFILES, Mode
from tosa_harness.tosa.validate import call_of, record_of

MAX_RANK_8K = 6
_ROUNDING = {"DOUBLE_ROUND": ["EXT-DOUBLEROUND"], "INEXACT_ROUND": ["EXT-INEXACTROUND"]}


def modes_used(graph: Graph) -> Iterator[tuple[Graph, Node, Mode]]:
    """Yield each node that has a type mode, with its region and that mode."""
    for region, node in graph.walk():
        try:
            yield region, node, call_of(region, node).types
        except (Refused, Unsupported, KeyError):
            continue


def _needs(graph: Graph) -> Iterator[list[frozenset[str]]]:
    """Yield, for each node, the sets of profiles and extensions of which it needs any one."""
    known_values = cache(Graph.known_values)
    for region, node, mode in modes_used(graph):
        record, known = record_of(node.op, node.attrs), known_values(region)
        extra = set(_ROUNDING.get(node.attrs.get("rounding_mode", ""), ()))
        if any(record.operand_at(i).constant and n not in known for i, n in enumerate(node.inputs)):
            extra.add("EXT-DYNAMIC")
        yield [needs | extra for needs in mode.needs]


def within_claims(graph: Graph, claimed: Collection[str]) -> bool:
    """Say whether these profiles and extensions cover the graph."""
    return all(any(needs.issubset(claimed) for needs in choices) for choices in _needs(graph))


def claims_needed(graph: Graph) -> tuple[list[str], list[str]]:
    """List the profiles of which any one covers the graph, and the extensions that it needs."""
    needed = {name for choices in _needs(graph) for needs in choices for name in needs}
    extensions = [name for name in EXTENSIONS if name in needed]
    return [name for name in PROFILES if within_claims(graph, [name, *extensions])], extensions


def within_level_8k(graph: Graph, depth: int = 0) -> bool:
    """Say whether the graph keeps to level 8K."""
    small = all(
        len(held.shape) <= MAX_RANK_8K and held.size * max(held.dtype.bits // 8, 1) < 1 << 31
        for held in graph.types.values()
    )
    return small and depth <= 6 and all(_node_within_8k(graph, node, depth) for node in graph.nodes)


def _node_within_8k(graph: Graph, node: Node, depth: int) -> bool:
    sizes = [v for name in ("kernel", "stride", "pad", "out_pad") for v in node.attrs.get(name, ())]
    shapes = [graph.types[name].shape for name in node.inputs if name in graph.types]
    if "conv" in node.op and len(shapes) > 1:
        kernel = shapes[1][:2] if node.op == "depthwise_conv2d" else shapes[1][1:-1]
        sizes += map(int.__mul__, kernel, node.attrs.get("dilation", (1, 1)))
    elif "fft" in node.op and shapes:
        sizes += shapes[0][1:]
    elif node.op == "resize" and len(shapes) > 1:
        scale = graph.known_values().get(node.inputs[1])
        if (
            scale is not None
            and len(scale) == 4
            and (scale[::2] // scale[1::2].clip(1) > 256).any()
        ):
            return False
    return (
        max(sizes, default=0) <= 8192
        and max(len(node.inputs) - (node.op == "cond_if"), len(node.outputs)) <= 64
        and all(within_level_8k(region, depth + 1) for region in node.regions)
    )
