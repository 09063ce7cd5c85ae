"""The interpreter's own code: scalar operations on registers, with every call inlined."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from tosa_backends.spirv.interpreter.rules import Hazard, Rule, evaluate
from tosa_backends.spirv.interpreter.values import UNSIGNED, Tainted, dtypes_of, undefined
from tosa_backends.spirv.layout import scalar_count
from tosa_backends.spirv.module import Instruction, Operand, Value
from tosa_backends.spirv.types import Constant, Type
from tosa_harness import Unsupported

MAX_REGISTERS = 500_000
_EFFECT_COST, _ATOMIC_COST, _SUBGROUP_COST = 5, 20, 50
Registers = Sequence[int]


class Move(NamedTuple):
    out: int
    source: int
    part: int | None = None
    """Which of a tuple of results to take."""


class Call(NamedTuple):
    """Sets `out` to `checked(run, *inputs)`, or while no input is tainted, to `quick(*inputs)`."""

    out: int
    inputs: Registers
    checked: Callable[..., Any]
    instruction: Instruction
    quick: Callable[..., Any] | None = None
    if_unused: Callable[..., Any] | None = None
    """What must still be done when nothing reads `out`."""
    cost: int = 1
    """In steps. Slow operations count for more, so that any endless loop ends about as soon."""


class Branch(NamedTuple):
    condition: int
    then: list[Node]
    otherwise: list[Node]
    instruction: Instruction


class Repeat(NamedTuple):
    """Runs its body until every lane has left by an `Exit`."""

    body: list[Node]
    instruction: Instruction


@dataclass(eq=False)
class Region:
    """Lanes that exit it wait at its end for the others."""

    body: list[Node] = field(default_factory=list)
    exits: int = 0


class Exit(NamedTuple):
    region: Region


Node = Move | Call | Branch | Repeat | Region | Exit


class Emitter:
    """Appends operations to `body`, and knows which registers hold each SPIR-V value."""

    encode_pointer: Callable[[Value], Registers]
    """Pointers have no registers until they are used as data."""

    def __init__(self, instruction: Instruction) -> None:
        self.instruction = instruction
        self.body: list[Node] = []
        self.initial: list[Any] = []
        """Each register's contents at the start: a constant, or None."""
        self.dtypes: list[Any] = []
        self.values: dict[Value, Registers] = {}
        self._constants: dict[Any, Any] = {}
        self._spent = 0

    def spend(self, amount: int) -> None:
        self._spent += amount
        if self._spent > MAX_REGISTERS:
            raise Unsupported(
                f"with its calls inlined, the module has over {MAX_REGISTERS} scalar operations"
            )

    def register(self, dtype: Any = None, contents: Any = None) -> int:
        self.spend(1)
        self.initial.append(contents)
        self.dtypes.append(dtype)
        return len(self.initial) - 1

    def registers(self, type_: Type) -> list[int]:
        return [self.register(dtype) for dtype in self.dtypes_of(type_)]

    def dtypes_of(self, type_: Type) -> Sequence[np.dtype[Any]]:
        if (count := scalar_count(type_)) > 16:
            self.spend(count)
        return dtypes_of(type_)

    def constant(self, dtype: np.dtype[Any], bits: int) -> int:
        if (dtype, bits) not in self._constants:
            number = UNSIGNED[dtype.itemsize].type(bits).view(dtype)
            self._constants[dtype, bits] = self.register(dtype, number)
        return self._constants[dtype, bits]

    def undefined(self, dtype: np.dtype[Any], why: str) -> int:
        return self.register(dtype, undefined(dtype, why))

    def known(self, register: int) -> Any:
        """Return a register's value if it is a defined constant, and otherwise None."""
        contents = self.initial[register]
        return None if contents.__class__ is Tainted else contents

    def read(self, operand: Operand) -> Registers:
        if not isinstance(operand, Constant):
            found = self.values.get(operand)
            return self.encode_pointer(operand) if found is None else found
        if (found := self._constants.get(operand)) is None:
            if isinstance(operand.value, tuple):
                found = [register for part in operand.value for register in self.read(part)]
            elif operand.value is None:
                found = [
                    self.undefined(d, "it is an OpUndef") for d in self.dtypes_of(operand.type)
                ]
            else:
                found = [self.constant(d, operand.value) for d in self.dtypes_of(operand.type)]
            self._constants[operand] = found
        return found

    def copy(self, source: int) -> int:
        out = self.register(self.dtypes[source])
        self.body.append(Move(out, source))
        return out

    def call(self, function: Callable[..., Any], inputs: Registers, dtype: Any = None) -> int:
        """Emit `function(run, *inputs)`, to be dropped if nothing uses its result."""
        out = self.register(dtype)
        self.body.append(Call(out, inputs, function, self.instruction, cost=_SUBGROUP_COST))
        return out

    def effect(
        self,
        function: Callable[..., Any],
        inputs: Registers = (),
        dtype: Any = None,
        if_unused: Callable[..., Any] | None = None,
    ) -> int:
        out = self.register(dtype)
        cost = _ATOMIC_COST if if_unused else _EFFECT_COST
        self.body.append(
            Call(out, inputs, function, self.instruction, None, if_unused or function, cost)
        )
        return out

    def apply(self, rule: Rule, inputs: Registers, dtype: Any) -> int:
        if rule.converts:
            inputs = (*inputs, self.constant(dtype, 0))
        hazards = [h for h in rule.hazards if self._possible(h, inputs)] if rule.hazards else ()
        if not hazards and all(self.known(register) is not None for register in inputs):
            return self.register(dtype, rule.compute(*map(self.known, inputs)))
        checked = partial(evaluate, rule, hazards, self.instruction)
        quick = None if hazards else rule.compute
        fatal = checked if hazards and hazards[0].fatal else None
        out = self.register(dtype)
        self.body.append(Call(out, inputs, checked, self.instruction, quick, fatal))
        return out

    def apply_many(self, rule: Rule, inputs: Registers, dtypes: Sequence[Any]) -> list[int]:
        """Apply a rule that returns a tuple."""
        whole = self.apply(rule, inputs, None)
        if (parts := self.known(whole)) is not None:
            return list(map(self.register, dtypes, parts))
        outs = [self.register(dtype) for dtype in dtypes]
        self.body += [Move(out, whole, part) for part, out in enumerate(outs)]
        return outs

    def reduce(self, rule: Rule, inputs: Registers) -> int:
        return reduce(lambda a, b: self.apply(rule, [a, b], self.dtypes[a]), inputs)

    def _possible(self, hazard: Hazard, inputs: Registers) -> bool:
        operands = [self.known(register) for register in inputs]
        if any(operands[i] is None for i in hazard.decided_by or range(len(inputs))):
            return True
        for i, dtype in enumerate(self.dtypes[register] for register in inputs):
            if operands[i] is None:
                operands[i] = UNSIGNED[dtype.itemsize].type(1 << 8 * dtype.itemsize - 1).view(dtype)
        return bool(hazard.test(*operands))
