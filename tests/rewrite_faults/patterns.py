"""Parts of patterns, and the arithmetic behind them, that faults of several rounds use."""

from dataclasses import dataclass

import numpy as np

from tests.suite_power.values import Scope

CONVOLUTIONS = ("conv2d", "depthwise_conv2d")


def is_integer(value):
    return value.dtype.kind == "integer"


def is_per_channel(value):
    """Say whether a value is a constant that varies along its last axis at most."""
    return value.is_constant and all(size == 1 for size in value.shape[:-1])


def constant_operand(value, op):
    """For a commutative `op` with a constant operand, give the other operand and then that one."""
    pairs = value.either_way if value.op == op else []
    return next(((x, constant) for x, constant in pairs if constant.is_constant), (None, None))


def merged_padding(window):
    """Give a pool's or a convolution's `pad`, plus that of a PAD of height and width before it."""
    if window.input.op != "pad":
        return None
    padding = window.input.padding.constant
    if padding[[0, 1, 6, 7]].any() or not padding.any():
        return None
    return tuple((padding[2:6] + window.pad).tolist())


def fits_kernel(pool, padding):
    """Say whether a pool may have this padding, which must be smaller than its kernel."""
    return all(side < pool.kernel[index // 2] for index, side in enumerate(padding))


def with_border(image, pad, fill=0):
    """Pad the height and the width of an NHWC array."""
    return np.pad(image, [(0, 0), pad[:2], pad[2:], (0, 0)], constant_values=fill)


def window_sums(pool, image):
    """Add up each of a pool's windows on an NHWC array, with zeros as the padding."""
    padded = with_border(image, pool.pad)
    windows = np.lib.stride_tricks.sliding_window_view(padded, pool.kernel, axis=(1, 2))
    return windows[:, :: pool.stride[0], :: pool.stride[1]].sum(axis=(-2, -1))


def joined(concat, parts):
    return np.concatenate([part.data for part in parts], concat.axis)


def are_split_of_one(parts, axis):
    """Say whether values are SLICEs that cut one tensor into pieces along an axis, in any order."""
    if len(parts) < 2 or any(part.op != "slice" for part in parts):
        return False
    whole, end = parts[0].input1, 0
    for part in sorted(parts, key=lambda part: part.start.constant[axis]):
        spans_other_axes = np.array_equal(np.delete(part.shape, axis), np.delete(whole.shape, axis))
        if part.input1 != whole or not spans_other_axes or part.start.constant[axis] != end:
            return False
        end += part.shape[axis]
    return end == whole.shape[axis]


def is_in_order(slices, axis):
    starts = [one.start.constant[axis] for one in slices]
    return starts == sorted(starts)


def truncated_quotient(dividend, divisor):
    return np.sign(dividend) * np.sign(divisor) * (np.abs(dividend) // np.abs(divisor))


def sample_positions(resize, axis):
    """Give where a RESIZE samples its input along axis 1 or 2, and the steps in one input pixel."""
    numerator, denominator = resize.scale.constant[2 * axis - 2 : 2 * axis]
    return np.arange(resize.shape[axis]) * denominator + resize.offset.constant[axis - 1], numerator


@dataclass(frozen=True)
class Counter:
    """What a loop of the form `for (i = start; i < bound; i += step)` counts."""

    distance: int
    """The bound less the start."""
    step: int


def counter_of(loop):
    """Give a WHILE_LOOP's counter, if its start, bound and positive step are constants."""
    condition, body = Scope(loop.cond_graph), Scope(loop.body_graph)

    def number(value):
        """Read a constant of a region, or one that the loop carries unchanged. Else give NaN."""
        if value.name in value.scope.graph.inputs:
            index = value.scope.graph.inputs.index(value.name)
            if body.graph.outputs[index] == body.graph.inputs[index]:
                return loop.operands[index].splat
        return value.splat

    test = condition[condition.graph.outputs[0]]
    if test.op != "greater" or test.input2.name not in condition.graph.inputs:
        return None
    index = condition.graph.inputs.index(test.input2.name)
    update = body[body.graph.outputs[index]]
    distance = number(test.input1) - loop.operands[index].splat
    if update.op != "add" or not is_integer(update) or np.isnan(distance):
        return None
    for count, step in update.either_way:
        if count.name == body.graph.inputs[index] and number(step) > 0:
            return Counter(distance, number(step))
    return None
