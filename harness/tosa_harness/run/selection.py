"""Which targets a command asks for, and which of them run each test."""

import heapq
import os
from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from tosa_harness.case import BadInput, Case
from tosa_harness.run.runner import Setup
from tosa_harness.suite.build import Build, Target, bare_target, find_build, suites_at
from tosa_harness.suite.document import unknown
from tosa_harness.suite.files import BUILTIN, read_cases, test_name, tests_in
from tosa_harness.suite.selectors import outline_of

MOST_DEFAULT_WORKERS = 8
_resolved = cache(Path.resolve)


@dataclass
class Selection:
    build: Build
    targets: list[Target]
    asked: bool
    """Whether the targets were named, and are not just the default ones."""
    options: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, Path] = field(default_factory=dict)
    read: dict[Path, list[Case]] = field(default_factory=dict)
    """The tests that have been expanded whole."""
    collected: dict[Path, int] = field(default_factory=dict)
    paths_given: bool = True

    @classmethod
    def of(cls, arguments: Namespace) -> "Selection":
        """Read the arguments that `options.add_selection` declares."""
        build = find_build(arguments.tosa_build)
        suites = tuple(
            dict.fromkeys(s for t in build.defaults or build.targets.values() for s in t.suites)
        )
        named = [build.target(name) for name in arguments.tosa_targets]
        named += [build.targets.get(b) or bare_target(b, suites) for b in arguments.tosa_backends]
        targets = list({target.name: target for target in named}.values()) or build.defaults
        if not targets:
            raise BadInput.at(
                build.path or Path(), None, "no target is a default: name one with --target"
            )
        if arguments.tosa_options and not named:
            raise BadInput("--option needs a --backend or --target to apply to")
        if limit := getattr(arguments, "tosa_max_elements", None):
            targets = [
                replace(t, spec=t.spec.model_copy(update={"max_elements": limit})) for t in targets
            ]
        inputs = {name: Path(file).resolve() for name, file in arguments.tosa_inputs}
        return cls(build, targets, bool(named), dict(arguments.tosa_options), inputs)

    @property
    def suites(self) -> list[Path]:
        return list(dict.fromkeys(suite for target in self.targets for suite in target.suites))

    def setups(self, timeout: float | None = None) -> dict[str, Setup]:
        return {target.name: Setup.of(target, self.options, timeout) for target in self.targets}

    def workers(self, jobs: int | None, most: int = MOST_DEFAULT_WORKERS) -> int:
        """Take `--jobs`, else the targets' lowest `jobs`, else a worker for each core."""
        if jobs is not None:
            return jobs
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        stated = (target.spec.jobs for target in self.targets if target.spec.jobs is not None)
        return min(stated, default=min(cores or 1, MOST_DEFAULT_WORKERS, most))

    def targets_for(self, path: Path) -> list[Target]:
        """A test outside the suites runs on every target, as does a given one on named targets."""
        holding = [target for target in self.targets if target.holds(path)]
        return self.targets if not holding or (self.asked and self.paths_given) else holding

    def named(self, word: str) -> list[Path]:
        """Find what is no path: `builtin:NAME[/FILE]`, or the name of a test in the suites."""
        if word.startswith(BUILTIN):
            return suites_at(word, Path())
        known = [path for suite in self.suites for path in tests_in(suite)]
        if not (paths := [path for path in known if test_name(path) == word]):
            raise BadInput(f"no such file, and {unknown('test', word, map(test_name, known))}")
        return paths

    def spelt(self, path: Path) -> Path:
        """Spell a path as the suite that it is in does. A suite may hold links to elsewhere."""
        for outer in (*reversed(path.parents), path):
            if (real := _resolved(outer)) in self._roots:
                return real / path.relative_to(outer)
        return path.resolve()

    @cached_property
    def _roots(self) -> set[Path]:
        return set(self.suites)

    def cases(self, path: Path) -> list[Case]:
        if path not in self.read:
            self.read[path] = read_cases(path, self.inputs)
        return self.read[path]

    def marked(self, path: Path, expression: str) -> list[Case]:
        """Return at least the cases that a `-m` expression selects, and for one word, few more."""
        cases = (
            read_cases(path, self.inputs, expression)
            if expression.isidentifier()
            else self.cases(path)
        )
        self.collected[path] = len(cases)
        return cases


def cost(case: Case) -> float:
    """Estimate a case's time, in units of the smallest case's."""
    graph = outline_of(case)
    if graph is None:
        return 1
    work = 0
    for region, node in graph.walk():
        sizes = [region.types[n].size for n in (*node.inputs, *node.outputs) if n in region.types]
        terms = sizes[1] ** 0.5 if "conv" in node.op or node.op == "matmul" else 1
        work += 4000 + max(sizes, default=0) * int(abs(terms) + 1)
    return work / 4000


def partition(costs: Sequence[float], shards: int) -> list[int]:
    """Give each cost a shard, counted from 0: the largest first, each to the lightest shard."""
    loads = [(0.0, shard) for shard in range(min(shards, len(costs)))]
    assigned = [0] * len(costs)
    for index in sorted(range(len(costs)), key=lambda index: -costs[index]):
        load, assigned[index] = loads[0]
        heapq.heapreplace(loads, (load + costs[index], assigned[index]))
    return assigned
