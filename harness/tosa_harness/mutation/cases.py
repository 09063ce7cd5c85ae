"""Presents a test case to a mutator, the plug-in that tries implementations with planted faults.

A mutator needs a case's data, and to know whether the case would accept given results. It gets both
through `JudgedCase`, and so never depends on the `Judge` that compares results.
"""

from collections.abc import Mapping

from tosa_harness.case import BadInput, Case, Trial
from tosa_harness.cases.manifest_case import ManifestCase
from tosa_harness.data import Recipe
from tosa_harness.judge.judge import Judge
from tosa_harness.toolkit.mutation import CaseData
from tosa_harness.tosa.errors import InvalidGraph, Unpredictable
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import Tensor

_MAX_EXHAUSTIVE_BITS = 16
"""Generated data of the kind `exhaustive` covers operands of at most this many bits in all."""


class JudgedCase:
    """A case at one seed. It implements `SuiteCase` of `toolkit/mutation.py`."""

    def __init__(self, case: Case, seed: int) -> None:
        self.name = f"{case.path.name}::{case.name}"
        self._case, self._seed = case, seed
        self._judge: Judge | None = None

    def outline(self) -> Graph:
        """Return the graph without making its data."""
        return self._case.outline()

    def trial(self) -> Trial:
        """Make the graph with all its data."""
        return self._case.trial(self._seed)

    def tries_every_input(self) -> bool:
        """Say whether the data holds every combination of values that the operands can have."""
        if not isinstance(self._case, ManifestCase):
            return False
        # `sources` says how each input or constant gets its data. All must ask for `exhaustive`
        # data with no range, and be long enough to hold every combination.
        sources = self._case.sources
        types = [self._case.graph.types[name] for name in sources]
        bits = sum(tensor_type.dtype.bits for tensor_type in types)
        return (
            0 < bits <= _MAX_EXHAUSTIVE_BITS
            and all(isinstance(s, Recipe) and s == Recipe("exhaustive") for s in sources.values())
            and all(tensor_type.size >= 1 << bits for tensor_type in types)
        )

    def load(self) -> CaseData | None:
        """Make the data, and keep it until `release`. None means a graph that must be refused."""
        judge = self._loaded_judge()
        return None if judge.trial.invalid else CaseData(judge.graph, judge.given)

    def accepts(self, results: Mapping[str, Tensor]) -> bool:
        """Say whether the case passes, given the results of all its nodes by tensor name."""
        judge = self._loaded_judge()
        try:
            judge.prepare()
        except (Unpredictable, InvalidGraph) as error:
            raise self.error(f"fails with no fault planted: {error}") from None
        return judge.per_op(dict(results)).difference is None

    def release(self) -> None:
        """Free the data."""
        self._judge = None

    def error(self, problem: str) -> Exception:
        """Make an error at the case's file and line. `problem` follows the case's name."""
        return BadInput.at(self._case.path, self._case.line, f"{self._case.name} {problem}")

    def _loaded_judge(self) -> Judge:
        self._judge = self._judge or Judge(self.trial())
        return self._judge
