"""Round 4 of the faults. `planting.py` says how one is written."""

import numpy as np

from tests.rewrite_faults.loops import looped, region_results
from tests.rewrite_faults.patterns import (
    CONVOLUTIONS,
    constant_operand,
    is_per_channel,
)
from tests.rewrite_faults.scaling import exactly_rescaled
from tests.suite_power.planting import fails_to_compile, fault
from tosa_harness.tosa.types import round_to

# Folds


@fault("add", "sub")
def float_constants_are_regrouped(outer):
    """The constants of two float ADDs or SUBs are combined first, so the larger absorbs a guard.

    https://github.com/tensorflow/tensorflow/issues/52045
    """

    def terms(value):
        """Give the variable term and then the constant one, each with its sign."""
        if value.op not in ("add", "sub") or value.input1.is_constant == value.input2.is_constant:
            return None
        signed = [(value.input1, 1), (value.input2, 1 if value.op == "add" else -1)]
        return sorted(signed, key=lambda term: term[0].is_constant)

    if not (outer.dtype.is_float and terms(outer)):
        return None
    (inner, inner_sign), (last, last_sign) = terms(outer)
    if not (terms(inner) and inner.has_one_use):
        return None
    (x, x_sign), (first, first_sign) = terms(inner)

    def regrouped():
        total = inner_sign * first_sign * first.wide + last_sign * last.wide
        return inner_sign * x_sign * x.wide + round_to(outer.dtype, total).astype(np.float64)

    return regrouped


@fault("sub")
def cancelled_term_loses_sign(sub):
    """`x - (x + y)` folds to `y`, and not to its negative.

    https://github.com/iree-org/iree/issues/20803
    """
    for x, rest in sub.input2.either_way if sub.input2.op == "add" else []:
        if x == sub.input1:
            return lambda: np.broadcast_to(rest.data, sub.shape)


@fault("reverse")
def reverse_is_taken_for_no_op(reverse):
    """A REVERSE is removed, as a slice would be, because its result has the shape of its operand.

    https://github.com/openvinotoolkit/openvino/pull/3179
    """
    return lambda: reverse.input1.data


@fault("select")
def folded_select_loses_broadcast(select):
    """A SELECT with a splat condition or equal choices folds to an operand of a smaller shape.

    https://github.com/llvm/llvm-project/pull/165481
    """
    condition, on_true, on_false = select.operands
    if on_true == on_false or condition.is_splat:
        chosen = on_false if condition.splat == 0 else on_true
        if chosen.shape != select.shape:
            return fails_to_compile
    return None


# Fusions


@fault("mul")
def fused_swish_removes_output(mul):
    """`x * sigmoid(x)`, with or without a scale, fuses though the graph returns a step of it.

    https://github.com/microsoft/onnxruntime/pull/15109
    """
    for x, gate in mul.either_way:
        if gate.op != "sigmoid":
            continue
        unscaled, scale = constant_operand(gate.input, "mul")
        is_scaled = bool(unscaled) and unscaled == x and scale.constant.size == 1
        steps = [gate, gate.input] if is_scaled else [gate]
        is_fusable = (is_scaled or gate.input == x) and all(len(one.readers) == 1 for one in steps)
        if is_fusable and any(one.is_output for one in steps):
            return fails_to_compile


@fault("add")
def fused_addend_outgrows_product(add):
    """An ADD is fused into a MATMUL of two matrices, though it broadcasts the product.

    https://github.com/microsoft/onnxruntime/issues/3764
    """
    for product in add.operands:
        is_fusable = product.op == "matmul" and product.has_one_use and add.dtype.is_float
        if is_fusable and add.shape[0] == 1 and product.shape != add.shape:
            return fails_to_compile


@fault("mul")
def fused_division_loses_its_producer(mul):
    """RECIPROCAL and MUL fuse, and removing an IDENTITY then leaves the dividend undefined.

    https://github.com/microsoft/onnxruntime/pull/32430
    """
    for inverse, dividend in mul.either_way:
        is_removed = dividend.op == "identity" and not dividend.is_output
        if inverse.op == "reciprocal" and inverse.has_one_use and is_removed:
            return fails_to_compile


@fault("clamp")
def second_activation_replaces_first(outer):
    """Two CLAMPs fuse into a float convolution in turn, and only the last one's limits are kept.

    A review of the change found it.

    https://github.com/pytorch/pytorch/pull/35705
    """
    inner = outer.input
    if not (outer.dtype.is_float and inner.op == "clamp" and inner.has_one_use):
        return None
    if inner.input.op in (*CONVOLUTIONS, "matmul") and inner.input.has_one_use:
        return lambda: outer.recomputed(input=inner.input.data)


@fault("add")
def parallel_biases_cannot_be_joined(add):
    """MATMULs of one tensor combine with their ADDs, whose addends differ in their other axes.

    https://github.com/apache/tvm/issues/20205
    """

    def addend_shape(product):
        """Give all but the last axis of what is added to a MATMUL, if that is its only use."""
        if product.op == "matmul" and product.has_one_use and product.readers[0].op == "add":
            pairs = product.readers[0].either_way
            return next(other.shape[:-1] for one, other in pairs if one == product)
        return None

    for product in filter(addend_shape, add.operands):
        siblings = [one for one in product.A.readers if one.op == "matmul" and one.A == product.A]
        shapes = set(map(addend_shape, siblings))
        if None not in shapes and len(shapes) > 1:
            return fails_to_compile


# Layouts


@fault("concat")
def merged_concat_exceeds_list_limit(outer):
    """CONCATs on one axis merge into one with more operands than the 64 that the level allows.

    https://github.com/llvm/llvm-project/pull/199051
    """

    def count(value):
        is_merged = value.op == "concat" and value.axis == outer.axis
        return sum(map(count, value.operands)) if is_merged else 1

    if len(outer.operands) <= 64 < count(outer):
        return fails_to_compile


@fault("matmul")
def batch_swap_is_taken_for_matrix_swap(outer):
    """Regrouping two MATMULs treats a TRANSPOSE of the batch between them as one of the matrix.

    https://github.com/apache/tvm/pull/20287
    """
    for moved in (outer.A, outer.B):
        if moved.op == "transpose" and moved.perms[0] != 0 and moved.input1.op == "matmul":
            batches, rows, columns = moved.input1.shape
            if (batches, columns, rows) != moved.shape:
                return fails_to_compile
            return lambda: outer.recomputed_with({moved: moved.input1.data.swapaxes(1, 2)})


@fault("transpose")
def merged_transpose_reads_the_middle(outer):
    """Two TRANSPOSEs before a CONCAT merge into one, which still reads the result of the first.

    https://github.com/openvinotoolkit/openvino/pull/12440
    """
    inner = outer.input1
    if inner.op == "transpose" and any(one.op == "concat" for one in outer.readers):
        return lambda: inner.data.transpose(inner.perms).transpose(outer.perms)


@fault("transpose")
def transpose_of_unit_axes_copies_one_row(transpose):
    """A TRANSPOSE that moves only axes of size one becomes a copy, which stops after the first row.

    https://github.com/google/XNNPACK/issues/3029
    """
    shape, perms = transpose.input1.shape, list(transpose.perms)
    long_axes = [axis for axis in perms if shape[axis] > 1]

    def first_row():
        result, count = np.zeros(transpose.shape, transpose.input1.data.dtype), shape[long_axes[-1]]
        result.flat[:count] = transpose.input1.data.flat[:count]
        return result

    if perms != sorted(perms) and len(long_axes) > 1 and long_axes == sorted(long_axes):
        return first_row


# Shared values, buffers and loops


@fault(*CONVOLUTIONS)
def folded_norm_changes_shared_weights(victim):
    """A MUL and an ADD are folded into a convolution's weights, which another one also uses.

    https://github.com/pytorch/pytorch/issues/197539
    """

    def norm_after(conv):
        """Give the scale and the offset for each channel that follow a convolution, if any."""
        if not (conv.has_one_use and conv.readers[0].has_one_use):
            return None
        _, scale = constant_operand(conv.readers[0], "mul")
        _, offset = constant_operand(conv.readers[0].readers[0], "add")
        fits = scale and offset and is_per_channel(scale) and is_per_channel(offset)
        return (scale, offset) if fits else None

    if not (victim.dtype.is_float and victim.weight.is_constant) or norm_after(victim):
        return None
    for other in victim.weight.readers:
        if other.op == victim.op and other.weight == victim.weight and (norm := norm_after(other)):
            scale, offset = norm
            return lambda: victim.recomputed().astype(np.float64) * scale.wide + offset.wide


@fault("add", "sub", "mul")
def update_reads_its_own_reversed_writes(binary):
    """After a SCATTER, a variable is updated in place from its REVERSE, which sees the new half.

    https://github.com/pytorch/pytorch/issues/198270
    """

    def in_place(reverse):
        length = reverse.shape[reverse.axis]
        is_late = np.indices(reverse.shape)[reverse.axis] >= (length + 1) // 2
        seen = np.where(is_late, np.flip(binary.recomputed(), reverse.axis), reverse.data)
        return binary.recomputed_with({reverse: seen})

    written = [one.node.attrs["name"] for one in binary.readers if one.op == "variable_write"]
    for scatter, reverse in binary.either_way:
        if scatter.op != "scatter" or reverse.op != "reverse" or reverse.input1 != scatter:
            continue
        read = scatter.values_in
        if read.op == "variable_read" and read.node.attrs["name"] in written:
            return lambda: in_place(reverse)


@fault("while_loop")
def loop_slots_of_one_tensor_alias(loop):
    """A tensor that starts two of a loop's carried values stays one, and keeps the later update.

    https://github.com/mitsuba-renderer/drjit/pull/505
    """
    last_slot = {name: slot for slot, name in enumerate(loop.node.inputs)}

    def iteration(carried):
        results = region_results(loop, loop.body_graph, carried)
        return [results[last_slot[name]] for name in loop.node.inputs]

    if len(last_slot) < len(loop.operands):
        return lambda: looped(loop, iteration)


@fault("variable_write")
def write_overwrites_scatter_result(write):
    """A SCATTER works in a variable's buffer, so a later write of other data changes its result.

    https://github.com/pytorch/pytorch/issues/198094
    """
    graph = write.scope.graph
    earlier = map(write.scope.result_of, graph.nodes[: write.position])
    for scatter in (one for one in earlier if one.op == "scatter" and one != write.input1):
        read = scatter.values_in
        if read.op != "variable_read" or read.node.attrs["name"] != write.node.attrs["name"]:
            continue
        is_last_reader = read.readers[-1] == scatter and not read.is_output
        is_live = scatter.is_output or any(one.position > write.position for one in scatter.readers)
        if is_last_reader and is_live:
            break
    else:
        return None

    def overwriting():
        scatter.overwrite(write.input1.data)
        return write.scope.walker.step(graph, write.node, [write.input1.data])

    return overwriting


# Lowerings


@fault("rescale")
def unsigned_result_keeps_magnitude(rescale):
    """A RESCALE to unsigned 8 bits gives the magnitude of a negative result, and not zero.

    https://github.com/tenstorrent/tt-metal/pull/56325
    """

    def magnitudes():
        # An unsigned zero point is stored as the signed number with the same bits.
        exact = exactly_rescaled(rescale, rescale.input.wide) + 256 * (rescale.output_zp.wide < 0)
        magnitude = np.minimum(np.rint(-exact), 255).astype(np.int64)
        return np.where(magnitude > 0, magnitude, rescale.recomputed())

    if rescale.output_unsigned and rescale.dtype == "i8":
        return magnitudes


@fault("depthwise_conv2d")
def dilated_depthwise_writes_nothing(conv):
    """A float 3x3 DEPTHWISE_CONV2D with dilation finds no kernel, and leaves its result unwritten.

    https://github.com/Tencent/ncnn/issues/315
    """
    height, width, _, multiplier = conv.weight.shape
    if conv.dtype.is_float and (height, width, multiplier) == (3, 3, 1) and max(conv.dilation) > 1:
        return lambda: np.zeros(conv.shape)


@fault("tanh")
def tanh_overflows_to_nan(tanh):
    """TANH is lowered to a quotient of f32 exponentials, which is NaN once they overflow.

    https://github.com/sonos/tract/pull/2846
    """
    limit = np.log(np.finfo(np.float32).max)
    return lambda: tanh.recomputed(
        input=np.where(abs(tanh.input.wide) > limit, np.nan, tanh.input.wide)
    )
