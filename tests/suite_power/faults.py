"""Faults that a compiler or a GPU backend could ship, written from the specification alone.

`--backend=tests.suite_power.faults:Faulty --option=fault=NAME` runs one of them.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tests.suite_power.planting import FaultyBackend
from tests.suite_power.sites import fault_of

FAULTS = {}


class Faulty(FaultyBackend):
    def __init__(self, fault):
        super().__init__(FAULTS[fault])


def fault(op, when=lambda s: True):
    """Enter a function that gives the wrong result of `op`, at each site `s` where `when` holds."""

    def enter(wrong):
        FAULTS[wrong.__name__] = fault_of(op, when, wrong)
        return wrong

    return enter


def wide(tensor):
    return tensor.astype(np.int64 if tensor.dtype.kind in "bi" else np.float64)


def windows(s, values, fill=0):
    """Give a pool's windows as [N, OH, OW, C, taps]."""
    top, bottom, left, right = s.pad
    padded = np.pad(values, [(0, 0), (top, bottom), (left, right), (0, 0)], constant_values=fill)
    view = sliding_window_view(padded, s.kernel, (1, 2))[:, :: s.stride[0], :: s.stride[1]]
    return view.reshape(*view.shape[:4], -1)


def counts(s):
    return windows(s, np.ones(s.input.shape, np.int64)).sum(-1)


def splat(tensor):
    """Give the one value of a tensor, or NaN if it has several."""
    values = wide(tensor).ravel()
    return values[0] if (values == values[0]).all() else np.nan


def ignores_nans(s):
    return s.dtype.is_float and s.nan_mode == "IGNORE"


# Tensor operators


@fault("argmax", lambda s: not s.dtype.is_float and s.input.shape[s.axis] > 64)
def argmax_tie_goes_to_the_lowest_of_64_lanes(s):
    order = np.argsort(np.arange(s.input.shape[s.axis]) % 64, kind="stable")
    return order[s.right(input=s.input.take(order, s.axis))]


@fault("argmax", ignores_nans)
def argmax_takes_an_ignored_nan_for_minus_infinity(s):
    return np.where(np.isnan(wide(s.input)), -np.inf, wide(s.input)).argmax(s.axis)


@fault("avg_pool2d", lambda s: s.dtype == "i16")
def avg_pool_rounds_negative_ties_up(s):
    total, count = windows(s, wide(s.input)).sum(-1), counts(s)
    tie = (total < 0) & (2 * (total % count) == count)
    return np.where(tie, total // count + 1, s.right())


@fault("avg_pool2d", lambda s: s.dtype == "i8")
def avg_pool_sums_bytes_in_16_bits(s):
    total = windows(s, wide(s.input) - wide(s.input_zp)).sum(-1)
    wrapped = np.rint(total.astype(np.int16) / counts(s)) + s.output_zp
    return np.where(total == total.astype(np.int16), s.right(), wrapped.clip(-128, 127))


@fault("max_pool2d", lambda s: s.dtype in ("f16", "f32") and any(s.pad))
def max_pool_pads_with_the_lowest_finite_value(s):
    padded = counts(s) < np.prod(s.kernel)
    return np.where(padded & (s.right() == -np.inf), s.dtype.min, s.right())


@fault("conv2d", lambda s: s.weight.shape[1:3] == (1, 1) and any(s.pad))
def pointwise_conv_pads_its_result_and_loses_the_bias(s):
    ones = {name: np.ones_like(getattr(s, name)) for name in ("input", "weight")}
    zeros = {name: np.zeros_like(getattr(s, name)) for name in ("bias", "input_zp", "weight_zp")}
    return np.where(s.right(**ones, **zeros) == 0, 0, wide(s.right()))


@fault("conv2d", lambda s: s.dtype == "i16")
def conv_sums_48_bits_in_32_before_the_bias(s):
    return s.right(bias=np.zeros_like(s.bias)).astype(np.int32) + s.bias


@fault("conv3d", lambda s: s.dtype == "i8" and s.is_constant("weight"))
def conv3d_folds_the_zero_point_into_8_bit_weights(s):
    return s.right(weight=s.weight - s.weight_zp, weight_zp=np.zeros_like(s.weight_zp))


@fault("depthwise_conv2d", lambda s: s.bias.size > 1 and max(s.dilation) > 1)
def dilated_depthwise_reads_its_bias_multiplier_first(s):
    return s.right(bias=s.bias.reshape(s.weight.shape[3], -1).T.ravel())


@fault("transpose_conv2d", lambda s: s.stride[1] > s.weight.shape[2])
def transpose_conv_has_no_bias_between_its_strides(s):
    columns = np.arange(s.result.shape[2]) - s.out_pad[2]
    return np.where((columns % s.stride[1] >= s.weight.shape[2])[:, None], 0, wide(s.right()))


@fault(
    "matmul", lambda s: s.dtype == "f32" and not any(n % 16 for n in s.A.shape[1:] + s.B.shape[2:])
)
def matmul_of_whole_tiles_uses_tf32(s):
    a, b = ((one.view(np.int32) & -(1 << 13)).view(np.float32) for one in (s.A, s.B))
    return s.right(A=a, B=b)


@fault("matmul", lambda s: s.dtype == "i8" and s.A.shape[2] % 4 == 0)
def matmul_saturates_pairs_of_products_at_16_bits(s):
    a, b = wide(s.A), wide(s.B)
    pairs = (a[:, :, k : k + 2] @ b[:, k : k + 2] for k in range(0, a.shape[2], 2))
    return s.right() - sum(pair > 32767 for pair in pairs)


@fault("fft2d", lambda s: s.inverse and s.input_real.shape[2] == 1)
def fft_of_one_column_is_never_inverse(s):
    return s.right(inverse=False)


# Activations and elementwise operators


@fault("clamp", ignores_nans)
def clamp_turns_an_ignored_nan_into_the_maximum(s):
    return np.fmax(np.fmin(wide(s.input) * 1, s.max_val), s.min_val)


@fault("clamp", lambda s: s.fused_with("clamp"))
def clamps_with_disjoint_ranges_are_merged(s):
    first = s.fused_with("clamp")
    low, high = max(first.min_val, s.min_val), min(first.max_val, s.max_val)
    return s.right() if low <= high else wide(first.input).clip(low, high)


@fault("sigmoid", lambda s: s.dtype == "f32")
def sigmoid_divides_infinity_by_infinity(s):
    return np.where(np.isfinite(s.input) & np.isinf(np.exp(s.input)), np.nan, s.right())


@fault("arithmetic_right_shift", lambda s: s.round and s.dtype == "i32")
def rounding_shift_overflows_as_it_adds_the_half(s):
    return (wide(s.input1) + (1 << wide(s.input2) >> 1)).astype(np.int32) >> s.input2


@fault("intdiv", lambda s: s.is_constant("input2"))
def division_by_a_constant_power_of_two_is_a_shift(s):
    return s.input1 // s.input2 if splat(s.input2) in 2 ** np.arange(1, 31) else s.right()


@fault("minimum", lambda s: s.dtype == "bf16" and s.nan_mode == "PROPAGATE")
def minimum_overlooks_a_negative_nan_on_the_right(s):
    overlooked = np.isnan(wide(s.input2)) & (s.input2.view(np.int16) < 0)
    return np.where(overlooked, s.input1, s.right())


@fault("mul", lambda s: s.dtype == "i32")
def mul_with_shift_goes_through_f64(s):
    scaled = s.input1.astype(np.float64) * s.input2 / 2.0 ** s.shift.item()
    return np.floor(scaled + 0.5) if s.shift.item() else s.right()


@fault("mul", lambda s: s.dtype.is_float and s.is_constant("input2"))
def mul_by_constant_zero_forgets_nans(s):
    right = wide(s.right())
    return np.where(np.isnan(right), 0, right) if splat(s.input2) == 0 else right


@fault("pow", lambda s: s.is_constant("input2"))
def pow_of_constant_minus_a_half_is_a_square_root(s):
    return s.right(input2=-s.input2) if splat(s.input2) == -0.5 else s.right()


@fault("table", lambda s: s.dtype == "i16")
def table_has_512_entries(s):
    return s.right(table=s.table[np.minimum(np.arange(513), 511)])


@fault("clz")
def clz_reads_the_exponent_of_a_rounded_float(s):
    return np.where(s.input1 > 0, 32 - np.frexp(s.input1.astype(np.float32))[1], s.right())


@fault("ceil", lambda s: s.dtype == "f32")
def ceil_takes_all_from_2_to_the_22_as_whole(s):
    return np.where(np.abs(s.input1) >= 2**22, s.input1, s.right())


@fault("exp", lambda s: s.dtype == "f32")
def exp_overflows_once_its_power_of_two_rounds_to_128(s):
    return np.where(np.rint(wide(s.input1) / np.log(2)) >= 128, np.inf, s.right())


@fault("negate", lambda s: s.dtype == "i8")
def negate_saturates_before_the_output_zero_point(s):
    return ((s.input1_zp[0] - wide(s.input1)).clip(-128, 127) + s.output_zp[0]).clip(-128, 127)


@fault("select", lambda s: s.result.dtype.is_float and s.input1.shape != s.result.shape)
def select_on_a_broadcast_condition_blends(s):
    return np.where(
        np.isfinite(wide(np.where(s.input1, s.input3, s.input2))), wide(s.right()), np.nan
    )


@fault("equal", lambda s: s.dtype == "i32")
def equal_compares_integers_as_f32(s):
    return s.input1.astype(np.float32) == s.input2.astype(np.float32)


# Reductions


@fault("reduce_any")
def reduce_any_counts_in_a_byte(s):
    return s.input.sum(s.axis, np.uint8, keepdims=True) != 0


@fault("reduce_sum", lambda s: s.axis < s.input.ndim - 1 and s.input.shape[s.axis] > 256)
def split_sum_of_an_outer_axis_drops_its_tail(s):
    kept = s.input.copy()
    np.moveaxis(kept, s.axis, 0)[s.input.shape[s.axis] // 256 * 256 :] = 0
    return s.right(input=kept)


# Data layout, gather and resize


@fault("concat", lambda s: len(s.input1) > 8)
def concat_has_eight_bindings(s):
    return np.concatenate([*s.input1[:8], *map(np.zeros_like, s.input1[8:])], s.axis)


@fault("pad", lambda s: s.dtype.is_float)
def pad_with_minus_zero_clears_memory(s):
    return s.right(pad_const=np.zeros_like(s.pad_const)) if splat(s.pad_const) == 0 else s.right()


@fault("transpose", lambda s: s.input1.ndim > 2 and s.input1.shape == s.result.shape)
def transpose_that_keeps_its_type_is_dropped(s):
    return s.input1


@fault("gather", lambda s: s.values.shape[1] > 32768)
def gather_holds_indices_in_16_bits(s):
    return s.right(indices=s.indices.astype(np.int16).clip(0).astype(np.int32))


@fault("resize", lambda s: s.mode == "NEAREST_NEIGHBOR" and s.dtype.is_float)
def nearest_resize_rounds_ties_to_even(s):
    result = s.input
    for axis, (n, d), offset in zip((1, 2), s.scale.reshape(2, 2), s.offset, strict=True):
        places = np.rint((np.arange(s.result.shape[axis]) * d + offset) / n).astype(int)
        result = result.take(places, axis, mode="clip")
    return result


# Type conversion


@fault("cast", lambda s: s.dtype == "i32" and s.result.dtype == "bf16")
def cast_to_bf16_rounds_twice(s):
    return s.input.astype(np.float32)


@fault("cast", lambda s: (first := s.fused_with("cast")) and first.dtype == s.result.dtype)
def cast_there_and_back_is_dropped(s):
    return s.fused_with("cast").input


@fault("rescale", lambda s: s.rounding_mode == "DOUBLE_ROUND")
def double_rounding_starts_at_shift_31(s):
    value = wide(s.input.view(f"u{s.input.itemsize}") if s.input_unsigned else s.input)
    value = value - (
        wide(s.input_zp.view(f"u{s.input.itemsize}")) if s.input_unsigned else s.input_zp
    )
    early = (value * s.multiplier + np.where(value >= 0, 1 << 31, 0) >> 31) + s.output_zp
    early = early.clip(s.result.dtype.min, s.result.dtype.max).reshape(s.result.shape)
    return (
        s.right()
        if s.output_unsigned
        else np.where(s.shift == 31, early, s.right()).reshape(early.shape)
    )


@fault("rescale", lambda s: s.per_channel and not s.scale32)
def per_channel_scale16_never_shifts_less_than_channel_0(s):
    return s.right(shift=np.maximum(s.shift, s.shift[0]))
