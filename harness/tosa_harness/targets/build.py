"""BUILD.yaml: which backend runs which tests."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, field_validator

from tosa_harness.case import BadInput, place
from tosa_harness.cases.document import Map, Misplaced, Place, Seq, locate, read_document
from tosa_harness.cases.files import BUILD_FILE, BUILTIN, builtin_suites, test_name, tests_in
from tosa_harness.cases.models import Model, Several, parse
from tosa_harness.targets.selectors import (
    Entry,
    Exclusion,
    ExpectedFailure,
    Inclusion,
    Index,
    Toleration,
)
from tosa_harness.tosa.modes import EXTENSIONS, PROFILES
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.wording import unknown

DEFAULT_BACKENDS = ("reference", "spirv", "wgsl")
LISTS = ("include", "exclude", "xfail", "tolerate")


def _one_of(what: str, prefix: str, names: tuple[str, ...]) -> BeforeValidator:
    def read(value: Any) -> str:
        name = prefix + str(value).upper().removeprefix("TOSA-").removeprefix(prefix)
        if name not in names:
            raise ValueError(unknown(what, value, names))
        return name

    return BeforeValidator(read, json_schema_input_type=Literal[names])


class TargetSpec(Model):
    suite: Annotated[Several[str], Field(min_length=1, description="Paths, or builtin:NAME[/FILE]")]
    backend: str = Field(description="An entry point's name, or package.module:Class")
    options: dict[str, Any] = {}
    default: bool = Field(True, description="Whether it runs when no target is asked for")
    include: Several[Inclusion] = []
    exclude: Several[Exclusion] = []
    xfail: Several[ExpectedFailure] = []
    tolerate: Several[Toleration] = []
    profiles: Several[Annotated[str, _one_of("profile", "PRO-", PROFILES)]] | None = None
    extensions: Several[Annotated[str, _one_of("extension", "EXT-", EXTENSIONS)]] | None = None
    level: Annotated[str, _one_of("level", "", ("8K", "NONE"))] = "NONE"
    max_elements: PositiveInt | None = Field(None, description="In any one tensor")
    markers: Several[str] = Field([], description="Run only the cases that have one of these")
    constants: Several[str] = Field([], description="Operands to make constants of the graph")
    check_prefixes: Several[str] = Field([], description="More FileCheck prefixes to heed")
    timeout: PositiveFloat | None = Field(None, description="Seconds for one case")
    jobs: Annotated[int, Field(ge=0)] | None = None

    @field_validator("constants")
    @classmethod
    def _are_operands(cls, names: list[str]) -> list[str]:
        known = {operand.name for record in OPERATORS.values() for operand in record.operands}
        for name in set(names) - known:
            raise ValueError(unknown("operand", name, known))
        return names

    def about(self, key: str, test: str) -> Sequence[tuple[int, Any]]:
        """Return the entries of a list that can select a test's cases, with their indices."""
        entries = getattr(self, key)
        if id(entries) not in self._indices:  # by identity, as a copy may have other lists
            self._indices[id(entries)] = Index(entries)
        return self._indices[id(entries)].about(test)

    @cached_property
    def _indices(self) -> dict[int, Index]:
        return {}


class BuildSpec(Model):
    targets: Annotated[dict[str, TargetSpec], Field(min_length=1)]


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    spec: TargetSpec
    folder: Path
    """What the paths in its options are relative to."""
    suites: tuple[Path, ...]
    source: Map | None = field(default=None, repr=False)
    """Its part of BUILD.yaml. A bare backend has none."""
    walked: dict[Path, list[Path]] = field(default_factory=dict, repr=False)
    """The tests of each suite, shared with the other targets."""

    def holds(self, path: Path) -> bool:
        return f"{path}{os.sep}".startswith(self._prefixes)

    @cached_property
    def _prefixes(self) -> tuple[str, ...]:
        return tuple(f"{suite}{os.sep}" for suite in self.suites)

    def tests(self) -> list[Path]:
        return self._tests

    @cached_property
    def _tests(self) -> list[Path]:
        for suite in set(self.suites) - self.walked.keys():
            self.walked[suite] = tests_in(suite)
        paths = list(dict.fromkeys(path for suite in self.suites for path in self.walked[suite]))
        named: dict[str, Path] = {}
        for path in paths if self.source else ():
            if (first := named.setdefault(test_name(path), path)) is not path:
                raise self.place("suite").error(
                    f"{place(first)} and {place(path)} are both the test {test_name(path)!r}, "
                    "and lists and results could not tell them apart: rename one"
                )
        return paths

    def entries(self) -> Iterator[tuple[str, int, Entry]]:
        for key in LISTS:
            for index, entry in enumerate(getattr(self.spec, key)):
                yield key, index, entry

    def place(self, *at: str | int) -> Place:
        assert self.source is not None
        return self._entry_places.get(at) or locate(self.source, at)

    @cached_property
    def _entry_places(self) -> dict[tuple[str | int, ...], Place]:
        lists = ((key, written) for key, written in (self.source or {}).items() if key in LISTS)
        return {
            (key, index): found
            for key, written in lists
            if isinstance(written, Seq)
            for index, found in enumerate(_spliced_places(written))
        }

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


def _spliced_places(items: Seq) -> Iterator[Place]:
    for index, item in enumerate(items):
        if item is not None:
            yield from _spliced_places(item) if isinstance(item, Seq) else [locate(items, [index])]


def bare_target(backend: str, suites: tuple[Path, ...]) -> Target:
    """Return a target that runs everything on a backend."""
    spec = TargetSpec(suite=["."], backend=backend, include=[Entry(test=["*"])])
    return Target(backend, spec, Path.cwd(), suites)


@dataclass(frozen=True)
class Build:
    path: Path | None
    targets: Mapping[str, Target]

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


def read_build(path: Path) -> Build:
    return build_of(read_document(path), path)


def build_of(document: Map, path: Path) -> Build:
    targets, walked = {}, dict[Path, list[Path]]()
    try:
        for name, spec in parse(BuildSpec, document).targets.items():
            suites, source = _suites(name, spec, path.parent), document["targets"][name]
            targets[name] = Target(name, spec, path.parent, suites, source, walked)
    except Misplaced as error:
        raise locate(document, error.at).error(str(error)) from None
    return Build(path, targets)


def suites_at(written: str, folder: Path) -> list[Path]:
    """Find a path, or `builtin:NAME[/FILE]`. Its last part may be a pattern."""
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
            raise Misplaced(("targets", target, "suite", index), str(error)) from None
    return tuple(dict.fromkeys(suites))
