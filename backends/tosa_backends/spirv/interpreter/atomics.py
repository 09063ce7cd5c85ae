"""Atomic instructions. Lanes that share an address take their turns in order."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tosa_backends.spirv.interpreter.memory import RunWithMemory, Site
from tosa_backends.spirv.interpreter.scalar import as_signed
from tosa_backends.spirv.interpreter.values import Data, all_bits, anywhere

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
_NOT_ASSOCIATIVE = (_float_add, _compare_exchange)


class _Queues:
    """The active lanes, sorted into a queue for each address."""

    def __init__(self, addresses: Data) -> None:
        self.order = addresses.argsort(kind="stable")
        self.addresses = addresses[self.order]
        changes = self.addresses[1:] != self.addresses[:-1]
        self.last = np.append(changes, True)
        places = np.arange(addresses.size)
        self.turn = places - np.maximum.accumulate(places * np.append(True, changes))

    def apply(self, combine: Combine, view: Data, *operands: Data) -> Data:
        """Update memory, and return what each lane found there."""
        operands = tuple(operand[self.order] for operand in operands)
        found, turn = view[self.addresses], self.turn
        if combine in _NOT_ASSOCIATIVE:
            by_turn = turn.argsort(kind="stable")
            for now in np.split(by_turn, np.bincount(turn).cumsum()[:-1]):
                found[now] = view[self.addresses[now]]
                view[self.addresses[now]] = combine(found[now], *(x[now] for x in operands))
        else:
            (total,), reach, longest = operands, 1, turn.max()
            while reach <= longest:
                both = combine(total[:-reach], total[reach:])
                total[reach:] = np.where(turn[reach:] >= reach, both, total[reach:])
                reach *= 2
            left = combine(found, total)
            view[self.addresses[self.last]] = left[self.last]
            found[1:] = np.where(turn[1:] > 0, left[:-1], found[1:])
        result = np.empty_like(found)
        result[self.order] = found
        return result


def atomic(
    site: Site,
    kind: str,
    combine: Combine,
    synchronize: Callable[..., None],
    used: bool,
    run: RunWithMemory,
    address: Any,
    *values: Any,
) -> Any:
    memory, lanes = run.memories[site.variable], run.lanes
    address = run.defined(address, "an address")
    operands = [lanes.spread(run.defined(value, memory.variable.name)) for value in values]
    memory.check_bounds(run, site, kind, address)
    if kind in memory.watched:
        memory.record(run, site, kind, address)
    synchronize(run, address)
    addresses = lanes.spread(address).astype(np.intp, copy=False)
    view, shadow = memory.view(site), memory.shadow(site)
    if shadow is not None and not anywhere(shadow[addresses]):
        shadow = None
    if not used and shadow is None and combine in (np.add, np.minimum, np.maximum):
        combine.at(view, addresses, operands[0])
        return None
    queues = _Queues(addresses)
    found = lanes.place(queues.apply(combine, view, *operands))
    if shadow is None:
        return found
    if combine not in (np.bitwise_and, np.bitwise_or, np.bitwise_xor, _exchange):
        shadow[addresses] = all_bits(shadow[addresses] != 0, found)
    bits = queues.apply(
        np.bitwise_and, shadow, _still_undefined(combine, operands[0], shadow.dtype)
    )
    return memory.unwritten(run, site, address, found, lanes.place(bits))


def _still_undefined(combine: Combine, operand: Data, dtype: np.dtype[Any]) -> Data:
    """Return the bits that stay undefined if they were: AND defines its zeros, and OR its ones."""
    if combine is np.bitwise_and:
        return operand
    if combine is np.bitwise_or:
        return ~operand
    return np.full(operand.size, 0 if combine is _exchange else ~dtype.type(0), dtype)
