"""Round 5 of the faults. `planting.py` says how one is written."""

import numpy as np

from tests.rewrite_faults.loops import looped, region_results
from tests.rewrite_faults.patterns import (
    CONVOLUTIONS,
    are_split_of_one,
    constant_operand,
    is_integer,
    is_per_channel,
)
from tests.rewrite_faults.scaling import exactly_rescaled
from tests.suite_power.planting import fails_to_compile, fault
from tests.suite_power.values import Scope

# Folds


@fault("cast")
def folded_cast_truncates(cast):
    """Folding a CAST of a float splat to an integer drops the fraction, where it should round.

    https://github.com/llvm/llvm-project/pull/99484
    """
    if cast.input.dtype.is_float and cast.input.is_splat and is_integer(cast):
        return lambda: cast.recomputed(input=np.trunc(cast.input.wide))


@fault("arithmetic_right_shift")
def sign_mask_becomes_division(shift):
    """An i32 shift by 31 becomes a division by 2**31, which wraps, so negative numbers give 1.

    https://github.com/halide/Halide/issues/975
    """
    if shift.dtype == "i32" and shift.input2.splat == 31 and not shift.round:
        return lambda: np.broadcast_to(shift.input1.wide < 0, shift.shape)


@fault("rescale")
def merged_rescales_saturate_once(outer):
    """Two RESCALEs in a row become one, so the first no longer rounds or saturates.

    https://github.com/pytorch/glow/issues/5729
    """

    def is_plain(rescale):
        has_flag = rescale.per_channel or rescale.input_unsigned or rescale.output_unsigned
        return not has_flag and all(one.is_constant for one in rescale.operands[1:])

    def merged():
        exact = exactly_rescaled(outer, exactly_rescaled(inner, inner.input.wide))
        return np.clip(np.floor(exact + 0.5), *outer.dtype.limits())

    inner = outer.input
    if inner.op == "rescale" and is_plain(inner) and is_plain(outer):
        return merged


# Fusions


@fault("clamp")
def fused_clamp_loses_upper_limit(clamp):
    """A CLAMP from zero after a float MATMUL and an ADD is fused as a ReLU, with no upper limit.

    https://github.com/NVIDIA/TensorRT/issues/4606
    """
    add = clamp.input
    if not (clamp.dtype.is_float and clamp.min_val == 0 and add.op == "add" and add.has_one_use):
        return None
    if any(one.op == "matmul" and one.has_one_use for one in add.operands):
        return lambda: clamp.recomputed(max_val=np.inf)


@fault("mul")
def spatial_scale_is_folded_into_weights(mul):
    """A constant factor joins the weights of a convolution without bias, though it varies by pixel.

    https://github.com/onnx/tensorflow-onnx/pull/2152
    """
    conv, scale = constant_operand(mul, "mul")
    if not (conv and conv.op in CONVOLUTIONS and mul.dtype.is_float and conv.has_one_use):
        return None
    if conv.weight.is_constant and conv.bias.splat == 0 and not is_per_channel(scale):
        return fails_to_compile


@fault("matmul")
def expanding_scale_moves_into_weights(matmul):
    """A MUL before a MATMUL is folded into its weights, though it also broadcast a single column.

    https://github.com/tensorflow/tensorflow/pull/124109
    """
    x, scale = constant_operand(matmul.A, "mul")
    if x and matmul.B.is_constant and is_per_channel(scale) and x.shape != matmul.A.shape:
        return fails_to_compile


@fault("maximum")
def steep_slope_becomes_leaky_relu(maximum):
    """The MAXIMUM of `x` and `slope * x` becomes a leaky ReLU, even for a slope above one.

    https://github.com/openvinotoolkit/openvino/pull/19446
    """
    for x, scaled in maximum.either_way:
        if not (maximum.dtype.is_float and scaled.op == "mul"):
            continue
        for same, slope in scaled.either_way:
            if (
                same == x
                and np.prod(slope.shape) == 1
                and (slope.splat > 1 or not slope.is_constant)
            ):
                return lambda: np.where(x.wide < 0, scaled.wide, x.wide)


@fault("conv2d")
def merged_convolutions_repeat_first_tap(pointwise):
    """A float CONV2D merges with a 1x1 one after it, and every tap gets the first tap's weights.

    https://github.com/PaddlePaddle/Paddle-Lite/pull/10163
    """
    conv = pointwise.input
    if not (conv.op == "conv2d" and conv.has_one_use and conv.dtype.is_float):
        return None
    is_plain = pointwise.weight.shape[1:3] == pointwise.stride == (1, 1) and not any(pointwise.pad)
    if is_plain and conv.weight.is_constant and pointwise.weight.is_constant:
        repeated = np.broadcast_to(conv.weight.constant[:, :1, :1], conv.weight.shape)
        return lambda: pointwise.recomputed(input=conv.recomputed(weight=repeated))


# Layouts


@fault("concat")
def concat_moves_above_unlike_broadcasts(concat):
    """A CONCAT moves above TILEs that broadcast, though they stretch different axes.

    https://github.com/ROCm/AMDMIGraphX/pull/3242
    """

    def is_broadcast(value):
        return value.op == "tile" and all(
            before in (1, after)
            for before, after in zip(value.input1.shape, value.shape, strict=True)
        )

    if all(map(is_broadcast, concat.operands)):
        shapes = {tuple(np.delete(one.input1.shape, concat.axis)) for one in concat.operands}
        if len(shapes) > 1:
            return fails_to_compile
    return None


@fault("transpose")
def constant_is_reshaped_for_new_layout(back):
    """TRANSPOSEs round arithmetic cancel, and its broadcast constant is reshaped, not permuted.

    https://github.com/pytorch/executorch/pull/22165
    """
    binary = back.input1
    if binary.op not in ("add", "sub", "mul") or not binary.has_one_use:
        return None
    for moved, constant in binary.either_way:
        cancels = moved.op == "transpose" and tuple(np.argsort(moved.perms)) == back.perms
        if cancels and constant.is_constant and constant.shape[:1] == (1,):
            shape = [constant.shape[axis] for axis in back.perms]
            seen = constant.constant.reshape(shape).transpose(moved.perms)
            return lambda: binary.recomputed_with({constant: seen}).transpose(back.perms)


@fault("transpose")
def split_heads_are_interleaved(transpose):
    """Equal SLICEs that are each split into heads and transposed merge, and get each other's heads.

    https://github.com/ROCm/AMDMIGraphX/pull/1499
    """
    view = transpose.input1
    if view.op != "reshape" or view.input1.op != "slice":
        return None
    part, whole = view.input1, view.input1.input1
    parts = [one for one in whole.readers if one.op == "slice"]

    def is_treated_alike(one):
        views = [
            reader
            for reader in one.readers
            if reader.op == "reshape" and reader.shape == view.shape
        ]
        ends = [end for each in views for end in each.readers if end.op == "transpose"]
        return any(end.perms == transpose.perms for end in ends)

    splits_last_axis = len(view.shape) > 1 and view.shape[:-2] == part.shape[:-1]
    if splits_last_axis and are_split_of_one(parts, -1) and all(map(is_treated_alike, parts)):
        index = part.start.constant[-1] // part.shape[-1]
        shape = (*view.shape[:-1], len(parts), view.shape[-1])
        return lambda: whole.data.reshape(shape)[..., index, :].transpose(transpose.perms)


@fault("slice")
def slice_of_concat_ignores_other_axes(part):
    """A SLICE of a CONCAT is replaced by the operands that it spans, though it cuts another axis.

    https://github.com/openvinotoolkit/openvino/pull/29555
    """
    concat = part.input1
    if concat.op != "concat" or any(one.op != "slice" for one in concat.readers):
        return None
    axis = concat.axis
    seams = np.cumsum([0, *(one.shape[axis] for one in concat.operands)])
    start = part.start.constant[axis]
    cuts_other_axis = (np.delete(part.shape, axis) != np.delete(concat.shape, axis)).any()
    if cuts_other_axis and start in seams and start + part.shape[axis] in seams:
        return fails_to_compile


# Shared values, buffers and loops


@fault("mul")
def scales_that_print_alike_are_merged(mul):
    """Dequantized constants merge if their scales print alike, as long or nearly equal arrays do.

    https://github.com/apple/coremltools/pull/2805
    """

    def key(value):
        widened, scale = constant_operand(value, "mul")
        if (
            widened
            and widened.op == "cast"
            and is_integer(widened.input)
            and widened.input.is_constant
        ):
            weights = widened.input
            return value.dtype, value.shape, weights.constant.tobytes(), str(scale.constant)
        return None

    if mul.dtype.is_float and (own := key(mul)):
        for other in map(mul.scope.result_of, mul.scope.graph.nodes[: mul.position]):
            if key(other) == own:
                return lambda: other.data
    return None


@fault("while_loop")
def carried_values_are_copied_in_turn(loop):
    """A loop writes its carried tensors back one by one, so one that moves on is already replaced.

    https://github.com/hw-native-sys/pypto/pull/2494
    """
    body = Scope(loop.body_graph)
    inputs, sources = body.graph.inputs, {}
    for slot, name in enumerate(body.graph.outputs):
        source = body[name].input1.name if body[name].op == "identity" else name
        if source in inputs[:slot] and body.graph.outputs[inputs.index(source)] != source:
            sources[slot] = inputs.index(source)

    def iteration(carried):
        results = region_results(loop, loop.body_graph, carried)
        for slot, source in sources.items():
            results[slot] = results[source]
        return results

    if sources:
        return lambda: looped(loop, iteration)


@fault()
def splats_of_one_value_share_a_fill(reader):
    """Splats of one value share the code that fills the first, whatever their sizes and types.

    https://github.com/facebookincubator/AITemplate/pull/1018
    """

    def is_filled(value):
        is_supported = value.dtype.is_float or value.dtype == "i32"
        return is_supported and value.is_splat and value.constant.size > 1

    replacements = {}
    for operand in filter(is_filled, reader.operands):
        fills = filter(is_filled, (reader.scope[name] for name in reader.scope.constants))
        first = next(one for one in fills if one.splat == operand.splat)
        own = operand.constant
        written = first.constant.tobytes()[: own.nbytes].ljust(own.nbytes, b"\0")
        if written != own.tobytes():
            replacements[operand] = np.frombuffer(written, own.dtype).reshape(own.shape)
    if replacements and not reader.is_on_host:
        return lambda: reader.recomputed_with(replacements)


@fault("while_loop")
def branch_that_passes_carry_writes_nothing(loop):
    """In a loop, a COND_IF's branch that hands on a carried tensor leaves the result unwritten.

    https://github.com/hw-native-sys/pypto/issues/2481
    """
    body, walker = loop.body_graph, loop.scope.walker

    def unwritten(node, branch):
        """Give the results of a COND_IF for which this branch hands on a carried tensor."""
        if node.op != "cond_if":
            return []
        region = node.attrs[branch]
        passed = dict(zip(region.inputs, node.inputs[1:], strict=True))
        pairs = zip(node.outputs, region.outputs, strict=True)
        return [result for result, name in pairs if passed.get(name) in body.inputs]

    def iteration(carried):
        arrays = {**body.constants, **dict(zip(body.inputs, carried, strict=True))}
        for node in body.nodes:
            operands = [arrays[name] for name in node.inputs]
            arrays.update(zip(node.outputs, walker.step(body, node, operands), strict=True))
            if node.op == "cond_if":
                for name in unwritten(node, "then_graph" if operands[0].item() else "else_graph"):
                    arrays[name] = np.zeros_like(arrays[name])
        return [arrays[name] for name in body.outputs]

    if any(unwritten(node, "then_graph") or unwritten(node, "else_graph") for node in body.nodes):
        return lambda: looped(loop, iteration)


# Lowerings


@fault("negate")
def negate_without_zero_points_wraps(negate):
    """An integer NEGATE with no zero points becomes `0 - x`, which wraps for the lowest value.

    https://github.com/llvm/llvm-project/pull/170622
    """
    if is_integer(negate) and negate.input1_zp.splat == negate.output_zp.splat == 0:
        return lambda: -negate.input1.wide


@fault("transpose_conv2d")
def negative_padding_crops_far_side(conv):
    """A TRANSPOSE_CONV2D's negative padding at the top or left is cut from the opposite side.

    https://github.com/llvm/torch-mlir/pull/4423
    """
    top, bottom, left, right = conv.out_pad
    if top < 0 or left < 0:
        moved = (max(top, 0), bottom + min(top, 0), max(left, 0), right + min(left, 0))
        return lambda: conv.recomputed(out_pad=moved)


@fault("cast")
def positive_overflow_gives_lowest_integer(cast):
    """A CAST from a float to i32 saturates to the lowest integer at both ends of the range.

    https://github.com/tenstorrent/tt-metal/pull/56147
    """
    if cast.input.dtype.is_float and cast.dtype == "i32":
        return lambda: np.where(cast.input.wide >= 2**31, -(2**31), cast.recomputed())


@fault("intdiv")
def integer_division_rounds_down(division):
    """INTDIV is lowered to a division that rounds down, and not towards zero.

    https://github.com/onnx/onnx/issues/7570
    """
    return lambda: division.input1.wide // division.input2.wide
