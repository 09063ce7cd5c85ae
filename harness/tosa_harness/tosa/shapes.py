"""Shape rules and ERROR_IF checks that several operators share.

A shape rule is the function that an operator's definition gives as `shape`. It takes a `Call`, the
operator with its operands and attributes, raises `InvalidGraph` if the call meets an ERROR_IF (the
specification's condition for an invalid graph), and returns the shape of the results.
"""

from collections.abc import Sequence

import numpy as np

from tosa_harness.tosa.record import Call, error_if
from tosa_harness.tosa.types import Shape


def unchanged(call: Call) -> Shape:
    """The result has the first operand's shape."""
    return call.operands[0].shape


def broadcast(call: Call) -> Shape:
    """The operands have one rank, and along each axis one size or the size 1.

    Compile-time constants, such as MUL's `shift`, take no part.
    """
    pairs = zip(call.operands, call.op.operands, strict=True)
    shapes = [values.shape for values, operand in pairs if not operand.constant]
    if len(set(shapes)) == 1:
        return shapes[0]
    listed = " and ".join(str(list(shape)) for shape in shapes)
    error_if(len({len(shape) for shape in shapes}) > 1, f"the ranks of {listed} differ")
    clash = any(len(set(sizes) - {1}) > 1 for sizes in zip(*shapes, strict=True))
    error_if(clash, f"the shapes {listed} do not broadcast")
    return np.broadcast_shapes(*shapes)


def check_axis(axis: int, shape: Shape) -> None:
    error_if(not 0 <= axis < len(shape), f"axis {axis} is outside rank {len(shape)}")


def check_zero_points(call: Call) -> None:
    """Only an i8 operand may have a zero point other than 0."""
    for operand, tensor_type, values in zip(
        call.op.operands, call.operand_types, call.operands, strict=True
    ):
        if operand.is_zero_point and tensor_type.dtype != "i8":
            error_if(values[0] != 0, f"{operand.name} must be 0 for {tensor_type.dtype}")


def check_at_least(name: str, values: Sequence[int], least: int) -> None:
    error_if(any(v < least for v in values), f"{name} {list(values)} has a value below {least}")


def exact_quotient(span: int, step: int, what: str) -> int:
    """Divide as the specification's `idiv_check` does: a remainder is an error.

    `what` is the subject of the error's message, such as "the window".
    """
    error_if(span % step != 0, f"{what} leaves {span} steps, which is no multiple of {step}")
    return span // step


def windows(
    sizes: Sequence[int], extents: Sequence[int], pad: Sequence[int], stride: Sequence[int]
) -> Shape:
    """Count the positions of a sliding window along each axis. They must fit exactly.

    `extents` are the window's sizes, and `pad` has a value before and one after each axis.
    """
    check_at_least("pad", pad, 0)
    check_at_least("stride", stride, 1)
    return tuple(
        exact_quotient(size + before + after - extent, step, "the window") + 1
        for size, extent, before, after, step in zip(
            sizes, extents, pad[::2], pad[1::2], stride, strict=True
        )
    )
