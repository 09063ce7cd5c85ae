"""The Fourier transforms.

In a plane of H by W, both powers of two, every angle is a whole number of `max(H, W)`ths of a turn.
That number is called the phase here.
"""

from collections.abc import Sequence

import numpy as np

from tosa_harness.tosa.modes import same_type
from tosa_harness.tosa.precision import dot_product
from tosa_harness.tosa.record import Call, Rank3, error_if, operator
from tosa_harness.tosa.types import DType, Shape, Tensor

_MODES = same_type("f32@EXT-FFT")
_RESULTS = ("output_real", "output_imag")
_TERMS_AT_ONCE = 1 << 17
_NOISE = 1e-9
"""Below this share of its plane's sum, a fast result may be all rounding error."""


def _transformed_shape(call: Call) -> Shape:
    batches, height, width = shape = call.input_real.shape
    error_if(call.operands[-1].shape != shape, "input_real and input_imag differ in shape")
    error_if(
        height & (height - 1) or width & (width - 1), f"{height} by {width} is not in powers of two"
    )
    return (batches, height, width if len(call.operands) == 2 else width // 2 + 1)


def _twiddles(turn: int, exact_zeros: bool = True) -> list[Tensor]:
    """Tabulate cosine and sine by phase."""
    angles = 2 * np.pi * np.arange(turn) / turn
    tables = [np.cos(angles), np.sin(angles)]
    if exact_zeros:
        return [np.where(np.abs(table) < 1e-12, 0.0, table) for table in tables]
    return tables


def _redo(
    results: Tensor, chosen: Tensor, parts: Sequence[Tensor], tables: Sequence[Tensor]
) -> Tensor:
    """Sum the chosen results term by term: each part's inputs times its table at their phases."""
    _, height, width = parts[0].shape
    turn, run = max(height, width), max(1, _TERMS_AT_ONCE // (height * width))
    rows, columns = np.nonzero(chosen.any(0))
    for start in range(0, len(rows), run):
        oy, ox = rows[start : start + run], columns[start : start + run]
        down = np.outer(np.arange(height) * (turn // height), oy)
        across = np.outer(np.arange(width) * (turn // width), ox)
        phases = (down[:, None] + across) & (turn - 1)
        phases = phases.reshape(height * width, -1)
        pairs = zip(parts, tables, strict=False)
        results[:, oy, ox] = sum(part.reshape(len(part), -1) @ t[phases] for part, t in pairs)
    return results


def _in_doubt(results: Tensor, parts: Sequence[Tensor]) -> Tensor:
    """Mark the fast results that a local bound may be too narrow for."""
    total = sum(np.abs(part).sum((1, 2), keepdims=True) for part in parts)
    return (np.abs(results) < _NOISE * total) | ~np.isfinite(total)


def _local_magnitudes(parts: Sequence[Tensor], cos: Tensor, sin: Tensor, kept: int) -> list[Tensor]:
    """Weigh the inputs by a table through its Fourier series, a spectrum's multiples at a time."""
    _, height, width = parts[0].shape
    turn = len(cos)
    spectra = np.fft.fft2(np.stack(parts)).real
    # Both tables are even, and repeat after half a turn.
    orders = np.arange(0, turn // 2 + 1, 2 if turn > 2 else 1)
    series = np.fft.rfft([cos, sin]).real[:, orders] / turn * np.where(2 * orders % turn, 2, 1)
    sums = np.zeros((2, *spectra.shape[:3], kept))
    run = max(1, _TERMS_AT_ONCE // sums[0].size)
    for start in range(0, len(orders), run):
        some = orders[start : start + run, None, None]
        down, across = some * np.arange(height)[:, None], some * np.arange(kept)
        places = (down & (height - 1)) * width + (across & (width - 1))
        multiples = spectra.reshape(*spectra.shape[:2], -1).take(places, axis=2)
        sums += np.tensordot(series[:, start : start + run], multiples, (1, 2))
    fast = sums[:, 0] + sums[::-1, 1] if len(parts) == 2 else sums[:, 0]
    tables = [[cos, sin], [sin, cos]]
    return [_redo(r, _in_doubt(r, parts), parts, row) for r, row in zip(fast, tables, strict=True)]


def _magnitude(call: Call) -> list[Tensor]:
    _, height, width = call.input_real.shape
    turn, kept = max(height, width), _transformed_shape(call)[2]
    cos, sin = (np.maximum(np.abs(table), DType.F32.normal_min) for table in _twiddles(turn))
    if call.local_bound:
        return _local_magnitudes(call.operands, cos, sin, kept)
    # An output meets every multiple of one phase, each as often as the others.
    steps = np.gcd.outer(np.arange(height) * (turn // height), np.arange(kept) * (turn // width))
    steps, where = np.unique(np.gcd(steps, turn), return_inverse=True)
    scale = height * width * np.max([operand.max() for operand in call.operands])
    tables = [cos + sin] * 2 if len(call.operands) == 2 else [cos, sin]
    means = [np.array([table[::step].mean() for step in steps]) for table in tables]
    return [scale * mean[where].reshape(1, height, kept) for mean in means]


_PRECISION = dot_product(
    lambda call: len(call.operands) * call.input_real[0].size,
    _magnitude,
    lambda call: call.input_real.size,
)


def _parts(
    spectrum: Tensor, inputs: Sequence[Tensor], sign: int, local_bound: bool
) -> list[Tensor]:
    """Split a fast transform, and mend it: it has its own pattern of NaNs, and noise."""
    results = [spectrum.real.copy(), spectrum.imag.copy()]
    finite = all(np.isfinite(part).all() for part in inputs)
    if finite and not local_bound:
        return results
    cos, sin = _twiddles(max(inputs[0].shape[1:]), exact_zeros=finite)
    tables = [[cos, sign * sin], [-sign * sin, cos]]
    return [
        _redo(one, _in_doubt(one, inputs), inputs, row)
        for one, row in zip(results, tables, strict=True)
    ]


@operator(modes=_MODES, shape=_transformed_shape, precision=_PRECISION, results=_RESULTS)
def fft2d(
    input_real: Rank3, input_imag: Rank3, *, inverse: bool, local_bound: bool = False
) -> list[Tensor]:
    values = input_real + 1j * input_imag
    spectrum = np.fft.ifft2(values, norm="forward") if inverse else np.fft.fft2(values)
    return _parts(spectrum, [input_real, input_imag], -1 if inverse else 1, local_bound)


@operator(modes=_MODES, shape=_transformed_shape, precision=_PRECISION, results=_RESULTS)
def rfft2d(input_real: Rank3, *, local_bound: bool = False) -> list[Tensor]:
    real, imag = _parts(np.fft.rfft2(input_real), [input_real], 1, local_bound)
    if not np.isfinite(input_real).all():
        imag = _imaginary_without_half_turns(input_real)
    _, height, width = input_real.shape
    imag[:, :: max(height // 2, 1), :: max(width // 2, 1)] = 0
    return [real, imag]


def _imaginary_without_half_turns(values: Tensor) -> Tensor:
    """A term whose two phases are both whole half turns is left out, even if it is a NaN."""
    _, height, width = values.shape
    finite = np.isfinite(values)
    imag = np.fft.rfft2(np.where(finite, values, 0)).imag
    for batch, iy, ix in np.argwhere(~finite):
        down = iy * np.arange(height)[:, None] % height / height
        across = ix * np.arange(width // 2 + 1) % width / width
        term = -values[batch, iy, ix] * np.sin(2 * np.pi * (down + across))
        imag[batch] += np.where((2 * down % 1 > 0) | (2 * across % 1 > 0), term, 0)
    return imag
