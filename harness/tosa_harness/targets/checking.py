"""Finding the faults in tests and lists without running them, for `tosa-harness check`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path

from tosa_harness.backend import ENTRY_POINTS
from tosa_harness.case import BadInput, Case
from tosa_harness.cases.files import BUILD_FILE, is_test_file, read_cases, tests_in
from tosa_harness.targets.build import Build, Target, find_build
from tosa_harness.targets.list_files import without_list_files
from tosa_harness.targets.lists import check_lists_fit_suite
from tosa_harness.wording import unknown


@dataclass(frozen=True)
class Checked:
    """How much was read, and a message for each fault in it."""

    tests: int
    cases: int
    faults: list[str]


def check(named: Sequence[Path], build_file: str | None) -> Checked:
    """Check the named tests and folders. With none, or with any other file, check everything."""
    checker = _Checker()
    paths = [path.resolve() for path in named if checker.exists(path)]
    builds = []
    build_files: Sequence[Path | str | None] = [path for path in paths if path.name == BUILD_FILE]
    for given in build_files or [build_file]:
        with checker.noting_faults():
            builds.append(find_build(given))
    list_files = {path for build in builds for path in build.list_files}
    tests = [p for p in paths if p.is_dir() or (is_test_file(p.name) and p not in list_files)]
    for root in tests:
        for path in without_list_files(tests_in(root), list_files):
            checker.cases(path)
    for build in builds:
        with checker.noting_faults():
            # What a shared file or a list affects cannot be told without reading every test.
            checker.build(build, whole=not named or len(tests) < len(paths))
    return Checked(len(checker.read), sum(map(len, checker.read.values())), list(checker.faults))


class _Checker:
    """Reads tests and lists. It goes on after a fault, so that one command shows them all."""

    def __init__(self) -> None:
        self.read: dict[Path, Sequence[Case]] = {}
        """The cases of each test. A faulty test has none."""
        self.faults: dict[str, None] = {}
        """The messages, in order and each once."""

    @contextmanager
    def noting_faults(self) -> Iterator[None]:
        try:
            yield
        except BadInput as error:
            self.faults[str(error)] = None

    def exists(self, path: Path) -> bool:
        if not path.exists():
            self.faults[f"{path}: there is no such file"] = None
        return path.exists()

    def cases(self, path: Path) -> Sequence[Case]:
        if path not in self.read:
            self.read[path] = ()
            with self.noting_faults():
                self.read[path] = read_cases(path)
        return self.read[path]

    def build(self, build: Build, whole: bool) -> None:
        """Check the lists of each target: against all its tests, or only those read so far."""
        named = set(self.read)
        for target in build.targets.values():
            for path in target.tests() if whole else ():
                self.cases(path)
            if whole or any(map(target.has_in_suite, named)):
                with self.noting_faults():
                    # An entry about a test that cannot be read is not known to be stale.
                    readable = {path for path, cases in self.read.items() if cases}
                    check_lists_fit_suite(target, self.cases, readable)
            if whole and target.source and ":" not in target.spec.backend:
                with self.noting_faults():
                    _check_entry_point(target)


def _check_entry_point(target: Target) -> None:
    known = sorted(entry_points(group=ENTRY_POINTS).names)
    if target.spec.backend not in known:
        raise target.place("backend").error(unknown("backend", target.spec.backend, known))
