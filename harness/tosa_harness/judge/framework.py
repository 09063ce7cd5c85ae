"""Holding a model's outputs to those of the framework that it was exported from.

That tests the front end: a backend can compute a graph rightly, and the graph still not be the
model. The framework keeps none of TOSA's precision rules, and rounds in its own way. So its values
do not move the bounds by which the backend is judged. They are a further check, in which each side
may err by what rounding explains (`spread.py`). `digits.py` keeps that from excusing too much.
"""

from collections.abc import Mapping

import numpy as np

from tosa_harness.judge.end_to_end import same_bits
from tosa_harness.judge.spread import Spread, SpreadBound
from tosa_harness.judge.verdict import Difference, Values, Verdict, hold
from tosa_harness.tosa.bounds import Bound, ulp
from tosa_harness.tosa.lookup import records_in
from tosa_harness.tosa.types import DType, Tensor

AS_EXPECTED = "the values of --expect, with room for rounding"
_SIDES = 2
"""The framework and the backend may err in opposite directions."""
_LEAST_ULPS = 4
"""What every float is allowed, in steps of the output's median size. A framework may compute
`(x - a) * b` as `x * b - a * b`, whose error near zero is that of the larger terms."""


def framework_difference(
    spread: Spread, expected: Mapping[str, Tensor], outputs: Values
) -> Difference | None:
    """Return the first output that lies further from its expected values than rounding explains."""
    graph = spread.rounded.graph
    values = {**graph.known_values(), **spread.rounded.inputs, **outputs}
    names = [name for name in expected if not same_bits(expected[name], outputs[name])]
    may_jump = any(record.is_discontinuous for record in records_in(graph))
    verdict = Verdict()
    # The room grows with each stage of noisy runs, and most models need only the first few.
    for bounds in spread.candidates() if names else ():
        verdict = Verdict()
        for name in names:
            bound = _around(expected[name], bounds[name], graph.types[name].dtype, may_jump)
            verdict.add(hold(graph, name, bound, values))
        if not verdict.difference:
            break
    return verdict.difference


def _around(expected: Tensor, spread: SpreadBound, dtype: DType, may_jump: bool) -> Bound:
    """Allow twice the spread's error around the expected values, and floats a few steps at least.

    The infinities and NaNs of the noisy runs are not allowed. A graph that overflows where its
    framework does not is one of the faults that are sought. So is one that magnifies rounding into
    a gross error, unless its outputs `may_jump` at a threshold, as after ARGMAX or FLOOR.
    """
    with np.errstate(all="ignore"):
        values = expected.astype(np.float64)
        room, is_finite = _SIDES * spread.reach, np.isfinite(values)
        if not may_jump:
            room = np.minimum(room, spread.gross_error)
        if dtype.is_float and (sizes := np.abs(values[is_finite & (values != 0)])).size:
            room = np.maximum(room, _LEAST_ULPS * ulp(dtype, np.median(sizes, keepdims=True))[0])
    centre = expected if expected.dtype == np.int64 else values  # fp64 would lose the low bits
    return Bound(AS_EXPECTED, centre, np.where(is_finite, room, 0))
