"""Applying a formula to large arrays a piece at a time.

Each step of a numpy formula makes an array as large as its operands. On pieces, those stay in the
processor's cache, which makes a formula of many steps about twice as fast.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from tosa_harness.tosa.types import Tensor

_PIECE = 1 << 14
"""The elements in a piece: enough to hide the cost of a numpy call."""


def in_pieces(
    formula: Callable[..., Any], dtype: Any, *operands: Any, size: int = _PIECE
) -> Tensor:
    """Return `formula(*operands)` as an array of `dtype`, computing `size` elements at a time.

    The formula must treat each element by itself. Its operands broadcast against each other, and
    it must not change them. It may get them flattened. One at least has the whole shape.
    """
    whole = np.broadcast(*operands)
    if whole.size <= 2 * size:
        return np.asarray(formula(*operands)).astype(dtype, copy=False)
    result, period = np.empty(whole.shape, dtype), whole.shape[-1]
    # An operand of one element stays a scalar, and one for each channel is repeated once for all
    # the pieces. numpy's iterator cuts up the others.
    arguments = [np.ravel(operand)[0] if np.size(operand) == 1 else None for operand in operands]
    repeated = {
        index: np.tile(operand, size // period + 2)
        for index, operand in enumerate(operands)
        if np.shape(operand) == (period,) and 1 < period <= size
    }
    varying = [i for i, one in enumerate(arguments) if one is None and i not in repeated]
    uses: list[Any] = [["writeonly"], *[["readonly"]] * len(varying)]
    iterator = np.nditer(
        [result, *(operands[index] for index in varying)],
        ("external_loop", "buffered"),
        uses,
        order="C",
        buffersize=size,
    )
    with iterator:
        for target, *pieces in iterator:
            for index, piece in zip(varying, pieces, strict=True):
                arguments[index] = piece
            start = iterator.iterindex % period
            for index, values in repeated.items():
                arguments[index] = values[start : start + len(target)]
            target[...] = formula(*arguments)
    return result
