"""A test case, from whichever kind of file: cheap to list, and filled with data only to be run."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tosa_harness.tosa.bounds import Tolerance
    from tosa_harness.tosa.graph import Graph
    from tosa_harness.tosa.types import Tensor


class BadInput(Exception):
    """A file or an argument is at fault. The message is `file:line: cause`."""

    @classmethod
    def at(cls, path: Path, line: int | None, cause: str) -> BadInput:
        return cls(f"{place(path, line)}: {cause}")


def place(path: Path, line: int | None = None) -> str:
    """Name a file as briefly as the working folder allows."""
    shown = str(path).removeprefix(os.getcwd().rstrip(os.sep) + os.sep)  # noqa: PTH109 - pathlib is slow
    return f"{shown}:{line}" if line else shown


@dataclass(frozen=True)
class Expected:
    values: Tensor
    tolerance: Tolerance | None = None
    """Stands in for the precision rules."""


@dataclass(frozen=True)
class Trial:
    """A graph with all its data, and what a backend must do with it."""

    graph: Graph
    inputs: dict[str, Tensor]
    expect: Mapping[str, Expected] = field(default_factory=dict)
    """Stated values, by output. The other outputs are held to the oracle."""
    invalid: bool = False
    """Whether the graph must be refused."""
    test_set: int | None = None
    """The specification's dot-product test set that the data is, whose statistics then apply."""
    must_constrain: bool = True
    """Whether it is a failure that the rules constrain no element."""
    is_model: bool = False
    """True for a user's model, whose result states its end-to-end error. No verdict reads it."""


@dataclass(frozen=True)
class CodeCheck:
    """FileCheck lines for one stage of a backend's code."""

    stage: str
    lines: str
    line: int = 0
    """Where they start in the case's file."""


@dataclass(frozen=True, kw_only=True)
class Case:
    """Each kind of file has a subclass. Cases travel to worker processes, so they stay small."""

    test: str
    name: str
    path: Path
    line: int | None = None
    markers: frozenset[str] = frozenset()
    checks: tuple[CodeCheck, ...] = ()

    def trial(self, seed: int) -> Trial:
        """Make the data, the same for one seed. May raise `Unsupported` or `BadInput`."""
        raise NotImplementedError

    def outline(self) -> Graph:
        """Return the graph for its ops, types and attributes. Large constants may be blank."""
        return self.trial(0).graph
