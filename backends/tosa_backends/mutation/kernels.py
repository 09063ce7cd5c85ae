"""The kernels that a suite runs, each with the cases that run it."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from tosa_backends.kernels.shipped import shipped_launch
from tosa_backends.program import Program
from tosa_backends.spirv.errors import StepLimit, UndefinedBehavior
from tosa_backends.spirv.executor import Interpreter
from tosa_backends.spirv.interpreter.dispatch import STEP_LIMIT
from tosa_backends.spirv.module import Module
from tosa_backends.spirv.reader import read
from tosa_harness.backend import CompileError
from tosa_harness.case import BadInput, Case
from tosa_harness.data import Recipe
from tosa_harness.judge.diff import Judge
from tosa_harness.tosa.errors import InvalidGraph, Unpredictable, Unsupported
from tosa_harness.tosa.types import Tensor

WRONG, SANITIZER, TIMEOUT = KILLS = ("wrong values", "sanitizer reports", "time-outs")
_FIRST_STEP_LIMIT = 1 << 10
_STEP_GROWTH = 4
_HANDY_SIZE = 1000
"""A case of about this size is quick, and yet holds every pair of edge values."""
_MOST_EXHAUSTED_BITS = 16


@dataclass(eq=False)
class Witness:
    """A case of one op. Its data and its sound results are made when a mutant first needs them."""

    case: Case
    seed: int
    size: int
    shaders: dict[str, bytes]
    """Its modules, by the text of their kernels."""

    @cached_property
    def _prepared(self) -> tuple[Judge, Program]:
        judge = Judge(self.case.trial(self.seed))
        [node] = judge.graph.nodes
        operands = [judge.given[name] for name in node.inputs]
        return judge, shipped_launch(judge.graph, node, operands).program

    @cached_property
    def _sound(self) -> tuple[dict[str, Tensor], int]:
        """The results with no fault planted, and a step limit that they keep well within."""
        limit = _FIRST_STEP_LIMIT
        while True:
            try:
                self._prepared[0].prepare()
                results = Interpreter(step_limit=limit).run(self._prepared[1])
                break
            except (UndefinedBehavior, Unpredictable, InvalidGraph) as error:
                if not isinstance(error, StepLimit) or limit > STEP_LIMIT:
                    raise self._fails_already(str(error)) from None
                limit *= _STEP_GROWTH
        if self._is_wrong(results):
            raise self._fails_already("its values are wrong")
        return results, 2 * limit

    def _fails_already(self, cause: str) -> BadInput:
        case = self.case
        return BadInput.at(
            case.path, case.line, f"{case.name} fails with no fault planted: {cause}"
        )

    def _is_wrong(self, results: dict[str, Tensor]) -> bool:
        judge, program = self._prepared
        types, [node] = judge.graph.types, judge.graph.nodes
        outputs = {
            name: results[buffer].view(types[name].dtype.numpy).reshape(types[name].shape)
            for name, buffer in zip(node.outputs, program.outputs, strict=True)
        }
        return judge.per_op(outputs).difference is not None

    def kills(self, source: str, mutant: bytes) -> str | None:
        """Run the case with a mutant in place of one kernel, and say how it fails, if it does."""
        (sound, limit), program = self._sound, self._prepared[1]
        dispatches = tuple(
            replace(step, shader=mutant) if step.shader == self.shaders[source] else step
            for step in program.dispatches
        )
        try:
            results = Interpreter(step_limit=limit).run(replace(program, dispatches=dispatches))
        except UndefinedBehavior as error:
            return TIMEOUT if isinstance(error, StepLimit) else SANITIZER
        changed = any(results[name].tobytes() != sound[name].tobytes() for name in sound)
        return WRONG if changed and self._is_wrong(results) else None

    def is_exhaustive(self) -> bool:
        """Say whether it gives its operands every value that they may take."""
        graph, sources = self.case.outline(), getattr(self.case, "sources", {})
        held = [graph.types[name] for name in sources]
        bits = sum(one.dtype.bits for one in held)
        return (
            0 < bits <= _MOST_EXHAUSTED_BITS
            and all(isinstance(s, Recipe) and s == Recipe("exhaustive") for s in sources.values())
            and all(one.size >= 1 << bits for one in held)
        )

    def forget(self) -> None:
        for name in ("_prepared", "_sound"):
            vars(self).pop(name, None)


@dataclass(eq=False)
class Kernel:
    """One module. Ops share some, such as the one that broadcasts."""

    source: str
    witnesses: list[Witness] = field(default_factory=list)
    """The likeliest killers first."""
    ops: Counter[str] = field(default_factory=Counter)

    @property
    def op(self) -> str:
        return self.ops.most_common(1)[0][0]

    @cached_property
    def module(self) -> Module:
        return read(self.witnesses[0].shaders[self.source])

    @cached_property
    def is_exhausted(self) -> bool:
        """Whether it maps elements to elements with no parameter, and a case tries them all."""
        alone = self.source.count("Parameter[") == 1 and "index" not in self.source
        return alone and any(witness.is_exhaustive() for witness in self.witnesses)

    def killed_by(self, mutant: bytes) -> str | None:
        for witness in self.witnesses:
            if kill := witness.kills(self.source, mutant):
                self.witnesses.remove(witness)
                self.witnesses.insert(0, witness)
                return kill
        return None


def kernels_of(cases: Iterable[Case], ops: Collection[str], seed: int) -> list[Kernel]:
    """Find the kernels that the valid cases of one op run. No `ops` means all."""
    kernels: dict[str, Kernel] = {}
    for case in cases:
        outline = case.outline()
        if len(outline.nodes) != 1 or (ops and outline.nodes[0].op not in ops):
            continue
        judge, [node] = Judge(case.trial(seed)), outline.nodes
        if judge.trial.invalid or not judge.is_one_op:
            continue
        try:
            operands = [judge.given[name] for name in node.inputs]
            program, sources = shipped_launch(judge.graph, judge.graph.nodes[0], operands)
        except Unsupported:
            continue
        except CompileError as error:
            raise BadInput.at(
                case.path, case.line, f"{case.name} does not compile: {error}"
            ) from None
        shaders = dict.fromkeys(step.shader for step in program.dispatches)
        named = zip(dict.fromkeys(sources), shaders, strict=False)
        size = max(held.size for held in outline.types.values())
        witness = Witness(case, seed, size, {s: b for s, b in named if isinstance(b, bytes)})
        for source in witness.shaders:
            kernel = kernels.setdefault(source, Kernel(source))
            kernel.witnesses.append(witness)
            kernel.ops[node.op] += 1
    for kernel in kernels.values():
        kernel.witnesses.sort(key=lambda witness: abs(math.log(witness.size / _HANDY_SIZE)))
    return list(kernels.values())
