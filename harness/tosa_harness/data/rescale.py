"""The needs of RESCALE: whichever operands are generated aim the results at the output's range."""

import numpy as np

from tosa_harness.data.draft import Draft
from tosa_harness.data.needs import need
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import DType, Tensor

_LARGEST_SCALED = DType.I32.max - (1 << 16)
"""Leaves room for any output zero point."""


@need("rescale")
def _rescale(call: Call) -> None:
    input, multiplier, shift = call.input, call.multiplier, call.shift
    if call.scale32 and input.dtype == "i8" and not (input.open or shift.open):
        _fit_zero_point(call)
    for side in (call.input_zp, call.output_zp):
        _zero_point(side)
    centre = int(call.input_zp.values[0])
    half = 2.0 ** (min(call.types.output.bits, 31) - 1)
    most = multiplier.dtype.max
    if shift.chosen:
        shift.draw((2, 62))
        unit = np.ldexp(half, np.clip(shift.values, 2, 62))
        factor = np.maximum(multiplier.values, 1) if not multiplier.open else most * 0.75
        reach = np.maximum(1.1 * unit / factor, 2)
        input.draw(usual=(centre - _per_element(reach, input), centre + _per_element(reach, input)))
        ideal = np.minimum(1.5 * unit / np.maximum(_reaches(call, centre), 1), most)
        multiplier.draw((0, most), usual=(ideal / 2, ideal))
    else:
        input.draw()
        multiplier.draw((0, most), usual=(most // 2 + 1, most))
        products = _reaches(call, centre) * np.maximum(multiplier.values, 1)
        ideal = np.round(np.log2(np.maximum(products / half, 1)))
        shift.draw((2, 62), usual=(ideal, ideal))
    if input.kind == "ties":
        _aim_at_ties(call, centre)
    _keep_in_range(call, centre)


def _zero_point(side: Draft) -> None:
    if side.dtype == "i16" and side.is_unsigned:
        side.put(np.where(side.values >= 1 << 15, 1 << 15, 0))
        side.put(1 << 15, side.values != 0)


def _fit_zero_point(call: Call) -> None:
    reach = 1 << (_per_element(np.clip(call.shift.values, 2, 62), call.input) - 1)
    values = call.input.values
    call.input_zp.confine((values - reach).max() + 1, (values + reach).min())


def _per_element(by_channel: Tensor, input: Draft) -> Tensor:
    return by_channel if input.shape else by_channel.reshape(())


def _reaches(call: Call, centre: int) -> Tensor:
    """Return the largest distance from the zero point in each channel."""
    distances = np.abs(call.input.values - centre).astype(np.float64)
    return distances.reshape(-1, call.multiplier.shape[0]).max(0)


def _aim_at_ties(call: Call, centre: int) -> None:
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
    aimed = aimed + centre + input.rng.choice([-1, 0, 0, 1], input.shape)
    input.put(aimed, (input.bounds[0] <= aimed) & (aimed <= input.bounds[1]))


def _keep_in_range(call: Call, centre: int) -> None:
    """A random shift gives way first. Any other is what the case is about, so the input does."""
    steps = [_fit_shift, _fit_input] if call.shift.kind == "random" else [_fit_input, _fit_shift]
    for step in steps:
        step(call, centre)
    if not call.scale32:
        room = np.ldexp(_LARGEST_SCALED, np.clip(call.shift.values, 2, 62))
        call.multiplier.confine(0, room / np.maximum(_reaches(call, centre), 1))


def _fit_shift(call: Call, centre: int) -> None:
    if call.scale32:
        values = (call.input.values - centre).reshape(-1, call.shift.shape[0])
        least = np.frexp(np.maximum(values, ~values).max(0))[1] + 1
    else:
        least = np.frexp(_reaches(call, centre) * call.multiplier.values / _LARGEST_SCALED)[1]
    call.shift.put(np.minimum(least, 62), call.shift.values < least)


def _fit_input(call: Call, centre: int) -> None:
    shift = _per_element(np.clip(call.shift.values, 2, 62), call.input)
    if call.scale32:
        call.input.confine(centre - (1 << (shift - 1)), centre + (1 << (shift - 1)) - 1)
    else:
        multiplier = _per_element(np.maximum(call.multiplier.values, 1), call.input)
        reach = np.floor(np.ldexp(_LARGEST_SCALED, shift) / multiplier)
        call.input.confine(centre - reach, centre + reach)
