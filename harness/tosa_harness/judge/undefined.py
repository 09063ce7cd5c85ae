"""Evaluating an elementwise operator of which only some elements break a REQUIRE.

The judge tries operands that a backend *may* have had: the ends of an interval, or a noisy run's
values. At the edge of an operator's domain, a few of those break a REQUIRE, as a base just below
zero does for POW. Such an element is *undefined*, and may be anything. The others stay checked.
"""

from collections.abc import Sequence

import numpy as np

from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import Tensor


def operands_by_element(call: Call) -> list[int]:
    """List the positions of the operands of which each result element reads its own element alone.

    That leaves out a table or a list of multipliers, and a cast that works on whole blocks.
    """
    types = (*call.operand_types, *call.declared)
    if not call.op.is_elementwise or any(one.dtype.is_coded for one in types):
        return []
    return [index for index, operand in enumerate(call.op.operands) if not operand.constant]


def evaluate_where_defined(call: Call, stand_ins: Sequence[Tensor]) -> tuple[Evaluation, Tensor]:
    """Return a call's evaluation, and the mask of its undefined elements.

    Those are computed from `stand_ins`, which has valid values for each operand. Raises
    `Unpredictable` if a broken REQUIRE cannot be put down to single elements.
    """
    undefined = np.zeros((), np.bool_)
    while True:  # each turn gets past one of the operator's REQUIREs
        try:
            return Evaluation(call), undefined
        except Unpredictable as error:
            positions, broken = operands_by_element(call), np.logical_not(error.holds)
            if not positions or not (broken & ~undefined).any():
                raise
        undefined = np.broadcast_to(undefined | broken, call.declared[0].shape)
        operands = list(call.operands)
        for index in positions:
            stand_in = stand_ins[index].astype(operands[index].dtype)
            operands[index] = np.where(undefined, stand_in, operands[index])
        call = call.on(operands)
