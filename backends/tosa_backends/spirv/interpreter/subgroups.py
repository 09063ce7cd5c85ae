"""Lowers and executes the OpGroupNonUniform instructions: reductions, scans, shuffles and ballots.

A subgroup is a series of consecutive invocations of a workgroup, and the last one may be short.
Each invocation is a *lane* of the numpy arrays, so these operations reshape the lanes into a table
with a row for each subgroup. A function that takes an `Emitter` lowers an instruction to the
interpreter's register code, and one that takes a `Run`, a batch of workgroups, is called when that
code executes.

A *cluster* is the part of a subgroup over which a reduction works, and a cluster size of 0 means
all of it. A *ballot* is four 32-bit words, with one bit for each invocation of a subgroup.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.interpreter.code import Emitter, Registers
from tosa_backends.spirv.interpreter.glsl import GLSL
from tosa_backends.spirv.interpreter.run import BUILT_INS, Fault, Run, local_index
from tosa_backends.spirv.interpreter.scalar import CORE
from tosa_backends.spirv.interpreter.values import (
    BOOLEAN,
    UNSIGNED,
    Data,
    Origin,
    Tainted,
    all_bits_in,
    data_of,
    lane_of,
    origins_of,
    select,
    undefined_bits_of,
)
from tosa_backends.spirv.module import Operand
from tosa_backends.spirv.types import Constant, Type
from tosa_harness import Unsupported

_WORD = UNSIGNED[4]


def _to_rows(run: Run, data: Data, fill: Any, size: int) -> Data:
    """Reshape a value to a row for each cluster of `size` lanes, with `fill` in inactive lanes."""
    if run.lanes.mask is not None:
        data = select(run.lanes.mask, data, fill)
    table = np.full((run.groups, -(-run.group_size // size) * size), fill)
    table[:, : run.group_size] = data.reshape(run.groups, -1) if data.ndim else data
    return table.reshape(-1, size)


def _from_rows(run: Run, table: Data, size: int) -> Data:
    """Undo `_to_rows`. A table of one column gives its value to every lane of the row."""
    rows = np.broadcast_to(table, (len(table), size)).reshape(run.groups, -1)
    return rows[:, : run.group_size].ravel()


def _id_in_subgroup(run: Run) -> Data:
    return (local_index(run) % run.launch.subgroup_size).astype(np.int64)


def _fold(
    run: Run, combine: Callable[..., Data], identity: Any, mode: str, size: int, data: Data
) -> Data:
    """Reduce or scan within each cluster.

    `mode` is SPIR-V's group operation, such as InclusiveScan.
    """
    table = _to_rows(run, data, identity, size)
    for column in range(1, size):
        table[:, column] = combine(table[:, column - 1], table[:, column])
    if mode == "ExclusiveScan":
        table = np.column_stack([np.full(len(table), identity), table[:, :-1]])
    return _from_rows(run, table if mode.endswith("Scan") else table[:, -1:], size)


def _reduce(
    combine: Callable[..., Data], identity: Any, mode: str, cluster: int, run: Run, value: Any
) -> Any:
    """Apply `_fold`, and make a result undefined if any value that went into it was."""
    size = cluster or run.launch.subgroup_size
    if size > run.launch.subgroup_size:
        raise Fault(int(run.lanes.index[0]), f"a cluster of {size} is larger than the subgroup")
    result = _fold(run, combine, identity, mode, size, data_of(value))
    if value.__class__ is not Tainted:
        return result
    is_undefined = _fold(run, operator.or_, np.False_, mode, size, value.undefined_bits != 0)
    return run.taint(result, all_bits_in(is_undefined, result), value.origins)


def _first_active(run: Run) -> Data:
    """Return, for each lane, the id of the first active invocation of its subgroup."""
    size = run.launch.subgroup_size
    return _from_rows(run, _to_rows(run, np.True_, np.False_, size).argmax(axis=1)[:, None], size)


def _exchange(source: Callable[..., Data], run: Run, value: Any, *operands: Any) -> Any:
    """Give each lane the value of the invocation whose id in the subgroup `source` computes.

    The result is undefined where that invocation is inactive or does not exist.
    """
    own_id, size = _id_in_subgroup(run), run.launch.subgroup_size
    numbers = (
        run.require_defined(operand, "an invocation's id").astype(np.int64) for operand in operands
    )
    wanted = source(run, own_id, *numbers)
    # The last test is for the workgroup's last subgroup, which may be short.
    is_present = (
        (wanted >= 0) & (wanted < size) & (local_index(run) - own_id + wanted < run.group_size)
    )
    # A lane whose source does not exist reads itself, to keep the index in range.
    lanes = np.arange(run.size) + (wanted - own_id) * is_present
    if run.lanes.mask is not None:
        is_present &= run.lanes.mask[lanes]
    data, bits = (x[lanes] if x.ndim else x for x in (data_of(value), undefined_bits_of(value)))
    absent = Origin(
        ~is_present, lambda lane: f"invocation {lane_of(wanted, lane)} of the subgroup is inactive"
    )
    return run.taint(data, bits | all_bits_in(~is_present, data), (absent, *origins_of(value)))


def _require_uniform(run: Run, own_id: Data, number: Data) -> Data:
    """Return `number`, after checking that the active lanes of each subgroup agree on it."""
    if number.ndim:
        firsts = np.arange(run.size) - own_id + _first_active(run)
        if (lane := run.lanes.first(number != number[firsts])) is not None:
            raise Fault(lane, "an operand that must be uniform differs within the subgroup")
    return number


def _rotate(run: Run, own_id: Data, delta: Data, cluster: Data = None) -> Data:
    """Return the id that each lane reads in a rotation, which wraps around within its cluster."""
    span = (run.launch.subgroup_size if cluster is None else cluster) - 1
    return (own_id + _require_uniform(run, own_id, delta)) & span | own_id & ~span


_SOURCES: dict[str, Callable[..., Data]] = {
    "Broadcast": _require_uniform,
    "BroadcastFirst": lambda run, own_id: _first_active(run),
    "Shuffle": lambda run, own_id, id_: id_,
    "ShuffleXor": lambda run, own_id, mask: own_id ^ mask,
    "ShuffleUp": lambda run, own_id, delta: own_id - delta,
    "ShuffleDown": lambda run, own_id, delta: own_id + delta,
    # A quad is four neighbouring lanes. An index beyond it gives -1, which no invocation has.
    "QuadBroadcast": lambda run, own_id, index: select(
        index < 4, (own_id & ~3) + index, np.int64(-1)
    ),
    # The directions 0, 1 and 2 are horizontal, vertical and diagonal.
    "QuadSwap": lambda run, own_id, direction: own_id ^ direction + 1,
    "RotateKHR": _rotate,
}
"""For each kind of shuffle: from a lane's own id and the operands to the id that it reads."""


def _identity(name: str, dtype: np.dtype[Any]) -> Any:
    """Return the value that leaves a reduction unchanged, which stands in for inactive lanes."""
    ones = (1 << 8 * dtype.itemsize) - 1
    numbers = {"IMul": 1, "FMul": 1, "FMin": np.inf, "FMax": -np.inf, "UMin": ones}
    numbers |= {"SMin": ones >> 1, "SMax": ones // 2 + 1, "BitwiseAnd": ones, "LogicalAnd": 1}
    return dtype.type(numbers.get(name, 0))


_COMBINE: dict[str, Callable[..., Data]] = {
    **{name: CORE[f"Op{name}"].compute for name in ("IAdd", "FAdd", "IMul", "FMul")},
    **{k + end: GLSL[f"GLSL.{k}{end}"].compute for k in "SU" for end in ("Min", "Max")},
    **{"FMin": np.fmin, "FMax": np.fmax},
    **{k + "And": operator.and_ for k in ("Bitwise", "Logical")},
    **{k + "Or": operator.or_ for k in ("Bitwise", "Logical")},
    **{k + "Xor": operator.xor for k in ("Bitwise", "Logical")},
}


def _combine(
    code: Emitter, name: str, register: int, mode: str = "Reduce", cluster: int = 0
) -> int:
    dtype = code.dtypes[register]
    function = partial(_reduce, _COMBINE[name], _identity(name, dtype), mode, cluster)
    return code.call(function, [register], dtype)


def _arithmetic(
    name: str, code: Emitter, _: Type, mode: str, value: Operand, *cluster: Constant
) -> Registers:
    if mode not in ("Reduce", "InclusiveScan", "ExclusiveScan", "ClusteredReduce"):
        raise Unsupported(f"the group operation {mode} is not supported")
    size = cluster[0].number if cluster and mode == "ClusteredReduce" else 0
    if mode == "ClusteredReduce" and (size < 1 or size.bit_count() != 1):
        raise InvalidModule(f"{code.instruction}: the cluster's size must be a power of two")
    return [_combine(code, name, register, mode, size) for register in code.read(value)]


def _shuffle(name: str, code: Emitter, _: Type, value: Operand, *operands: Operand) -> Registers:
    numbers, function = [code.read(x)[0] for x in operands], partial(_exchange, _SOURCES[name])
    return [code.call(function, [part, *numbers], code.dtypes[part]) for part in code.read(value)]


def _all_equal(code: Emitter, type_: Type, value: Operand) -> Registers:
    pairs = zip(code.read(value), _shuffle("BroadcastFirst", code, type_, value), strict=True)
    # The rule for OpIEqual is numpy's `==`, which serves floats and bools too.
    same = [code.apply(CORE["OpIEqual"], pair, BOOLEAN) for pair in pairs]
    return [_combine(code, "LogicalAnd", code.reduce(CORE["OpLogicalAnd"], same))]


def _mask(code: Emitter, name: str) -> Registers:
    """Return the registers of the four words of a built-in such as SubgroupEqMask."""
    compute = BUILT_INS[f"Subgroup{name}Mask"][1]
    return [code.call(partial(lambda i, run: compute(run, i), i), (), _WORD) for i in range(4)]


def _ballot(code: Emitter, _: Type, predicate: Operand) -> Registers:
    inputs, zero = code.read(predicate), code.constant(_WORD, 0)
    votes = (
        code.apply(CORE["OpSelect"], [*inputs, own_id, zero], _WORD) for own_id in _mask(code, "Eq")
    )
    return [_combine(code, "BitwiseOr", vote) for vote in votes]


def _ballot_bits(run: Run, words: tuple[Any, ...]) -> Data:
    """Unpack a ballot to a row for each lane, with a column for each invocation of a subgroup."""
    columns = [np.broadcast_to(run.require_defined(word, "a ballot"), run.size) for word in words]
    flags = np.unpackbits(np.column_stack(columns).view(np.uint8), axis=1, bitorder="little")
    return flags[:, : run.launch.subgroup_size].astype(bool)


def _query(name: str, mode: str, dtype: Any, run: Run, *operands: Any) -> Any:
    """Execute one of `_QUERIES`. The first four operands are the words of a ballot."""
    flags, own_id = _ballot_bits(run, operands[:4]), _id_in_subgroup(run)
    size, missing = flags.shape[1], np.False_
    if name == "BallotBitCount":
        ends = {"InclusiveScan": own_id + 1, "ExclusiveScan": own_id}.get(mode, np.full(1, size))
        result = (flags & (np.arange(size) < ends[:, None])).sum(axis=1)
    elif name.startswith("BallotFind"):
        lowest = name.endswith("LSB")
        result = flags.argmax(axis=1) if lowest else size - 1 - flags[:, ::-1].argmax(axis=1)
        missing = ~flags.any(axis=1)
    else:
        # BallotBitExtract names a bit, and InverseBallot reads the invocation's own.
        index = run.require_defined(operands[4], "a ballot") if operands[4:] else own_id
        result, missing = flags[np.arange(run.size), np.minimum(index, size - 1)], index >= size
    result, origin = result.astype(dtype), Origin(missing, lambda _: "the ballot has no such bit")
    return run.taint(result, all_bits_in(missing, result), (origin,))


def _ballot_query(name: str, code: Emitter, type_: Type, *operands: Any) -> Registers:
    mode = operands[0] if isinstance(operands[0], str) else ""
    inputs = [register for operand in operands[bool(mode) :] for register in code.read(operand)]
    (dtype,) = code.dtypes_of(type_)
    return [code.call(partial(_query, name, mode, dtype), inputs, dtype)]


_QUERIES = ("InverseBallot", "BallotBitExtract", "BallotBitCount", "BallotFindLSB", "BallotFindMSB")
_LOWERINGS: dict[str, Callable[..., Registers]] = {
    **{name: partial(_arithmetic, name) for name in _COMBINE},
    **{name: partial(_shuffle, name) for name in _SOURCES},
    **{name: partial(_ballot_query, name) for name in _QUERIES},
    "Elect": lambda code, _: [
        code.call(lambda run: _first_active(run) == _id_in_subgroup(run), (), BOOLEAN)
    ],
    "All": lambda code, _, value: [_combine(code, "LogicalAnd", *code.read(value))],
    "Any": lambda code, _, value: [_combine(code, "LogicalOr", *code.read(value))],
    "AllEqual": _all_equal,
    "Ballot": _ballot,
}
SUBGROUP_OPERATIONS = {f"OpGroupNonUniform{name}": lower for name, lower in _LOWERINGS.items()}
"""The function that lowers each opcode.

It takes the emitter, the result's type and the operands after the scope, and returns registers.
"""
