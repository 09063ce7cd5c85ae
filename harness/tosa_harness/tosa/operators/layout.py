"""The records of the operators that only move elements: data layout, gathers and SCATTER.

Each decorated function is an operator's *record*: its body computes the operator in numpy, and the
decorator registers it with its types, shape rule and precision rule. Other code reaches it through
that registry. `tosa/record.py` explains the keywords, and `tosa/modes.py` the notation for types.
"""

import math

import numpy as np

from tosa_harness.tosa import examples
from tosa_harness.tosa.arguments import (
    ConstScalar,
    ConstShape,
    ConstSize,
    Rank2,
    Rank3,
    Ranked,
    TensorList,
)
from tosa_harness.tosa.data_constraints.tensor_ops import (
    distinct_indices,
    valid_indices,
    valid_runs,
)
from tosa_harness.tosa.microscaling import BLOCK_SIZE
from tosa_harness.tosa.modes import BLOCK_SCALED, FLOATS, FP8, INTEGERS, any_of, modes, same_type
from tosa_harness.tosa.precision import exact
from tosa_harness.tosa.record import Call, error_if, operator, require, require_within
from tosa_harness.tosa.shapes import check_at_least, check_axis
from tosa_harness.tosa.types import Shape, Tensor, TensorType
from tosa_harness.tosa.versions import DRAFT

_NUMBERS = (*INTEGERS, *FP8, *FLOATS, "i48@none")
_INDEXED = (*_NUMBERS, "bool@arm")
_MOVED = same_type("bool@both", *_NUMBERS).in_draft("i64")
_MOVED_IN_BLOCKS = _MOVED.in_draft(*BLOCK_SCALED)
_INDEXED_IN_DRAFT = (
    f"{any_of(*INTEGERS)},i32@PRO-FP",
    "bool,i32@both",
    f"{any_of('bool', *INTEGERS)},i64@both+EXT-INT64",
    f"{any_of('i64', *FP8, 'bf16')},i64",
    "f16|f32,i64@PRO-FP+EXT-INT64",
    f"{any_of(*BLOCK_SCALED)},i32|i64",
)
_CACHE_LINE = 64
_STRIP = 64
"""How many elements of each of its result's rows TRANSPOSE writes at once."""


def _per_dimension(call: Call, name: str, least: int, each: int = 1) -> list[int]:
    """Check that a shape operand has `each` values for every axis of the input, and list them."""
    values = call.arguments[name].tolist()
    wanted = each * call.input1.ndim
    error_if(len(values) != wanted, f"{name} has {len(values)} values, not {wanted}")
    check_at_least(name, values, least)
    return values


def _concat_shape(call: Call) -> Shape:
    error_if(not call.input1, "there is no input")
    first, axis = call.input1[0].shape, call.axis
    check_axis(axis, first)
    for shape in (tensor.shape for tensor in call.input1):
        error_if(
            len(shape) != len(first)
            or shape[:axis] + shape[axis + 1 :] != first[:axis] + first[axis + 1 :],
            f"the shapes {list(first)} and {list(shape)} differ outside axis {axis}",
        )
    return (*first[:axis], sum(tensor.shape[axis] for tensor in call.input1), *first[axis + 1 :])


@operator(
    modes=same_type("bool@both", "i8", "i16@EXT-INT16", "i32", *FP8, *FLOATS, "i48@none").in_draft(
        "i64", *BLOCK_SCALED
    ),
    shape=_concat_shape,
    precision=exact,
    only_moves=True,
)
def concat(input1: TensorList, *, axis: int) -> Tensor:
    return np.concatenate(input1, axis)


def _pad_shape(call: Call) -> Shape:
    padding = _per_dimension(call, "padding", 0, each=2)
    return tuple(map(sum, zip(padding[::2], call.input1.shape, padding[1::2], strict=True)))


@operator(
    modes=_MOVED,
    shape=_pad_shape,
    precision=exact,
    only_moves=True,
    example=examples.padded_unevenly,
)
def pad(input1: Ranked, padding: ConstShape, pad_const: ConstScalar) -> Tensor:
    output = np.full(padding[::2] + input1.shape + padding[1::2], pad_const[0], input1.dtype)
    output[tuple(map(slice, padding[::2], padding[::2] + input1.shape))] = input1
    return output


def reshaped(call: Call) -> Shape:
    """The result has the first operand's elements, and the sizes in the last operand."""
    input, shape = call.operands[0], tuple(call.operands[-1].tolist())
    error_if(
        math.prod(shape) != input.size,
        f"the shapes {list(input.shape)} and {list(shape)} differ in size",
    )
    return shape


def _flat_shape(input1: TensorType, shape: Tensor) -> Tensor:
    """Mend RESHAPE's `shape` after its input has been changed, as when a failing graph is shrunk.

    A shape that still fits is kept. Otherwise all elements go along its last axis.
    """
    return (
        shape if shape.prod() == input1.size else np.array([*[1] * (len(shape) - 1), input1.size])
    )


def _size_that_remains(input1: TensorType, shape: Tensor) -> Tensor:
    """Replace one -1 by the size that gives the shape as many elements as the input."""
    others = -int(shape.prod())  # with one -1 among the sizes, this is the product of the rest
    if others <= 0 or (shape == -1).sum() != 1:
        return shape
    return np.where(shape == -1, input1.size // others, shape)


@operator(
    modes=_MOVED_IN_BLOCKS,
    shape=reshaped,
    precision=exact,
    only_moves=True,
    refit_shape=_flat_shape,
    inferred_sizes=_size_that_remains,
    example=examples.regrouped,
)
def reshape(input1: Tensor, shape: ConstShape) -> Tensor:
    return input1.reshape(shape)


def _reverse_shape(call: Call) -> Shape:
    check_axis(call.axis, call.input1.shape)
    return call.input1.shape


@operator(modes=_MOVED_IN_BLOCKS, shape=_reverse_shape, precision=exact, only_moves=True)
def reverse(input1: Ranked, *, axis: int) -> Tensor:
    return np.flip(input1, axis)


def _slice_shape(call: Call) -> Shape:
    start, size = _per_dimension(call, "start", 0), _per_dimension(call, "size", 1)
    along = zip(start, size, call.input1.shape, strict=True)
    outside = any(first + count > whole for first, count, whole in along)
    error_if(outside, f"{start} + {size} leaves the input")
    splits_a_block = call.types.output.is_block_scaled and start[-1] % BLOCK_SIZE
    error_if(splits_a_block, f"the start {start} lies inside a block")
    return tuple(size)


def _sizes_to_the_end(input1: TensorType, start: Tensor, size: Tensor) -> Tensor:
    """Replace each -1 by the size that reaches from the start to the end of its axis."""
    if not start.shape == size.shape == (len(input1.shape),):
        return size
    return np.where(size == -1, input1.shape - start, size)


@operator(
    modes=_MOVED_IN_BLOCKS,
    shape=_slice_shape,
    precision=exact,
    only_moves=True,
    inferred_sizes=_sizes_to_the_end,
    example=examples.without_the_first,
)
def slice_(input1: Ranked, start: ConstShape, size: ConstShape) -> Tensor:
    return input1[tuple(map(slice, start, start + size))]


def _tile_shape(call: Call) -> Shape:
    multiples = _per_dimension(call, "multiples", 1)
    return tuple(size * times for size, times in zip(call.input1.shape, multiples, strict=True))


@operator(
    modes=_MOVED_IN_BLOCKS,
    shape=_tile_shape,
    precision=exact,
    only_moves=True,
    example=examples.tiled_twice,
)
def tile(input1: Ranked, multiples: ConstShape) -> Tensor:
    return np.tile(input1, multiples.tolist())


def _transpose_shape(call: Call) -> Shape:
    error_if(
        sorted(call.perms) != list(range(call.input1.ndim)),
        f"perms {list(call.perms)} is no permutation of {call.input1.ndim} dimensions",
    )
    moves_blocks = call.types.output.is_block_scaled and call.perms[-1] != call.input1.ndim - 1
    error_if(moves_blocks, f"perms {list(call.perms)} moves the axis that holds the blocks")
    return tuple(call.input1.shape[axis] for axis in call.perms)


@operator(
    modes=_MOVED_IN_BLOCKS,
    shape=_transpose_shape,
    precision=exact,
    only_moves=True,
    example=examples.rotated_axes,
)
def transpose(input1: Ranked, *, perms: tuple[int, ...]) -> Tensor:
    moved = input1.transpose(perms)
    # If the last axis stays or is short, the view is quick to read. Otherwise it is copied in
    # strips, for speed.
    if perms[-1] == input1.ndim - 1 or moved.shape[-1] < 8 or moved.size < _STRIP**2:
        return moved
    output = np.empty(moved.shape, moved.dtype)
    source = np.moveaxis(input1, perms[-1], 0)
    rows = min(_STRIP, len(source))
    # Rows whose distance is a power of two would evict each other from the cache, so a strip is
    # first copied to rows that are a cache line longer.
    spaced = np.empty((rows, source[0].size + _CACHE_LINE // source.itemsize), source.dtype)
    staged = spaced[:, : source[0].size].reshape(rows, *source.shape[1:])
    for start in range(0, len(source), rows):
        strip = source[start : start + rows]
        staged[: len(strip)] = strip
        turned = np.moveaxis(staged[: len(strip)], 0, perms[-1]).transpose(perms)
        output[..., start : start + rows] = turned
    return output


def _indexed_shape(call: Call) -> Shape:
    batches, _, channels = call.operands[0].shape
    error_if(call.indices.shape[0] != batches, "the values and the indices differ in batch size")
    return (batches, call.indices.shape[1], channels)


def _rows(values: Tensor, indices: Tensor) -> tuple[Tensor, Tensor]:
    """Return the numpy index of the rows of `values` that `indices` names, batch by batch."""
    require_within(indices, 0, values.shape[1] - 1, "an index is outside the values")
    return np.arange(len(values))[:, None], indices


@operator(
    modes=modes("T, i32 -> T", *_INDEXED).in_draft(*_INDEXED_IN_DRAFT, signature="T, index -> T"),
    shape=_indexed_shape,
    precision=exact.propagating("indexed"),
    only_moves=True,
    data_constraints=valid_indices,
    example=examples.gathered_rows,
)
def gather(values: Rank3, indices: Rank2) -> Tensor:
    return values[_rows(values, indices)]


def row_gather_shape(call: Call) -> Shape:
    check_at_least("row_count", row_count := call.row_count.tolist(), 1)
    batches, indices, channels = _indexed_shape(call)
    return (batches, indices * row_count[0], channels)


@operator(
    since=DRAFT,
    modes=modes(
        "T, index, i32 -> T",
        "bool|i8|i32|i64,i32|i64@both+DEDUCE-EXT",
        "i16,i32|i64@both+EXT-INT16+DEDUCE-EXT",
        "f16|f32,i32|i64@PRO-FP+DEDUCE-EXT",
        f"{any_of(*FP8, 'bf16', *BLOCK_SCALED)},i32|i64",
    ),
    shape=row_gather_shape,
    precision=exact.propagating("indexed"),
    only_moves=True,
    data_constraints=valid_runs,
    example=examples.gathered_runs,
)
def row_gather(values: Rank3, indices: Rank2, row_count: ConstSize) -> Tensor:
    count = int(row_count[0])
    require_within(indices, 0, values.shape[1] - count, "a run of rows leaves the values")
    return gather(values, (indices[..., None] + np.arange(count)).reshape(len(values), -1))


def _scatter_shape(call: Call) -> Shape:
    wanted = _indexed_shape(call)
    error_if(call.input.shape != wanted, f"input is {list(call.input.shape)}, not {list(wanted)}")
    return call.values_in.shape


@operator(
    modes=modes("T, i32, T -> T", *_INDEXED).in_draft(
        *_INDEXED_IN_DRAFT, signature="T, index, T -> T"
    ),
    shape=_scatter_shape,
    precision=exact.propagating("indexed"),
    results=("values_out",),
    only_moves=True,
    may_trap=True,
    data_constraints=distinct_indices,
    example=examples.scattered_rows,
)
def scatter(values_in: Rank3, indices: Rank2, input: Rank3) -> Tensor:
    rows = _rows(values_in, indices)
    positions = np.arange(indices.shape[1])
    # Where an index is repeated, only its last position is left in `last_writer`.
    last_writer = np.empty(values_in.shape[:2], np.intp)
    last_writer[rows] = positions
    require(last_writer[rows] == positions, "an index is repeated")
    values_out = values_in.copy()
    values_out[rows] = input
    return values_out
