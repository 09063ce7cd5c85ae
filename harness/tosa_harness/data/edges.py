"""Edge values: the values of each element type at which implementations tend to go wrong.

In `kinds.py`, the kinds of data `edges`, `windows` and `specials` draw from these lists. Each value
has a comment that says which mistake it shows.

A `Request` describes the tensor to be filled: its type, and the range that its values must keep to.
"""

from collections.abc import Iterator

import numpy as np

from tosa_harness.data.recipe import Request, from_bits
from tosa_harness.tosa.types import DType, Tensor, round_to, unsigned


def edge_values(request: Request) -> Tensor:
    """List the edge values that the request allows, its range's ends among them: 33 at most."""
    dtype, (low, high) = request.dtype, request.limits
    if dtype.is_float:
        # Floats go by their bits, so that both zeros and the several NaNs stay distinct.
        ends = unsigned(round_to(dtype, np.array([low, high])))
        bits = dict.fromkeys([*_float_bits(dtype), *ends.tolist()])
        values = from_bits(dtype, list(bits))
    else:
        # Beside each end is its neighbour: a comparison may be off by one.
        ends = np.array([low, high, low + 1, high - 1], np.int64)
        values = np.array(list(dict.fromkeys([*ends.tolist(), *_integers(dtype)])))
    return values[request.allows(values)]


def _integers(dtype: DType) -> Iterator[int]:
    yield from (0, 1, -1)  # identities, which are folded away; -1 has every bit set
    yield from (2, -2)  # the least values that are no identity
    for bits in range(8, dtype.bits + 1, 8):
        half = 1 << (bits - 1)
        if bits in (8, 16, 32):
            yield from (half - 1, -half)  # the ends of a type in which it may be stored by mistake
            yield from (half, -half - 1)  # just outside that type: its sign bit flips
            yield from (2 * half - 1, 2 * half)  # a carry out of that type, which then holds zero
    yield (1 << 24) + 1  # the first integer that f32 cannot hold
    yield dtype.max // 3 * 2 + 1  # alternate bits, 0x55...
    yield -(dtype.max // 3 * 2) - 2  # and the others, 0xAA...
    yield dtype.bits // 2  # as a shift, it moves one half onto the other


def _float_bits(dtype: DType) -> Iterator[int]:
    """Yield the bit patterns of a float type's edge values."""

    def bits(value: float) -> int:
        return int(unsigned(round_to(dtype, np.array(value))))

    sign, one, largest = 1 << (dtype.bits - 1), bits(1.0), bits(dtype.max)
    magnitudes = [
        0,  # the two zeros compare equal, and differ in their bits
        1,  # the least subnormal
        bits(dtype.normal_min) - 1,  # the largest subnormal, which has no hidden bit
        bits(dtype.normal_min),  # the least value that may not be flushed to zero
        bits(0.5),  # a tie between integers, towards an even zero
        one - 1,  # below one, the spacing halves
        one,  # an identity, and where logarithms change sign
        one + 1,  # needs every bit of the fraction
        bits(1.5),  # a tie away from zero
        bits(2.0),  # folded into additions and squares
        largest - 1,  # tells saturation from a right result
        largest,  # often stands in for infinity
    ]
    if dtype.has_nan:
        magnitudes.append(largest + 1)  # infinity; in fp8e4m3, which has none, NaN
    yield from (magnitude | negative for magnitude in magnitudes for negative in (0, sign))
    if not dtype.has_nan:
        return
    yield bits(np.nan)  # the usual NaN
    yield 2 * sign - 1  # a negative NaN, which rounding up carries into zero
    # fp8e4m3 has no further NaN: its next bit pattern is already the sign bit.
    if largest + 2 < sign:
        # The NaNs next to the infinities: they signal, and truncating makes them infinite.
        yield from (largest + 2, largest + 2 | sign)
