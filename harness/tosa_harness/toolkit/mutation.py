"""The interface by which `tosa-harness mutate` gets faulty implementations to try a suite on.

A *mutant* is an implementation with one planted fault, such as a kernel with one wrong instruction.
A good suite *kills* it: some case fails. A mutant that is still right for every input is
*equivalent*, and is left out of the score.

A `Mutator` makes mutants and runs them, and is found in the entry point group `MUTATORS`. The
harness chooses which mutants to try, judges their results, and keeps the score.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from tosa_harness.case import Trial
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import Tensor

__all__ = ["MUTATORS", "CaseData", "Fate", "Mutant", "Mutator", "Subject", "SuiteCase"]

MUTATORS = "tosa_harness.mutators"


class CaseData(NamedTuple):
    """A valid graph, with the values of its inputs and its constants by name."""

    graph: Graph
    values: Mapping[str, Tensor]


class SuiteCase(Protocol):
    """A test case of the suite, as the harness presents it to a mutator."""

    name: str
    """The file and the case, as in `add.yaml::edges`."""

    def outline(self) -> Graph:
        """Return the graph without making its data, which is cheap. Constants may be blank."""

    def trial(self) -> Trial:
        """Make the graph with all its data and expectations, and keep none of it."""

    def tries_every_input(self) -> bool:
        """Say whether the data holds every combination of values that the operands can have."""

    def load(self) -> CaseData | None:
        """Make the data, and keep it until `release`. None means a graph that must be refused."""

    def accepts(self, results: Mapping[str, Tensor]) -> bool:
        """Say whether the case passes, given the results of all its nodes by tensor name."""

    def release(self) -> None:
        """Free the data. A whole suite's does not fit in memory."""

    def error(self, problem: str) -> Exception:
        """Return the exception that stops the command, with the case's file and line.

        In its message `problem` follows the case's name, so it should start with a verb.
        """


@dataclass(frozen=True)
class Fate:
    """What became of a mutant. With neither field set, it survived."""

    killed_by: str | None = None
    """How a case failed: one of the mutator's `kills`."""
    equivalent_because: str | None = None
    """Why no case could kill it."""


class Subject(Protocol):
    """What faults are planted in, such as one kernel. Its mutants are tried together."""

    @property
    def op(self) -> str:
        """The operator that it implements. Each operator gets an equal share of the mutants."""

    def release(self) -> None:
        """Free what was loaded to try its mutants."""


class Mutant(Protocol):
    """One fault in one subject. `str` gives the text by which a survivor is listed."""

    @property
    def subject(self) -> Subject: ...

    @property
    def kind(self) -> str:
        """One of the mutator's `kinds`."""

    def equivalence_rule(self) -> str | None:
        """Return the reason why the fault changes nothing, if that is known without a run."""

    def run(self) -> Fate:
        """Run the cases that exercise the subject, until one fails."""


class Mutator(Protocol):
    """A source of mutants. Its entry point names a class that takes no arguments."""

    subjects: str
    """What its subjects are called in the plural, such as `kernels`."""
    kinds: Sequence[str]
    """The kinds of fault that it plants."""
    kills: Sequence[str]
    """The ways in which a case can fail on a mutant."""

    def mutants(self, cases: Iterable[SuiteCase], ops: Collection[str]) -> Iterable[Mutant]:
        """Return every mutant that the cases exercise, in a fixed order. No `ops` means all."""
