"""Examples for the operators that take values and scales as two tensors; see `examples.py`."""

import math
from dataclasses import replace

from tosa_harness.tosa.examples import Example, Given, gathered_runs
from tosa_harness.tosa.microscaling import BLOCK_SIZE, SCALE_TYPE, scale_shape
from tosa_harness.tosa.types import Shape


def _values_shape(given: Given) -> Shape:
    """Return the shape of the values that the given tensor is, or that it has the scales of."""
    if given.dtype != SCALE_TYPE:
        return given.shape
    return (*given.shape[:-1], given.shape[-1] * BLOCK_SIZE)


def _pair(shape: Shape) -> list[Shape]:
    return [shape, scale_shape(shape)]


def values_with_scales(given: Given) -> Example:
    return Example(_pair(_values_shape(given)))


def product_of_blocks(given: Given) -> Example:
    """The other factor has three rows."""
    shape = _values_shape(given)
    own, other = _pair(shape), _pair((shape[0], 3, shape[2]))
    return Example(own + other if given.index < 2 else other + own)


def convolution_of_blocks(given: Given) -> Example:
    """A 2x2 kernel, or the given one, with a pixel of padding on each axis."""
    shape = _values_shape(given)
    input: Shape
    weight: Shape
    if given.index < 2:
        input, weight = shape, (3, 2, 2, shape[-1])
    elif given.index < 4:
        input, weight = (1, *shape[1:]), shape
    else:
        input, weight = (1, 2, 2, BLOCK_SIZE), (*shape, 2, 2, BLOCK_SIZE)
    return Example([*_pair(input), *_pair(weight), weight[:1], [1, 0, 0, 1], [1, 1], [1, 1]])


def regrouped_blocks(given: Given) -> Example:
    """Each block becomes a row."""
    shape = _values_shape(given)
    return Example([*_pair(shape), [math.prod(shape) // BLOCK_SIZE, BLOCK_SIZE]])


def gathered_blocks(given: Given) -> Example:
    """ROW_GATHER's example, with rows of whole blocks."""
    has_indices = given.index == 2
    shape = given.shape if has_indices else _values_shape(given)
    plain = gathered_runs(replace(given, index=int(has_indices), shape=shape))
    values, indices = plain.shapes
    values = (*values[:2], BLOCK_SIZE) if has_indices else tuple(values)
    return replace(plain, shapes=[*_pair(values), indices])
