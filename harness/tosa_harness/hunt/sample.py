"""Drawing a whole random *trial*, which is a valid graph with its inputs, for `fuzz`.

`shaped_trial` has `motifs.py` grow the nodes, and then chooses the outputs and the dynamic axes.
`random_trial` draws plain chains, for measurements that are about the operators alone.
"""

import random
from collections.abc import Sequence

from tosa_harness.case import BadInput, Trial
from tosa_harness.hunt.builder import GraphBuilder, Style
from tosa_harness.hunt.computed_shapes import with_computed_shapes
from tosa_harness.hunt.edits import without_unused_tensors
from tosa_harness.hunt.motifs import Grower
from tosa_harness.hunt.space import FUZZED, Space
from tosa_harness.hunt.steering import Steering
from tosa_harness.tosa.dynamic import with_dynamic_axes
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.lookup import records_in
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.types import DType

_SPLATS = ("zeros", "zeros", "ones", "ones", "splat", "splat", "minus_ones", "lowest", "highest")
_CONSTANT_SHARES = (0.1, 0.1, 0.3, 0.5, 0.9)
_KINDS = (("random",), ("random", "repeats"), ("random", "edges"))
_SIZES = ((), (), (1, 2, 3), (2,), (3,), (4,), (1, 4, 8, 16))
_CHANCE_OF_EACH_EXTRA = 0.12
"""The chance of dead code, of an intermediate that is an output, and of each of their like."""


def shaped_trial(
    rng: random.Random, most_ops: int, space: Space, steering: Steering
) -> Trial | None:
    """Draw a graph of at most `most_ops` operators. Return None if this try gave none."""
    style = Style(rng.choice(_CONSTANT_SHARES), rng.choice(_KINDS), _SPLATS, rng.choice(_SIZES))
    builder = GraphBuilder(rng, space, style)
    Grower(builder, steering).grow(rng.randint(1, most_ops))
    # Inputs may have been drawn for a node that was then given up.
    graph = without_unused_tensors(builder.graph(_outputs(builder)))
    graph = with_computed_shapes(rng, graph, space)
    if not graph.outputs or not 0 < sum(1 for _ in graph.walk()) <= most_ops:
        return None
    # A variable's type is static, so a tensor that is written to one must be too.
    has_variables = any(record.is_variable for record in records_in(graph))
    if space.dynamic_shapes and not has_variables and rng.random() < _CHANCE_OF_EACH_EXTRA:
        graph = with_dynamic_axes(graph, _dynamic_axes(rng, graph))
    return _trial(builder, graph)


def _outputs(builder: GraphBuilder) -> list[str]:
    """Choose the outputs: the results that nothing reads, but now and then fewer or more."""
    rng, unread = builder.rng, builder.unread_results
    outputs = list(unread)
    if len(outputs) > 1 and rng.random() < 2 * _CHANCE_OF_EACH_EXTRA:
        outputs.remove(rng.choice(outputs))  # what led to it is dead code
    read = [name for node in builder.nodes for name in node.inputs]
    results, taken = set(builder.results), set(read)
    intermediates = [name for name in builder.results if name in taken]
    passed_through = [name for name in read if name not in results]
    for extras in (intermediates, intermediates, passed_through):
        if extras and rng.random() < _CHANCE_OF_EACH_EXTRA:
            outputs.insert(rng.randint(0, len(outputs)), rng.choice(extras))
    dtypes = {name: builder.types[name].dtype for name in outputs}
    return [n for n, dtype in dtypes.items() if dtype != "shape" and builder.space.returns(dtype)]


def _dynamic_axes(rng: random.Random, graph: Graph) -> dict[str, list[int]]:
    """Choose an axis of the first input, and mark it in the inputs that have it at that size."""
    shapes = {name: graph.types[name].shape for name in graph.inputs if graph.types[name].shape}
    if not shapes:
        return {}
    first = next(iter(shapes.values()))
    axis = rng.choice([0, rng.randrange(len(first))])
    return {
        name: [axis]
        for name, shape in shapes.items()
        if len(shape) == len(first) and shape[axis] == first[axis] and rng.random() < 0.8
    }


def _trial(builder: GraphBuilder, graph: Graph) -> Trial:
    inputs = {name: builder.values[name] for name in graph.inputs}
    return Trial(graph, inputs, must_constrain=False)


def random_trial(
    rng: random.Random,
    count: int,
    ops: Sequence[str] = FUZZED,
    dtypes: Sequence[str] = tuple(DType),
) -> Trial:
    """Draw a graph of up to `count` ops, each fed by an earlier one, and inputs that suit it."""
    builder = GraphBuilder(rng, Space.of(ops, dtypes))
    modes = builder.space.modes
    for _ in range(20 * count):
        if len(builder.nodes) == count:
            break
        results = builder.results
        source = rng.choice(results[-1:] if rng.random() < 0.7 else results) if results else None
        dtype = builder.types[source].dtype if source else None
        fitting = [op for op in modes if not dtype or any(m.inputs[0] == dtype for m in modes[op])]
        if fitting:
            op = rng.choice(fitting)
            mode = rng.choice([m for m in modes[op] if not dtype or m.inputs[0] == dtype])
            builder.grow(OPERATORS[op], mode, {0: source} if source else {})
    if not builder.nodes:
        raise BadInput(f"no valid use of {', '.join(modes)} could be drawn")
    return _trial(builder, builder.graph(builder.unread_results))
