"""Executes atomic read-modify-write instructions, for all active invocations at once.

Each invocation is a lane of the numpy arrays. Lanes that share an address take their turns in lane
order, and each gets the value that the one before it left.

`pointers` lowers each SPIR-V atomic to a call of `atomic`. A *shadow* is the mask of the undefined
bits in a memory, and is kept up to date along with the data.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from tosa_backends.spirv.interpreter.memory import AccessSite, RunWithMemory
from tosa_backends.spirv.interpreter.scalar import as_signed
from tosa_backends.spirv.interpreter.values import Data, all_bits_in, any_lane

Combine = Callable[..., Data]


def _exchange(_: Data, new: Data) -> Data:
    return new


def _float_add(old: Data, operand: Data) -> Data:
    return old + operand


def _compare_exchange(old: Data, new: Data, comparator: Data) -> Data:
    return np.where(old == comparator, new, old)


COMBINE: dict[str, Combine] = {
    "OpAtomicStore": _exchange,
    "OpAtomicExchange": _exchange,
    "OpAtomicCompareExchange": _compare_exchange,
    **dict.fromkeys(["OpAtomicIAdd", "OpAtomicISub"], np.add),
    **dict.fromkeys(["OpAtomicIIncrement", "OpAtomicIDecrement"], np.add),
    "OpAtomicUMin": np.minimum,
    "OpAtomicUMax": np.maximum,
    "OpAtomicSMin": as_signed(np.minimum),
    "OpAtomicSMax": as_signed(np.maximum),
    "OpAtomicAnd": np.bitwise_and,
    "OpAtomicOr": np.bitwise_or,
    "OpAtomicXor": np.bitwise_xor,
    "OpAtomicFAddEXT": _float_add,
    "OpAtomicFMinEXT": np.fmin,
    "OpAtomicFMaxEXT": np.fmax,
}
"""For each opcode, the function from the old value and the operands to the new value.

A subtraction arrives with its operand negated, and an increment with an operand of 1.
"""

_NOT_ASSOCIATIVE = (_float_add, _compare_exchange)
"""The functions that must be applied one turn at a time, since a prefix scan would regroup them."""


class _Queues:
    """The active lanes, sorted so that those with the same address form a queue.

    `order` sorts the lanes. In that order, `turn` is a lane's position in its queue, and `last`
    marks the end of each queue.
    """

    def __init__(self, addresses: Data) -> None:
        self.order = addresses.argsort(kind="stable")
        self.addresses = addresses[self.order]
        changes = self.addresses[1:] != self.addresses[:-1]
        self.last = np.append(changes, True)
        places = np.arange(addresses.size)
        self.turn = places - np.maximum.accumulate(places * np.append(True, changes))

    def apply(self, combine: Combine, view: Data, *operands: Data) -> Data:
        """Update memory, and return what each lane found there.

        `view` is the memory, as an array that the addresses index. If three lanes add 1, 2 and 3 to
        a word that holds 10, they find 10, 11 and 13, and leave 16.
        """
        operands = tuple(operand[self.order] for operand in operands)
        found, turn = view[self.addresses], self.turn
        if combine in _NOT_ASSOCIATIVE:
            by_turn = turn.argsort(kind="stable")
            # Each round serves one lane from every queue, so its addresses are all different.
            for now in np.split(by_turn, np.bincount(turn).cumsum()[:-1]):
                found[now] = view[self.addresses[now]]
                view[self.addresses[now]] = combine(found[now], *(x[now] for x in operands))
        else:
            # A prefix scan within each queue, by doubling, combines the operands up to each turn.
            (total,), distance, longest = operands, 1, turn.max()
            while distance <= longest:
                both = combine(total[:-distance], total[distance:])
                total[distance:] = np.where(turn[distance:] >= distance, both, total[distance:])
                distance *= 2
            stored = combine(found, total)
            view[self.addresses[self.last]] = stored[self.last]
            found[1:] = np.where(turn[1:] > 0, stored[:-1], found[1:])
        result = np.empty_like(found)
        result[self.order] = found
        return result


def atomic(
    site: AccessSite,
    kind: str,
    combine: Combine,
    synchronize: Callable[..., None],
    run: RunWithMemory,
    address: Any,
    *values: Any,
    is_result_used: bool = True,
) -> Any:
    """Execute one atomic instruction, and return the value that each lane found in memory.

    `kind` is the kind of access, for race detection. `synchronize` applies the instruction's memory
    semantics. `values` are its operands.
    """
    memory, lanes = run.memories[site.variable], run.lanes
    address = run.require_defined(address, "an address")
    operands = [
        lanes.active_array(run.require_defined(value, memory.variable.name)) for value in values
    ]
    memory.check_bounds(run, site, kind, address)
    # The race detector is skipped if no instruction in the kernel can conflict with this one.
    if kind in memory.racy_kinds:
        memory.record(run, site, kind, address)
    synchronize(run, address)
    addresses = lanes.active_array(address).astype(np.intp, copy=False)
    view, shadow = memory.view(site), memory.shadow(site)
    if shadow is not None and not any_lane(shadow[addresses]):
        shadow = None
    # If nothing reads the old values, numpy can apply the updates without any queues.
    if not is_result_used and shadow is None and combine in (np.add, np.minimum, np.maximum):
        combine.at(view, addresses, operands[0])
        return None
    queues = _Queues(addresses)
    found = lanes.scatter(queues.apply(combine, view, *operands))
    if shadow is None:
        return found
    # In arithmetic, one undefined bit makes the whole value undefined.
    if combine not in (np.bitwise_and, np.bitwise_or, np.bitwise_xor, _exchange):
        shadow[addresses] = all_bits_in(shadow[addresses] != 0, found)
    # The shadow goes through the same queues as the data. Each lane clears the bits that it
    # defines, and gets back the undefined bits of the value that it found.
    bits = queues.apply(
        np.bitwise_and, shadow, _still_undefined(combine, operands[0], shadow.dtype)
    )
    return memory.taint_loaded(run, site, address, found, lanes.scatter(bits))


def _still_undefined(combine: Combine, operand: Data, dtype: np.dtype[Any]) -> Data:
    """Return the bits that stay undefined if they were: AND defines its zeros, and OR its ones."""
    if combine is np.bitwise_and:
        return operand
    if combine is np.bitwise_or:
        return ~operand
    return np.full(operand.size, 0 if combine is _exchange else ~dtype.type(0), dtype)
