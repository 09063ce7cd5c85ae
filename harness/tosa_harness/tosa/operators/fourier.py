"""The records of the Fourier transforms, FFT2D and RFFT2D.

Each decorated function is an operator's *record*: its body computes the operator in numpy, and the
decorator registers it with its types, shape rule and precision rule. Other code reaches it through
that registry. `tosa/record.py` explains the keywords, and `tosa/modes.py` the notation for types.
The attribute `local_bound` makes the allowed error depend on each output's own terms, and not on
the largest input.

The specification defines each output as a sum over the whole plane of inputs times *twiddles*, the
cosines and sines of angles. In a plane of H by W, both powers of two, every angle is a whole number
of `max(H, W)`ths of a turn. That number is called the *phase* here.

This module takes numpy's fast transform, and sums term by term only the outputs for which that will
not do: those that the fast transform's rounding could swamp, and those of a plane that holds an
infinity or a NaN.

A twiddle that should be zero is not quite zero when the pseudocode is run in fp64: `cos(pi / 2)`
gives 6e-17. Under `local_bound`, an output whose large inputs all meet such twiddles has a *bound*
(an allowed error) that is narrower than this residue. Both readings are right, so our expected
value has exact zeros, and its bound counts each residue as one rounding error.
"""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from tosa_harness.tosa.arguments import Rank3
from tosa_harness.tosa.modes import same_type
from tosa_harness.tosa.precision import Terms, dot_product
from tosa_harness.tosa.record import Call, error_if, operator
from tosa_harness.tosa.types import DType, Shape, Tensor

_TERMS_AT_ONCE = 1 << 17
_NOISE_SHARE = 1e-9
"""Below this share of its plane's sum of magnitudes, a fast result may be all rounding error."""
_RESIDUE_SHARE = 1e-4
"""Above this share of that sum, the twiddles' residues add less than 0.01% to a local bound."""
_ZERO_TWIDDLE = 1e-12
"""Lies between the residues and the smallest twiddle that is not meant to be zero."""


def _transformed_shape(call: Call) -> Shape:
    batches, height, width = shape = call.input_real.shape
    error_if(call.operands[-1].shape != shape, "input_real and input_imag differ in shape")
    error_if(
        height & (height - 1) or width & (width - 1), f"{height} by {width} is not in powers of two"
    )
    # FFT2D has two operands. RFFT2D has one, and leaves out the columns that mirror the others.
    return (batches, height, width if len(call.operands) == 2 else width // 2 + 1)


def _twiddles(plane: Shape) -> list[Tensor]:
    """Tabulate the cosine and the sine by phase, as the pseudocode computes them in fp64.

    The pseudocode adds a row's angle to a column's, so the tables cover two turns.
    """
    turn = max(plane)
    angles = 2 * np.pi * np.arange(2 * turn) / turn
    return [np.cos(angles), np.sin(angles)]


def _sum_directly(
    results: Tensor,
    chosen: Tensor,
    parts: Sequence[Tensor],
    tables: Sequence[Tensor],
    skips_half_turns: bool = False,
) -> Tensor:
    """Overwrite the chosen results with their sums, taken term by term.

    `parts` holds the real inputs, and the imaginary ones if there are any. Each is multiplied by
    its own table at the term's phase. With `skips_half_turns`, a term whose row and column both
    give whole half turns takes phase 0, as the imaginary part of RFFT2D has no such terms.
    """
    _, height, width = parts[0].shape
    turn, run = max(height, width), max(1, _TERMS_AT_ONCE // (height * width))
    rows, columns = np.nonzero(chosen.any(0))
    for start in range(0, len(rows), run):
        oy, ox = rows[start : start + run], columns[start : start + run]
        # `oy` and `ox` are some chosen outputs. These are the phases that each input row, and each
        # input column, adds for them.
        down = np.outer(np.arange(height) * (turn // height), oy)[:, None] % turn
        across = np.outer(np.arange(width) * (turn // width), ox) % turn
        phases = down + across
        if skips_half_turns:
            phases[(2 * down % turn == 0) & (2 * across % turn == 0)] = 0
        phases = phases.reshape(height * width, -1)
        pairs = zip(parts, tables, strict=False)
        results[:, oy, ox] = sum(part.reshape(len(part), -1) @ t[phases] for part, t in pairs)
    return results


def _below_share(results: Tensor, parts: Sequence[Tensor], share: float) -> Tensor:
    """Mark the results that are tiny beside their plane's inputs, or whose plane is not finite."""
    total = sum(np.abs(part).sum((1, 2), keepdims=True) for part in parts)
    return (np.abs(results) < share * total) | ~np.isfinite(total)


def _twiddle_magnitudes(plane: Shape, residue_weight: float) -> list[Tensor]:
    """Tabulate the twiddles as the bound counts them: positive, and no less than a normal f32."""
    sizes = map(np.abs, _twiddles(plane))
    weighted = (np.where(size < _ZERO_TWIDDLE, size * residue_weight, size) for size in sizes)
    return [np.maximum(table, DType.F32.normal_min) for table in weighted]


def _local_magnitudes(parts: Sequence[Tensor], output_width: int) -> list[Tensor]:
    """Sum positive inputs times the twiddles' magnitudes, for the real and the imaginary result.

    A table of magnitudes is a Fourier series in the phase. So each sum is a combination of the
    inputs' own spectrum at the multiples of the output's position, which is quick to compute.
    """
    _, height, width = parts[0].shape
    turn = max(height, width)
    one_turn = [table[:turn] for table in _twiddle_magnitudes((height, width), 0)]
    spectra = np.fft.fft2(np.stack(parts)).real
    # Both tables are even, so their series have only cosines. They repeat after half a turn, so
    # only the even orders are not zero. Each order but the first and the last counts twice, for its
    # negative too.
    orders = np.arange(0, turn // 2 + 1, 2 if turn > 2 else 1)
    series = np.fft.rfft(one_turn).real[:, orders] / turn * np.where(2 * orders % turn, 2, 1)
    # The axes of `sums` are the table (cosine, sine), the input part, the batch, and the plane.
    sums = np.zeros((2, *spectra.shape[:3], output_width))
    run = max(1, _TERMS_AT_ONCE // sums[0].size)
    for start in range(0, len(orders), run):
        some = orders[start : start + run, None, None]
        down, across = some * np.arange(height)[:, None], some * np.arange(output_width)
        # The sides are powers of two, so `&` wraps each multiple around the plane.
        places = (down & (height - 1)) * width + (across & (width - 1))
        multiples = spectra.reshape(*spectra.shape[:2], -1).take(places, axis=2)
        sums += np.tensordot(series[:, start : start + run], multiples, (1, 2))
    # An imaginary input meets the other table: sines in the real result, cosines in the imaginary.
    is_real_input = len(parts) == 1
    real, imag = sums[:, 0] if is_real_input else sums[:, 0] + sums[::-1, 1]
    # One rounding error is 2^-24 of a term, so this weight makes a residue count as one.
    cos, sin = _twiddle_magnitudes((height, width), 2.0 ** (DType.F32.fraction_bits + 1))
    _sum_directly(real, _below_share(real, parts, _RESIDUE_SHARE), parts, [cos, sin])
    _sum_directly(imag, _below_share(imag, parts, _RESIDUE_SHARE), parts, [sin, cos], is_real_input)
    return [real, imag]


def _magnitude(call: Call) -> list[Tensor]:
    """Give the sums of magnitudes. Without `local_bound`, each input counts as the largest one."""
    _, height, width = call.input_real.shape
    turn, output_width = max(height, width), _transformed_shape(call)[2]
    if call.local_bound:
        return _local_magnitudes(call.operands, output_width)
    cos, sin = (table[:turn] for table in _twiddle_magnitudes((height, width), 0))
    # With all inputs equal, a sum is their number times the mean of the twiddles that it meets. An
    # output meets every multiple of one phase, its `step`, each as often as the others. That step
    # is the greatest common divisor of a turn and of the output's phases per row and column.
    steps = np.gcd.outer(
        np.arange(height) * (turn // height), np.arange(output_width) * (turn // width)
    )
    steps, where = np.unique(np.gcd(steps, turn), return_inverse=True)
    scale = height * width * np.max([operand.max() for operand in call.operands])
    tables = [cos + sin] * 2 if len(call.operands) == 2 else [cos, sin]
    means = [np.array([table[::step].mean() for step in steps]) for table in tables]
    return [scale * mean[where].reshape(1, height, output_width) for mean in means]


def _plane_terms(call: Call) -> Terms:
    plane, parts = (1, *call.input_real.shape[1:]), len(call.operands)
    return Terms(parts * math.prod(plane), (plane,) * parts, has_weights=False)


_transform = partial(
    operator,
    modes=same_type("f32@EXT-FFT"),
    shape=_transformed_shape,
    precision=dot_product(_plane_terms, _magnitude, count=lambda call: call.input_real.size),
    results=("output_real", "output_imag"),
    level_checks=lambda call: {"MAX_KERNEL": call.input_real.shape[1:]},
)


def _real_and_imaginary(
    spectrum: Tensor, inputs: Sequence[Tensor], sign: int, local_bound: bool
) -> list[Tensor]:
    """Split a fast transform in two, and sum again the outputs at which it cannot be trusted.

    A fast transform spreads infinities and NaNs in a pattern of its own, and its rounding errors
    can exceed a local bound. `sign` is -1 for the inverse transform.
    """
    results = [spectrum.real.copy(), spectrum.imag.copy()]
    finite = all(np.isfinite(part).all() for part in inputs)
    if finite and not local_bound:
        return results
    cos, sin = _twiddles(inputs[0].shape[1:])
    if finite:  # an infinity times a residue is an infinity, where an exact zero would give NaN
        cos, sin = (np.where(np.abs(table) < _ZERO_TWIDDLE, 0.0, table) for table in (cos, sin))
    tables = [[cos, sign * sin], [-sign * sin, cos]]
    return [
        _sum_directly(result, _below_share(result, inputs, _NOISE_SHARE), inputs, row)
        for result, row in zip(results, tables, strict=True)
    ]


@_transform()
def fft2d(
    input_real: Rank3, input_imag: Rank3, *, inverse: bool, local_bound: bool = False
) -> list[Tensor]:
    values = input_real + 1j * input_imag
    spectrum = np.fft.ifft2(values, norm="forward") if inverse else np.fft.fft2(values)
    return _real_and_imaginary(
        spectrum, [input_real, input_imag], -1 if inverse else 1, local_bound
    )


@_transform()
def rfft2d(input_real: Rank3, *, local_bound: bool = False) -> list[Tensor]:
    real, imag = _real_and_imaginary(np.fft.rfft2(input_real), [input_real], 1, local_bound)
    if not np.isfinite(input_real).all():
        imag = _imaginary_without_half_turns(input_real)
    _, height, width = input_real.shape
    # These outputs have only whole half turns, so the pseudocode gives them no imaginary terms.
    imag[:, :: max(height // 2, 1), :: max(width // 2, 1)] = 0
    return [real, imag]


def _imaginary_without_half_turns(values: Tensor) -> Tensor:
    """Compute RFFT2D's imaginary part for inputs that are not all finite.

    The pseudocode leaves out a term whose row and column both give whole half turns, even if its
    input is a NaN.
    """
    _, height, width = values.shape
    finite = np.isfinite(values)
    imag = np.fft.rfft2(np.where(finite, values, 0)).imag
    for batch, iy, ix in np.argwhere(~finite):
        down = iy * np.arange(height)[:, None] % height / height
        across = ix * np.arange(width // 2 + 1) % width / width
        term = -values[batch, iy, ix] * np.sin(2 * np.pi * (down + across))
        imag[batch] += np.where((2 * down % 1 > 0) | (2 * across % 1 > 0), term, 0)
    return imag
