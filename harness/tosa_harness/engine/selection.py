"""Which targets a command asks for, and which of them run each test."""

import os
from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from tosa_harness.case import BadInput, Case
from tosa_harness.cases.files import (
    ARM_DESCRIPTION,
    BUILTIN,
    is_test_file,
    names_of,
    read_cases,
    test_name,
    tests_in,
)
from tosa_harness.engine.runner import Setup
from tosa_harness.targets.build import Build, Target, bare_target, find_build, suites_at
from tosa_harness.wording import unknown

MOST_DEFAULT_WORKERS = 8

Wanted = dict[Path, frozenset[str] | None]
"""Tests, each with the names that choose among its cases, or None for them all."""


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
    unreadable: int = 0
    paths_given: bool = True
    _spelt: dict[str, tuple[str, bool]] = field(default_factory=dict)

    @classmethod
    def of(cls, arguments: Namespace) -> "Selection":
        """Read the arguments that `options.add_selection` declares."""
        build = find_build(arguments.tosa_build)
        suites = tuple(
            dict.fromkeys(s for t in build.defaults or build.targets.values() for s in t.suites)
        )
        named = [build.target(name) for name in arguments.tosa_targets]
        named += [build.targets.get(b) or bare_target(b, suites) for b in arguments.tosa_backends]
        targets = list({target.name: target for target in named}.values()) or build.chosen([])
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

    def wanted(self, words: Sequence[str], targets: Sequence[str] = ()) -> Wanted:
        """Find the tests of arguments such as `PATH[::CASE]`, or with none, of the suites.

        A case's name may end in a target that runs it, as pytest's ids do, or in one of `targets`.
        """
        wanted: Wanted = dict.fromkeys(() if words else self._tests())
        for where, _, name in (word.partition("::") for word in words):
            paths = self._found(where)
            if name:
                self._check_name(name, paths, where, targets)
            for path in paths:
                names = wanted.get(path, frozenset())
                wanted[path] = names | {name} if name and names is not None else None
        return wanted

    def _tests(self) -> list[Path]:
        return list(dict.fromkeys(path for target in self.targets for path in target.tests()))

    def _found(self, word: str) -> list[Path]:
        """Find a path, `builtin:NAME[/FILE]`, or the name of a test in the suites."""
        if Path(word).name == ARM_DESCRIPTION:  # which is the `file` of its results
            word = str(Path(word).parent)
        if os.path.isfile(word) and not is_test_file(Path(word).name):  # noqa: PTH113
            raise BadInput(f"{word} is no manifest, model or Arm test folder")
        if os.path.exists(word):  # noqa: PTH110 - pathlib takes no word for the working folder
            return [self.spelt(path) for path in tests_in(self.spelt(Path(word)))]
        if word.startswith(BUILTIN):
            return [path for suite in suites_at(word, Path()) for path in tests_in(suite)]
        known = self._tests()
        if not (paths := [path for path in known if test_name(path) == word]):
            raise BadInput(f"no such file, and {unknown('test', word, map(test_name, known))}")
        return paths

    def _check_name(
        self, name: str, paths: Sequence[Path], where: str, more: Sequence[str]
    ) -> None:
        try:
            cases = [case for path in paths for case in self.cases(path)]
        except BadInput:
            return  # reported where the test is read for its cases
        targets = [*more, *(target.name for path in paths for target in self.targets_for(path))]
        if not any(name in names_of(case, targets) for case in cases):
            known = (form for case in cases for form in names_of(case))
            raise BadInput(f"{where}: {unknown('case', name, known)}")

    def spelt(self, path: Path) -> Path:
        """Spell a path as the suite that it is in does. A suite may hold links to elsewhere."""
        real, _ = self._spell(os.path.abspath(path))  # noqa: PTH100 - keeps links
        return path if real == str(path) else Path(real)

    def _spell(self, path: str) -> tuple[str, bool]:
        """Also say whether it is in a suite. As text, since pathlib is slow."""
        if path not in self._spelt:
            folder, name = os.path.split(path)
            folder, inside = self._spell(folder) if name else (folder, False)
            real = os.path.join(folder, name)  # noqa: PTH118
            if not inside and os.path.islink(real):  # noqa: PTH114
                real = os.path.realpath(real)
            self._spelt[path] = real, inside or real in self._roots
        return self._spelt[path]

    @cached_property
    def _roots(self) -> set[str]:
        return set(map(str, self.suites))

    def cases(self, path: Path) -> list[Case]:
        if path not in self.read:
            self.read[path] = read_cases(path, self.inputs)
        return self.read[path]

    def marked(self, path: Path, expression: str) -> list[Case]:
        """Return at least the cases that a `-m` expression selects, and for one word, few more."""
        is_word = expression.isidentifier() and path not in self.read
        cases = read_cases(path, self.inputs, expression) if is_word else self.cases(path)
        self.collected[path] = len(cases)
        return cases
