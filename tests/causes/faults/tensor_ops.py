"""Planted faults in convolutions, matrix products, pools, reductions and the Fourier transform.

Images are NHWC, and the weights of CONV2D are OHWI.
"""

import numpy as np

from tests.causes.fault import in_node
from tosa_harness.tosa.types import unsigned


def _padded(run, value):
    """Return the input image with its padding written out as `value`."""
    top, bottom, left, right = run.attrs["pad"]
    image = run.operands[0]
    fill = np.asarray(value).astype(image.dtype)
    return np.pad(image, [(0, 0), (top, bottom), (left, right), (0, 0)], constant_values=fill)


@in_node("conv2d")
def conv2d_pads_with_zero(run):
    """CONV2D of i8 fills its padding with 0, not with the input's zero point."""
    if run.input_dtype == "i8":
        return run.proceed(_padded(run, 0), pad=(0, 0, 0, 0))


@in_node("conv2d")
def conv2d_ignores_dilation(run):
    """CONV2D ignores `dilation`, and reads neighbouring pixels."""
    if run.attrs["dilation"] != (1, 1):
        down, across = run.attrs["stride"]
        every_window = run.proceed(dilation=(1, 1), stride=(1, 1))
        return every_window[:, ::down, ::across][:, : run.shape[1], : run.shape[2]]


@in_node("conv2d")
def conv2d_drops_channel_tail(run):
    """CONV2D takes input channels in pairs, and does not sum the last of an odd number above 1."""
    image, weight, _, _, weight_zp = run.operands
    channels = weight.shape[3]
    if channels > 1 and channels % 2:
        weight = weight.copy()
        weight[..., -1] = weight_zp[0]
        return run.proceed(image, weight)


@in_node("depthwise_conv2d")
def depthwise_ignores_weight_zp(run):
    """DEPTHWISE_CONV2D ignores the zero point of its weights."""
    *others, weight_zp = run.operands
    return run.proceed(*others, np.zeros_like(weight_zp))


@in_node("transpose_conv2d")
def transpose_conv2d_misses_last_row(run):
    """TRANSPOSE_CONV2D adds no products to the last row of its output, which is only the bias."""
    result = run.proceed()
    result[:, -1] = run.operands[2]
    return result


@in_node("matmul")
def matmul_uses_tf32(run):
    """MATMUL of f32 keeps only 10 fraction bits of each operand, as TF32 does."""
    if run.input_dtype == "f32":
        high_bits = np.uint32(0xFFFFE000)
        return run.proceed(*((unsigned(m) & high_bits).view(np.float32) for m in run.operands[:2]))


@in_node("matmul")
def matmul_reuses_first_batch(run):
    """MATMUL multiplies every batch of A by batch 0 of B."""
    a, b = run.operands[:2]
    return run.proceed(a, np.repeat(b[:1], len(b), axis=0))


@in_node("avg_pool2d")
def avg_pool_counts_padding(run):
    """AVG_POOL2D divides by the whole kernel's size, so that padding is counted."""
    return run.proceed(_padded(run, run.operands[1][0]), pad=(0, 0, 0, 0))


@in_node("avg_pool2d")
def avg_pool_ignores_output_zp(run):
    """AVG_POOL2D does not add the zero point of its output."""
    image, input_zp, output_zp = run.operands
    return run.proceed(image, input_zp, np.zeros_like(output_zp))


@in_node("max_pool2d")
def max_pool_skips_last_column(run):
    """MAX_POOL2D with a kernel 3 or more wide leaves the last column of each window out."""
    height, width = run.attrs["kernel"]
    if width >= 3:
        neutral = -np.inf if run.dtype.has_infinity else run.dtype.min
        if run.dtype.is_float and run.attrs["nan_mode"] == "IGNORE":
            neutral = np.nan
        image = _padded(run, neutral)
        return run.proceed(image[:, :, :-1], kernel=(height, width - 1), pad=(0, 0, 0, 0))


@in_node("argmax")
def argmax_takes_last_tie(run):
    """ARGMAX gives the last index of several equal maxima, not the first."""
    values, axis = run.operands[0], run.attrs["axis"]
    return values.shape[axis] - 1 - run.proceed(np.flip(values, axis))


@in_node("reduce_sum")
def reduce_sum_drops_odd_element(run):
    """REDUCE_SUM adds in pairs, and drops the last element of an axis of odd length above 1."""
    values, axis = run.operands[0].copy(), run.attrs["axis"]
    if values.shape[axis] > 1 and values.shape[axis] % 2:
        np.moveaxis(values, axis, 0)[-1] = 0
        return run.proceed(values)


@in_node("reduce_max")
def reduce_max_starts_at_smallest_normal(run):
    """REDUCE_MAX of floats starts from the smallest positive normal value, not from -infinity."""
    if run.dtype.is_float:
        result = run.proceed()
        result[result.astype(np.float64) < run.dtype.normal_min] = run.dtype.normal_min
        return result


@in_node("fft2d")
def fft_normalises_inverse(run):
    """FFT2D with `inverse` divides its results by height times width, which TOSA does not."""
    if run.attrs["inverse"]:
        _, height, width = run.shape
        return [run.stored(part / (height * width)) for part in run.proceed()]
