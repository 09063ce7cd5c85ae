"""What every layer knows of a test: `Case`, `Trial`, and the error for a faulty file.

A *test* is a file or folder: a YAML manifest, a model, or one of Arm's test folders. It holds
*cases*. A case is cheap to list, as it has no data yet. Given a seed it makes a *trial*, which is a
graph with all its inputs, ready for a backend to run.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from tosa_harness.tosa.errors import Unsupported

if TYPE_CHECKING:
    from tosa_harness.tosa.bounds import Tolerance
    from tosa_harness.tosa.graph import Graph
    from tosa_harness.tosa.types import Tensor
    from tosa_harness.tosa.versions import Version


class BadInput(Exception):
    """A user's file or argument is at fault. The message has the form `file:line: cause`."""

    @classmethod
    def at(cls, path: Path, line: int | None, cause: str) -> BadInput:
        return cls(f"{place(path, line)}: {cause}")


def place(path: Path, line: int | None = None) -> str:
    """Return `file:line` for a message. A file below the working folder is named relative to it."""
    shown = str(path).removeprefix(os.getcwd().rstrip(os.sep) + os.sep)  # noqa: PTH109 - pathlib is slow
    return f"{shown}:{line}" if line else shown


@dataclass(frozen=True)
class Expected:
    """The values that a test states for one output of its graph."""

    values: Tensor
    tolerance: Tolerance | None = None
    """If given, it is the only rule for this output, in place of the specification's."""
    from_framework: bool = False
    """Whether a model's framework computed the values, so that they hold beside the usual rule."""


@dataclass(frozen=True)
class Trial:
    """A graph with all its data, and what a backend must do with it."""

    graph: Graph
    inputs: dict[str, Tensor]
    expect: Mapping[str, Expected] = field(default_factory=dict)
    """Stated values, by output. The other outputs are compared with our own computed results."""
    invalid: bool = False
    """Whether the graph must be refused."""
    test_set: int | None = None
    """If the inputs are one of the specification's six sets of dot-product data, its number. The
    limits on the bias and variance of the errors then apply."""
    must_constrain: bool = True
    """True if the case must fail where the precision rules are too loose to check its outputs.
    Fuzzed graphs and Arm's tests, whose data nobody chose for that, pass instead."""
    is_model: bool = False
    """True for a user's model, whose result states its end-to-end error. No verdict reads it."""
    measures_margin: bool = True
    """Whether a graph that passes also reports what share of the allowed error it used. That takes
    noisy runs of the oracle, which the verdict often does not need."""


@dataclass(frozen=True)
class CodeCheck:
    """FileCheck lines for one stage of the code that a backend generates, such as `spirv`."""

    stage: str
    lines: str
    line: int = 0
    """The line of the manifest that has the stage's key, after which the lines are written."""


@dataclass(frozen=True, kw_only=True)
class Case:
    """One case of a test. Each kind of file has a subclass, in `cases/`.

    Cases are sent to worker processes, so they hold recipes and paths, and no large arrays.
    """

    test: str
    """The test's name, which is that of its file or folder, without a suffix."""
    name: str
    path: Path
    line: int | None = None
    markers: frozenset[str] = frozenset()
    """The words by which `-m` selects the case, as with pytest's markers."""
    checks: tuple[CodeCheck, ...] = ()
    needs_dynamic_shapes: bool = False
    """Whether a manifest gives it dynamic axes, so that a target runs it only if it takes those."""

    def trial(self, seed: int) -> Trial:
        """Make the data, the same for one seed. May raise `Unsupported` or `BadInput`."""
        raise NotImplementedError

    def outline(self) -> Graph:
        """Return the graph for its ops, types and attributes. Constants may be all zeros."""
        return self.trial(0).graph

    def version(self) -> Version:
        """Return the graph's version of the specification. May raise as `trial` does."""
        return self.outline().version

    def version_if_readable(self) -> Version | None:
        """Return that version, or None for a faulty case, which is reported when it is run."""
        try:
            return self.version()
        except (Unsupported, BadInput):
            return None
