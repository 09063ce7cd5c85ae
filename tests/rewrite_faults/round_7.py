"""Round 7 of the faults. `planting.py` says how one is written."""

import numpy as np

from tests.rewrite_faults.idioms import dequantized, is_unsqueeze
from tests.rewrite_faults.patterns import (
    are_split_of_one,
    constant_operand,
    is_per_channel,
    with_border,
)
from tests.suite_power.planting import fails_to_compile, fault
from tosa_harness.tosa.types import round_to

# Folds


@fault("intdiv")
def folded_division_is_euclidean(division):
    """Folding an INTDIV of two splats keeps the remainder positive, where it should truncate.

    https://github.com/apache/tvm/issues/2894
    """
    dividend, divisor = division.operands
    if dividend.is_splat and divisor.is_splat:
        return lambda: np.sign(divisor.wide) * (dividend.wide // abs(divisor.wide))


@fault("pow")
def root_of_square_rejects_negatives(root):
    """The root of a square gets the rule for the square of a root, so negative numbers give NaN.

    https://github.com/pymc-devs/pytensor/pull/1922
    """
    square = root.input1
    is_square = square.op == "mul" and square.input1 == square.input2
    if is_square and root.input2.splat == 0.5:
        x = square.input1
        return lambda: np.broadcast_to(np.where(x.wide >= 0, x.wide, np.nan), root.shape)


@fault("reduce_sum", "reduce_product", "reduce_max", "reduce_min")
def reduced_stack_uses_stacking_axis(reduce):
    """Reducing a stack of tensors combines them elementwise, though another axis was asked for.

    https://github.com/Theano/Theano/pull/2110
    """
    stack = reduce.input
    if stack.op != "concat" or stack.axis != 0 or reduce.axis == 0 or len(stack.operands) < 2:
        return None
    if all(one.shape[0] == 1 for one in stack.operands):
        return fails_to_compile


# Fusions


@fault("mul")
def gate_of_other_half_becomes_swish(mul):
    """One piece of a split times the SIGMOID of another fuses as if they were the same piece.

    https://github.com/tensorflow/tensorflow/pull/61334
    """
    for x, gate in mul.either_way:
        if not (x.op == "slice" and gate.op == "sigmoid" and gate.has_one_use):
            continue
        pieces = [one for one in x.input1.readers if one.op == "slice"]
        is_split = any(are_split_of_one(pieces, axis) for axis in range(len(x.shape)))
        if is_split and gate.input in pieces and gate.input != x and gate.shape == x.shape:
            return lambda: gate.input.wide * gate.wide


@fault("add")
def norm_scales_input_channels(add):
    """A MUL and an ADD are folded into a TRANSPOSE_CONV2D's weights along the input channels.

    https://github.com/pytorch/executorch/pull/22517
    """
    scaled, offset = constant_operand(add, "add")
    conv, scale = constant_operand(scaled, "mul") if scaled else (None, None)
    if not (conv and conv.op == "transpose_conv2d" and add.dtype.is_float and conv.has_one_use):
        return None
    is_norm = is_per_channel(scale) and is_per_channel(offset) and scaled.has_one_use
    if not (is_norm and conv.weight.is_constant and scale.shape[-1] == conv.shape[-1] > 1):
        return None

    def folded():
        weight = round_to(conv.weight.dtype, conv.weight.wide * scale.wide)
        bias = round_to(conv.bias.dtype, (conv.bias.wide * scale.wide + offset.wide).ravel())
        return conv.recomputed(weight=weight, bias=bias)

    return folded if conv.weight.shape[-1] == conv.shape[-1] else fails_to_compile


@fault("mul")
def absorbed_transpose_resets_scale(mul):
    """A MATMUL that has absorbed a scalar factor loses it when it also absorbs a TRANSPOSE.

    https://github.com/microsoft/onnxruntime/pull/4728
    """
    product, scale = constant_operand(mul, "mul")
    if not (product and product.op == "matmul" and product.has_one_use and mul.dtype.is_float):
        return None
    swaps = [one for one in (product.A, product.B) if one.op == "transpose"]
    if scale.constant.size == 1 and any(one.perms == (0, 2, 1) for one in swaps):
        return lambda: product.data


@fault("mul")
def norm_absorbs_scale_that_outgrows_it(mul):
    """A MUL after an RMS norm of the last axis is fused as its scale, though it widens that axis.

    https://github.com/microsoft/onnxruntime/issues/31980
    """

    def is_norm(x, inverse):
        mean, _ = constant_operand(inverse.input1, "add") if inverse.op == "rsqrt" else (None, None)
        total, _ = constant_operand(mean, "mul") if mean else (None, None)
        if not (total and total.op == "reduce_sum" and total.axis == len(x.shape) - 1):
            return False
        return total.input.op in ("mul", "pow") and total.input.input1 == x

    for norm, _ in mul.either_way:
        is_fusable = norm.op == "mul" and norm.has_one_use and norm.shape[-1:] != mul.shape[-1:]
        if is_fusable and any(is_norm(*pair) for pair in norm.either_way):
            return fails_to_compile


# Layouts


@fault("reduce_sum", "reduce_product", "reduce_max", "reduce_min")
def merged_axes_take_unit_axis_stride(outer):
    """Reducing a transposed axis of size one and the axis before it walks with the former's stride.

    https://github.com/ml-explore/mlx/pull/1389
    """
    inner = outer.input
    if inner.op != outer.op or not inner.has_one_use or inner.input.op != "transpose":
        return None
    moved, (first, unit) = inner.input, sorted((inner.axis, outer.axis))
    if unit != first + 1 or moved.shape[unit] != 1 or moved.perms[unit] == unit:
        return None

    def misread():
        strides = [int(np.prod(moved.input1.shape[axis + 1 :])) for axis in moved.perms]
        strides[first] = strides[unit]
        offsets = np.tensordot(strides, np.indices(moved.shape), 1)
        seen = moved.input1.data.take(offsets, mode="wrap")
        return outer.recomputed(input=inner.recomputed(input=seen))

    return misread


@fault("transpose")
def scales_stay_behind_in_transpose(transpose):
    """A TRANSPOSE of a dequantized tensor moves its integers, but leaves the scales in place.

    https://github.com/tracel-ai/burn/pull/5281
    """
    widened, scale = dequantized(transpose.input1)
    if not widened or scale.constant.size == 1 or widened.shape != transpose.input1.shape:
        return None

    def misaligned():
        scales = np.broadcast_to(scale.wide, widened.shape).reshape(transpose.shape)
        return widened.wide.transpose(transpose.perms) * scales

    return misaligned


@fault("reshape")
def scale_axis_ignores_added_axes(view):
    """A tensor dequantized by channel is quantized again on the old axis after a RESHAPE adds axes.

    https://github.com/microsoft/onnxruntime/pull/21793
    """
    _, scale = dequantized(view.input1)
    if not (scale and is_unsqueeze(view) and view.readers):
        return None
    axes = [axis for axis, size in enumerate(scale.shape) if size > 1]
    if len(axes) == 1 and view.shape[axes[0]] != scale.shape[axes[0]]:
        return fails_to_compile


@fault("pad")
def kept_transpose_is_placed_too_late(pad):
    """A TRANSPOSE sinks below a PAD, and the copy kept for its other uses follows one of them.

    https://github.com/tensorflow/tensorflow/pull/47084
    """
    if pad.input1.op == "transpose" and not pad.input1.has_one_use:
        return fails_to_compile


# Shared values, buffers and loops


@fault("cond_if")
def branches_are_left_out_of_comparison(later):
    """Two COND_IFs of one condition are merged as duplicates, whatever their branches compute.

    https://github.com/pytorch/pytorch/pull/7363
    """
    graph = later.scope.graph

    def signature(node):
        return node.op, node.inputs[:1], [graph.types[name] for name in node.outputs]

    for node in graph.nodes[: later.position]:
        if signature(node) == signature(later.node):
            return lambda: [later.scope[name].data for name in node.outputs]


@fault("variable_write")
def variables_once_written_alike_are_merged(write):
    """Two variables that are once given the same tensor become one, though other writes differ.

    https://github.com/iree-org/iree/pull/8008
    """
    graph, name = write.scope.graph, write.node.attrs["name"]
    writes = [node for node in graph.nodes if node.op == "variable_write"]
    written = {node.inputs[0] for node in writes if node.attrs["name"] == name}
    twins = [node for node in writes if node.attrs["name"] != name and node.inputs[0] in written]

    def writing_both():
        for twin in twins:
            write.scope.walker.step(graph, twin, [write.input1.data])
        return write.scope.walker.step(graph, write.node, [write.input1.data])

    if twins and all(twin.inputs[0] != write.input1.name for twin in twins):
        return writing_both


@fault("identity")
def tensor_returned_twice_is_written_once(identity):
    """A tensor that is two of the graph's outputs is written to only one of their buffers.

    https://github.com/Samsung/ONE/pull/4547
    """
    source = identity.input1
    twins = [one for one in source.readers if one.op == "identity" and one.is_output]
    if identity.is_output and source.is_computed and (source.is_output or twins[0] != identity):
        return lambda: np.zeros_like(source.data)


@fault("scatter")
def scatter_reads_rows_that_it_wrote(scatter):
    """A SCATTER works in place, though the rows that it writes are a view of the same tensor.

    https://github.com/pytorch/pytorch/pull/185450
    """
    target, rows = scatter.values_in, scatter.input
    is_view = rows.op in ("slice", "reshape", "transpose", "identity") and rows.input1 == target

    def in_place():
        buffer = target.data.copy()
        places = np.arange(buffer.size, dtype=np.int32).reshape(buffer.shape)
        if is_view and rows.op == "slice":
            places = places[
                tuple(map(slice, rows.start.constant, rows.start.constant + rows.shape))
            ]
        elif is_view and rows.op == "transpose":
            places = places.transpose(rows.perms)
        places = places.reshape(rows.shape)
        for (batch, row), index in np.ndenumerate(scatter.indices.data):
            buffer[batch, index] = buffer.flat[places[batch, row]]
        return buffer

    is_free = target.is_computed and not target.is_output and target.readers[-1] == scatter
    if is_free and (is_view or rows == target):
        return in_place


@fault("scatter")
def scatter_result_stays_broadcast(scatter):
    """A SCATTER into a TILE that broadcasts keeps its zero strides, so the copies stay alike.

    https://github.com/pytorch/pytorch/issues/180164
    """
    tile = scatter.values_in
    if tile.op != "tile" or tile.shape == tile.input1.shape:
        return None
    if all(size in (1, tiled) for size, tiled in zip(tile.input1.shape, tile.shape, strict=True)):
        stored = tuple(map(slice, tile.input1.shape))
        return lambda: np.broadcast_to(scatter.recomputed()[stored], scatter.shape)


# Lowerings


@fault("greater_equal")
def scalar_comparison_negates_its_opposite(compare):
    """A float GREATER_EQUAL with a scalar is lowered to "not less", which is true for a NaN.

    https://github.com/tenstorrent/tt-metal/issues/54447
    """
    left, right = compare.operands
    has_scalar = any(one.is_constant and one.constant.size == 1 for one in compare.operands)
    if left.dtype.is_float and has_scalar:
        return lambda: ~(left.wide < right.wide)


@fault("mul")
def bf16_product_is_truncated(mul):
    """A bf16 MUL stores the upper half of an f32 product, where it should round to nearest.

    https://github.com/tenstorrent/tt-metal/pull/55678
    """

    def truncated():
        product = np.array(mul.input1.wide * mul.input2.wide, np.float32)
        return np.array(product.view(np.uint32) & np.uint32(0xFFFF0000)).view(np.float32)

    if mul.dtype == "bf16":
        return truncated


@fault("max_pool2d")
def pool_columns_use_row_stride(pool):
    """An f32 MAX_POOL2D steps along the width by the stride of the height.

    https://github.com/Maratyszcza/NNPACK/issues/16
    """

    def pooled():
        step = pool.stride[0]
        top, bottom, left, right = pool.pad
        padding = (top, bottom, left, right + step * pool.shape[2])
        padded = with_border(pool.input.wide, padding, -np.inf)
        windows = np.lib.stride_tricks.sliding_window_view(padded, pool.kernel, axis=(1, 2))
        larger = np.maximum if pool.nan_mode == "PROPAGATE" else np.fmax
        return larger.reduce(windows[:, ::step, ::step][:, :, : pool.shape[2]], axis=(-2, -1))

    if pool.dtype == "f32" and pool.stride[0] != pool.stride[1]:
        return pooled


@fault("rescale")
def unit_scale_shifts_by_minus_one(rescale):
    """A RESCALE by 2**30 becomes a shift, whose rounding term is invalid if the scale is just one.

    https://github.com/tile-ai/tilelang/issues/3003
    """
    if not rescale.per_channel and (rescale.multiplier.splat, rescale.shift.splat) == (2**30, 30):
        return fails_to_compile
