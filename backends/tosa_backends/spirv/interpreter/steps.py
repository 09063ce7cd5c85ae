"""Compiles the interpreter's register code to Python closures, called *steps*, that execute it.

The register code is defined in `code`. `dispatch` calls `compile_steps` once for a shader, and then
the resulting step once for each *run*, or batch of workgroups. All invocations of a run execute
together, one in each lane of a numpy array, and control flow narrows the set of active lanes. An
operation still computes every lane, active or not. That would clobber a register which an inactive
lane needs later, so in that case, and only then, the new value is merged with the old one under the
mask. A liveness analysis finds those cases, and drops unused operations too. As a result, a value
on which the active lanes agree stays one scalar inside divergent control flow, and most operations
never see the mask. Where few lanes are active, `compaction` spares the work on the others.
"""

from collections.abc import Callable
from operator import itemgetter
from typing import Any

import numpy as np

from tosa_backends.spirv.errors import StepLimit
from tosa_backends.spirv.interpreter.code import (
    Branch,
    Call,
    Emitter,
    Exit,
    Move,
    Node,
    Region,
    Repeat,
)
from tosa_backends.spirv.interpreter.compaction import Compactable, Step
from tosa_backends.spirv.interpreter.run import Fault, Lanes, Run, union
from tosa_backends.spirv.interpreter.values import Tainted, merge

_Arm = tuple[Step, Step]
"""The step of a branch's arm when all the lanes take it, and the one when only some do."""
_LEAST_COMPACTED_LOOP = 1024
"""A loop's lanes are compacted when half have left, unless its arrays are shorter than this."""
_LIVE_PER_CHARGE = 64
"""Copying this many live registers counts as one operation towards the emitter's limit on size."""


def compile_steps(code: Emitter) -> Step:
    """Return one step that executes all of an emitter's code."""
    return _sequence(_Compiler(code).body(code.body, set()))


class _Compiler:
    """Compiles nodes from last to first, while it tracks the set of live registers.

    Each method takes the registers that are live after its nodes, and changes that set in place to
    those that are live before them. Some extra registers hold a `Lanes` in place of data: an
    `entry` register has the lanes that entered a construct, and a `waiting` register those that
    have left a region early.
    """

    def __init__(self, code: Emitter) -> None:
        self.code = code
        self.enclosing: list[tuple[int, set[int]]] = []
        """For each construct around this point, the outermost first: its entry register, and
        the registers that its inactive lanes will read when they resume."""
        self.regions: dict[Region, tuple[int, set[int]]] = {}
        """For each region: its waiting register, and the registers that are live after it."""
        self.cost = 0
        """What one iteration of the current loop counts towards the step limit."""

    def body(self, nodes: list[Node], live: set[int]) -> list[Step]:
        steps = []
        for node in reversed(nodes):
            # A move is free, and a node of control flow costs 1.
            self.cost += node.cost if isinstance(node, Call) else not isinstance(node, Move)
            if isinstance(node, Call | Move):
                step = self.operation(node, live)
            else:
                self.code.charge(len(live) // _LIVE_PER_CHARGE)
                step = self.control(node, live)
            if step:
                steps.append(step)
        return steps[::-1]

    def operation(self, node: Call | Move, live: set[int]) -> Step | None:
        """Return an operation's step, or None if it is unused and can be dropped."""
        out = node.out
        if out not in live:
            if isinstance(node, Move) or not node.if_unused:
                return None
            live.update(node.inputs)
            return _checked_call(node._replace(checked=node.if_unused))
        live.remove(out)
        if isinstance(node, Move):
            live.add(node.source)
            step = _move(*node)
        else:
            live.update(node.inputs)
            step = _quick_call(node, node.quick) if node.quick else _checked_call(node)
        # If inactive lanes will read this register when they resume, their values must be kept.
        for entry, awaited in self.enclosing:
            if out in awaited:
                return _merging(step, out, entry)
        return step

    def control(self, node: Branch | Repeat | Region | Exit, live: set[int]) -> Step:
        if isinstance(node, Exit):
            # The lanes resume after the region, so only what is live there is live here.
            waiting, awaited = self.regions[node.region]
            live.clear()
            live.update(awaited)
            return _exit(waiting)
        if isinstance(node, Repeat):
            live.clear()
            self.add_live_in(node.body, live)
            # A loop charges for its own iterations, so its body is costed apart from the code
            # around it.
            outside, self.cost = self.cost, 1
            steps = self.body(node.body, live)
            cost, self.cost = self.cost, outside

            def again(registers: list[Any], run: Run) -> bool | None:
                return loop(registers, run)

            loop = _repeat(steps, cost, node, self.compactable([node], again, (), live))
            return loop
        entry, after = self.code.register(), set(live)
        if isinstance(node, Region):
            waiting = self.code.register()
            self.regions[node] = waiting, after
            return _region(self.enclosed_body(node.body, live, entry, after), entry, waiting)
        # While `otherwise` runs, the lanes that took `then` wait to read what is live after the
        # branch, unless they have left. While `then` runs, the others wait to run `otherwise`.
        leaves = node.then and isinstance(node.then[-1], Exit)
        otherwise = self.arm(node.otherwise, live, entry, set() if leaves else after)
        then = self.arm(node.then, after, entry, live)
        live.update(after, (node.condition,))
        return _branch(node, then, otherwise, entry)

    def arm(self, nodes: list[Node], live: set[int], entry: int, awaited: set[int]) -> _Arm:
        """Compile one arm of a branch, as `enclosed_body` does."""
        live_after = tuple(live)
        step = _sequence(self.enclosed_body(nodes, live, entry, awaited))
        if not nodes or (len(nodes) == 1 and isinstance(nodes[0], Exit | Move)):
            return step, step
        compactable = self.compactable(nodes, step, live_after, live, entry)

        def when_divergent(registers: list[Any], run: Run) -> bool | None:
            return (compactable.run if compactable.is_worth_it(run) else step)(registers, run)

        return step, when_divergent

    def compactable(
        self, nodes: list[Node], step: Step, after: tuple[int, ...], before: set[int], *entries: int
    ) -> Compactable:
        entries += tuple(entry for entry, _ in self.enclosing)
        return Compactable(nodes, step, tuple(before), after, entries, self.regions)

    def enclosed_body(
        self, nodes: list[Node], live: set[int], entry: int, awaited: set[int]
    ) -> list[Step]:
        """Compile a construct's body.

        Its inactive lanes will later read the registers `awaited`.
        """
        self.enclosing.append((entry, awaited))
        steps = self.body(nodes, live)
        self.enclosing.pop()
        return steps

    def add_live_in(self, nodes: list[Node], live: set[int]) -> None:
        """Update `live` as `body` would, but compile nothing.

        A loop needs this first, since what is live at its start is also live at its end. One pass
        is enough.
        """
        for node in reversed(nodes):
            if isinstance(node, Call | Move):
                live.discard(node.out)
                live.update(node.inputs if isinstance(node, Call) else (node.source,))
                continue
            self.code.charge(len(live) // _LIVE_PER_CHARGE)
            if isinstance(node, Branch):
                other = set(live)
                self.add_live_in(node.then, live)
                self.add_live_in(node.otherwise, other)
                live.update(other, (node.condition,))
            elif isinstance(node, Region):
                self.regions[node] = 0, set(live)  # no waiting register is needed yet
                self.add_live_in(node.body, live)
            else:
                live.clear()
                if isinstance(node, Exit):
                    live.update(self.regions[node.region][1])
                else:
                    self.add_live_in(node.body, live)


def _move(out: int, source: int, part: int | None) -> Step:
    def move(registers: list[Any], run: Run) -> None:
        registers[out] = registers[source]

    def move_part(registers: list[Any], run: Run) -> None:
        registers[out] = registers[source][part]

    return move if part is None else move_part


def _checked_call(call: Call) -> Step:
    out, inputs, function, instruction = call[:4]
    fetch = itemgetter(*inputs) if len(inputs) > 1 else None

    def step(registers: list[Any], run: Run) -> None:
        try:
            if fetch:
                registers[out] = function(run, *fetch(registers))
            else:
                registers[out] = function(run, registers[inputs[0]]) if inputs else function(run)
        except Fault as fault:
            fault.instruction = instruction
            raise

    return step


def _quick_call(call: Call, quick: Callable[..., Any]) -> Step:
    """Return a step that skips the checks unless an operand has undefined bits."""
    out, inputs, checked = call[:3]
    if len(inputs) == 2:
        left, right = inputs

        def binary(registers: list[Any], run: Run) -> None:
            a, b = registers[left], registers[right]
            if a.__class__ is Tainted or b.__class__ is Tainted:
                registers[out] = checked(run, a, b)
            else:
                registers[out] = quick(a, b)

        return binary

    if len(inputs) == 3:
        first, second, third = inputs

        def ternary(registers: list[Any], run: Run) -> None:
            a, b, c = registers[first], registers[second], registers[third]
            if a.__class__ is Tainted or b.__class__ is Tainted or c.__class__ is Tainted:
                registers[out] = checked(run, a, b, c)
            else:
                registers[out] = quick(a, b, c)

        return ternary

    def step(registers: list[Any], run: Run) -> None:
        operands = [registers[register] for register in inputs]
        tainted = Tainted in map(type, operands)
        registers[out] = checked(run, *operands) if tainted else quick(*operands)

    return step


def _merging(inner: Step, out: int, entry: int) -> Step:
    """Wrap a step so that lanes which have gone inactive since `entry` keep their old `out`."""

    def step(registers: list[Any], run: Run) -> None:
        old = registers[out]
        inner(registers, run)
        if run.lanes.count != registers[entry].count and old is not None:
            registers[out] = merge(run.lanes.mask, registers[out], old)

    return step


def _sequence(steps: list[Step]) -> Step:
    def sequence(registers: list[Any], run: Run) -> bool:
        for step in steps:  # noqa: SIM110 - a generator costs more than most steps
            if step(registers, run):
                return True
        return False

    return steps[0] if len(steps) == 1 else sequence


def _branch(node: Branch, then_arm: _Arm, else_arm: _Arm, entry: int) -> Step:
    (then, divergent_then), (otherwise, divergent_otherwise) = then_arm, else_arm
    register = node.condition

    def branch(registers: list[Any], run: Run) -> bool | None:
        condition = registers[register]
        registers[entry] = lanes = run.lanes
        if condition.__class__ is Tainted:
            try:
                condition = run.require_defined(condition, "a branch")
            except Fault as fault:
                fault.instruction = node.instruction
                raise
        if not condition.ndim:
            return then(registers, run) if condition else otherwise(registers, run)
        taken = condition if lanes.mask is None else condition & lanes.mask
        count = np.count_nonzero(taken)
        if count in (0, lanes.count):
            return then(registers, run) if count else otherwise(registers, run)
        # The lanes diverge, so both arms run, each on its own lanes. `continuing` gathers those
        # that reach the end of their arm. A step returns true if all its lanes have left.
        run.lanes = Lanes(taken, count)
        continuing = None if divergent_then(registers, run) else run.lanes
        run.lanes = Lanes(~taken if lanes.mask is None else lanes.mask ^ taken, lanes.count - count)
        if not divergent_otherwise(registers, run):
            continuing = union(continuing, run.lanes, lanes)
        if continuing is None:
            return True
        run.lanes = continuing
        return False

    return branch


def _exit(waiting: int) -> Step:
    def leave(registers: list[Any], run: Run) -> bool:
        registers[waiting] = union(registers[waiting], run.lanes)
        return True

    return leave


def _region(steps: list[Step], entry: int, waiting: int) -> Step:
    body = _sequence(steps)

    def region(registers: list[Any], run: Run) -> bool:
        registers[entry] = lanes = run.lanes
        registers[waiting] = None
        ended = body(registers, run)
        continuing = registers[waiting] if ended else union(registers[waiting], run.lanes, lanes)
        if continuing is None:
            return True
        run.lanes = lanes if continuing.count == lanes.count else continuing
        return False

    return region


def _repeat(steps: list[Step], cost: int, node: Repeat, rest: Compactable) -> Step:
    def repeat(registers: list[Any], run: Run) -> bool | None:
        limit = run.launch.step_limit
        few = run.size // 2 if run.size >= _LEAST_COMPACTED_LOOP else 0
        while run.steps <= limit:
            if run.lanes.count <= few and rest.is_possible(run):
                return rest.run(registers, run)
            run.steps += cost
            for step in steps:
                if step(registers, run):
                    return True
        text = f"step limit: a loop is still running after {limit} steps, and may be endless"
        fault = Fault(int(run.lanes.index[0]), text, StepLimit)
        fault.instruction = node.instruction
        raise fault

    return repeat
