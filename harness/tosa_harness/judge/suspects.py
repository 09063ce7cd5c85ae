"""Finding an op that keeps its own rule, and yet errs more than rounding explains.

Such an op is to blame where a graph's outputs are wrong though every op has passed. Only two kinds
of node have rules loose enough for that. A dot product's bound is a worst case, and a group
(`groups.py`), such as a loop, is held to worst-case bounds on all its ops. Both are measured
against the error that rounding usually gives, on the operands that the backend itself gave them.
"""

from dataclasses import replace

import numpy as np

from tosa_harness.judge.end_to_end import EndToEndCheck, same_bits
from tosa_harness.judge.groups import groups_of
from tosa_harness.judge.oracle_run import run_oracle
from tosa_harness.judge.rounding import BY_ROUNDING, dot_product_deviation, is_float_dot_product
from tosa_harness.judge.verdict import Difference, Values, hold, shares_of_allowed
from tosa_harness.judge.widening import Widening
from tosa_harness.tosa.bounds import Bound, ulp
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import record_for
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.precision import DotProduct
from tosa_harness.tosa.validate import call_of

_DEVIATIONS = 10
"""How many standard deviations of its usual error a dot product must be off to be suspected."""
_TYPICAL_DEVIATIONS = 1.5
"""The same for the root mean square of a large tensor's errors."""


def worst_suspect(graph: Graph, values: Values, widening: Widening) -> Difference | None:
    """Return the result that lies farthest beyond what rounding explains, if any does.

    `values` has the inputs, the constants, and the intermediates that the backend returned.
    """
    groups = groups_of(graph, values)
    found = [_group(graph, group, values, widening) for group in dict.fromkeys(groups.values())]
    for node in graph.nodes:
        is_sum = isinstance(record_for(graph, node).precision.rule, DotProduct)
        if is_sum and node not in groups and is_float_dot_product(call_of(graph, node)):
            found += _dot_product(graph, node, values, widening)
    return max(
        filter(None, found),
        key=lambda one: shares_of_allowed(one.bound, one.actual, one.wrong).max(),
        default=None,
    )


def _dot_product(
    graph: Graph, node: Node, values: Values, widening: Widening
) -> list[Difference | None]:
    """Hold each result of a dot product to its usual error. One that is within it gives None.

    `widening` gives the extra error, if any, that the user tolerates in this node.
    """
    evaluation = Evaluation.of(graph, node, [values[name] for name in node.inputs])
    pairs = zip(node.outputs, evaluation.results, strict=True)
    if all(same_bits(values[name], right) for name, right in pairs if name in values):
        return []
    tolerance, found = widening(graph, node), []
    with np.errstate(all="ignore"):
        deviations = dot_product_deviation(evaluation)
    if_flushed = (evaluation.flushed() or evaluation).unrounded
    for name, result, flushed, deviation in zip(
        node.outputs, evaluation.unrounded, if_flushed, deviations, strict=True
    ):
        if name not in values:
            continue
        dtype = graph.types[name].dtype
        with np.errstate(all="ignore"):
            # Rounding the result, flushing subnormal operands and tolerated errors come on top.
            slack = ulp(dtype, result) / 2 + np.nan_to_num(abs(flushed - result))
            slack = slack + (tolerance.around(result, dtype) if tolerance else 0)
            errors = np.maximum(abs(values[name].astype(np.float64) - result) - slack, 0)
            rms_in_deviations = np.sqrt(np.mean(np.square(np.nan_to_num(errors / deviation))))
        # Slightly too much error in every element would pass a test of each by itself, so the root
        # mean square is tested too. Its margin shrinks with the number of elements, as chance does.
        # If it fails, the narrower bound makes the worst elements show as wrong.
        is_widespread = rms_in_deviations > _TYPICAL_DEVIATIONS + _DEVIATIONS / np.sqrt(result.size)
        allowed = (_TYPICAL_DEVIATIONS if is_widespread else _DEVIATIONS) * deviation + slack
        found.append(hold(graph, name, Bound(BY_ROUNDING, result, allowed), values).difference)
    return found


def _group(graph: Graph, part: Graph, values: Values, widening: Widening) -> Difference | None:
    """Judge one of a graph's groups end to end, as a graph of its own."""
    if not part.outputs:
        return None
    oracle = run_oracle(part, {name: values[name] for name in part.inputs})
    difference = EndToEndCheck(oracle, widening, list(part.outputs)).verdict(values).difference
    # Reports need the whole graph, and not just the part that was judged.
    return difference and replace(difference, graph=graph, values=values).blaming_group()
