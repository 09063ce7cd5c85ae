"""Sliding windows, as slices: which inputs each kernel position carries to which outputs."""

from collections.abc import Iterator, Sequence
from itertools import product

Tap = tuple[tuple[int, ...], tuple[slice, ...], tuple[slice, ...]]


def taps(
    sizes: Sequence[int],
    counts: Sequence[int],
    kernel: Sequence[int],
    before: Sequence[int],
    stride: Sequence[int],
    dilation: Sequence[int],
) -> Iterator[Tap]:
    """Yield each kernel position with the inputs that it reads and the windows that it serves.

    There are `counts` windows over `sizes` inputs. The slices skip the batch dimension, and never
    touch padding, so that an infinite weight meets no zero there.
    """
    axes = map(_taps_along, sizes, counts, kernel, before, stride, dilation)
    for combination in product(*axes):
        position, read, served = zip(*combination, strict=True)
        yield position, (slice(None), *read), (slice(None), *served)


def _taps_along(
    size: int, count: int, kernel: int, before: int, stride: int, dilation: int
) -> Iterator[tuple[int, slice, slice]]:
    for position in range(kernel):
        offset = position * dilation - before
        first, last = max(0, -(offset // stride)), min(count - 1, (size - 1 - offset) // stride)
        if first <= last:
            read = slice(first * stride + offset, last * stride + offset + 1, stride)
            yield position, read, slice(first, last + 1)
