"""The reference backend with one fault planted in it.

A fault is a function that is given a node's result as a `Value`. It matches a pattern there, with
only what a compiler knows: operators, types, constants, readers and outputs. If the pattern fits,
the fault *fires*, and returns a function that gives the node's wrong result as the graph runs.
All the matching is done before the run, so no fault can choose by the inputs' values.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tests.suite_power.values import Scope, Value
from tosa_harness import Backend
from tosa_harness.backend import CompileError
from tosa_harness.tosa.execute import Walker
from tosa_harness.tosa.oracle import results_of
from tosa_harness.tosa.types import round_to
from tosa_harness.tosa.validate import validate


@dataclass(frozen=True)
class Fault:
    ops: tuple[str, ...]
    """The operators at which its pattern can end. With none, it can end at any."""
    match: Callable[[Value], Callable[[], object] | None]

    @property
    def name(self):
        return self.match.__name__

    def may_fire(self, ops):
        return not self.ops or any(op in self.ops for op in ops)

    def rewrites(self, scope):
        """Give the function for the wrong result of each node at which the fault fires."""
        nodes = [node for node in scope.graph.nodes if self.may_fire([node.op])]
        with np.errstate(all="ignore"):  # comparing a signalling NaN
            return {node: wrong for node in nodes if (wrong := self.match(scope.result_of(node)))}

    def fires_in(self, graph):
        """Say whether it fires in either of the two graphs that the harness hands a backend."""
        graphs = {region for region, _ in graph.walk()} | {graph.exposing(graph.intermediates)}
        return any(self.rewrites(Scope(one)) for one in graphs)


def fault(*ops):
    """Make the decorated function a fault, whose pattern ends at one of these operators."""
    return lambda match: Fault(ops, match)


def fails_to_compile():
    """Stand for the result of a rewrite that leaves an invalid graph."""
    raise CompileError("the rewritten graph is invalid")


class FaultyBackend(Backend):
    def __init__(self, planted: Fault):
        self.planted = planted

    def run(self, graph, inputs):
        validate(graph, inputs)
        return _FaultyWalker(self.planted, graph).run(graph, inputs)


class _FaultyWalker(Walker):
    """Runs one graph, and keeps its arrays where the fault can read and overwrite them."""

    def __init__(self, planted, graph):
        super().__init__(results_of, lambda array: array, lambda flag: bool(flag.item()))
        regions = [region for _, node in graph.walk() for region in node.regions]
        self.scopes = {one: Scope(one, self) for one in (graph, *regions)}
        self.rewrites = {one: planted.rewrites(scope) for one, scope in self.scopes.items()}

    def run(self, graph, inputs):
        arrays = self.scopes[graph].arrays = {**graph.constants, **inputs}
        for node in graph.nodes:
            if wrong := self.rewrites[graph].get(node):
                results = _checked_results(graph, node, wrong)
            else:
                results = self.step(graph, node, [arrays[name] for name in node.inputs])
            arrays.update(zip(node.outputs, results, strict=True))
        return {name: arrays[name] for name in graph.outputs}


def _checked_results(graph, node, wrong):
    """Give wrong results their types. One of another shape fails, as in a compiler's verifier."""
    with np.errstate(all="ignore"):
        results = wrong()
    results = results if isinstance(results, list) else [results]
    types = [graph.types[name] for name in node.outputs]
    if [np.shape(one) for one in results] != [one.shape for one in types]:
        fails_to_compile()
    pairs = zip(types, results, strict=True)
    return [np.array(round_to(declared.dtype, one), order="C") for declared, one in pairs]
