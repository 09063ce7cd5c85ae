"""Subgroup instructions. A subgroup is consecutive invocations of a workgroup, and the last may
be short."""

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
    all_bits,
    at,
    bits_of,
    data_of,
    origins_of,
    select,
)
from tosa_backends.spirv.module import Operand
from tosa_backends.spirv.types import Constant, Type
from tosa_harness import Unsupported

_WORD = UNSIGNED[4]


def _table(run: Run, data: Data, fill: Any, size: int) -> Data:
    """Lay lanes out with a row for each cluster of `size`, and `fill` where none is active."""
    if run.lanes.mask is not None:
        data = select(run.lanes.mask, data, fill)
    table = np.full((run.groups, -(-run.group_size // size) * size), fill)
    table[:, : run.group_size] = data.reshape(run.groups, -1) if data.ndim else data
    return table.reshape(-1, size)


def _lanes(run: Run, table: Data, size: int) -> Data:
    """Undo `_table`, for a table with one column or all of them."""
    rows = np.broadcast_to(table, (len(table), size)).reshape(run.groups, -1)
    return rows[:, : run.group_size].ravel()


def _own_id(run: Run) -> Data:
    return (local_index(run) % run.launch.subgroup_size).astype(np.int64)


def _fold(
    run: Run, combine: Callable[..., Data], identity: Any, mode: str, size: int, data: Data
) -> Data:
    table = _table(run, data, identity, size)
    for column in range(1, size):
        table[:, column] = combine(table[:, column - 1], table[:, column])
    if mode == "ExclusiveScan":
        table = np.column_stack([np.full(len(table), identity), table[:, :-1]])
    return _lanes(run, table if mode.endswith("Scan") else table[:, -1:], size)


def _reduce(
    combine: Callable[..., Data], identity: Any, mode: str, cluster: int, run: Run, value: Any
) -> Any:
    size = cluster or run.launch.subgroup_size
    if size > run.launch.subgroup_size:
        raise Fault(int(run.lanes.index[0]), f"a cluster of {size} is larger than the subgroup")
    result = _fold(run, combine, identity, mode, size, data_of(value))
    if value.__class__ is not Tainted:
        return result
    spoilt = _fold(run, operator.or_, np.False_, mode, size, value.bits != 0)
    return run.taint(result, all_bits(spoilt, result), value.origins)


def _first_active(run: Run) -> Data:
    size = run.launch.subgroup_size
    return _lanes(run, _table(run, np.True_, np.False_, size).argmax(axis=1)[:, None], size)


def _exchange(source: Callable[..., Data], run: Run, value: Any, *operands: Any) -> Any:
    """Read a value from the invocation whose id in the subgroup `source` gives."""
    own, size = _own_id(run), run.launch.subgroup_size
    numbers = (run.defined(operand, "an invocation's id").astype(np.int64) for operand in operands)
    wanted = source(run, own, *numbers)
    there = (wanted >= 0) & (wanted < size) & (local_index(run) - own + wanted < run.group_size)
    lanes = np.arange(run.size) + (wanted - own) * there
    if run.lanes.mask is not None:
        there &= run.lanes.mask[lanes]
    data, bits = (x[lanes] if x.ndim else x for x in (data_of(value), bits_of(value)))
    absent = Origin(
        ~there, lambda lane: f"invocation {at(wanted, lane)} of the subgroup is inactive"
    )
    return run.taint(data, bits | all_bits(~there, data), (absent, *origins_of(value)))


def _uniform(run: Run, own: Data, number: Data) -> Data:
    if number.ndim:
        firsts = np.arange(run.size) - own + _first_active(run)
        if (lane := run.lanes.first(number != number[firsts])) is not None:
            raise Fault(lane, "an operand that must be uniform differs within the subgroup")
    return number


def _rotate(run: Run, own: Data, delta: Data, cluster: Data = None) -> Data:
    span = (run.launch.subgroup_size if cluster is None else cluster) - 1
    return (own + _uniform(run, own, delta)) & span | own & ~span


_SOURCES: dict[str, Callable[..., Data]] = {
    "Broadcast": _uniform,
    "BroadcastFirst": lambda run, own: _first_active(run),
    "Shuffle": lambda run, own, id_: id_,
    "ShuffleXor": lambda run, own, mask: own ^ mask,
    "ShuffleUp": lambda run, own, delta: own - delta,
    "ShuffleDown": lambda run, own, delta: own + delta,
    "QuadBroadcast": lambda run, own, index: select(index < 4, (own & ~3) + index, np.int64(-1)),
    "QuadSwap": lambda run, own, direction: own ^ direction + 1,
    "RotateKHR": _rotate,
}


def _identity(name: str, dtype: np.dtype[Any]) -> Any:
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
    same = [code.apply(CORE["OpIEqual"], pair, BOOLEAN) for pair in pairs]
    return [_combine(code, "LogicalAnd", code.reduce(CORE["OpLogicalAnd"], same))]


def _mask(code: Emitter, name: str) -> Registers:
    compute = BUILT_INS[f"Subgroup{name}Mask"][1]
    return [code.call(partial(lambda i, run: compute(run, i), i), (), _WORD) for i in range(4)]


def _ballot(code: Emitter, _: Type, predicate: Operand) -> Registers:
    inputs, zero = code.read(predicate), code.constant(_WORD, 0)
    votes = (code.apply(CORE["OpSelect"], [*inputs, own, zero], _WORD) for own in _mask(code, "Eq"))
    return [_combine(code, "BitwiseOr", vote) for vote in votes]


def _flags(run: Run, words: tuple[Any, ...]) -> Data:
    """Unpack a ballot to a row for each lane, with a column for each invocation of a subgroup."""
    columns = [np.broadcast_to(run.defined(word, "a ballot"), run.size) for word in words]
    flags = np.unpackbits(np.column_stack(columns).view(np.uint8), axis=1, bitorder="little")
    return flags[:, : run.launch.subgroup_size].astype(bool)


def _query(name: str, mode: str, dtype: Any, run: Run, *operands: Any) -> Any:
    flags, own = _flags(run, operands[:4]), _own_id(run)
    size, missing = flags.shape[1], np.False_
    if name == "BallotBitCount":
        ends = {"InclusiveScan": own + 1, "ExclusiveScan": own}.get(mode, np.full(1, size))
        result = (flags & (np.arange(size) < ends[:, None])).sum(axis=1)
    elif name.startswith("BallotFind"):
        lowest = name.endswith("LSB")
        result = flags.argmax(axis=1) if lowest else size - 1 - flags[:, ::-1].argmax(axis=1)
        missing = ~flags.any(axis=1)
    else:
        index = run.defined(operands[4], "a ballot") if operands[4:] else own
        result, missing = flags[np.arange(run.size), np.minimum(index, size - 1)], index >= size
    result, origin = result.astype(dtype), Origin(missing, lambda _: "the ballot has no such bit")
    return run.taint(result, all_bits(missing, result), (origin,))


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
        code.call(lambda run: _first_active(run) == _own_id(run), (), BOOLEAN)
    ],
    "All": lambda code, _, value: [_combine(code, "LogicalAnd", *code.read(value))],
    "Any": lambda code, _, value: [_combine(code, "LogicalOr", *code.read(value))],
    "AllEqual": _all_equal,
    "Ballot": _ballot,
}
SUBGROUP_OPERATIONS = {f"OpGroupNonUniform{name}": lower for name, lower in _LOWERINGS.items()}
"""Each takes the emitter, the result's type, and the operands after the scope."""
