"""The data constraints of RESCALE.

A *data constraint* steers the data generator: it *draws* an operator's operands (fills them with
values) through the interface in `operand.py`. A REQUIRE is the specification's condition on an
operator's data, without which any result is allowed.

RESCALE gives `(input - input_zp) * multiplier >> shift`, plus `output_zp`, clipped to the output's
type. With unrelated random operands, nearly every result would be zero or clipped, and many would
break a REQUIRE. So the operands that are generated are chosen to spread the results over the
output's range. Throughout, `input_zp` is the value of the input's zero point.

The factors near 1 below, such as 1.1 and 1.5, only make a few results overshoot that range. Their
exact values do not matter.
"""

import numpy as np

from tosa_harness.tosa.data_constraints.operand import GeneratedOperand, Span
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import DType, Tensor

_SHIFTS = (2, 62)
"""The lowest and the highest shift that the specification allows."""
_LARGEST_SCALED = DType.I32.max - (1 << 16)
"""The largest scaled value to which any output zero point can be added within i32."""


def results_in_output_range(call: Call) -> None:
    """The results spread over the output's range, a few are clipped, and no REQUIRE is broken."""
    input, shift = call.input, call.shift
    # If the test gives both the input and the shift, only the zero point is left to adjust.
    if call.scale32 and input.is_drawn and shift.is_drawn:
        _fit_zero_point(call)
    for zero_point in (call.input_zp, call.output_zp):
        _legal_zero_point(zero_point)
    input_zp = int(call.input_zp.values[0])
    if shift.has_fixed_range:
        _draw_around_the_shift(call, input_zp)
    else:
        _draw_the_shift_last(call, input_zp)
    if input.kind == "ties":
        _aim_at_ties(call, input_zp)
    _keep_in_range(call, input_zp)


def _half_output_range(call: Call) -> float:
    """Return the largest magnitude to aim results at. For i32 it is 2^30, so none overflows."""
    return 2.0 ** (min(call.types.output.bits, 31) - 1)


def _scalable_inputs(call: Call) -> Span:
    """Return the range of the scaling's own operand type, which only an i64 input exceeds."""
    return (DType.I32 if call.scale32 else DType.I48).limits()


def _draw_around_the_shift(call: Call, input_zp: int) -> None:
    """Draw inputs and multipliers whose products, shifted, reach just past the output's range."""
    input, multiplier, max_multiplier = call.input, call.multiplier, call.multiplier.dtype.max
    call.shift.draw(_SHIFTS)
    # This is the product that the shift turns into the end of the output's range. A multiplier that
    # is yet to be drawn is taken to be three quarters of its largest value.
    product_at_limit = np.ldexp(_half_output_range(call), np.clip(call.shift.values, *_SHIFTS))
    factor = np.maximum(multiplier.values, 1) if multiplier.is_drawn else max_multiplier * 0.75
    distance = _per_element(np.maximum(1.1 * product_at_limit / factor, 2), input)
    input.draw(_scalable_inputs(call), usual=(input_zp - distance, input_zp + distance))
    largest_inputs = np.maximum(_max_distances(call, input_zp), 1)
    ideal = np.minimum(1.5 * product_at_limit / largest_inputs, max_multiplier)
    multiplier.draw((0, max_multiplier), usual=(ideal / 2, ideal))


def _draw_the_shift_last(call: Call, input_zp: int) -> None:
    """Draw any inputs and large multipliers, then shifts that bring their products into range."""
    multiplier, max_multiplier = call.multiplier, call.multiplier.dtype.max
    call.input.draw(_scalable_inputs(call))
    multiplier.draw((0, max_multiplier), usual=(max_multiplier // 2 + 1, max_multiplier))
    products = _max_distances(call, input_zp) * np.maximum(multiplier.values, 1)
    ideal = np.round(np.log2(np.maximum(products / _half_output_range(call), 1)))
    call.shift.draw(_SHIFTS, usual=(ideal, ideal))


def _legal_zero_point(zero_point: GeneratedOperand) -> None:
    """The zero point of an unsigned i16 is 0 or 32768."""
    if zero_point.dtype == "i16" and zero_point.is_unsigned:
        zero_point.overwrite(np.where(zero_point.values >= 1 << 15, 1 << 15, 0))
        # A range that the test states may have kept it from 0, which leaves only 32768.
        zero_point.overwrite(1 << 15, zero_point.values != 0)


def _fit_zero_point(call: Call) -> None:
    """Choose the input's zero point so that given inputs are small enough for given shifts."""
    distance = 1 << (_per_element(np.clip(call.shift.values, *_SHIFTS), call.input) - 1)
    values = call.input.values
    low, high = (values - distance).max() + 1, (values + distance).min()
    if call.input.dtype == "i8":
        call.input_zp.confine(low, high)
    elif call.input_unsigned:  # an i16, whose zero point is 0 or 32768
        legal = [zero_point for zero_point in (0, 1 << 15) if low <= zero_point <= high]
        if len(legal) == 1:
            call.input_zp.overwrite(legal[0])


def _per_element(by_channel: Tensor, input: GeneratedOperand) -> Tensor:
    """Shape one value for each channel so that it broadcasts to the input, even at rank 0."""
    return by_channel if input.shape else by_channel.reshape(())


def _max_distances(call: Call, input_zp: int) -> Tensor:
    """Return the largest distance from the zero point in each channel."""
    distances = np.abs(call.input.values - input_zp).astype(np.float64)
    return distances.reshape(-1, call.multiplier.shape[0]).max(0)


def _aim_at_ties(call: Call, input_zp: int) -> None:
    """Put the inputs where their results lie halfway between two integers, or right beside that.

    A tenth are aimed at the two ends of the output's range, and the others at small results.
    """
    input, output = call.input, call.types.output
    scale = np.ldexp(np.maximum(call.multiplier.values, 1.0), -call.shift.values)
    low = 0 if call.output_unsigned else output.min
    # Half is added below, so these give the ties just outside and just inside each end.
    ends = np.array([low - 1, low, low + (1 << output.bits) - 2, low + (1 << output.bits) - 1])
    results = np.where(
        input.rng.random(input.shape) < 0.1,
        input.rng.choice(ends, input.shape) - int(call.output_zp.values[0]),
        input.rng.integers(-100, 100, input.shape),
    )
    aimed = np.rint((results + 0.5) / _per_element(scale, input))
    aimed = aimed + input_zp + input.rng.choice([-1, 0, 0, 1], input.shape)
    input.overwrite(aimed, (input.value_range[0] <= aimed) & (aimed <= input.value_range[1]))


def _keep_in_range(call: Call, input_zp: int) -> None:
    """Meet the REQUIRE that ties the inputs' size to the shift.

    A random shift is adjusted first. Any other kind of shift is what the test is about, so then the
    input is adjusted first.

    With `scale32`, an input less its zero point must fit a signed integer of `shift` bits. Without
    it, the scaled value must fit i32.
    """
    steps = [_fit_shift, _fit_input] if call.shift.kind == "random" else [_fit_input, _fit_shift]
    for step in steps:
        step(call, input_zp)
    if not call.scale32:
        room = np.ldexp(_LARGEST_SCALED, np.clip(call.shift.values, *_SHIFTS))
        call.multiplier.confine(0, room / np.maximum(_max_distances(call, input_zp), 1))


def _fit_shift(call: Call, input_zp: int) -> None:
    """Raise each shift to the least that its channel's inputs allow."""
    if call.scale32:
        values = (call.input.values - input_zp).reshape(-1, call.shift.shape[0])
        # `frexp(x)[1]` is the bit length of x, and the sign takes one bit more.
        least = np.frexp(np.maximum(values, ~values).max(0))[1] + 1
    else:
        products = _max_distances(call, input_zp) * call.multiplier.values
        least = np.frexp(products / _LARGEST_SCALED)[1]
    call.shift.overwrite(np.minimum(least, _SHIFTS[1]), call.shift.values < least)


def _fit_input(call: Call, input_zp: int) -> None:
    """Confine the inputs to what their shifts allow."""
    shift = _per_element(np.clip(call.shift.values, *_SHIFTS), call.input)
    if call.scale32:
        call.input.confine(input_zp - (1 << (shift - 1)), input_zp + (1 << (shift - 1)) - 1)
    else:
        multiplier = _per_element(np.maximum(call.multiplier.values, 1), call.input)
        distance = np.floor(np.ldexp(_LARGEST_SCALED, shift) / multiplier)
        call.input.confine(input_zp - distance, input_zp + distance)
