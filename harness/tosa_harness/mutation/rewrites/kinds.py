"""The kinds of wrong rewrite that are planted, each as a function that matches one node.

No kind names an operator. Each matches wherever the types allow, and so also yields rewrites that
are right, such as dropping the second of two ABS. `mutator.py` leaves those out.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from tosa_harness.mutation.rewrites.sites import (
    Effect,
    RegionState,
    Rewrite,
    Site,
    Typed,
    sites_in,
)
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.types import DType, Tensor


class Match(NamedTuple):
    """A rewrite of some kind that fires at a node. The first three fields are `Rewrite`'s."""

    ops: tuple[str, ...]
    dtype: DType
    detail: str
    effect: Effect


Matcher = Callable[[Site], Iterator[Match]]

KINDS: dict[str, Matcher] = {}
"""The matchers, by the words in which the report names their kinds."""


def rewrites_in(graph: Graph) -> dict[Rewrite, dict[Node, Effect]]:
    """Find every rewrite that fires on a graph, with its effect at each node where it does."""
    found: dict[Rewrite, dict[Node, Effect]] = {}
    for site in sites_in(graph):
        for kind, matcher in KINDS.items():
            for ops, dtype, detail, effect in matcher(site):
                found.setdefault(Rewrite(kind, ops, dtype.kind, detail), {})[site.node] = effect
    return found


def _kind(name: str, only_computing: bool = True) -> Callable[[Matcher], Matcher]:
    """Register a matcher. With `only_computing`, it sees only nodes that compute one result."""

    def register(matcher: Matcher) -> Matcher:
        KINDS[name] = lambda site: (
            matcher(site) if site.computes or not only_computing else iter(())
        )
        return matcher

    return register


def _value_of(*names: str) -> Effect:
    return lambda state: [state.values[name] for name in names]


def _filled(site: Site, value: Tensor | int) -> Effect:
    result_type = site.result_type
    return lambda _: [np.full(result_type.shape, value, result_type.dtype.numpy)]


def _recomputed(
    site: Site, replaced: Callable[[RegionState], Mapping[int, Typed | None]]
) -> Effect:
    def effect(state: RegionState) -> list[Tensor] | None:
        result = site.recomputed(state, replaced(state))
        return None if result is None else [result.array]

    return effect


def _like_the_result(site: Site) -> list[int]:
    """List the positions of the operands that could stand in for a node's result."""
    return [at for at in site.data_positions if site.operand_type(at) == site.result_type]


@_kind("an op dropped")
def _dropped(site: Site) -> Iterator[Match]:
    for at in _like_the_result(site):
        detail = f"{site.op} that keeps its type gives its {site.operand_name(at)}"
        yield Match((site.op,), site.result_type.dtype, detail, _value_of(site.node.inputs[at]))


def _splat_name(dtype: DType, values: Tensor) -> str | None:
    """Name a constant's value, if it is the same throughout and one that folders treat apart."""
    value = values.flat[0].item()
    if values.tobytes() != values.flat[0].tobytes() * values.size:
        return None
    ends = (-np.inf, np.inf) if dtype.is_float else (dtype.min, dtype.max)
    return {ends[0]: "the lowest", ends[1]: "the highest", 0: "0", 1: "1", -1: "-1"}.get(value)


@_kind("a splat taken for an identity or a zero")
def _splat_folded(site: Site) -> Iterator[Match]:
    for at in site.data_positions if len(site.data_positions) > 1 else ():
        values, dtype = site.region.constants.get(site.node.inputs[at]), site.operand_type(at).dtype
        if values is None or not (value := _splat_name(dtype, values)):
            continue
        pattern = f"{site.op} whose {site.operand_name(at)} is {value}"
        if dtype == site.result_type.dtype:
            yield Match((site.op,), dtype, f"{pattern} gives that", _filled(site, values.flat[0]))
        for other in set(_like_the_result(site)) - {at}:
            detail = f"{pattern} gives its {site.operand_name(other)}"
            yield Match((site.op,), dtype, detail, _value_of(site.node.inputs[other]))


def _first_element_throughout(operand: Typed) -> Typed:
    return operand._replace(array=np.full_like(operand.array, operand.array.flat[0]))


@_kind("a constant folded wrongly")
def _constant_folded(site: Site) -> Iterator[Match]:
    if not all(name in site.region.constants for name in site.node.inputs):
        return
    changes = dict.fromkeys(site.data_positions, ("as a splat", _first_element_throughout))
    for at in range(len(site.node.inputs)):
        if site.record.operand_at(at).single:
            changes[at] = ("as 0", lambda operand: operand._replace(array=operand.array * False))

    def misread(at: int) -> Effect:
        return _recomputed(site, lambda state: {at: changes[at][1](site.operand(state, at))})

    dtype = site.operand_type(site.record.has_condition).dtype
    for at, (how, _) in changes.items():
        detail = f"{site.op} of constants reads its {site.operand_name(at)} {how}"
        yield Match((site.op,), dtype, detail, misread(at))
    if len(site.data_positions) > 1:
        a, b = site.data_positions[-2:]
        swapped = _recomputed(site, lambda s: {a: site.operand(s, b), b: site.operand(s, a)})
        yield Match((site.op,), dtype, f"{site.op} of constants swaps two operands", swapped)


@_kind("one value in two operands folded")
def _repeated_operand(site: Site) -> Iterator[Match]:
    names = [site.node.inputs[at] for at in site.data_positions]
    for name in [name for name in dict.fromkeys(names) if names.count(name) > 1]:
        tensor_type = site.region.graph.types[name]
        effects = {"0": _filled(site, 0), "1": _filled(site, 1)}
        if tensor_type == site.result_type:
            effects["x"] = _value_of(name)
        for result, effect in effects.items():
            yield Match((site.op,), tensor_type.dtype, f"{site.op}(x, x) gives {result}", effect)


class _Pair(NamedTuple):
    """A node, and the one before it that computes its operand `position` and nothing else reads."""

    first: Site
    second: Site
    position: int

    @property
    def source(self) -> int:
        """The position of the first node's data, which the details call x."""
        return int(self.first.record.has_condition)

    def match(self, outcome: str, effect: Effect) -> Match:
        first, second = self.first, self.second
        detail = f"{second.op}({second.operand_name(self.position)}={first.op}(x)) {outcome}"
        return Match((first.op, second.op), first.result_type.dtype, detail, effect)


def _pairs(site: Site) -> Iterator[_Pair]:
    return (_Pair(first, site, position) for position, first in site.private_producers())


@_kind("a pair cancelled")
def _cancelled(site: Site) -> Iterator[Match]:
    for pair in _pairs(site):
        if pair.first.operand_type(pair.source) == site.result_type:
            yield pair.match("gives x", _value_of(pair.first.node.inputs[pair.source]))


def _second_alone(pair: _Pair) -> Effect:
    return _recomputed(
        pair.second, lambda state: {pair.position: pair.first.operand(state, pair.source)}
    )


def _constants_combined(pair: _Pair) -> Effect:
    """Turn second(first(x, a), b) into first(x, second(a, b))."""

    def combined(state: RegionState) -> dict[int, Typed | None]:
        a = pair.first.operand(state, 1)
        return {1: pair.second.recomputed(state, {pair.position: a}, keep_type=False)}

    return _recomputed(pair.first, combined)


@_kind("a pair merged")
def _merged(site: Site) -> Iterator[Match]:
    for pair in _pairs(site):
        first = pair.first
        yield pair.match(f"loses its {first.op}", _second_alone(pair))
        if first.result_type != site.result_type:
            continue
        yield pair.match(f"gives {first.op}(x)", _value_of(first.node.outputs[0]))
        if all(one.record.is_elementwise and one.data_positions == [0, 1] for one in (first, site)):
            yield pair.match("combines its other operands first", _constants_combined(pair))


def _in_reverse_order(pair: _Pair) -> Effect:
    """Turn second(first(x)) into first(second(x)), with all other arguments as they are."""

    def effect(state: RegionState) -> list[Tensor] | None:
        x = pair.first.operand(state, pair.source)
        inner = pair.second.recomputed(state, {pair.position: x}, keep_type=False)
        outer = pair.first.recomputed(state, {pair.source: inner}, keep_type=False)
        return [outer.array] if outer and outer.type == pair.second.result_type else None

    return effect


@_kind("a pair swapped")
def _swapped(site: Site) -> Iterator[Match]:
    for pair in _pairs(site):
        if not (pair.first.record.only_moves or site.record.only_moves):
            yield pair.match("runs in the other order", _in_reverse_order(pair))


@_kind("a layout op moved, with no argument adjusted")
def _layout_moved(site: Site) -> Iterator[Match]:
    for pair in _pairs(site):
        if pair.first.record.only_moves or site.record.only_moves:
            yield pair.match("runs in the other order", _in_reverse_order(pair))


def _differences(site: Site, other: Node) -> list[str]:
    """Name the arguments in which a node differs from another of the same operator."""
    node, constants = site.node, site.region.constants

    def is_same(a: str, b: str) -> bool:
        both = [(constants[n].shape, constants[n].tobytes()) for n in (a, b) if n in constants]
        return a == b or (len(both) == 2 and both[0] == both[1])

    operands = enumerate(zip(node.inputs, other.inputs, strict=True))
    found = [site.operand_name(at) for at, (a, b) in operands if not is_same(a, b)]
    if len(found) == 2 and sorted(node.inputs) == sorted(other.inputs):
        found = ["the order of their operands"]
    return found + [name for name, value in node.attrs.items() if value != other.attrs[name]]


@_kind("nearly equal ops merged")
def _twins_merged(site: Site) -> Iterator[Match]:
    node, region = site.node, site.region
    for other in region.readers[node.inputs[0]]:
        if other is node:
            return
        if (other.op, len(other.inputs)) != (node.op, len(node.inputs)):
            continue
        differences = _differences(site, other)
        if len(differences) == 1 and region.graph.types[other.outputs[0]] == site.result_type:
            detail = f"two {site.op} that differ only in {differences[0]} become the first"
            yield Match((site.op,), site.operand_type(0).dtype, detail, _value_of(other.outputs[0]))


def _written_over(name: str, result: str) -> Effect:
    def effect(state: RegionState) -> None:
        state.values[name][...] = state.values[result]

    return effect


@_kind("a buffer reused while it is live")
def _buffer_reused(site: Site) -> Iterator[Match]:
    region = site.region
    for at in _like_the_result(site):
        name = site.node.inputs[at]
        uses = {
            "that a later op reads": region.readers[name][-1] is not site.node,
            "that is also returned": name in region.graph.outputs,
        }
        for use in (use for use, is_so in uses.items() if is_so and name not in region.constants):
            detail = f"{site.op} writes over its {site.operand_name(at)} {use}"
            effect = _written_over(name, site.node.outputs[0])
            yield Match((site.op,), site.result_type.dtype, detail, effect)


@_kind("an op hoisted out of a loop")
def _hoisted(site: Site) -> Iterator[Match]:
    if any(record.role == "loop" for record in site.region.enclosed_by):
        [result] = site.node.outputs
        detail = f"{site.op} in a loop keeps its first result"
        yield Match((site.op,), site.result_type.dtype, detail, lambda s: [s.first_results[result]])


@_kind("state mixed up", only_computing=False)
def _state_mixed_up(site: Site) -> Iterator[Match]:
    """Match the rewrites of control flow and variables."""
    node, types = site.node, site.region.graph.types
    if site.record.role == "read_variable":
        first = next(n for n in site.region.graph.nodes if (n.op, n.attrs) == (node.op, node.attrs))
        if first is not node:
            detail = f"{site.op} gives what an earlier one gave"
            yield Match((site.op,), site.result_type.dtype, detail, _value_of(first.outputs[0]))
    if not site.record.is_control_flow:
        return
    # Each result in turn is taken from an operand, or from another result, of its type.
    others = [(name, "an operand") for name in node.inputs]
    others += [(name, "another result") for name in node.outputs]
    for result in node.outputs:
        for other, what in others:
            if other != result and types[other] == types[result]:
                names = [other if name == result else name for name in node.outputs]
                detail = f"{site.op} gives {what} in place of a result"
                yield Match((site.op,), types[result].dtype, detail, _value_of(*names))
