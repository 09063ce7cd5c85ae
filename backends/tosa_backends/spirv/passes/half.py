"""Emits conversions between f16 and f32 as integer code, since drivers' own cannot be relied on.

The pass `emulate-narrow-types` uses them. Both functions take and return bit patterns in 32-bit
`Word`s, whose operators emit instructions. `flag.choose(a, b)` emits a select, so every case is
computed and there are no branches.
"""

from tosa_backends.spirv.passes.words import Word

_REBIAS = 127 - 15 << 23
"""The difference between the exponent biases of f32 and f16, in the position of f32's exponent."""

_INFINITY_16, _INFINITY_32 = 0x7C00, 0x7F800000
_SMALLEST_NORMAL = 127 - 14 << 23
"""The f32 bits of the smallest normal f16."""

_OVERFLOW = 0x477FF000
"""The bits of 65520.0, half way from the largest f16 to the next power of two."""
_SIGN_16, _SMALLEST_NORMAL_16, _QUIET_NAN_16 = 0x8000, 0x400, 0x7E00
"""The bits of f16's sign, of its smallest normal number, and of a quiet NaN with no payload."""
_EXTRA_BITS = 23 - 10
"""How many more bits of fraction f32 has than f16."""


def widen(half: Word) -> Word:
    """Return the bits of the f32 equal to the f16 in a word's low 16 bits."""
    magnitude = half & 0x7FFF
    # A subnormal is its magnitude times 2^-24. Its leading one moves up to f32's hidden bit, 23,
    # where it adds one to the exponent. So the exponent is biased by 127, less 24, less that one.
    leading_one = (magnitude | 1).top_bit()
    subnormal = (magnitude << 23 - leading_one) + (leading_one + (127 - 24 - 1) << 23)
    small = magnitude.equals(0).choose(0, subnormal)
    # An infinity or a NaN needs an exponent of all ones, and any other number f32's bias.
    rebias = (magnitude < _INFINITY_16).choose(
        _REBIAS, _INFINITY_32 - (_INFINITY_16 << _EXTRA_BITS)
    )
    is_small = magnitude < _SMALLEST_NORMAL_16
    return is_small.choose(small, (magnitude << _EXTRA_BITS) + rebias) | (half & _SIGN_16) << 16


def narrow(single: Word) -> Word:
    """Return the bits of the nearest f16, with ties to even."""
    magnitude = single & 0x7FFFFFFF
    is_normal = magnitude > _SMALLEST_NORMAL - 1
    # A normal result keeps its exponent, with f16's bias, so that rounding up can carry into it. A
    # subnormal one starts from the 23 bits of fraction and the hidden bit above them.
    significand = is_normal.choose(magnitude - _REBIAS, magnitude & 0x7FFFFF | 0x800000)
    # To count in a subnormal's units of 2^-24, drop 127 + 23 - 24 bits less the biased exponent. A
    # shift can be by 31 at most, which already leaves zero.
    dropped_bits = is_normal.choose(_EXTRA_BITS, (126 - (magnitude >> 23)).apply("GLSL.UMin", 31))
    below_half = (single.like(1) << dropped_bits - 1) - 1
    # Adding just under half a unit rounds up anything above a tie. Adding the lowest kept bit too
    # rounds up a tie only if that bit is odd.
    rounded = significand + below_half + (significand >> dropped_bits & 1) >> dropped_bits
    # A NaN keeps the top ten bits of its payload. Any other number this large becomes infinity.
    special = (magnitude > _INFINITY_32).choose(
        magnitude >> _EXTRA_BITS & 0x3FF | _QUIET_NAN_16, _INFINITY_16
    )
    return (magnitude < _OVERFLOW).choose(rounded, special) | single >> 16 & _SIGN_16
