"""The mutator `kernels`, which `tosa-harness mutate` finds by entry point.

That command measures a test suite by the share of planted faults that it catches. This module pairs
each of our compute shaders, or *kernels*, that the suite runs with each fault that can be planted
in it. The harness samples these *mutants*, and keeps the score. The classes implement the protocols
in `tosa_harness.toolkit.mutation`.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from tosa_backends.mutation.equivalence import rule_for
from tosa_backends.mutation.faults import KINDS, Fault, faults_in, plant
from tosa_backends.mutation.kernels import KILLS, Kernel, kernels_of
from tosa_harness.toolkit.mutation import Fate, SuiteCase

_ALL_INPUTS_TRIED = "right for every input that the kernel can be given, all of which were tried"


@dataclass(frozen=True)
class KernelMutant:
    """One fault in the SPIR-V of one kernel. It implements the toolkit's `Mutant`."""

    subject: Kernel
    fault: Fault

    @property
    def kind(self) -> str:
        return self.fault.kind

    def equivalence_rule(self) -> str | None:
        """Return the reason why this fault cannot change any result, or None if it may."""
        return rule_for(self.subject.dataflow, self.fault)

    def run(self) -> Fate:
        """Run the kernel's test cases with the fault planted, and say whether any failed."""
        kernel = self.subject
        killed_by = kernel.killed_by(plant(kernel.module, self.fault))
        if killed_by is None and kernel.is_tested_exhaustively:
            return Fate(equivalent_because=_ALL_INPUTS_TRIED)
        return Fate(killed_by)

    def __str__(self) -> str:
        """Describe the fault and its source line, for the report's list of survivors."""
        kernel, line = self.subject, self.fault.original.line
        number = line.line if line else 1
        return (
            f"{kernel.op}.kernel:{number}: {self.fault.description}\n"
            f"    {kernel.source.splitlines()[number - 1].strip()}\n"
            f"    passes {len(kernel.tests)} cases, such as {kernel.tests[0].case.name}"
        )


class KernelMutator:
    """Plants faults in the shipped kernels. It implements the toolkit's `Mutator`."""

    subjects = "kernels"
    """What the report calls the things in which faults are planted."""
    kinds: Sequence[str] = tuple(KINDS)
    kills: Sequence[str] = KILLS

    def mutants(self, cases: Iterable[SuiteCase], ops: Collection[str]) -> Iterator[KernelMutant]:
        for kernel in kernels_of(cases, ops):
            yield from (KernelMutant(kernel, fault) for fault in faults_in(kernel.module))
