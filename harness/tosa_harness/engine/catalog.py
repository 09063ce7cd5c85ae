"""Resolving a `Selection` against the project: its targets, its tests, and their cases.

A test is a file (a manifest or a model) or one of Arm's test folders, and holds one or more cases.
The catalog finds and reads tests, each at most once. It does not apply the targets' lists; that is
the job of `planning.py`.
"""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from tosa_harness.case import BadInput, Case
from tosa_harness.cases.files import (
    ARM_DESCRIPTION,
    BUILTIN,
    is_test_file,
    keyword_of,
    names_of,
    read_cases,
    test_name,
    tests_in,
)
from tosa_harness.engine.selection import Expression, Selection
from tosa_harness.engine.smoke import SMOKE, stand_ins
from tosa_harness.targets.build import Target, bare_target, find_build, suites_at
from tosa_harness.targets.list_files import without_list_files
from tosa_harness.wording import unknown

CaseNames = frozenset[str] | None
"""The names given after `::` that choose among a test's cases, or None for all of them."""
Tests = dict[Path, CaseNames]


class Pair(NamedTuple):
    """One case on one target."""

    case: Case
    target: Target

    @property
    def name(self) -> str:
        return f"{self.case.name}[{self.target.name}]"


class _CanonicalPath(NamedTuple):
    text: str
    is_in_suite: bool


class Catalog:
    """The targets that a selection names, and the tests that have been read for it so far."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.build = find_build(selection.build)
        self.targets = self._choose_targets()
        self.fully_read: dict[Path, list[Case]] = {}
        """The cases of each test that has been expanded whole."""
        self.visited: set[Path] = set()
        """The tests whose selected cases have been asked for."""
        self.unreadable: set[Path] = set()
        """Those of them that turned out to be faulty."""
        self._keywords = Expression(selection.keywords)
        self._markers = Expression(selection.markers)
        self._partly_read: dict[tuple[str, Path], list[Case]] = {}
        self._stand_ins_by_scope: dict[tuple[Target, Path | None], set[tuple[Path, str]]] = {}
        self._canonical_paths: dict[str, _CanonicalPath] = {}

    @property
    def _has_named_targets(self) -> bool:
        return bool(self.selection.targets or self.selection.backends)

    def _choose_targets(self) -> list[Target]:
        build, selection = self.build, self.selection
        usual_targets = build.defaults or build.targets.values()
        usual_suites = tuple(dict.fromkeys(s for target in usual_targets for s in target.suites))
        named = [build.target(name) for name in selection.targets]
        for name in selection.backends:
            if name not in build.targets:
                self._refuse_to_drop_options(name, usual_targets)
            target = build.targets.get(name) or bare_target(name, usual_suites)
            named.append(replace(target, stands_for_backend=target.spec.backend == name))
        targets = list({target.name: target for target in named}.values()) or build.chosen([])
        if selection.backend_options and not named and len(targets) > 1:
            names = ", ".join(target.name for target in targets)
            raise BadInput(f"--option needs a --backend or --target to apply to, among {names}")
        if not selection.max_elements:
            return targets
        limit = {"max_elements": selection.max_elements}
        return [replace(target, spec=target.spec.model_copy(update=limit)) for target in targets]

    def _refuse_to_drop_options(self, backend: str, usual_targets: Collection[Target]) -> None:
        """Refuse a bare backend that would be taken for a target which gives it options.

        Options may hold the very thing under test, such as a kernel, and a run without them would
        pass on the shipped one.
        """
        given = self.selection.backend_options
        on_it = [one for one in self.build.targets.values() if one.spec.backend == backend]
        is_never_bare = not given and all(one.spec.options for one in on_it)
        for target in (one for one in on_it if is_never_bare or one in usual_targets):
            if dropped := [key for key in target.spec.options if key not in given]:
                raise target.place("options").error(
                    f"--backend={backend} would run without the options of target {target.name} "
                    f"({', '.join(dropped)}): give --target={target.name} to test with them, "
                    "or set each with --option"
                )

    @property
    def suites(self) -> list[Path]:
        return list(dict.fromkeys(suite for target in self.targets for suite in target.suites))

    def seed_of(self, target: Target) -> int:
        """Return the seed of a target's data: the one that was asked for, or else its own."""
        return target.spec.seed if self.selection.seed is None else self.selection.seed

    @property
    def seed(self) -> int:
        """The seed for a command that makes each case's data once: that of the first target."""
        return self.seed_of(self.targets[0])

    def pairs(self, tests: Tests) -> list[Pair]:
        """Return every selected case of these tests on each target that runs it."""
        return [pair for path, names in tests.items() for pair in self.pairs_in(path, names)]

    def selected_cases(self) -> list[Case]:
        """Return each selected case once, for a command that is about cases and not about runs.

        After `::`, a case may be named as it is on any target of the project.
        """
        targets = [*self.build.targets, *(target.name for target in self.targets)]
        found = {
            id(case): case
            for path, names in self.find_tests(self.selection.paths, targets).items()
            for case, _ in self.pairs_in(path, None)
            if names is None or not names.isdisjoint(names_of(case, targets))
        }
        if not found:
            raise BadInput("no case is selected")
        return list(found.values())

    def pairs_in(self, path: Path, names: CaseNames) -> Iterator[Pair]:
        """Yield the pairs of one test that have one of these names, and fit `-k` and `-m`."""
        self.visited.add(path)
        try:
            cases = self._cases_for_markers(path)
        except BadInput:
            self.unreadable.add(path)
            raise
        targets = self.targets_for(path)
        file_keyword = keyword_of(path) if self._keywords else ""
        for case in cases:
            for target in targets:
                pair = Pair(case, target)
                if self._markers and not self._fits_markers(pair):
                    continue
                is_named = names is None or not names.isdisjoint(names_of(case, [target.name]))
                if is_named and (not self._keywords or self._fits_keywords(pair, file_keyword)):
                    yield pair

    def _fits_markers(self, pair: Pair) -> bool:
        return self._markers.holds(
            lambda word: word in pair.case.markers or (word == SMOKE and self.is_stand_in(pair))
        )

    def is_stand_in(self, pair: Pair) -> bool:
        """Say whether a case stands in for one with the marker `smoke` that its target lacks."""
        return (pair.case.path, pair.case.name) in self._stand_ins(pair.target, pair.case.path)

    def _stand_ins(self, target: Target, path: Path) -> set[tuple[Path, str]]:
        """Choose them over the target's suites or, if tests were named, within this test alone."""
        scope = path if self.selection.paths else None
        if (target, scope) not in self._stand_ins_by_scope:
            tests, marked_in = [scope] if scope else target.tests(), partial(self._marked, SMOKE)
            found = stand_ins(target, tests, marked_in, self.cases_in)
            self._stand_ins_by_scope[target, scope] = found
        return self._stand_ins_by_scope[target, scope]

    def _fits_keywords(self, pair: Pair, file_keyword: str) -> bool:
        names = "\n".join([pair.name, file_keyword, *pair.case.markers]).lower()
        return self._keywords.holds(lambda word: word.lower() in names)

    def _cases_for_markers(self, path: Path) -> list[Case]:
        """Read a test. For `-m` with a single marker, sweeps that lack it need not be expanded."""
        marker = self.selection.markers
        for target in self.targets_for(path) if marker == SMOKE else ():
            self._stand_ins(target, path)  # reads whole any test that holds one
        return self._marked(marker, path) if self.reads_only_marked else self.cases_in(path)

    @property
    def reads_only_marked(self) -> bool:
        """Whether `-m` is a single marker, so that tests are expanded only in part."""
        return self.selection.markers.isidentifier()

    def _marked(self, marker: str, path: Path) -> list[Case]:
        """Return a test's cases that have a marker, and perhaps others."""
        if path in self.fully_read:
            return self.fully_read[path]
        if (marker, path) not in self._partly_read:
            self._partly_read[marker, path] = self.reader(path, marker)()
        return self._partly_read[marker, path]

    def cases_in(self, path: Path) -> list[Case]:
        """Return all the cases of a test, selected or not."""
        if path not in self.fully_read:
            self.fully_read[path] = self.reader(path)()
        return self.fully_read[path]

    def reader(self, path: Path, marker: str = "") -> partial[list[Case]]:
        """Return the call that reads a test as the selection asks. Another process can make it."""
        selection = self.selection
        return partial(
            read_cases, path, selection.inputs, marker, selection.expected, selection.spec
        )

    def targets_for(self, path: Path) -> list[Target]:
        """Return the targets that run a test: as a rule, those in whose suites it is.

        All targets run a test that is in no suite, and so do all when the user named both the
        targets and the tests.
        """
        owners = [target for target in self.targets if target.has_in_suite(path)]
        are_both_named = self._has_named_targets and self.selection.paths
        return self.targets if not owners or are_both_named else owners

    def find_tests(self, words: Sequence[str], other_targets: Sequence[str] = ()) -> Tests:
        """Find the tests for arguments such as `PATH[::CASE]`, or with none, the targets' suites.

        A case's name may end in `[TARGET]`, as pytest's ids do. That must be a target which runs
        the case, or one of `other_targets`.
        """
        tests: Tests = dict.fromkeys(() if words else self._suite_tests())
        for where, _, name in (word.partition("::") for word in words):
            paths = self._tests_at(where)
            if name:
                self._check_case_name(name, paths, where, other_targets)
            for path in paths:
                names = tests.get(path, frozenset())
                tests[path] = names | {name} if name and names is not None else None
        return tests

    def _suite_tests(self) -> list[Path]:
        return list(dict.fromkeys(path for target in self.targets for path in target.tests()))

    def _tests_at(self, word: str) -> list[Path]:
        """Find the tests at a path or at `builtin:NAME[/FILE]`, or a suite's test by its name."""
        if Path(word).name == ARM_DESCRIPTION:  # results give an Arm test's file in this way
            word = str(Path(word).parent)
        if os.path.isfile(word) and not is_test_file(Path(word).name):  # noqa: PTH113
            raise BadInput(f"{word} is no manifest, model or Arm test folder")
        if os.path.exists(word):  # noqa: PTH110 - pathlib would take "" for the working folder
            return [self.canonical(path) for path in self.tests_below(self.canonical(Path(word)))]
        if word.startswith(BUILTIN):
            return [path for suite in suites_at(word, Path()) for path in tests_in(suite)]
        known = self._suite_tests()
        if not (paths := [path for path in known if test_name(path) == word]):
            raise BadInput(f"no such file, and {unknown('test', word, map(test_name, known))}")
        return paths

    def tests_below(self, path: Path) -> list[Path]:
        """List the tests at or below a path. The targets' list files are YAML too, but no tests."""
        return without_list_files(tests_in(path), self.build.list_files)

    def _check_case_name(
        self, name: str, paths: Sequence[Path], where: str, other_targets: Sequence[str]
    ) -> None:
        try:
            cases = [case for path in paths for case in self.cases_in(path)]
        except BadInput:
            return  # `pairs_in` reports a faulty test
        targets = [*other_targets, *(t.name for path in paths for t in self.targets_for(path))]
        if not any(name in names_of(case, targets) for case in cases):
            known = (form for case in cases for form in names_of(case))
            raise BadInput(f"{where}: {unknown('case', name, known)}")

    def canonical(self, path: Path) -> Path:
        """Return the absolute path by which a suite knows a file, so that its lists apply.

        Links on the way to a suite are resolved. Links inside a suite are kept, since a suite may
        consist of links to tests elsewhere.
        """
        text = self._canonical(os.path.abspath(path)).text  # noqa: PTH100 - keeps links
        return path if text == str(path) else Path(text)

    def _canonical(self, path: str) -> _CanonicalPath:
        # On strings, since pathlib is too slow for thousands of Arm's folders.
        if path not in self._canonical_paths:
            folder, name = os.path.split(path)
            folder, is_in_suite = self._canonical(folder) if name else (folder, False)
            text = os.path.join(folder, name)  # noqa: PTH118
            if not is_in_suite and os.path.islink(text):  # noqa: PTH114
                text = os.path.realpath(text)
            self._canonical_paths[path] = _CanonicalPath(text, is_in_suite or text in self._roots)
        return self._canonical_paths[path]

    @cached_property
    def _roots(self) -> set[str]:
        return set(map(str, self.suites))
