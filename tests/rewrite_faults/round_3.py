"""Round 3 of the faults. `planting.py` says how one is written."""

import numpy as np

from tests.rewrite_faults.patterns import (
    CONVOLUTIONS,
    constant_operand,
    counter_of,
    is_integer,
    joined,
    truncated_quotient,
)
from tests.suite_power.planting import fails_to_compile, fault

# Folds


@fault("mul")
def folded_shift_does_not_round(mul):
    """Folding a MUL of two splats shifts the product without first adding half.

    https://github.com/llvm/llvm-project/pull/137601
    """
    if mul.input1.is_splat and mul.input2.is_splat and mul.shift.splat > 0:
        return lambda: (mul.input1.wide * mul.input2.wide) >> mul.shift.splat


@fault("cast")
def any_shift_takes_high_half(cast):
    """A widening MUL that is shifted and narrowed again gives its high half, whatever the shift.

    https://github.com/llvm/llvm-project/pull/144844
    """
    shift = cast.input
    if shift.op != "logical_right_shift" or not shift.input2.is_splat or shift.input1.op != "mul":
        return None
    product = shift.input1
    factors = [one.input if one.op == "cast" else one for one in product.operands[:2]]
    if (
        is_integer(cast)
        and cast.dtype.bits < 32
        and all(one.dtype == cast.dtype for one in factors)
    ):
        return lambda: np.broadcast_to(product.wide >> cast.dtype.bits, cast.shape)


@fault("minimum", "maximum")
def crossed_limits_become_clamp(outer):
    """MAXIMUM and MINIMUM with scalars become one CLAMP, which is invalid if the limits cross.

    https://github.com/openvinotoolkit/openvino/pull/21509
    """
    inner, outer_limit = constant_operand(outer, outer.op)
    if not inner:
        return None
    _, inner_limit = constant_operand(inner, "maximum" if outer.op == "minimum" else "minimum")
    if not inner_limit or inner_limit.constant.size != 1 or outer_limit.constant.size != 1:
        return None
    limits = {outer.op: outer_limit.splat, inner.op: inner_limit.splat}
    if limits["maximum"] > limits["minimum"]:
        return fails_to_compile


@fault("cast")
def float_is_tested_before_rounding(cast):
    """CASTs from a float to an integer and on to bool merge, so a small fraction becomes true.

    https://github.com/microsoft/onnxruntime/issues/11994
    """
    inner = cast.input
    if (
        cast.dtype == "bool"
        and inner.op == "cast"
        and inner.input.dtype.is_float
        and inner.has_one_use
    ):
        return lambda: inner.input.wide != 0


@fault("intdiv")
def division_is_spread_over_sum(division):
    """`(c * x + y) / c` becomes `x + y / c`, which is wrong for a division that truncates.

    https://github.com/apache/tvm/issues/2173
    """
    total, divisor = division.input1, division.input2.splat
    if total.op != "add" or not divisor > 1:
        return None
    for product, rest in total.either_way:
        _, factor = constant_operand(product, "mul")
        if factor and product.shift.splat == 0 and factor.splat % divisor == 0:
            return lambda: np.broadcast_to(
                product.wide // divisor + truncated_quotient(rest.wide, divisor), division.shape
            )


# Fusions


@fault("clamp")
def fused_activation_strands_reader(clamp):
    """A CLAMP is fused into a convolution or a pool whose result another operator still reads.

    https://github.com/microsoft/onnxruntime/issues/28543
    """
    source = clamp.input
    is_fusable = source.op in (*CONVOLUTIONS, "max_pool2d", "avg_pool2d") and clamp.dtype.is_float
    if is_fusable and len(source.readers) > 1:
        return fails_to_compile


@fault(*CONVOLUTIONS)
def crop_cancels_padding(conv):
    """A crop is taken off a convolution's padding, so cropped pixels stand where zeros belong.

    https://github.com/openxla/xla/issues/48715
    """
    crop = conv.input
    if crop.op != "slice":
        return None
    before = crop.start.constant
    after = np.array(crop.input1.shape) - before - crop.shape
    restored = np.minimum([before[1], after[1], before[2], after[2]], conv.pad)
    if not restored.any() or (before + after)[[0, 3]].any():
        return None
    rows = slice(before[1] - restored[0], before[1] + crop.shape[1] + restored[1])
    columns = slice(before[2] - restored[2], before[2] + crop.shape[2] + restored[3])
    padding = tuple((conv.pad - restored).tolist())
    return lambda: conv.recomputed(input=crop.input1.data[:, rows, columns], pad=padding)


@fault("concat")
def fused_operand_moves_to_end(concat):
    """Once a convolution's MUL and ADD are fused, their result is appended to a CONCAT's operands.

    https://github.com/apple/coremltools/issues/576
    """

    def is_fused(value):
        scaled, _ = constant_operand(value, "add")
        conv, _ = constant_operand(scaled, "mul") if scaled else (None, None)
        return bool(conv) and conv.op in CONVOLUTIONS and scaled.has_one_use

    if any(map(is_fused, concat.operands)):
        return lambda: joined(concat, sorted(concat.operands, key=is_fused))


@fault("matmul")
def rebuilt_matmul_loses_wide_result(matmul):
    """A MATMUL that is rebuilt round a GATHER or a sum of weights gives f16 where f32 was asked.

    https://github.com/apache/tvm/issues/20198
    """
    if matmul.B.op in ("gather", "add") and (matmul.B.dtype, matmul.dtype) == ("f16", "f32"):
        return lambda: matmul.recomputed().astype(np.float16)


@fault("clamp")
def activation_runs_before_residual(clamp):
    """A fused f16 CONV2D, ADD and activation applies the activation first and adds afterwards.

    https://github.com/microsoft/onnxruntime/pull/15837
    """
    add = clamp.input
    if clamp.dtype != "f16" or add.op != "add" or not add.has_one_use:
        return None
    for conv, residual in add.either_way:
        if conv.op == "conv2d" and conv.has_one_use and conv.shape == residual.shape:
            return lambda: clamp.recomputed(input=conv.data) + residual.wide


# Layouts


@fault("transpose")
def transposes_cancel_across_reshape(outer):
    """Two matrix TRANSPOSEs cancel although a RESHAPE between them gives the matrix other sides.

    https://github.com/llvm/llvm-project/pull/135397
    """
    view = outer.input1
    if outer.perms != (1, 0) or view.op != "reshape":
        return None
    if view.input1.op == "transpose" and view.input1.perms == (1, 0):
        return lambda: view.input1.input1.data.reshape(outer.shape)


@fault("add", "sub", "mul")
def channel_axis_is_not_remapped(binary):
    """Arithmetic with a constant for each channel moves above a RESHAPE, and keeps its axis number.

    https://github.com/openvinotoolkit/openvino/pull/37490
    """
    view, channels = binary.input1, binary.input2
    if not (view.op == "reshape" and view.has_one_use and channels.is_constant):
        return None
    axes, before = [axis for axis, size in enumerate(channels.shape) if size > 1], view.input1.shape
    if len(axes) != 1 or axes[0] >= len(before):
        return None
    [axis] = axes
    if before[axis] == view.shape[axis] == channels.shape[axis]:
        column = channels.constant.reshape(-1, *[1] * (len(before) - axis - 1))
        return lambda: binary.recomputed(input2=np.broadcast_to(column, before).reshape(view.shape))


@fault("transpose")
def window_is_permuted_backwards(transpose):
    """A TRANSPOSE moves above a MAX_POOL2D, whose window then gets the inverse permutation.

    https://github.com/EnzymeAD/Enzyme-JAX/pull/3223
    """
    pool = transpose.input1
    if pool.op != "max_pool2d" or not pool.has_one_use:
        return None
    window, perms = np.array([1, *pool.kernel, 1]), list(transpose.perms)
    if (window[perms] != window[np.argsort(perms)]).any():
        return fails_to_compile


@fault("reduce_max", "reduce_min")
def reduced_concat_becomes_elementwise(reduce):
    """Reducing a CONCAT of two tensors becomes their MAXIMUM or MINIMUM, however long they are.

    https://github.com/openvinotoolkit/openvino/pull/33384
    """
    concat = reduce.input
    is_pair = concat.op == "concat" and len(concat.operands) == 2
    if is_pair and concat.axis == reduce.axis and concat.shape[concat.axis] > 2:
        return fails_to_compile


# Shared values, buffers and loops


@fault()
def zeros_of_either_sign_are_merged(reader):
    """Float constants that compare equal are merged, though their zeros differ in sign.

    https://github.com/pytorch/pytorch/pull/192607
    """
    replacements = {}
    for operand in reader.operands:
        if not (operand.is_constant and operand.dtype.is_float):
            continue
        own = operand.constant
        alike = (one for one in reader.scope.constants.values() if one.dtype == own.dtype)
        first = next((one for one in alike if np.array_equal(one, own)), own)
        if first.tobytes() != own.tobytes():
            replacements[operand] = first
    if replacements and not reader.is_on_host:
        return lambda: reader.recomputed_with(replacements)


@fault("while_loop")
def write_is_hoisted_from_empty_loop(loop):
    """A VARIABLE_WRITE of a constant is hoisted out of a loop that never runs.

    https://github.com/llvm/llvm-project/pull/189165
    """
    counter, body = counter_of(loop), loop.body_graph
    constants = body.known_values()
    writes = [
        one for one in body.nodes if one.op == "variable_write" and one.inputs[0] in constants
    ]

    def hoisted():
        for write in writes:
            loop.scope.walker.step(body, write, [constants[write.inputs[0]]])
        return [one.data for one in loop.operands]

    if counter and counter.distance <= 0 and writes:
        return hoisted


@fault("add")
def accumulator_overwrites_returned_input(add):
    """A MATMUL accumulates into the buffer of an input, which the graph also returns.

    https://github.com/iree-org/iree/issues/16168
    """

    def in_place(returned):
        result = add.recomputed()
        for value in returned:
            value.overwrite(result)
        return result

    for product, start in add.either_way:
        if product.op != "matmul" or not product.has_one_use or start.shape != add.shape:
            continue
        aliases = [start, *(one for one in start.readers if one.op == "identity")]
        if start.name in add.scope.graph.inputs and any(one.is_output for one in aliases):
            return lambda: in_place(aliases)


# Lowerings


@fault("reduce_max")
def maximum_starts_from_lowest_finite(reduce):
    """A float REDUCE_MAX starts from the lowest finite value, so it never gives minus infinity.

    https://github.com/tensorflow/tensorflow/issues/4131
    """
    if reduce.dtype.is_float:
        return lambda: np.maximum(reduce.recomputed().astype(np.float64), reduce.dtype.min)


@fault("resize")
def whole_upscale_rounds_down(resize):
    """A NEAREST_NEIGHBOR RESIZE by whole factors repeats each pixel, which rounds positions down.

    https://github.com/apache/tvm/pull/18838
    """
    factors, remainders = np.divmod(resize.scale.constant[::2], resize.scale.constant[1::2])
    is_plain = not remainders.any() and not resize.offset.constant.any()
    is_multiple = tuple(factors * resize.input.shape[1:3]) == resize.shape[1:3]
    if resize.mode == "NEAREST_NEIGHBOR" and is_plain and is_multiple:
        return lambda: resize.input.data.repeat(factors[0], 1).repeat(factors[1], 2)


@fault("argmax")
def argmax_gives_last_nan(argmax):
    """An ARGMAX that propagates NaN gives the index of the last one, and not the first.

    https://github.com/llvm/llvm-project/pull/133074
    """

    def last_nan():
        backwards = np.flip(np.isnan(argmax.input.wide), argmax.axis)
        last = backwards.shape[argmax.axis] - 1 - backwards.argmax(argmax.axis)
        return np.where(backwards.any(argmax.axis), last, argmax.recomputed())

    if argmax.input.dtype.is_float and argmax.nan_mode == "PROPAGATE":
        return last_nan
