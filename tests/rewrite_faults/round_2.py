"""Round 2 of the faults. `planting.py` says how one is written."""

import numpy as np

from tests.rewrite_faults.patterns import (
    CONVOLUTIONS,
    are_split_of_one,
    constant_operand,
    counter_of,
    fits_kernel,
    is_in_order,
    is_integer,
    is_per_channel,
    joined,
    merged_padding,
    sample_positions,
    truncated_quotient,
    with_border,
)
from tests.suite_power.planting import fails_to_compile, fault

# Folds


@fault("argmax")
def argmax_skips_flat_function(argmax):
    """ARGMAX looks through a ReLU, FLOOR or CEIL, whose ties should have gone to the first index.

    https://github.com/tensorflow/tensorflow/issues/116436
    """
    inner = argmax.input
    is_relu = inner.op == "clamp" and inner.min_val == 0
    if (is_relu or inner.op in ("floor", "ceil")) and inner.has_one_use:
        return lambda: argmax.recomputed(input=inner.operands[0].data)


@fault("exp")
def exp_of_log_is_dropped(exp):
    """EXP of LOG folds to the operand, which loses the NaN of a negative number.

    https://github.com/llvm/llvm-project/pull/156434
    """
    if exp.input1.op == "log":
        return lambda: exp.input1.input1.data


@fault("cast")
def narrowing_round_trip_is_dropped(cast):
    """A CAST to a narrower integer and back is removed, with the wrapping that it does.

    https://github.com/microsoft/onnxruntime/pull/17953
    """
    inner = cast.input
    if inner.op != "cast" or not (is_integer(cast) and is_integer(inner)):
        return None
    if inner.input.dtype == cast.dtype and inner.dtype.bits < cast.dtype.bits and inner.has_one_use:
        return lambda: inner.input.data


@fault("cast")
def cast_through_bool_is_merged(cast):
    """CASTs from an integer to bool and on to an integer merge, so the value is not made 0 or 1.

    https://github.com/onnx/onnx-mlir/issues/2210
    """
    inner = cast.input
    if inner.op == "cast" and inner.dtype == "bool" and is_integer(cast):
        return lambda: inner.input.wide


@fault("cast")
def true_folds_to_minus_one(cast):
    """Folding a CAST of a bool splat to an integer extends its sign, so true becomes -1.

    https://github.com/llvm/llvm-project/issues/57951
    """
    if cast.input.dtype == "bool" and cast.input.is_splat and is_integer(cast):
        return lambda: -cast.input.wide


# Fusions


@fault("concat")
def combined_convolutions_keep_graph_order(concat):
    """Concatenated CONV2Ds of one input combine in the graph's order, and not the CONCAT's.

    https://github.com/Xilinx/onnx-mlir/pull/417
    """
    convs = concat.operands
    if concat.axis != 3 or not all(one.op == "conv2d" and one.has_one_use for one in convs):
        return None
    forms = {(one.input, one.weight.shape[1:], one.pad, one.stride, one.dilation) for one in convs}
    if len(convs) > 1 and len(forms) == 1:
        return lambda: joined(concat, sorted(convs, key=lambda one: one.position))


@fault("matmul")
def any_transpose_swaps_matrix(matmul):
    """A MATMUL with a bias absorbs a TRANSPOSE as a swap of rows and columns, even an identity.

    https://github.com/microsoft/onnxruntime/issues/32228
    """
    if not (matmul.has_one_use and matmul.readers[0].op == "add"):
        return None
    for matrix in (matmul.A, matmul.B):
        if matrix.op == "transpose" and matrix.perms == (0, 1, 2):
            if matrix.shape[1] != matrix.shape[2]:
                return fails_to_compile
            return lambda: matmul.recomputed_with({matrix: matrix.data.swapaxes(1, 2)})


@fault("add")
def column_addend_becomes_one_bias(add):
    """A constant column that is added to a matrix times a vector shrinks to a single bias.

    https://github.com/tensorflow/tensorflow/issues/30232
    """
    product, addend = constant_operand(add, "add")
    if not (product and product.op == "matmul" and product.has_one_use):
        return None
    _, rows, columns = product.shape
    if rows > 1 and columns == 1 and addend.shape == (1, rows, 1):
        return lambda: product.wide + addend.wide.flat[0]


@fault("avg_pool2d")
def pad_is_folded_into_average(pool):
    """A PAD with the zero point joins an AVG_POOL2D's own padding, which the divisor leaves out.

    https://github.com/llvm/llvm-project/pull/164599
    """
    padding = merged_padding(pool)
    if padding and fits_kernel(pool, padding) and pool.input.pad_const.splat == pool.input_zp.splat:
        return lambda: pool.recomputed(input=pool.input.input1.data, pad=padding)


@fault("mul")
def constant_over_convolution_is_inverted(mul):
    """A constant divided by a convolution is folded into the weights as if it were the divisor.

    https://github.com/apple/coremltools/pull/2776
    """
    inverse, numerator = constant_operand(mul, "mul")
    if not (inverse and inverse.op == "reciprocal" and inverse.has_one_use):
        return None
    conv = inverse.input1
    if (
        conv.op in CONVOLUTIONS
        and conv.weight.is_constant
        and conv.has_one_use
        and is_per_channel(numerator)
    ):
        return lambda: conv.wide / numerator.wide


# Layouts


@fault("concat")
def split_is_rejoined_across_operand(concat):
    """The pieces of a tensor in a CONCAT are rejoined even if another operand lies between them.

    https://github.com/ROCm/AMDMIGraphX/pull/3067
    """
    parts = concat.operands
    slices = [part for part in parts if part.op == "slice"]
    if len(slices) == len(parts) or not are_split_of_one(slices, concat.axis):
        return None
    first = parts.index(slices[0])
    later = [part for part in parts[first:] if part not in slices]
    if is_in_order(slices, concat.axis):
        return lambda: joined(concat, parts[:first] + slices + later)


@fault("concat")
def reordered_split_is_dropped(concat):
    """A CONCAT of all the pieces of a tensor folds to that tensor, in whatever order they come.

    https://github.com/pytorch/pytorch/issues/99686
    """
    if are_split_of_one(concat.operands, concat.axis):
        return lambda: concat.operands[0].input1.data


@fault("reshape")
def unstack_and_concat_is_dropped(reshape):
    """Unstacking and concatenating between two RESHAPEs is dropped, though the axes differ.

    https://github.com/tensorflow/tensorflow/issues/61886
    """
    if reshape.input1.op != "concat":
        return None
    parts = [one.input1 if one.op == "reshape" else one for one in reshape.input1.operands]
    if parts[0].op != "slice" or parts[0].input1.op != "reshape":
        return None
    view = parts[0].input1
    axes = [axis for axis, size in enumerate(view.shape) if size == len(parts)]
    is_unstacked = all(part.op == "slice" and part.input1 == view for part in parts) and any(
        are_split_of_one(parts, axis) for axis in axes
    )
    if is_unstacked and view.input1.shape == reshape.shape:
        return lambda: view.input1.data


@fault("reshape")
def shuffle_within_axis_is_dropped(reshape):
    """Splitting an axis, transposing the parts and merging them again is taken for doing nothing.

    https://github.com/ROCm/rocMLIR/pull/1403
    """
    transpose = reshape.input1
    if transpose.op != "transpose" or transpose.input1.op != "reshape":
        return None
    source = transpose.input1.input1
    if source.shape == reshape.shape and len(transpose.shape) > len(source.shape):
        return lambda: source.data


# Shared values, buffers and loops


@fault("rescale")
def sibling_rescales_are_merged(rescale):
    """Two RESCALEs of one tensor to one type are merged as duplicates, though their scales differ.

    https://github.com/pytorch/executorch/pull/21380
    """
    for other in rescale.input.readers:
        is_twin = (
            other.op == "rescale" and other.input == rescale.input and other.dtype == rescale.dtype
        )
        if is_twin and other.position < rescale.position and other.node.attrs == rescale.node.attrs:
            return lambda: other.data


@fault("add", "sub", "mul")
def in_place_result_overwrites_other_view(binary):
    """Arithmetic works in place on a RESHAPE, and so changes a second RESHAPE of the same tensor.

    https://github.com/apache/tvm/issues/19577
    """
    view = binary.input1
    if view.op != "reshape" or not view.has_one_use or view.input1.is_constant:
        return None
    twins = [
        one
        for one in view.input1.readers
        if one.op == "reshape" and one != view and one.position < binary.position
    ]

    def in_place():
        result = binary.recomputed()
        for twin in twins:
            twin.overwrite(result)
        return result

    if twins and (view.shape, view.dtype) == (binary.shape, binary.dtype):
        return in_place


@fault("while_loop")
def trip_count_is_rounded_down(loop):
    """A loop is removed or inlined once, by a trip count that leaves out its last, partial step.

    https://github.com/openxla/xla/pull/48454
    """
    counter = counter_of(loop)

    def simplified():
        carried, body = [one.data for one in loop.operands], loop.body_graph
        if counter.distance < counter.step:
            return carried
        results = loop.scope.walker.run(body, dict(zip(body.inputs, carried, strict=True)))
        return [results[name] for name in body.outputs]

    if counter and 0 < counter.distance < 2 * counter.step and counter.distance % counter.step:
        return simplified


# Lowerings


@fault("max_pool2d")
def pool_passes_over_nan(pool):
    """MAX_POOL2D never picks a NaN, so a window of them gives the lowest finite value.

    https://github.com/tensorflow/tensorflow/issues/2501
    """
    if pool.dtype.is_float and pool.nan_mode == "PROPAGATE":
        return lambda: pool.recomputed(
            input=np.where(np.isnan(pool.input.wide), pool.dtype.min, pool.input.wide)
        )


@fault("resize")
def bilinear_index_truncates(resize):
    """An integer BILINEAR RESIZE truncates a negative position, and so extrapolates at the edge.

    https://github.com/llvm/llvm-project/pull/193821
    """

    def extrapolated():
        image = resize.input.wide
        for axis in (1, 2):
            positions, unit = sample_positions(resize, axis)
            index = truncated_quotient(positions, unit)
            weight = (positions - index * unit).reshape(-1, *[1] * (3 - axis))
            near, far = (image.take(one, axis, mode="clip") for one in (index, index + 1))
            image = near * (unit - weight) + far * weight
        return image

    if resize.mode == "BILINEAR" and is_integer(resize) and (resize.offset.constant < 0).any():
        return extrapolated


@fault(*CONVOLUTIONS)
def convolution_pads_with_raw_zero(conv):
    """An integer convolution's padding is lowered to zeros, and not to the input's zero point.

    https://github.com/apache/tvm/pull/4807
    """
    if is_integer(conv) and any(conv.pad) and conv.input_zp.splat != 0:
        return lambda: conv.recomputed(input=with_border(conv.input.data, conv.pad), pad=(0,) * 4)
