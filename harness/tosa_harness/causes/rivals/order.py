"""The order in which rivals are tried, which decides between those that give the same values.

The likeliest come first. Changing the order changes the names of causes, which users store.
"""

from collections.abc import Iterator
from functools import partial

from tosa_harness.causes.rivals.arguments import (
    attributes_changed,
    first_batch_for_all,
    first_channel_for_all,
    operands_misread,
    operands_mixed_up,
    other_signedness,
    padding_changed,
    parameters_changed,
    ties_to_the_earlier,
)
from tosa_harness.causes.rivals.arithmetic import (
    narrower_arithmetic,
    no_saturation,
    other_operators,
    steps_changed,
    terms_changed,
    truncated,
)
from tosa_harness.causes.rivals.rival import Rival, results_through
from tosa_harness.causes.sample import Sample
from tosa_harness.judge.footprint import reduced_axis
from tosa_harness.tosa.oracle import as_computed
from tosa_harness.tosa.types import DType, round_to


def rivals_of(sample: Sample) -> Iterator[Rival]:
    """Yield all the rivals of the sample's op, in the order that breaks ties between them."""
    call = as_computed(sample.small_call)
    if call.op.only_moves:
        yield from operands_mixed_up(call)
    yield from no_saturation(sample, call)
    yield from first_channel_for_all(sample.call or call, call)
    # Where both fit, a change to the ties alone claims less than one to a whole operand.
    yield from ties_to_the_earlier(call)
    yield from attributes_changed(call)
    yield from parameters_changed(call)
    yield from padding_changed(call)
    yield from steps_changed(call)
    yield from other_signedness(call)
    yield from operands_misread(sample, call, are_likely=True)
    yield from first_batch_for_all(call)
    if not call.op.only_moves:
        yield from operands_mixed_up(call)
    yield from terms_changed(call)
    yield from other_operators(sample, call)
    yield from narrower_arithmetic(call)
    yield from operands_misread(sample, call, are_likely=False)


def attribute_rivals(sample: Sample) -> Iterator[Rival]:
    """Yield only the rivals that change an attribute, such as how NaNs are treated."""
    return attributes_changed(as_computed(sample.small_call))


def float_rounding_rivals(sample: Sample) -> Iterator[Rival]:
    """Yield the rivals that can give floats near the right ones."""
    call = as_computed(sample.small_call)
    yield from parameters_changed(call)
    yield from padding_changed(call)
    yield from steps_changed(call)
    if call.op.is_discontinuous and call.operand_types[0].dtype.bits >= DType.F32.bits:
        twice = partial(results_through, call, partial(round_to, DType.F32))
        yield Rival("imprecise", "of rounding twice, first to f32", twice)
    yield Rival("imprecise", "of rounding towards zero", partial(truncated, call))
    yield from narrower_arithmetic(call)
    if reduced_axis(call) is not None:
        yield from terms_changed(call)
