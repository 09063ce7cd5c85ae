"""Finding the operand elements that one element of an operator's result is computed from.

That part of an operand is the element's *footprint*: a row for a reduction, a window for a pool or
a convolution. Failure messages and reports show it, and `causes` looks in it for what sets the
wrong elements apart. It is worked out from the operator's record and attributes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tosa_harness.tosa.precision import DotProduct, Terms
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import Shape, Tensor


@dataclass(frozen=True)
class Footprint:
    """Some elements of one operand. It prints as a numpy index, such as `[0, 2:5, 7]`."""

    ranges: Sequence[range]
    """The indices along each axis."""
    is_cut_off: bool = False
    """Whether this is a window that reaches past the operand's edge, into the padding."""

    def of(self, tensor: Tensor) -> Tensor:
        return tensor[tuple(slice(one.start, one.stop, one.step) for one in self.ranges)]

    def __str__(self) -> str:
        def text(one: range) -> str:
            step = f":{one.step}" if one.step > 1 else ""
            return str(one.start) if len(one) == 1 else f"{one.start}:{one.stop}{step}"

        return f"[{', '.join(map(text, self.ranges))}]"


def terms_of(call: Call) -> Terms | None:
    """Return how a dot product's terms lie in its operands, or None for any other operator."""
    rule = call.op.precision.rule
    return rule.terms(call) if isinstance(rule, DotProduct) else None


def reduced_axis(call: Call) -> int | None:
    """Return the axis that a reduction or ARGMAX runs along, or None for any other operator."""
    return None if call.op.only_moves or call.op.computes_shape else call.attrs.get("axis")


def footprints(call: Call, index: Shape) -> list[Footprint]:
    """Give the footprints of the result's element at `index`, in the first operands, in order.

    The list is empty unless the operator is a reduction, a pool or a dot product.
    """
    shapes, terms = [operand.shape for operand in call.operand_types], terms_of(call)
    if (axis := reduced_axis(call)) is not None:
        ranges = [_one(at) for at in index]
        is_kept = len(index) == len(shapes[0])
        ranges[axis : axis + is_kept] = [range(shapes[0][axis])]
        return [Footprint(ranges)]
    if terms and terms.has_scales:
        return []
    if "stride" in call.arguments:
        return _windows(call, shapes, terms, index)
    if terms is None:
        return []
    # In a matrix product, the first factor's free axis has the result's row, and the second's its
    # column. Their batch axes are aligned at the last.
    places = [(*index[:-2], at, at) for at in index[-2:]] if terms.has_weights else [index] * 2
    return [
        Footprint(
            [
                range(size) if extent == size else _one(at)
                for size, extent, at in zip(shape, kernel, place[-len(shape) :], strict=True)
            ]
        )
        for shape, kernel, place in zip(shapes, terms.kernels, places, strict=False)
    ]


def _one(index: int) -> range:
    return range(index, index + 1)


def _windows(call: Call, shapes: list[Shape], terms: Terms | None, index: Shape) -> list[Footprint]:
    """Give a pool's or convolution's footprints. Tensors are [batch, *space, channel]."""
    (batch, *place, channel), (_, *sizes, channels) = index, shapes[0]
    weighted = terms if terms and terms.has_weights else None
    kernel = weighted.kernels[0][1:-1] if weighted else tuple(map(int, call.kernel))
    gaps = call.attrs.get("dilation", (1,) * len(sizes))
    ranges, is_cut_off = [], False
    for axis, (at, size, extent, gap) in enumerate(zip(place, sizes, kernel, gaps, strict=True)):
        stride = int(call.stride[axis])
        if "out_pad" in call.attrs:  # a transposed convolution: the window lies on the result
            at -= call.out_pad[2 * axis]
            window = range((at - extent) // stride + 1, at // stride + 1)
        else:
            first = at * stride - int(call.pad[2 * axis])
            window = range(first, first + extent * gap, gap)
        inside = [one for one in window if 0 <= one < size]
        ranges.append(range(inside[0], inside[-1] + 1, gap) if inside else range(0))
        is_cut_off |= len(inside) < len(window)
    if weighted and weighted.kernels[0][-1] == channels:
        read = range(channels)
    else:
        read = _one(channel * channels // call.declared[0].shape[-1])
    found = [Footprint([_one(batch), *ranges, read], is_cut_off)]
    if weighted:
        # The weight's axes that are not summed over number the result's channels.
        along = list(zip(shapes[1], weighted.kernels[1], strict=True))
        starts = np.unravel_index(channel, [size // extent for size, extent in along])
        pairs = zip(starts, weighted.kernels[1], strict=True)
        found.append(Footprint([range(int(start), int(start) + n) for start, n in pairs]))
    return found
