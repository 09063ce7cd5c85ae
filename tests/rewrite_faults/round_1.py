"""Round 1 of the faults. `planting.py` says how one is written."""

import numpy as np

from tests.rewrite_faults.patterns import (
    CONVOLUTIONS,
    constant_operand,
    fits_kernel,
    is_integer,
    is_per_channel,
    joined,
    merged_padding,
    truncated_quotient,
    window_sums,
)
from tests.suite_power.planting import fault

# Folds


@fault("sub")
def float_minus_itself_is_zero(sub):
    """A float SUB of a tensor from itself folds to zero, though it may hold inf or NaN.

    https://github.com/tile-ai/tilelang/issues/2638
    """
    if sub.dtype.is_float and sub.input1 == sub.input2:
        return lambda: np.zeros(sub.shape)


@fault("add")
def small_addend_counts_as_zero(add):
    """An ADD of a splat within ten machine epsilons of zero is dropped, so a norm loses its guard.

    https://github.com/ROCm/AMDMIGraphX/issues/2659
    """
    for x, addend in add.either_way:
        if add.dtype.is_float and 0 < abs(addend.splat) < 10 * 2.0**-add.dtype.fraction_bits:
            return lambda: np.broadcast_to(x.data, add.shape)


@fault("clamp")
def merged_clamps_ignore_nan(outer):
    """Two CLAMPs merge into one whose `nan_mode` is always IGNORE, as a review of the change found.

    https://github.com/llvm/llvm-project/pull/121951
    """
    inner = outer.input
    if inner.op != "clamp" or not outer.dtype.is_float:
        return None
    low, high = max(inner.min_val, outer.min_val), min(inner.max_val, outer.max_val)
    if low <= high:
        return lambda: inner.recomputed(min_val=low, max_val=high, nan_mode="IGNORE")


@fault("mul")
def float_times_zero_is_zero(mul):
    """A float MUL by a constant zero folds to zero, though the other factor may be inf or NaN.

    https://github.com/pytorch/pytorch/pull/187580
    """
    for x, factor in mul.either_way:
        if mul.dtype.is_float and factor.splat == 0 and not x.is_constant:
            return lambda: np.zeros(mul.shape)


@fault("cast")
def cast_through_integer_is_dropped(cast):
    """A CAST from a float to an integer and back is removed, with the rounding that it does.

    https://github.com/apple/coreai-torch/issues/9
    """
    inner = cast.input
    if (
        inner.op == "cast"
        and is_integer(inner)
        and cast.dtype.is_float
        and inner.input.dtype == cast.dtype
    ):
        return lambda: inner.input.data


# Fusions


@fault("max_pool2d")
def zero_pad_is_folded_into_maximum(pool):
    """A PAD with zeros joins a MAX_POOL2D's own padding, where they no longer beat negative values.

    https://github.com/onnxsim/onnxsim/issues/290
    """
    padding = merged_padding(pool)
    if padding and fits_kernel(pool, padding) and pool.input.pad_const.splat == 0:
        return lambda: pool.recomputed(input=pool.input.input1.data, pad=padding)


@fault("cast")
def pool_skips_negative_scale(cast):
    """Dequantizing, MAX_POOL2D and quantizing become an integer pool, even for a negative scale.

    https://github.com/microsoft/onnxruntime/issues/21176
    """
    pool, inverse_scale = constant_operand(cast.input, "mul")
    if not (pool and pool.op == "max_pool2d" and pool.has_one_use and is_integer(cast)):
        return None
    widened, scale = constant_operand(pool.input, "mul")
    if not (widened and widened.op == "cast" and widened.input.dtype == cast.dtype):
        return None
    if scale.splat < 0 and np.isclose(scale.splat * inverse_scale.splat, 1, rtol=1e-3):
        return lambda: pool.recomputed(input=widened.data)


@fault(*CONVOLUTIONS)
def folded_pad_becomes_zero_point(conv):
    """A PAD joins an integer convolution's padding even if its value is not the input's zero point.

    https://github.com/apache/tvm/pull/11127
    """
    padding = merged_padding(conv)
    if (
        padding
        and is_integer(conv)
        and conv.input.pad_const.is_constant
        and conv.input_zp.is_constant
    ):
        return lambda: conv.recomputed(input=conv.input.input1.data, pad=padding)


@fault("sub")
def fused_subtraction_is_reversed(sub):
    """A SUB of a reshaped MATMUL becomes its epilogue, which always subtracts the other operand.

    https://github.com/openvinotoolkit/openvino/pull/36879
    """
    view = sub.input2
    if (
        view.op == "reshape"
        and view.has_one_use
        and view.input1.op == "matmul"
        and view.input1.has_one_use
    ):
        return lambda: view.wide - sub.input1.wide


@fault("mul")
def layer_norm_assumes_last_axis(mul):
    """The operators of a layer norm fuse into a kernel for the last axis, whichever they reduce.

    https://github.com/microsoft/onnxruntime/pull/15844
    """

    def sum_behind(mean):
        total, _ = constant_operand(mean, "mul")
        return total if total and total.op == "reduce_sum" else None

    def normalized(x, epsilon):
        centred = x - x.mean(-1, keepdims=True)
        return centred / np.sqrt((centred**2).mean(-1, keepdims=True) + epsilon)

    for centred, scale in mul.either_way:
        if centred.op != "sub" or scale.op != "rsqrt":
            continue
        variance, epsilon = constant_operand(scale.input1, "add")
        total, squares = sum_behind(centred.input2), variance and sum_behind(variance)
        if not (total and squares and total.input == centred.input1 and epsilon.is_splat):
            continue
        is_square = squares.input.op in ("mul", "pow") and squares.input.input1 == centred
        if is_square and total.axis == squares.axis != len(mul.shape) - 1 and scale.has_one_use:
            return lambda: normalized(total.input.wide, epsilon.splat)


@fault("mul")
def folded_scale_misses_bias(mul):
    """A scale for each channel is folded into a convolution's weights, but not into its bias.

    https://github.com/XiaoMi/mace/issues/262
    """
    conv, scale = constant_operand(mul, "mul")
    if not (conv and conv.op in CONVOLUTIONS and mul.dtype.is_float and mul.shape == conv.shape):
        return None
    if is_per_channel(scale) and conv.weight.is_constant and conv.has_one_use:
        return lambda: (conv.wide - conv.bias.wide) * scale.wide + conv.bias.wide


# Layouts


@fault("transpose")
def padding_keeps_old_layout(back):
    """The TRANSPOSEs round a PAD between two convolutions cancel, but its padding is not permuted.

    https://github.com/pytorch/executorch/pull/9729
    """
    pad = back.input1
    if pad.op != "pad" or pad.input1.op != "transpose" or not pad.has_one_use:
        return None
    source = pad.input1.input1
    is_between = source.op in CONVOLUTIONS and any(one.op in CONVOLUTIONS for one in back.readers)
    if is_between and tuple(np.argsort(pad.input1.perms)) == back.perms:
        return lambda: pad.recomputed(input1=source.data)


@fault("concat")
def inner_concat_is_appended(outer):
    """When two CONCATs on one axis merge, the inner one's operands go to the end of the list.

    https://github.com/onnx/onnx/issues/2436
    """

    def is_merged(value):
        return value.op == "concat" and value.axis == outer.axis and value.has_one_use

    if any(map(is_merged, outer.operands)):
        return lambda: joined(outer, sorted(outer.operands, key=is_merged))


@fault("transpose")
def transposes_compose_in_wrong_order(outer):
    """Two TRANSPOSEs merge into one that applies their permutations in the opposite order.

    https://github.com/pytorch/pytorch/issues/7868
    """
    inner = outer.input1
    if inner.op == "transpose":
        return lambda: inner.input1.data.transpose(outer.perms).transpose(inner.perms)


# Shared values, buffers and loops


@fault("slice")
def shared_start_is_permuted_in_place(victim):
    """Moving a TRANSPOSE below one SLICE permutes a constant that another SLICE shares.

    Equal constants count as shared, since a compiler merges them.

    https://github.com/onnx/tensorflow-onnx/pull/934
    """
    if victim.input1.op == "transpose":
        return None
    slices = [
        victim.scope.result_of(node) for node in victim.scope.graph.nodes if node.op == "slice"
    ]
    for other in slices:
        if other.input1.op == "transpose" and np.array_equal(
            other.start.constant, victim.start.constant
        ):
            start = victim.start.constant[np.argsort(other.input1.perms)]
            return lambda: victim.input1.data[tuple(map(slice, start, start + victim.shape))]


@fault("concat")
def concat_reuses_first_operand(concat):
    """A CONCAT of two matrices side by side reuses the first's buffer, and overwrites unread rows.

    https://github.com/hw-native-sys/pypto/pull/2008
    """
    if len(concat.operands) != 2 or len(concat.shape) != 2 or concat.axis != 1:
        return None
    left, right = concat.operands

    def row_by_row():
        buffer, width = np.zeros(concat.shape, left.data.dtype), left.shape[1]
        buffer.flat[: left.data.size] = left.data
        for row, end in enumerate(right.data):
            buffer[row] = np.concatenate([buffer.flat[row * width : (row + 1) * width], end])
        return buffer

    if left.is_computed and left.has_one_use:
        return row_by_row


@fault("add", "sub", "mul")
def in_place_operator_overtakes_reader(binary):
    """The last reader of a tensor works in place, but is scheduled ahead of an earlier reader.

    https://github.com/microsoft/nnfusion/issues/200
    """
    shared = binary.input1
    if not shared.is_computed or shared.is_output or len(shared.readers) != 2:
        return None
    earlier, last = shared.readers
    if last != binary or earlier.is_on_host or len(earlier.node.outputs) != 1:
        return None

    def overtaking():
        result = binary.recomputed()
        earlier.overwrite(earlier.recomputed_with({shared: result}))
        return result

    may_wait = all(one.position > binary.position for one in earlier.readers)
    if may_wait and (shared.shape, shared.dtype) == (binary.shape, binary.dtype):
        return overtaking


# Lowerings


@fault("maximum")
def maximum_becomes_compare_and_select(maximum):
    """A float MAXIMUM is lowered to a comparison and a selection, which drops a NaN on the right.

    https://github.com/tinygrad/tinygrad/pull/15828
    """
    left, right = maximum.operands
    if maximum.dtype.is_float and maximum.nan_mode == "PROPAGATE":
        return lambda: np.where(left.wide < right.wide, right.wide, left.wide)


@fault("rescale")
def unsigned_zero_point_is_sign_extended(rescale):
    """RESCALE extends the sign of its input's zero point even when the input is unsigned.

    https://github.com/llvm/llvm-project/pull/138780
    """

    def wrong():
        centred = rescale.input.wide % (1 << rescale.input.dtype.bits) - rescale.input_zp.splat
        return rescale.recomputed(
            input=centred.astype(np.int32), input_zp=np.zeros(1, np.int32), input_unsigned=False
        )

    if rescale.input_unsigned and rescale.input_zp.splat < 0:
        return wrong


@fault("avg_pool2d")
def integer_average_truncates(pool):
    """An integer AVG_POOL2D divides by truncating, where it should round to nearest.

    https://github.com/apache/tvm/pull/20298
    """

    def truncated():
        centred = pool.input.wide - pool.input_zp.wide
        sums, counts = window_sums(pool, centred), window_sums(pool, np.ones_like(centred))
        return np.clip(truncated_quotient(sums, counts) + pool.output_zp.wide, *pool.dtype.limits())

    if is_integer(pool):
        return truncated
