"""The type modes in which the draft allows some result less error than the released version does.

A pass under the released version's precision rule says nothing of the draft's in such a mode.
"""

from functools import cache

from tosa_harness.tosa.lookup import operators_of
from tosa_harness.tosa.modes import Mode
from tosa_harness.tosa.precision import DotProduct, FloatRule, Ulps
from tosa_harness.tosa.record import PrecisionRule
from tosa_harness.tosa.versions import DEFAULT_VERSION, DRAFT


@cache
def stricter_in_draft() -> frozenset[tuple[str, str]]:
    """Return each such operator with the name of its mode. Some attributes may be unaffected."""
    draft = operators_of(DRAFT)
    return frozenset(
        (op, mode.name)
        for op, record in operators_of(DEFAULT_VERSION).items()
        for mode in record.modes
        if _is_stricter(record.precision.rule, draft[op].precision.rule, mode)
    )


def _is_stricter(released: PrecisionRule, draft: PrecisionRule, mode: Mode) -> bool:
    """Compare two rules. A change that is not known to allow more counts as stricter."""
    has_floats = any(dtype and dtype.is_float for dtype in mode.outputs)
    match released, draft:
        case FloatRule(), FloatRule() if not has_floats:
            return False  # both are exact
        case Ulps() as old, Ulps() as new if old.special_values == new.special_values:
            dtype = mode.output
            return new.by_type.get(dtype, new.count) < old.by_type.get(dtype, old.count)
        case DotProduct(), DotProduct() if has_floats and released == draft:
            # The bound counts each operand as at least the smallest normal value: that of the first
            # operand's type in the released version, and that of its own type in the draft.
            least = [dtype.normal_min for dtype in mode.inputs if dtype and dtype.is_float]
            return min(least) < least[0]
    return released != draft
