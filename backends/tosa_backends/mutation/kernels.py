"""Finds the shipped kernels that a suite runs, and runs their cases on mutants of them.

A *kernel* is one of the compute shaders that ship with this package, and a *mutant* is a kernel
with a fault planted in it. A *case* is one test: a graph with its inputs. A case that fails on a
mutant *kills* it. Only cases of a single operator are used. They run on the SPIR-V interpreter, so
a mutant can also be killed by a report of undefined behaviour, or by looping for too long.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from tosa_backends.kernels.shipped import Launch, shipped_launch
from tosa_backends.mutation.dataflow import Dataflow
from tosa_backends.program import Program
from tosa_backends.spirv.errors import StepLimit, UndefinedBehavior
from tosa_backends.spirv.executor import Interpreter
from tosa_backends.spirv.interpreter.dispatch import STEP_LIMIT
from tosa_backends.spirv.module import Module
from tosa_backends.spirv.reader import read
from tosa_harness import CompileError, Unsupported
from tosa_harness.toolkit.graphs import Graph, Tensor
from tosa_harness.toolkit.mutation import CaseData, SuiteCase

WRONG, SANITIZER, TIMEOUT = KILLS = ("wrong values", "sanitizer reports", "time-outs")
"""The ways in which a case can fail on a mutant."""

_FIRST_STEP_LIMIT = 1 << 10
_STEP_GROWTH = 4
"""The factor by which a case's step limit is raised until the case runs within it."""
_IDEAL_SIZE = 1000
"""Cases of about this many elements run first: they are quick, yet hold all pairs of edge values.
"""


class _Baseline(NamedTuple):
    """A case's run with no fault planted."""

    graph: Graph
    program: Program
    results: dict[str, Tensor]
    step_limit: int
    """A limit for the interpreter that this run keeps well within."""


@dataclass(eq=False)
class KernelTest:
    """A case of one operator. Its data is made when a mutant first needs it."""

    case: SuiteCase
    size: int
    """The number of elements in its largest tensor."""
    shaders: dict[str, bytes]
    """The SPIR-V of each kernel that it runs, by the kernel's source text."""
    _baseline: _Baseline | None = None

    def run_mutant(self, source: str, mutant: bytes) -> str | None:
        """Run with a mutant in place of one kernel. Return one of `KILLS`, or None for a pass."""
        baseline = self._baseline = self._baseline or self._run_baseline()
        dispatches = tuple(
            replace(each, shader=mutant) if each.shader == self.shaders[source] else each
            for each in baseline.program.dispatches
        )
        program = replace(baseline.program, dispatches=dispatches)
        try:
            results = Interpreter(step_limit=baseline.step_limit).run(program)
        except UndefinedBehavior as error:
            return TIMEOUT if isinstance(error, StepLimit) else SANITIZER
        # The baseline passed, so equal bytes pass too. Other results are judged in full, as they
        # may still be within the operator's tolerance.
        if all(
            results[name].tobytes() == data.tobytes() for name, data in baseline.results.items()
        ):
            return None
        return None if self._passes(baseline.graph, program, results) else WRONG

    def release(self) -> None:
        """Free the case's data. It is made again if another mutant needs it."""
        self._baseline = None
        self.case.release()

    def _run_baseline(self) -> _Baseline:
        """Run the case with no fault planted, and find a step limit for its mutants.

        The limit is twice one that the run keeps within, so that a mutant that loops for ever is
        stopped soon.
        """
        data = self.case.load()
        assert data is not None
        program, step_limit = _launch(data).program, _FIRST_STEP_LIMIT
        while True:
            try:
                results = Interpreter(step_limit=step_limit).run(program)
                break
            except UndefinedBehavior as error:
                if not isinstance(error, StepLimit) or step_limit > STEP_LIMIT:
                    raise self.case.error(f"fails with no fault planted: {error}") from None
                step_limit *= _STEP_GROWTH
        if not self._passes(data.graph, program, results):
            raise self.case.error("fails with no fault planted: its values are wrong")
        return _Baseline(data.graph, program, results, 2 * step_limit)

    def _passes(self, graph: Graph, program: Program, results: dict[str, Tensor]) -> bool:
        types, [node] = graph.types, graph.nodes
        return self.case.accepts(
            {
                name: results[buffer].view(types[name].dtype.numpy).reshape(types[name].shape)
                for name, buffer in zip(node.outputs, program.outputs, strict=True)
            }
        )


@dataclass(eq=False)
class Kernel:
    """One shipped kernel, and the cases that run it. It implements the toolkit's `Subject`."""

    source: str
    tests: list[KernelTest] = field(default_factory=list)
    """Those most likely to kill a mutant come first."""
    ops: Counter[str] = field(default_factory=Counter)
    """How many cases of each operator run it. Some are shared, as the one that broadcasts is."""

    @property
    def op(self) -> str:
        """The operator whose cases run this kernel most often, by which the report names it."""
        return self.ops.most_common(1)[0][0]

    @cached_property
    def module(self) -> Module:
        return read(self.tests[0].shaders[self.source])

    @cached_property
    def dataflow(self) -> Dataflow:
        return Dataflow(self.module)

    @cached_property
    def is_tested_exhaustively(self) -> bool:
        """Whether each result depends on its operand elements alone, and a case tries them all."""
        # Every kernel has one parameter, the number of elements. One that has more, or that uses an
        # element's index, depends on more than its operands' elements.
        is_elementwise = self.source.count("Parameter[") == 1 and "index" not in self.source
        return is_elementwise and any(test.case.tries_every_input() for test in self.tests)

    def killed_by(self, mutant: bytes) -> str | None:
        """Run the tests until one fails on a mutant, and return how it failed."""
        for test in self.tests:
            if kill := test.run_mutant(self.source, mutant):
                # A test that killed one mutant is likely to kill the next, so it goes first.
                self.tests.remove(test)
                self.tests.insert(0, test)
                return kill
        return None

    def release(self) -> None:
        for test in self.tests:
            test.release()


def kernels_of(cases: Iterable[SuiteCase], ops: Collection[str]) -> list[Kernel]:
    """Find the kernels that the valid, single-operator cases run.

    Only the operators in `ops` count, or all if it is empty.
    """
    kernels: dict[str, Kernel] = {}
    for case in cases:
        # An outline is the case's graph without its data, which is costly to make.
        outline = case.outline()
        if len(outline.nodes) != 1 or (ops and outline.nodes[0].op not in ops):
            continue
        size = max(tensor_type.size for tensor_type in outline.types.values())
        test = KernelTest(case, size, _shaders_of(case))
        for source in test.shaders:
            kernel = kernels.setdefault(source, Kernel(source))
            kernel.tests.append(test)
            kernel.ops[outline.nodes[0].op] += 1
    for kernel in kernels.values():
        kernel.tests.sort(key=lambda test: abs(math.log(test.size / _IDEAL_SIZE)))
    return list(kernels.values())


def _shaders_of(case: SuiteCase) -> dict[str, bytes]:
    """Return the SPIR-V that a case runs, by source text. An invalid case runs none."""
    data = case.load()
    case.release()
    if data is None:
        return {}
    try:
        program, sources = _launch(data)
    except Unsupported:
        return {}
    except CompileError as error:
        raise case.error(f"does not compile: {error}") from None
    # A kernel may be dispatched several times. Without repeats, the two lists are in step.
    binaries = dict.fromkeys(dispatch.binary for dispatch in program.dispatches)
    return dict(zip(dict.fromkeys(sources), binaries, strict=False))


def _launch(data: CaseData) -> Launch:
    [node] = data.graph.nodes
    return shipped_launch(data.graph, node, [data.values[name] for name in node.inputs])
