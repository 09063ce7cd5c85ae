"""Data constraints for operators that make blocks; see `tosa/microscaling.py`."""

import numpy as np

from tosa_harness.tosa.data_constraints.operand import GeneratedOperand
from tosa_harness.tosa.microscaling import per_element, scale_shape
from tosa_harness.tosa.record import Call


def blocks_of_many_sizes(call: Call) -> None:
    """Random blocks differ in size, so that a scale taken from the wrong block shows.

    An infinity or a NaN lets its whole block be anything, so they are kept for `specials`.
    """
    operand: GeneratedOperand = call.arguments[call.op.operands[0].name]
    allows_specials = operand.kind in ("specials", "nans")
    operand.draw(infinities=allows_specials, nans=allows_specials)
    if operand.kind == "random" and not operand.has_fixed_range:
        factors = np.exp2(operand.rng.uniform(-5, 5, scale_shape(operand.shape)))
        operand.overwrite(operand.values * per_element(factors, operand.shape))
