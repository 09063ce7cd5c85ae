"""The data constraints of RESCALE.

RESCALE gives `(input - input_zp) * multiplier >> shift`, plus `output_zp`, clipped to the output's
type. With unrelated random operands, nearly every result would be zero or clipped, and many would
break a REQUIRE. So the operands that are generated are chosen to spread the results over the
output's range. Throughout, `input_zp` is the value of the input's zero point.
"""

import numpy as np

from tosa_harness.tosa.data_constraints.operand import GeneratedOperand
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import DType, Tensor

_LARGEST_SCALED = DType.I32.max - (1 << 16)
"""The largest scaled value to which any output zero point can be added within i32."""


def results_in_output_range(call: Call) -> None:
    """The results spread over the output's range, a few are clipped, and no REQUIRE is broken."""
    input, multiplier, shift = call.input, call.multiplier, call.shift
    if call.scale32 and input.dtype == "i8" and input.is_drawn and shift.is_drawn:
        _fit_zero_point(call)
    for zero_point in (call.input_zp, call.output_zp):
        _legal_zero_point(zero_point)
    input_zp = int(call.input_zp.values[0])
    half_range = 2.0 ** (min(call.types.output.bits, 31) - 1)
    max_multiplier = multiplier.dtype.max
    if shift.has_fixed_range:
        shift.draw((2, 62))
        product_at_limit = np.ldexp(half_range, np.clip(shift.values, 2, 62))
        factor = np.maximum(multiplier.values, 1) if multiplier.is_drawn else max_multiplier * 0.75
        distance = np.maximum(1.1 * product_at_limit / factor, 2)
        input.draw(
            usual=(
                input_zp - _per_element(distance, input),
                input_zp + _per_element(distance, input),
            )
        )
        ideal = np.minimum(
            1.5 * product_at_limit / np.maximum(_max_distances(call, input_zp), 1), max_multiplier
        )
        multiplier.draw((0, max_multiplier), usual=(ideal / 2, ideal))
    else:
        input.draw()
        multiplier.draw((0, max_multiplier), usual=(max_multiplier // 2 + 1, max_multiplier))
        products = _max_distances(call, input_zp) * np.maximum(multiplier.values, 1)
        ideal = np.round(np.log2(np.maximum(products / half_range, 1)))
        shift.draw((2, 62), usual=(ideal, ideal))
    if input.kind == "ties":
        _aim_at_ties(call, input_zp)
    _keep_in_range(call, input_zp)


def _legal_zero_point(zero_point: GeneratedOperand) -> None:
    """The zero point of an unsigned i16 is 0 or 32768."""
    if zero_point.dtype == "i16" and zero_point.is_unsigned:
        zero_point.overwrite(np.where(zero_point.values >= 1 << 15, 1 << 15, 0))
        zero_point.overwrite(1 << 15, zero_point.values != 0)


def _fit_zero_point(call: Call) -> None:
    """Choose the input's zero point so that given inputs are small enough for given shifts."""
    distance = 1 << (_per_element(np.clip(call.shift.values, 2, 62), call.input) - 1)
    values = call.input.values
    call.input_zp.confine((values - distance).max() + 1, (values + distance).min())


def _per_element(by_channel: Tensor, input: GeneratedOperand) -> Tensor:
    """Shape one value for each channel so that it broadcasts to the input, even at rank 0."""
    return by_channel if input.shape else by_channel.reshape(())


def _max_distances(call: Call, input_zp: int) -> Tensor:
    """Return the largest distance from the zero point in each channel."""
    distances = np.abs(call.input.values - input_zp).astype(np.float64)
    return distances.reshape(-1, call.multiplier.shape[0]).max(0)


def _aim_at_ties(call: Call, input_zp: int) -> None:
    """Put the inputs where their results lie halfway between two integers, the limits too."""
    input, output = call.input, call.types.output
    scale = np.ldexp(np.maximum(call.multiplier.values, 1.0), -call.shift.values)
    low = 0 if call.output_unsigned else output.min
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
    """
    steps = [_fit_shift, _fit_input] if call.shift.kind == "random" else [_fit_input, _fit_shift]
    for step in steps:
        step(call, input_zp)
    if not call.scale32:
        room = np.ldexp(_LARGEST_SCALED, np.clip(call.shift.values, 2, 62))
        call.multiplier.confine(0, room / np.maximum(_max_distances(call, input_zp), 1))


def _fit_shift(call: Call, input_zp: int) -> None:
    """Raise each shift to the least that its channel's inputs allow."""
    if call.scale32:
        values = (call.input.values - input_zp).reshape(-1, call.shift.shape[0])
        least = np.frexp(np.maximum(values, ~values).max(0))[1] + 1
    else:
        least = np.frexp(_max_distances(call, input_zp) * call.multiplier.values / _LARGEST_SCALED)[
            1
        ]
    call.shift.overwrite(np.minimum(least, 62), call.shift.values < least)


def _fit_input(call: Call, input_zp: int) -> None:
    """Confine the inputs to what their shifts allow."""
    shift = _per_element(np.clip(call.shift.values, 2, 62), call.input)
    if call.scale32:
        call.input.confine(input_zp - (1 << (shift - 1)), input_zp + (1 << (shift - 1)) - 1)
    else:
        multiplier = _per_element(np.maximum(call.multiplier.values, 1), call.input)
        distance = np.floor(np.ldexp(_LARGEST_SCALED, shift) / multiplier)
        call.input.confine(input_zp - distance, input_zp + distance)
