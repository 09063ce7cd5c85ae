"""The kinds of fault that can be planted at one operator of a model.

Each imitates a real bug of a kernel or a compiler. It takes a `Site`, and returns the operator's
wrong result, in any float type.
"""

from collections.abc import Callable
from dataclasses import dataclass

import ml_dtypes
import numpy as np

from tests.graphs import dot_products, legal
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.types import Tensor


@dataclass(frozen=True)
class Site:
    """An operator about to go wrong."""

    graph: Graph
    node: Node
    operands: list[Tensor]
    result: Tensor
    """The right result in fp64, which a fault may overwrite."""
    size: float
    """For a tunable fault, the error relative to the size of the values that it changes."""
    chance: np.random.Generator

    def recomputed(self, backend: legal.Nearest, operands: list[Tensor]) -> Tensor:
        return backend.compute(self.graph, self.node, operands)[0]


def _nudged(values: Tensor, site: Site) -> Tensor:
    """Add to one element a multiple of the root mean square of all."""
    wide = values.astype(np.float64)
    wide.flat[site.chance.integers(wide.size)] += site.size * (np.sqrt(np.mean(wide**2)) or 1)
    return wide.astype(values.dtype)


def _with_nudged_operand(site: Site, index: int) -> Tensor:
    operands = [_nudged(x, site) if at == index else x for at, x in enumerate(site.operands)]
    return site.recomputed(legal.Blocked(), operands)


def _crude_approximation(site: Site) -> Tensor:
    """The relative error ripples with the operand, as a short polynomial's does."""
    return site.result * (1 + site.size * np.cos(5 * site.operands[0].astype(np.float64)))


def _tail_length(site: Site) -> int:
    return min(int(site.chance.integers(1, 9)), site.result.size)


def _zeroed_tail(site: Site) -> Tensor:
    site.result.flat[-_tail_length(site) :] = 0
    return site.result


def _stale_tail(site: Site) -> Tensor:
    """The last elements keep what the start of the loop left in a register."""
    length = _tail_length(site)
    site.result.flat[-length:] = site.result.flat[:length]
    return site.result


def _zeroed_channel(site: Site) -> Tensor:
    site.result[..., site.chance.integers(site.result.shape[-1])] = 0
    return site.result


def _stale_channel(site: Site) -> Tensor:
    channel = site.chance.integers(site.result.shape[-1])
    site.result[..., channel] = site.result[..., channel - 1]
    return site.result


def _summed_by(site: Site, order: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
    backend = legal.Blocked()
    backend.order = order
    return site.recomputed(backend, site.operands)


def _dropped_term(site: Site) -> Tensor:
    def order(left: Tensor, right: Tensor) -> Tensor:
        left = left.copy()
        left[:, :, site.chance.integers(left.shape[2])] = 0
        return dot_products.blocked(left, right)

    return _summed_by(site, order)


def _narrow_accumulator(site: Site) -> Tensor:
    """The running sum of an f32 model is kept in f16, and that of an f16 model in bf16."""
    narrow = np.float16 if site.operands[0].dtype == np.float32 else ml_dtypes.bfloat16

    def order(left: Tensor, right: Tensor) -> Tensor:
        total = np.zeros((), narrow)
        for start in range(0, left.shape[2], 4):
            part = left[:, :, start : start + 4] @ right[:, start : start + 4]
            total = (total.astype(np.float32) + part).astype(narrow)
        return total.astype(left.dtype)

    return _summed_by(site, order)


def _has_constant(graph: Graph, node: Node, *ops: str) -> bool:
    return node.op in ops and node.inputs[1] in graph.constants


def _computes(graph: Graph, node: Node) -> bool:
    return node.op != "reshape"


def _sums(graph: Graph, node: Node) -> bool:
    return node.op in dot_products.SUMS


def _keeps_type(graph: Graph, node: Node) -> bool:
    return graph.types[node.inputs[0]] == graph.types[node.outputs[0]]


@dataclass(frozen=True)
class Kind:
    spoil: Callable[[Site], Tensor]
    fits: Callable[[Graph, Node], bool] = _computes
    """Whether this fault can be planted at a node."""
    tunable: bool = False
    """Whether its effect grows with `Site.size`."""


KINDS = {
    "bias off": Kind(
        lambda site: _with_nudged_operand(site, 2 if site.node.op == "conv2d" else 1),
        lambda graph, node: _has_constant(graph, node, "conv2d", "add"),
        tunable=True,
    ),
    "weight off": Kind(
        lambda site: _with_nudged_operand(site, 1),
        lambda graph, node: _has_constant(graph, node, "conv2d", "matmul", "mul"),
        tunable=True,
    ),
    "scaled": Kind(lambda site: site.result * (1 + site.size), tunable=True),
    "one element": Kind(lambda site: _nudged(site.result, site), tunable=True),
    "crude approximation": Kind(
        _crude_approximation,
        lambda graph, node: node.op in ("exp", "erf", "tanh", "rsqrt", "reciprocal"),
        tunable=True,
    ),
    "zeroed tail": Kind(_zeroed_tail),
    "stale tail": Kind(_stale_tail),
    "zeroed channel": Kind(_zeroed_channel),
    "stale channel": Kind(_stale_channel),
    "dropped term": Kind(_dropped_term, _sums),
    "narrow accumulator": Kind(_narrow_accumulator, _sums),
    "skipped": Kind(lambda site: site.operands[0], _keeps_type),
}
