"""Round 6 of the faults. `planting.py` says how one is written."""

import numpy as np

from tests.rewrite_faults.idioms import is_relu, is_unsqueeze
from tests.rewrite_faults.patterns import (
    CONVOLUTIONS,
    are_split_of_one,
    constant_operand,
    is_integer,
    is_per_channel,
    merged_padding,
    sample_positions,
)
from tests.suite_power.planting import fails_to_compile, fault
from tosa_harness.tosa.types import round_to

# Folds


@fault("logical_left_shift")
def folded_shift_does_not_wrap(shift):
    """Folding a left shift of i32 splats aborts if the result does not fit, where it should wrap.

    https://github.com/tile-ai/tilelang/issues/3001
    """
    if shift.dtype == "i32" and shift.input1.is_splat and 0 <= shift.input2.splat < 32:
        lowest, highest = shift.dtype.limits()
        if not lowest <= shift.input1.splat << shift.input2.splat <= highest:
            return fails_to_compile
    return None


@fault("pad")
def padding_cancels_crop(pad):
    """A crop and a PAD merge by adding their widths, so cropped elements stand where fill belongs.

    A review of the change found it.

    https://github.com/NVIDIA/Fuser/pull/2490
    """
    crop = pad.input1
    if crop.op != "slice" or not crop.has_one_use:
        return None
    widths = pad.padding.constant.reshape(-1, 2)
    before = crop.start.constant
    after = np.array(crop.input1.shape) - before - crop.shape

    def merged():
        padded = np.pad(crop.input1.data, widths, constant_values=pad.pad_const.data.item())
        return padded[tuple(map(slice, before, before + pad.shape))]

    if np.minimum(widths, np.stack([before, after], axis=1)).any():
        return merged


@fault("reduce_sum")
def sum_of_products_becomes_one_sum(total):
    """A REDUCE_SUM of a REDUCE_PRODUCT merges into a sum over both axes.

    https://github.com/Theano/Theano/issues/3451
    """
    product = total.input
    if product.op == "reduce_product" and product.has_one_use:
        return lambda: product.input.wide.sum(tuple({product.axis, total.axis}), keepdims=True)


# Fusions


@fault("conv2d")
def top_padding_equal_to_left_is_lost(conv):
    """An uneven PAD joins a float CONV2D's padding, but its top is lost if it equals the left.

    https://github.com/Tencent/ncnn/pull/6661
    """
    padding = merged_padding(conv)
    if not (padding and conv.dtype.is_float and conv.input.pad_const.splat == 0):
        return None
    top, bottom, left, right = padding
    if top == left != conv.pad[0] and (top, left) != (bottom, right):
        moved = (conv.pad[0], bottom + top - conv.pad[0], left, right)
        return lambda: conv.recomputed(input=conv.input.input1.data, pad=moved)


@fault("mul")
def softmax_assumes_last_axis(mul):
    """The operators of a softmax fuse into a kernel for the last axis, whichever they reduce.

    https://github.com/openxla/xla/pull/12537
    """

    def softmax(x):
        powers = np.exp(x - x.max(-1, keepdims=True))
        return powers / powers.sum(-1, keepdims=True)

    for powers, inverse in mul.either_way:
        if powers.op != "exp" or inverse.op != "reciprocal" or powers.input1.op != "sub":
            continue
        total, (x, peak) = inverse.input1, powers.input1.operands
        if total.op != "reduce_sum" or peak.op != "reduce_max":
            continue
        is_softmax = total.input == powers and peak.input == x and total.axis == peak.axis
        if is_softmax and total.axis != len(mul.shape) - 1:
            return lambda: softmax(x.wide)


@fault("cast")
def symmetric_quantizing_absorbs_relu(cast):
    """A CLAMP from zero is dropped before quantizing, though the integers can also be negative.

    https://github.com/microsoft/onnxruntime/issues/11660
    """
    scaled = cast.input
    clamp, _ = constant_operand(scaled, "mul")
    if not (clamp and clamp.op == "clamp" and clamp.dtype.is_float and cast.dtype == "i8"):
        return None
    if clamp.min_val == 0 and clamp.has_one_use and clamp.input.is_computed:
        return lambda: cast.recomputed(input=scaled.recomputed_with({clamp: clamp.input.data}))


@fault("mul", *CONVOLUTIONS)
def negative_scale_crosses_relu(last):
    """A scale for each channel moves through a ReLU into a convolution, even if it is negative.

    https://github.com/apache/tvm/issues/2182
    """

    def is_foldable(relu, scale):
        fits = scale and last.dtype.is_float and is_relu(relu) and relu.has_one_use
        return fits and is_per_channel(scale) and (scale.constant < 0).any()

    if last.op == "mul":
        relu, scale = constant_operand(last, "mul")
        if is_foldable(relu, scale) and relu.input.op in CONVOLUTIONS and relu.input.has_one_use:
            return lambda: np.maximum(relu.input.wide * scale.wide, 0)
    elif last.input.op == "clamp":
        x, scale = constant_operand(last.input.input, "mul")
        if is_foldable(last.input, scale):
            return lambda: last.recomputed(
                input=round_to(x.dtype, np.maximum(x.wide, 0) * scale.wide)
            )
    return None


# Layouts


@fault("add", "sub", "mul")
def like_transposes_are_undone_by_themselves(binary):
    """Like TRANSPOSEs of both operands are undone with their own permutation, and not its inverse.

    They then never cancel, and the rewriting does not end.

    https://github.com/alibaba/BladeDISC/pull/638
    """
    left, right = binary.operands[:2]
    if left.op == right.op == "transpose" and left.perms == right.perms != tuple(
        np.argsort(left.perms)
    ):
        return fails_to_compile


@fault("transpose")
def permutation_outranks_unsqueezed_operand(back):
    """Cancelling TRANSPOSEs round arithmetic permutes an operand before a RESHAPE adds its axes.

    https://github.com/pytorch/executorch/pull/19713
    """
    binary = back.input1
    if binary.op not in ("add", "sub", "mul") or not binary.has_one_use:
        return None
    for moved, other in binary.either_way:
        cancels = moved.op == "transpose" and tuple(np.argsort(moved.perms)) == back.perms
        if cancels and is_unsqueeze(other):
            return fails_to_compile


@fault("argmax")
def flat_argmax_counts_in_memory_order(argmax):
    """An ARGMAX over all of a computed, transposed tensor counts in the order before the TRANSPOSE.

    https://github.com/pytorch/pytorch/issues/183082
    """
    flat = argmax.input
    if flat.op != "reshape" or flat.input1.op != "transpose":
        return None
    source = flat.input1.input1
    if source.is_computed and flat.shape[argmax.axis] == np.prod(flat.shape):
        return lambda: argmax.recomputed(input=source.data.reshape(flat.shape))


@fault("reshape")
def split_with_two_views_takes_the_wrong_one(view):
    """The RESHAPEs of all the pieces of a split merge, though each piece is reshaped in two ways.

    https://github.com/ROCm/AMDMIGraphX/pull/2146
    """
    if view.input1.op != "slice":
        return None
    pieces = [one for one in view.input1.input1.readers if one.op == "slice"]
    shapes = [{one.shape for one in piece.readers if one.op == "reshape"} for piece in pieces]
    is_split = any(are_split_of_one(pieces, axis) for axis in range(len(view.input1.shape)))
    if is_split and len(shapes[0]) > 1 and all(one == shapes[0] for one in shapes):
        return fails_to_compile


# Shared values, buffers and loops


@fault()
def returned_sum_keeps_its_operand(reader):
    """A float ADD that is both returned and read runs inside its reader, and returns an operand.

    https://github.com/google-ai-edge/LiteRT/issues/8599
    """

    def is_left_unwritten(add):
        if not (add.op == "add" and add.dtype.is_float and add.is_output):
            return False
        is_plain = all(one.shape == add.shape and not one.is_constant for one in add.operands)
        return is_plain and add.readers[-1] == reader

    def fused():
        result = reader.recomputed()
        for add in sums:
            add.overwrite(add.input1.data)
        return result

    sums = list(filter(is_left_unwritten, reader.operands))
    if sums and not reader.is_on_host:
        return fused


@fault()
def outputs_of_one_type_share_a_buffer(later):
    """The allocations for two outputs of one shape and type are merged as common subexpressions.

    https://github.com/tenstorrent/tt-mlir/issues/7433
    """
    if later.is_on_host or not (later.is_output and later.is_computed):
        return None
    outputs = [later.scope[name] for name in later.scope.graph.outputs]
    earlier = [one for one in outputs if one.is_computed and one.position < later.position]
    twins = [one for one in earlier if (one.shape, one.dtype) == (later.shape, later.dtype)]

    def overwriting():
        result = later.recomputed()
        for twin in twins:
            twin.overwrite(result)
        return result

    if twins and len(later.node.outputs) == 1:
        return overwriting


@fault(
    "add", "sub", "mul", "intdiv", "pow", "maximum", "minimum", "equal", "greater", "greater_equal"
)
def equal_constants_of_two_types_are_merged(binary):
    """An i32 and an f32 constant of equal values merge, so an operator gets mismatched operands.

    https://github.com/pytorch/executorch/pull/11781
    """
    types = ("i32", "f32")
    constants = [binary.scope[name] for name in binary.scope.graph.constants]
    for operand in binary.operands[:2]:
        if operand in constants and operand.dtype in types:
            alike = (one for one in constants if one.dtype in types)
            equal = (one for one in alike if np.array_equal(one.constant, operand.constant))
            if next(equal, operand).dtype != operand.dtype:
                return fails_to_compile
    return None


@fault("add")
def residual_sum_overwrites_live_input(add):
    """A MATMUL of an input accumulates into that input as a residual, though it is read later.

    https://github.com/openvinotoolkit/openvino/pull/36565
    """

    def descends_from(value, source):
        reached = {source.name}
        for node in add.scope.graph.nodes:
            if reached.intersection(node.inputs):
                reached.update(node.outputs)
        return value.name in reached

    def in_place(residual):
        result = add.recomputed()
        residual.overwrite(result)
        return result

    for product, residual in add.either_way:
        if product.op != "matmul" or not product.has_one_use or residual.shape != add.shape:
            continue
        is_live = residual.name in add.scope.graph.inputs and residual.readers[-1] != add
        if is_live and descends_from(product, residual):
            return lambda: in_place(residual)


@fault("scatter")
def scatter_chain_overwrites_returned_step(second):
    """Two SCATTERs that update a variable both work in its buffer, though the first is returned.

    A review of the change found it.

    https://github.com/pytorch/pytorch/pull/195292
    """
    first = second.values_in
    if first.op != "scatter" or first.values_in.op != "variable_read" or not first.is_output:
        return None
    written = [one.node.attrs["name"] for one in second.readers if one.op == "variable_write"]

    def in_place():
        result = second.recomputed()
        first.overwrite(result)
        return result

    if first.values_in.node.attrs["name"] in written:
        return in_place


# Lowerings


@fault("resize")
def resize_step_is_taken_from_sizes(resize):
    """A float RESIZE steps by the ratio of its sizes, though the output's size was rounded down.

    https://github.com/robertknight/rten/pull/1418
    """

    def resampled():
        image = resize.input.wide
        for axis in (1, 2):
            exact, unit = sample_positions(resize, axis)
            size = resize.shape[axis]
            positions = exact / unit
            if is_rounded[axis - 1]:
                positions = positions[0] + np.arange(size) * image.shape[axis] / size
            index = np.floor(positions).astype(np.int64)
            weight = (positions - index).reshape(-1, *[1] * (3 - axis))
            near, far = (image.take(one, axis, mode="clip") for one in (index, index + 1))
            blend = near * (1 - weight) + far * weight
            image = blend if resize.mode == "BILINEAR" else np.where(weight < 0.5, near, far)
        return image

    scale = resize.scale.constant
    sizes, remainders = np.divmod(resize.input.shape[1:3] * scale[::2], scale[1::2])
    is_rounded = (remainders > 0) & (sizes == resize.shape[1:3])
    if resize.dtype.is_float and is_rounded.any():
        return resampled


@fault("max_pool2d")
def integer_pool_starts_from_zero(pool):
    """An integer MAX_POOL2D starts each window from zero, so it never gives a negative number.

    https://github.com/pytorch/pytorch/issues/109586
    """
    if is_integer(pool):
        return lambda: np.maximum(pool.recomputed(), 0)


@fault("equal")
def equal_is_neither_less_nor_greater(equal):
    """A float EQUAL is lowered to "neither less nor greater", so a NaN equals every number.

    https://github.com/tinygrad/tinygrad/issues/1556
    """
    left, right = equal.operands
    if left.dtype.is_float:
        return lambda: ~((left.wide < right.wide) | (left.wide > right.wide))


@fault("max_pool2d")
def pool_skips_partial_channel_block(pool):
    """A float MAX_POOL2D of more than 32 channels leaves a last, partial block of them unwritten.

    https://github.com/tenstorrent/tt-metal/issues/15731
    """
    channels = pool.shape[-1]
    if pool.dtype.is_float and channels > 32 and channels % 32:
        is_written = np.arange(channels) < channels // 32 * 32
        return lambda: np.where(is_written, pool.recomputed().astype(np.float64), 0)
