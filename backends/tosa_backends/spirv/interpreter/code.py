"""The interpreter's intermediate code: scalar operations on numbered registers, with no calls.

`lowering` produces this code through an `Emitter`, and `steps` compiles it to closures. A register
holds one scalar for all invocations at once, each in a *lane* of a numpy array (see `values`), so a
SPIR-V vector or struct is a list of registers. Control flow is a tree of four nodes: `Branch`,
`Repeat`, and `Exit` from a `Region`.
"""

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
"""The limit on the size of the code.

Each register counts as 1, and `Emitter.charge` adds the rest.
"""
_EFFECT_COST, _ATOMIC_COST, _SUBGROUP_COST = 5, 20, 50
"""The `Call.cost` of a memory access or barrier, of an atomic, and of a subgroup operation.

Plain arithmetic costs 1.
"""
_UNCHARGED_SCALARS = 16
"""A type with no more scalars than the largest matrix is too small to count towards the limit."""
Registers = Sequence[int]


class Move(NamedTuple):
    """Copies the register `source` to the register `out`."""

    out: int
    source: int
    part: int | None = None
    """If `source` holds a tuple of results, the one to take."""


class Call(NamedTuple):
    """Sets the register `out` to the result of a Python function of the registers `inputs`.

    `checked(run, *values)` makes every check. `quick(*values)`, if there is one, makes none, and is
    used whenever no input has undefined bits. `instruction` is the SPIR-V that messages quote.
    """

    out: int
    inputs: Registers
    checked: Callable[..., Any]
    instruction: Instruction
    quick: Callable[..., Any] | None = None
    if_unused: Callable[..., Any] | None = None
    """What to call in place of `checked` when nothing reads `out`.

    None lets the call be dropped.
    """
    cost: int = 1
    """How much it counts towards the step limit.

    Slow calls count for more, so that every endless loop is stopped after a similar time.
    """
    is_lane_local: bool = False
    """Whether it works on any set of lanes, and not only on whole workgroups in their places."""


class Branch(NamedTuple):
    """Runs `then` on the lanes where the register `condition` is true, `otherwise` on the rest."""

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
    """A body that lanes can leave early, as by a break, a continue or a return.

    Lanes that leave wait at its end for the others. `exits` counts the `Exit` nodes that name it.
    """

    body: list[Node] = field(default_factory=list)
    exits: int = 0


class Exit(NamedTuple):
    """Makes the active lanes leave an enclosing region."""

    region: Region


Node = Move | Call | Branch | Repeat | Region | Exit


class Emitter:
    """Appends nodes to `body`, folds constants, and knows which registers hold each SPIR-V value.

    `instruction` is the SPIR-V instruction being lowered, which each new node records.
    """

    encode_pointer: Callable[[Value], Registers]
    """Gives a pointer registers, which it lacks until it is used as data.

    `VariablePointers` sets this.
    """

    def __init__(self, instruction: Instruction) -> None:
        self.instruction = instruction
        self.body: list[Node] = []
        self.initial: list[Any] = []
        """Each register's contents at the start: a constant, or None."""
        self.dtypes: list[Any] = []
        self.values: dict[Value, Registers] = {}
        self._constants: dict[Any, Any] = {}
        self._size = 0

    def charge(self, amount: int) -> None:
        """Count work against the limit on size, as inlining can grow a module exponentially."""
        self._size += amount
        if self._size > MAX_REGISTERS:
            raise Unsupported(
                f"with its calls inlined, the module has over {MAX_REGISTERS} scalar operations"
            )

    def register(self, dtype: Any = None, contents: Any = None) -> int:
        """Return a new register, which starts with `contents`."""
        self.charge(1)
        self.initial.append(contents)
        self.dtypes.append(dtype)
        return len(self.initial) - 1

    def registers(self, type_: Type) -> list[int]:
        return [self.register(dtype) for dtype in self.dtypes_of(type_)]

    def dtypes_of(self, type_: Type) -> Sequence[np.dtype[Any]]:
        """Return the numpy type of each scalar in a SPIR-V type."""
        if (count := scalar_count(type_)) > _UNCHARGED_SCALARS:
            self.charge(count)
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
        """Return the registers that hold an operand's scalars."""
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
        """Emit `function(run, *inputs)` and return its register.

        It is dropped if nothing uses the result.

        This is for subgroup operations, built-ins and the like, which only read the run. `effect`
        is for what must happen in any case, and `apply` for arithmetic, which can be folded.
        """
        out = self.register(dtype)
        self.body.append(Call(out, inputs, function, self.instruction, cost=_SUBGROUP_COST))
        return out

    def effect(
        self,
        function: Callable[..., Any],
        inputs: Registers = (),
        dtype: Any = None,
        if_unused: Callable[..., Any] | None = None,
        is_lane_local: bool = False,
    ) -> int:
        """Emit `function(run, *inputs)` and return its register.

        It runs even if nothing uses the result.

        `if_unused` may give a cheaper function for that case. Only atomics give one, so it also
        selects their cost.
        """
        out = self.register(dtype)
        cost = _ATOMIC_COST if if_unused else _EFFECT_COST
        call = Call(
            out,
            inputs,
            function,
            self.instruction,
            None,
            if_unused or function,
            cost,
            is_lane_local,
        )
        self.body.append(call)
        return out

    def apply(self, rule: Rule, inputs: Registers, dtype: Any) -> int:
        """Emit an arithmetic rule, and return the register of its result, whose type is `dtype`.

        The rule is evaluated now if its operands are constants. A *hazard* is a condition under
        which it has no defined result, such as a zero divisor. A fatal one is checked even if
        nothing uses the result.
        """
        # A conversion learns its result's type from an extra operand, a zero of that type.
        if rule.converts:
            inputs = (*inputs, self.constant(dtype, 0))
        hazards = [h for h in rule.hazards if self._may_occur(h, inputs)] if rule.hazards else ()
        if not hazards and all(self.known(register) is not None for register in inputs):
            return self.register(dtype, rule.compute(*map(self.known, inputs)))
        # `fatal` becomes `Call.if_unused`. A rule lists any fatal hazard first.
        checked = partial(evaluate, rule, hazards, self.instruction)
        quick = None if hazards else rule.compute
        fatal = checked if hazards and hazards[0].fatal else None
        out = self.register(dtype)
        self.body.append(
            Call(out, inputs, checked, self.instruction, quick, fatal, is_lane_local=True)
        )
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
        """Combine registers from left to right with a rule of two operands."""
        return reduce(lambda a, b: self.apply(rule, [a, b], self.dtypes[a]), inputs)

    def _may_occur(self, hazard: Hazard, inputs: Registers) -> bool:
        """Say whether a hazard needs a check at run time, given the operands that are constants."""
        operands = [self.known(register) for register in inputs]
        if any(operands[i] is None for i in hazard.deciding_operands or range(len(inputs))):
            return True
        # Try the constants with the worst case for the other operands: the most negative integer.
        for i, dtype in enumerate(self.dtypes[register] for register in inputs):
            if operands[i] is None:
                operands[i] = UNSIGNED[dtype.itemsize].type(1 << 8 * dtype.itemsize - 1).view(dtype)
        return bool(hazard.test(*operands))
