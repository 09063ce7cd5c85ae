"""The records of the pooling operators. Tensors are NHWC.

The adaptive pools are AVG_POOL2D and MAX_POOL2D with their windows as operands.

Each decorated function is an operator's *record*: its body computes the operator in numpy, and the
decorator registers it with its types, shape rule and precision rule. Other code reaches it through
that registry. `tosa/record.py` explains the keywords, and `tosa/modes.py` the notation for types.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from tosa_harness.tosa import examples
from tosa_harness.tosa.accumulator import require_running_sums, window_products
from tosa_harness.tosa.arguments import (
    AccType,
    ConstScalar,
    ConstShape,
    NanMode,
    Pad2d,
    Pair,
    Rank4,
)
from tosa_harness.tosa.modes import FLOATS, FP8, Mode, modes, same_type
from tosa_harness.tosa.operators.binary import larger
from tosa_harness.tosa.precision import Terms, dot_product, ordering
from tosa_harness.tosa.record import Call, LevelValues, error_if, operator, require_within
from tosa_harness.tosa.scaling import apply_scale
from tosa_harness.tosa.shapes import check_at_least, check_zero_points, windows
from tosa_harness.tosa.types import DType, Shape, Tensor
from tosa_harness.tosa.versions import DRAFT
from tosa_harness.tosa.windows import taps

_FEW = 1 << 14
"""Up to this many means, one plain division is quickest."""

_AVERAGED = modes(
    "T, T, T -> T by acc",
    *("i8,i32", "i16,i32@EXT-INT16", "fp8e4m3,f16", "fp8e5m2,f16"),
    *("f16,f16", "f16,f32", "bf16,f32", "f32,f32"),
)
_COMPARED = same_type("i8", "i16@EXT-INT16", *FP8, *FLOATS)


def _window(kernel: Any, stride: Any, pad: Any) -> dict[str, Any]:
    """Give a window's attributes, from attributes or from shape operands."""
    given = {"kernel": kernel, "stride": stride, "pad": pad}
    return {name: tuple(map(int, values)) for name, values in given.items()}


def _pooled_shape(call: Call) -> Shape:
    check_zero_points(call)
    for name, length in {"kernel": 2, "stride": 2, "pad": 4}.items():
        given = len(call.arguments[name])
        error_if(given != length, f"{name} has {given} values, not {length}")
    kernel, stride, pad = _window(call.kernel, call.stride, call.pad).values()
    check_at_least("kernel", kernel, 1)
    error_if(
        any(padding >= kernel[index // 2] for index, padding in enumerate(pad)),
        f"pad {list(pad)} is not smaller than kernel {list(kernel)}",
    )
    batches, *sizes, channels = call.input.shape
    return (batches, *windows(sizes, kernel, pad, stride), channels)


def _level_checks(call: Call) -> LevelValues:
    return {"MAX_KERNEL": (*call.kernel, *call.pad), "MAX_STRIDE": call.stride}


def _window_terms(call: Call) -> Terms:
    # A sum stays within one channel, but the test sets number the terms across the channels too.
    kernel = tuple(map(int, call.kernel))
    return Terms(math.prod(kernel), ((1, *kernel, call.input.shape[3]),), has_weights=False)


def _pool(
    combine: np.ufunc, start: Any, input: Tensor, kernel: Pair, stride: Pair, pad: Sequence[int]
) -> Tensor:
    """Combine each window's inputs, down the columns first and then along the rows.

    `start` is the value that `combine` begins with. For each kernel position, `taps` gives the
    slice of inputs that it reads and the slice of outputs that those go to.
    """
    counts = windows(input.shape[1:3], kernel, pad, stride)
    for axis, along in enumerate(zip(counts, kernel, pad[::2], stride, strict=True), start=1):
        count, extent, before, step = along
        output = np.empty((*input.shape[:axis], count, *input.shape[axis + 1 :]), input.dtype)
        source, target = input.swapaxes(1, axis), output.swapaxes(1, axis)
        positions = list(taps(source.shape[1:2], [count], [extent], [before], [step], [1]))
        # The first position sets its outputs, which spares a pass over them.
        _, read, (_, served) = positions.pop(0)
        target[:, : served.start] = target[:, served.stop :] = start
        if combine is np.add and axis == 1:  # a sum from 0 is never -0, nor is any sum of those
            np.add(start, source[read], out=target[:, served])
        else:
            target[:, served] = source[read]
        for _, read, (_, served) in positions:
            combine(target[:, served], source[read], out=target[:, served])
        input = output
    return input


def _counts(size: int, extent: int, step: int, before: int, after: int) -> Tensor:
    """Count the inputs that each window along one axis holds."""
    starts = np.arange(-before, size + after - extent + 1, step)
    return np.minimum(starts + extent, size) - np.maximum(starts, 0)


def _divide_by_counts(total: Tensor, count: Tensor) -> Tensor:
    """Divide in place by each window's count, whose shape is [1, height, width, 1]."""
    # Rows have the same counts but near the edges, and numpy is quicker along a whole row.
    rows = total.reshape(*total.shape[:2], -1)
    starts = np.flatnonzero(np.diff(count[0, :, 0, 0], prepend=0, append=0)).tolist()
    for start, end in pairwise(starts):
        rows[:, start:end] /= count[0, start].astype(np.float64).repeat(total.shape[3])
    return total


def _window_sums(input: Tensor, zero_point: int, kernel: Pair, stride: Pair, pad: Pad2d) -> Tensor:
    """Sum each window of integers, less their zero point, in an i32 accumulator."""
    if input.itemsize > 4:
        require_within(input, DType.I32.min, DType.I32.max, "an input overflows the accumulator")
    # An input less its zero point is below 2 to the power of the input's width.
    largest = math.prod(kernel) << 8 * input.itemsize
    wide = np.int32 if largest <= DType.I32.max else np.int64
    values = np.subtract(input, zero_point, dtype=wide)
    totals = _pool(np.add, 0, values, kernel, stride, pad)

    def terms(batch: int, *index: int) -> Tensor:
        """List the terms of the sum at one output's index, for the check on overflow."""
        along = zip(index[:-1], stride, pad[::2], kernel, strict=True)
        places = [at * step - before + np.arange(k) for at, step, before, k in along]
        return window_products(values[batch, ..., index[-1]], np.broadcast_to(1, kernel), places)

    if largest > DType.I32.max:
        magnitudes = _pool(np.add, 0, np.abs(values), kernel, stride, pad)
        require_running_sums(totals, magnitudes, terms, DType.I32)
    return totals


@operator(
    modes=_AVERAGED,
    shape=_pooled_shape,
    precision=dot_product(_window_terms),
    level_checks=_level_checks,
    example=examples.pooling_window,
)
def avg_pool2d(
    input: Rank4,
    input_zp: ConstScalar,
    output_zp: ConstScalar,
    *,
    kernel: Pair,
    stride: Pair,
    pad: Pad2d,
    acc_type: AccType,
    types: Mode,
) -> Tensor:
    # Padding does not count towards a mean.
    rows, columns = map(_counts, input.shape[1:3], kernel, stride, pad[::2], pad[1::2])
    count = np.outer(rows, columns)[None, :, :, None]
    if types.output.is_float:
        total = _pool(np.add, 0, input, kernel, stride, pad)
        return (
            _divide_by_counts(total, count)
            if total.size > _FEW
            else np.divide(total, count, out=total)
        )
    total = _window_sums(input, int(input_zp[0]), kernel, stride, pad)
    # The division is a multiplication by the specification's `reciprocal_scale(count)`, in which
    # `bits` is the bit length of `count - 1`.
    bits = np.frexp(count - 1)[1].astype(np.int64)
    multiplier = (((1 << 30) + 1) << bits) // count
    return apply_scale(total, multiplier, 30 + bits, int(output_zp[0]), types.output)


@operator(
    modes=_COMPARED,
    shape=_pooled_shape,
    precision=ordering,
    level_checks=_level_checks,
    example=examples.pooling_window,
)
def max_pool2d(
    input: Rank4,
    *,
    kernel: Pair,
    stride: Pair,
    pad: Pad2d,
    nan_mode: NanMode = "PROPAGATE",
    types: Mode,
) -> Tensor:
    lowest = types.output.min
    if types.output.is_float:
        # `fmax` ignores a NaN, so starting from one gives NaN only for a window of nothing else.
        lowest = np.nan if nan_mode == "IGNORE" else -np.inf
    return _pool(larger(nan_mode), lowest, input, kernel, stride, pad)


@operator(
    since=DRAFT,
    modes=replace(_AVERAGED, signature="T, T, T, shape, shape, shape -> T by acc"),
    shape=_pooled_shape,
    precision=dot_product(_window_terms),
    level_checks=_level_checks,
    example=examples.pooling_window_as_operands,
)
def avg_pool2d_adaptive(
    input: Rank4,
    input_zp: ConstScalar,
    output_zp: ConstScalar,
    kernel: ConstShape,
    stride: ConstShape,
    pad: ConstShape,
    *,
    acc_type: AccType,
    types: Mode,
) -> Tensor:
    window = _window(kernel, stride, pad)
    return avg_pool2d(input, input_zp, output_zp, **window, acc_type=acc_type, types=types)


@operator(
    since=DRAFT,
    modes=_COMPARED,
    shape=_pooled_shape,
    precision=ordering,
    level_checks=_level_checks,
    example=examples.pooling_window_as_operands,
)
def max_pool2d_adaptive(
    input: Rank4,
    kernel: ConstShape,
    stride: ConstShape,
    pad: ConstShape,
    *,
    nan_mode: NanMode = "PROPAGATE",
    types: Mode,
) -> Tensor:
    return max_pool2d(input, **_window(kernel, stride, pad), nan_mode=nan_mode, types=types)
