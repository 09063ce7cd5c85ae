"""Emits conversions between f16 and f32 as integer code, since drivers' own cannot be relied on.

Both functions take and return bit patterns in 32-bit `Word`s, whose operators emit instructions.
`flag.choose(a, b)` emits a select, so every case is computed and there are no branches.
"""

from tosa_backends.spirv.passes.words import Word

_REBIAS = 127 - 15 << 23
"""The difference between the exponent biases of f32 and f16, in the position of f32's exponent."""

_INFINITY_16, _INFINITY_32 = 0x7C00, 0x7F800000
_SMALLEST_NORMAL = 127 - 14 << 23
"""The f32 bits of the smallest normal f16."""

_OVERFLOW = 0x477FF000
"""The bits of 65520.0, half way from the largest f16 to the next power of two."""


def widen(half: Word) -> Word:
    """Return the bits of the f32 equal to the f16 in a word's low 16 bits."""
    magnitude = half & 0x7FFF
    # A subnormal's leading one moves up to the hidden bit, which adds one to the exponent.
    leading_one = (magnitude | 1).top_bit()
    subnormal = (magnitude << 23 - leading_one) + (leading_one + (127 - 24 - 1) << 23)
    small = magnitude.equals(0).choose(0, subnormal)
    rebias = (magnitude < _INFINITY_16).choose(_REBIAS, _INFINITY_32 - (_INFINITY_16 << 13))
    return (magnitude < 0x400).choose(small, (magnitude << 13) + rebias) | (half & 0x8000) << 16


def narrow(single: Word) -> Word:
    """Return the bits of the nearest f16, with ties to even."""
    magnitude = single & 0x7FFFFFFF
    is_normal = magnitude > _SMALLEST_NORMAL - 1
    significand = is_normal.choose(magnitude - _REBIAS, magnitude & 0x7FFFFF | 0x800000)
    dropped_bits = is_normal.choose(13, (126 - (magnitude >> 23)).apply("GLSL.UMin", 31))
    below_half = (single.like(1) << dropped_bits - 1) - 1
    rounded = significand + below_half + (significand >> dropped_bits & 1) >> dropped_bits
    special = (magnitude > _INFINITY_32).choose(magnitude >> 13 & 0x3FF | 0x7E00, _INFINITY_16)
    return (magnitude < _OVERFLOW).choose(rounded, special) | single >> 16 & 0x8000
