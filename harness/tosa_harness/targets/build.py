"""Reading BUILD.yaml, the file that says which backend runs which tests.

The file holds targets by name. A target pairs a suite of tests with a backend, and lists the cases
that it leaves out or is known to get wrong. `TargetSpec` is a target's keys as the user wrote them,
`Target` adds its paths and the lines that messages point to, and `Build` is the whole file.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, field_validator

from tosa_harness.case import BadInput, place
from tosa_harness.cases.document import ErrorAtKey, Map, Place, locate
from tosa_harness.cases.files import BUILD_FILE, BUILTIN, builtin_suites, test_name, tests_in
from tosa_harness.cases.schema import ElementType, SpecVersion
from tosa_harness.cases.validation import Several, StrictModel, parse
from tosa_harness.targets.entry_index import EntryIndex
from tosa_harness.targets.interface import ALL_OPERANDS, Interface
from tosa_harness.targets.known_failures import KnownFailures
from tosa_harness.targets.list_files import (
    LISTS,
    LISTS_IN_FILES,
    ListFile,
    Unsaved,
    flatten_lists,
    joined_source,
    read_list_file,
    read_yaml,
    without_list_files,
)
from tosa_harness.targets.selectors import (
    Entry,
    Exclusion,
    ExpectedFailure,
    Inclusion,
    Toleration,
)
from tosa_harness.tosa.lookup import operators_of
from tosa_harness.tosa.modes import PROFILES, extensions_of
from tosa_harness.tosa.versions import DEFAULT_VERSION, DRAFT, VERSIONS
from tosa_harness.wording import unknown

DEFAULT_BACKENDS = ("reference", "spirv", "wgsl")


def _one_of(what: str, prefix: str, names: tuple[str, ...]) -> BeforeValidator:
    """Make a validator that takes one of the names, in either case, with or without its prefix."""

    def read(value: Any) -> str:
        name = prefix + str(value).upper().removeprefix("TOSA-").removeprefix(prefix)
        if name not in names:
            raise ValueError(unknown(what, value, names))
        return name

    return BeforeValidator(read, json_schema_input_type=Literal[names])


_Extension = Annotated[str, _one_of("extension", "EXT-", extensions_of(DRAFT))]


class TargetSpec(StrictModel):
    """One target: a suite, the backend that runs it, and the lists that say what to expect."""

    suite: Annotated[Several[str], Field(min_length=1, description="Paths, or builtin:NAME[/FILE]")]
    backend: str = Field(description="An entry point's name, or package.module:Class")
    options: dict[str, Any] = {}
    default: bool = Field(True, description="Whether it runs when no target is asked for")
    include: Several[Inclusion] = []
    exclude: Several[Exclusion] = []
    xfail: Several[ExpectedFailure] = []
    tolerate: Several[Toleration] = []
    lists: Several[str] = Field(
        [], description="YAML files with more entries for these lists; tools edit the last"
    )
    seed: int = Field(0, description="The default for --seed, at which the lists are exact")
    spec: Annotated[Several[SpecVersion], Field(min_length=1)] = Field(
        [DEFAULT_VERSION], description="The versions of TOSA whose cases it takes"
    )
    profiles: Several[Annotated[str, _one_of("profile", "PRO-", PROFILES)]] | None = None
    extensions: Several[_Extension] | None = None
    level: Annotated[str, _one_of("level", "", ("8K", "NONE"))] = "NONE"
    max_elements: PositiveInt | None = Field(None, description="In any one tensor")
    max_rank: Annotated[int, Field(ge=0)] | None = Field(None, description="Of any one tensor")
    takes: Several[ElementType] | None = Field(None, description="The types that inputs may have")
    returns: Several[ElementType] | None = Field(None, description="The same for outputs")
    dynamic_shapes: bool = Field(False, description="Whether it takes cases with dynamic axes")
    markers: Several[str] = Field([], description="Run only the cases that have one of these")
    constants: Several[str] = Field([], description="Operands to make constants, or `all`")
    check_prefixes: Several[str] = Field([], description="More FileCheck prefixes to heed")
    timeout: PositiveFloat | None = Field(None, description="Seconds for one case")
    jobs: Annotated[int, Field(ge=0)] | None = None

    @field_validator("constants")
    @classmethod
    def _are_operands(cls, names: list[str]) -> list[str]:
        records = (record for version in VERSIONS for record in operators_of(version).values())
        known = {operand.name for record in records for operand in record.operands}
        known.add(ALL_OPERANDS)
        for name in set(names) - known:
            raise ValueError(unknown("operand", name, known))
        return names

    @property
    def newest_version(self) -> str:
        return max(self.spec, key=VERSIONS.index)

    @property
    def interface(self) -> Interface:
        return Interface(self.takes, self.returns)

    @property
    def known_failures(self) -> KnownFailures:
        return KnownFailures(self.indexed("xfail"), self.seed)

    @property
    def states_claims(self) -> bool:
        return self.profiles is not None or self.extensions is not None

    @property
    def claims(self) -> list[str]:
        """The profiles and extensions that the target claims. One that states none claims all."""
        extensions = (
            (self.extensions or ()) if self.states_claims else extensions_of(self.newest_version)
        )
        return list(dict.fromkeys([*(self.profiles or PROFILES), *extensions]))

    def entries_for_test(self, key: str, test: str) -> Sequence[tuple[int, Any]]:
        """Return the entries of the list `key` that can select a test's cases, by index."""
        return self.indexed(key).for_test(test)

    def indexed(self, key: str) -> EntryIndex[Any]:
        """Return the index of the list `key`."""
        entries = getattr(self, key)
        if id(entries) not in self._indices:  # by identity, as a copy may have other lists
            self._indices[id(entries)] = EntryIndex(entries)
        return self._indices[id(entries)]

    @cached_property
    def _indices(self) -> dict[int, EntryIndex[Any]]:
        return {}


class BuildSpec(StrictModel):
    """The top level of BUILD.yaml."""

    targets: Annotated[dict[str, TargetSpec], Field(min_length=1)]


@dataclass(frozen=True, eq=False)
class Target:
    """A target that is ready to run: its paths are resolved, and its list files are read."""

    name: str
    spec: TargetSpec
    """Its keys. Each list has the entries in BUILD.yaml, and then those of the list files."""
    folder: Path
    """The folder that paths in its options are relative to."""
    suites: tuple[Path, ...]
    source: Map | None = field(default=None, repr=False)
    """The YAML that `spec` was read from. A target made for `--backend` has none."""
    list_files: tuple[Path, ...] = ()
    find_tests: Callable[[Path], list[Path]] = field(default=tests_in, repr=False)
    """Lists a suite's tests. Targets of one build share it, so each suite is searched once."""
    stands_for_backend: bool = False
    """Whether the user asked for its backend, whose name it has. Its claims then leave out no test
    from outside its suites, as that test would run where no such target exists."""

    def has_in_suite(self, path: Path) -> bool:
        """Say whether a path is in one of the target's suites, where its lists apply."""
        return f"{path}{os.sep}".startswith(self._prefixes)

    @cached_property
    def _prefixes(self) -> tuple[str, ...]:
        return tuple(f"{suite}{os.sep}" for suite in self.suites)

    def tests(self) -> list[Path]:
        """Return the test files of the target's suites, whatever its lists say of them."""
        return self._tests

    @cached_property
    def _tests(self) -> list[Path]:
        paths = [*dict.fromkeys(path for suite in self.suites for path in self.find_tests(suite))]
        named: dict[str, Path] = {}
        for path in paths if self.source else ():
            if (first := named.setdefault(test_name(path), path)) is not path:
                raise self.place("suite").error(
                    f"{place(first)} and {place(path)} are both the test {test_name(path)!r}, "
                    "and lists and results could not tell them apart: rename one"
                )
        return paths

    def entries(self) -> Iterator[tuple[str, int, Entry]]:
        """Yield every entry, after the name of its list and its index there."""
        for key in LISTS:
            for index, entry in enumerate(getattr(self.spec, key)):
                yield key, index, entry

    def place(self, *at: str | int) -> Place:
        """Return the file and line of a key, or of an entry, as in `place("xfail", 3)`."""
        assert self.source is not None
        return locate(self.source, at)

    def indices_in(self, path: Path, key: str) -> list[int]:
        """Return the indices of those entries of a list that are written in one file."""
        indices = range(len(getattr(self.spec, key)))
        return [index for index in indices if self.place(key, index).path == path]

    def options(self) -> dict[str, Any]:
        """Return the backend's options, with each `${VARIABLE}` expanded."""
        return {key: self._expanded(value, key) for key, value in self.spec.options.items()}

    def _expanded(self, value: Any, key: str) -> Any:
        def variable(match: re.Match[str]) -> str:
            if match[1] not in os.environ:
                raise self.place("options", key).error(f"the variable {match[1]} is not set")
            return os.environ[match[1]]

        if isinstance(value, Mapping):
            return {name: self._expanded(item, key) for name, item in value.items()}
        if isinstance(value, list):
            return [self._expanded(item, key) for item in value]
        if isinstance(value, str) and self.source is not None:
            return re.sub(r"\$\{(\w+)\}", variable, value)
        return value


def bare_target(backend: str, suites: tuple[Path, ...]) -> Target:
    """Return a target with no lists, which runs all of these suites on a backend."""
    spec = TargetSpec(
        suite=["."],
        backend=backend,
        include=[Entry(test=["*"])],
        dynamic_shapes=True,
        spec=[*VERSIONS],
    )
    return Target(backend, spec, Path.cwd(), suites)


@dataclass(frozen=True)
class Build:
    """The targets of one BUILD.yaml, or with `path` None, the built-in ones."""

    path: Path | None
    targets: Mapping[str, Target]

    @property
    def list_files(self) -> set[Path]:
        return {path for target in self.targets.values() for path in target.list_files}

    @property
    def defaults(self) -> list[Target]:
        return [target for target in self.targets.values() if target.spec.default]

    def chosen(self, names: Sequence[str]) -> list[Target]:
        """Return the targets of these names, or with none, the default ones."""
        if targets := [*map(self.target, dict.fromkeys(names))] or self.defaults:
            return targets
        raise BadInput.at(
            self.path or Path(), None, "no target is a default: name one with --target"
        )

    def target(self, name: str) -> Target:
        if name not in self.targets:
            cause = unknown("target", name, self.targets)
            raise (
                BadInput.at(self.path, None, cause)
                if self.path
                else BadInput(f"{cause} (no {BUILD_FILE} here)")
            )
        return self.targets[name]


def find_build(given: str | Path | None = None) -> Build:
    """Read `given`, or the nearest BUILD.yaml. With none, the targets run the packaged suites."""
    if given:
        return read_build(Path(given).resolve())
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / BUILD_FILE).is_file():
            return read_build(folder / BUILD_FILE)
        if (near := folder / "BUILD.yml").is_file():
            raise BadInput.at(near, None, f"name it {BUILD_FILE}, or give it as --build")
    suites = tuple(builtin_suites().values())
    return Build(None, {name: bare_target(name, suites) for name in DEFAULT_BACKENDS})


def read_build(path: Path, unsaved: Unsaved = MappingProxyType({})) -> Build:
    """Read a BUILD.yaml and its list files. Raise `BadInput` at the first fault in any."""
    document = read_yaml(path, unsaved)
    sources = document.get("targets")
    for source in sources.values() if isinstance(sources, Map) else ():
        if isinstance(source, Map):
            flatten_lists(source)
    try:
        specs = parse(BuildSpec, document).targets
        suites = {name: _suites(name, spec, path.parent) for name, spec in specs.items()}
        paths = {name: _list_paths(name, spec, path.parent) for name, spec in specs.items()}
    except ErrorAtKey as error:
        raise locate(document, error.at).error(str(error)) from None
    files: dict[Path, ListFile] = {}
    for file in (file for name in specs for file in paths[name] if file not in files):
        files[file] = read_list_file(file, unsaved)

    @cache
    def find_tests(suite: Path) -> list[Path]:
        return without_list_files(tests_in(suite), files)

    targets = {}
    for name, spec in specs.items():
        own_files = [files[file] for file in paths[name]]
        parts = [spec, *(file.spec for file in own_files)]
        lists = {key: [e for part in parts for e in getattr(part, key)] for key in LISTS_IN_FILES}
        targets[name] = Target(
            name=name,
            spec=spec.model_copy(update=lists) if own_files else spec,
            folder=path.parent,
            suites=suites[name],
            source=joined_source(document["targets"][name], own_files),
            list_files=paths[name],
            find_tests=find_tests,
        )
    return Build(path, targets)


def _list_paths(target: str, spec: TargetSpec, folder: Path) -> tuple[Path, ...]:
    paths: list[Path] = []
    for index, written in enumerate(spec.lists):
        at, path = ("targets", target, "lists", index), folder / written
        if not os.path.isfile(path):  # noqa: PTH113 - pathlib raises on a name that is too long
            raise ErrorAtKey(at, f"there is no list file at {written!r}; an empty file will do")
        if path.resolve() in paths:
            raise ErrorAtKey(at, f"the list file {written!r} is named twice")
        paths.append(path.resolve())
    return tuple(paths)


def suites_at(written: str, folder: Path) -> list[Path]:
    """Resolve a path, or `builtin:NAME[/FILE]`, whose last part may be a glob pattern."""
    below = written
    if written.startswith(BUILTIN):
        name, _, below = written.removeprefix(BUILTIN).partition("/")
        if name not in (known := builtin_suites()):
            raise BadInput(unknown("packaged suite", name, known))
        folder = known[name]
    path = folder / below
    found = [path] if path.exists() else sorted(path.parent.glob(path.name))
    if not found:
        raise BadInput(f"there is no suite at {written!r}")
    return [path.resolve() for path in found]


def _suites(target: str, spec: TargetSpec, folder: Path) -> tuple[Path, ...]:
    suites = []
    for index, written in enumerate(spec.suite):
        try:
            suites += suites_at(written, folder)
        except BadInput as error:
            raise ErrorAtKey(("targets", target, "suite", index), str(error)) from None
    return tuple(dict.fromkeys(suites))
