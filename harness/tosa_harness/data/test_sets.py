"""The six test sets for dot products, from appendix A of the specification.

A test asks for them as the kinds of data `set0` to `set5`. On these sets the specification also
limits the bias and the variance of the errors. The values come from its own generator of random
numbers, so no seed changes them.

The constants below are those of the appendix's pseudocode.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tosa_harness.data.recipe import round_towards
from tosa_harness.tosa.types import DType, Tensor

TEST_SETS = {f"set{number}": number for number in range(6)}
BIAS_PARAMETER = 2
"""The number by which the appendix calls the bias; see `Place.parameter`."""


class Place(NamedTuple):
    """Where an operand stands in the specification's description of a test set."""

    parameter: int
    """0 for the input, 1 for the weights and 2 for the bias."""
    first: int
    """The index of the operand's first element, which is not 0 if operands share a parameter."""
    terms: Tensor
    """Which term of its sum each element is."""


def _sequence(number: int, indices: Tensor) -> Tensor:
    """Return the specification's random numbers of sequence `number`, from -1 to 1, at `indices`.

    Its recurrence `r * m + 1` is a running sum of the powers of `m`, which numpy computes at once.
    """
    factor = (8 * number + 1) * 0x705A5E75 & 0xFFFFFFFF
    powers = np.full(indices.max() + 1, factor, np.uint32).cumprod(dtype=np.uint32)
    words = (powers.cumsum(dtype=np.uint32) + np.uint32(1))[indices]
    magnitudes = (words & 0x7FFFFFFF).astype(np.float32) / np.float32(0x7FFFFFFF)
    return np.where(words >> 31, -magnitudes, magnitudes).astype(np.float64)


def test_set_values(
    number: int, length: int, place: Place, sources: Sequence[DType], result: DType
) -> Tensor:
    """Return one operand of test set `number`, for sums of `length` terms.

    `sources` and `result` are the element types of the factors and of the sums.
    """
    parameter, first, terms = place
    # Only set 1 has a bias.
    if parameter == BIAS_PARAMETER and number != 1:
        return np.zeros(terms.shape)
    # The appendix's B: the largest factor of these types whose square still fits the result's type.
    bound: Any = math.sqrt(result.max)
    for source in sources:
        bound = round_towards(source, min(bound, source.max), -1)
    index = first + np.arange(terms.size).reshape(terms.shape)
    # Each set has three random sequences, one for each parameter.
    sequence = 3 * number + parameter
    match number:
        case 0 | 4:  # one factor of each product is zero, but for the middle one in set 4
            # The input and the weights read the same signs, and each keeps its value where the
            # other does not.
            negative = _sequence(3 * number, index) < 0
            values = np.where(negative == bool(parameter), _sequence(3 * number + 1, index), 0.0)
            if number == 0:
                return values
            middle = np.where(negative == bool(parameter), 0.5, -0.5)
            return np.where(terms == length // 2, middle, values * bound / math.sqrt(length))
        case 1:  # large exponents
            scale = (bound / math.sqrt(length + 1)) ** (2 if parameter == BIAS_PARAMETER else 1)
            signs = np.where(_sequence(sequence, 2 * index) < 0, -0.75, 0.75)
            return scale * (signs + 0.25 * _sequence(sequence, 2 * index + 1))
        case 2:  # a first term of 1, to which small terms are added
            return np.where(terms == 0, 1.0, _sequence(sequence, index) / math.sqrt(length))
        case 3:  # a large first term, then small terms whose magnitudes vary
            exponent = _sequence(sequence, 2 * index)
            small = np.exp(2 * exponent) * _sequence(sequence, 2 * index + 1)
            return np.where(terms == 0, np.where(exponent < 0, -16.0, 16.0), small)
    return bound / math.sqrt(length) * _sequence(sequence, index)  # set 5: both signs, wide range
