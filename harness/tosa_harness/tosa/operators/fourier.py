"""The Fourier transforms.

In a plane of H by W, both powers of two, every angle is a whole number of `max(H, W)`ths of a turn.
That number is called the phase here.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from tosa_harness.tosa.modes import same_type
from tosa_harness.tosa.precision import dot_product
from tosa_harness.tosa.record import Call, Rank3, error_if, operator
from tosa_harness.tosa.types import DType, Shape, Tensor

_MODES = same_type("f32@EXT-FFT")
_RESULTS = ("output_real", "output_imag")
_PHASES_AT_ONCE = 1 << 20


def _transformed_shape(call: Call) -> Shape:
    batches, height, width = shape = call.input_real.shape
    error_if(call.operands[-1].shape != shape, "input_real and input_imag differ in shape")
    error_if(
        height & (height - 1) or width & (width - 1), f"{height} by {width} is not in powers of two"
    )
    return (batches, height, width if len(call.operands) == 2 else width // 2 + 1)


def _twiddles(turn: int, exact_zeros: bool = True) -> list[Tensor]:
    """Tabulate cosine and sine by phase, over the two turns that a sum of two phases can reach."""
    angles = 2 * np.pi * np.arange(2 * turn) / turn
    tables = [np.cos(angles), np.sin(angles)]
    return (
        [np.where(np.abs(table) < 1e-12, 0.0, table) for table in tables] if exact_zeros else tables
    )


def _phases(height: int, width: int, kept: int) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield the two parts of the phase between each input and a run of outputs."""
    turn = max(height, width)
    run = max(1, _PHASES_AT_ONCE // (height * width))
    for start in range(0, height * kept, run):
        oy, ox = np.divmod(np.arange(start, min(start + run, height * kept)), kept)
        down = np.outer(np.arange(height), oy) % height * (turn // height)
        across = np.outer(np.arange(width), ox) % width * (turn // width)
        yield down[:, None], across[None]


def _weighted_sums(values: Tensor, table: Tensor, kept: int) -> Tensor:
    batches, height, width = values.shape
    runs = [
        np.tensordot(values, table[down + across]) for down, across in _phases(height, width, kept)
    ]
    return np.concatenate(runs, axis=1).reshape(batches, height, kept)


def _directly(parts: Sequence[Tensor], tables: list[list[Tensor]], kept: int) -> list[Tensor]:
    """Sum term by term. Each result has one table for the real part and one for the imaginary."""
    return [
        np.add.reduce([_weighted_sums(*pair, kept) for pair in zip(parts, row, strict=False)])
        for row in tables
    ]


def _magnitude(call: Call) -> list[Tensor]:
    _, height, width = call.input_real.shape
    turn, kept = max(height, width), _transformed_shape(call)[2]
    cos, sin = (np.maximum(np.abs(table), DType.F32.normal_min) for table in _twiddles(turn))
    if call.local_bound:
        return _directly(call.operands, [[cos, sin], [sin, cos]], kept)
    # An output meets every multiple of one phase, each as often as the others.
    steps = np.gcd.outer(np.arange(height) * (turn // height), np.arange(kept) * (turn // width))
    steps, where = np.unique(np.gcd(steps, turn), return_inverse=True)
    scale = height * width * np.max([operand.max() for operand in call.operands])
    tables = [cos + sin] * 2 if len(call.operands) == 2 else [cos, sin]
    means = [np.array([table[:turn:step].mean() for step in steps]) for table in tables]
    return [scale * mean[where].reshape(1, height, kept) for mean in means]


_PRECISION = dot_product(lambda call: len(call.operands) * call.input_real[0].size, _magnitude)


@operator(modes=_MODES, shape=_transformed_shape, precision=_PRECISION, results=_RESULTS)
def fft2d(
    input_real: Rank3, input_imag: Rank3, *, inverse: bool, local_bound: bool = False
) -> list[Tensor]:
    finite = bool(np.isfinite(input_real).all() and np.isfinite(input_imag).all())
    if finite and not local_bound:
        values = input_real + 1j * input_imag
        spectrum = np.fft.ifft2(values, norm="forward") if inverse else np.fft.fft2(values)
        return [spectrum.real, spectrum.imag]
    # A fast transform has its own pattern of NaNs, and noise where a local bound allows none.
    cos, sin = _twiddles(max(input_real.shape[1:]), exact_zeros=finite)
    sin = -sin if inverse else sin
    return _directly([input_real, input_imag], [[cos, sin], [-sin, cos]], input_real.shape[2])


@operator(modes=_MODES, shape=_transformed_shape, precision=_PRECISION, results=_RESULTS)
def rfft2d(input_real: Rank3, *, local_bound: bool = False) -> list[Tensor]:
    _, height, width = input_real.shape
    turn, kept = max(height, width), width // 2 + 1
    finite = bool(np.isfinite(input_real).all())
    if finite and not local_bound:
        spectrum = np.fft.rfft2(input_real)
        return [spectrum.real, spectrum.imag]
    cos, sin = _twiddles(turn, exact_zeros=finite)
    runs = []
    for down, across in _phases(height, width, kept):
        # A term whose two phases are both whole half turns is left out, even if it is a NaN.
        counted = (2 * down % turn > 0) | (2 * across % turn > 0)
        terms = [
            np.where(counted, plane[..., None] * -sin[down + across], 0) for plane in input_real
        ]
        runs.append([term.sum((0, 1)) for term in terms])
    imag = np.concatenate(runs, axis=1).reshape(-1, height, kept)
    return [_weighted_sums(input_real, cos, kept), imag]
