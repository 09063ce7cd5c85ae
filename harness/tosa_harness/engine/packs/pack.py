"""A pack on disk: its index `pack.json`, and the folder of each run under `runs/`.

A run's folder is named `TEST.CASE-KEY-CHECK`. `KEY` digests the run together with the pack's random
id, so that no answer to another run, or to an earlier pack, is ever looked at. `CHECK` digests the
files that were handed over, so that an answer counts only beside the very graph and inputs.
"""

import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from tosa_harness.backend import Answer, Run
from tosa_harness.case import BadInput, Case, place
from tosa_harness.engine.answers import digest_of, key_of
from tosa_harness.formats.run_folder import RUNS, NoAnswer, RunFiles, write_run_folder
from tosa_harness.saving import save, write_errors

_INDEX = "pack.json"
_LONGEST_LABEL = 60
_KEY_DIGITS, _CHECK_DIGITS = 16, 8
_FOLDER_NAME = re.compile(rf".*-([0-9a-f]{{{_KEY_DIGITS}}})-[0-9a-f]{{{_CHECK_DIGITS}}}")


class Index(BaseModel):
    """What `judge` needs to know of a pack. It has digests only, and no expected values."""

    format: Literal[1] = 1
    id: str = Field(default_factory=lambda: secrets.token_hex(8))
    follows: str = ""
    """For a follow-up pack, the id of the first pack. The other fields are then empty."""
    arguments: list[str] = []
    """The arguments by which `run` would select the same cases."""
    devices: dict[str, str] = {}
    """By the target's name."""
    tests: list[tuple[str, str]] = []
    """The name of each test, with the digest of its file."""
    cases: list[tuple[str, str]] = []
    """Each packed case, as `TEST::CASE[TARGET]`, with a digest of all that it is judged by."""


@dataclass(frozen=True)
class Pack:
    """A pack's folder, wherever it lies now."""

    path: Path
    index: Index

    @classmethod
    def open(cls, path: Path) -> "Pack":
        try:
            index = Index.model_validate_json((path / _INDEX).read_bytes())
        except OSError as error:
            cause = f"it is no pack, as its {_INDEX} cannot be read: {error.strerror}"
            raise BadInput.at(path, None, cause) from None
        except ValidationError:
            cause = "it is damaged, or needs a newer tosa-harness"
            raise BadInput.at(path / _INDEX, None, cause) from None
        # Every field has a default, so another tool's file of this name would be valid too.
        if not index.model_fields_set >= {"format", "id", "follows", "cases"}:
            raise BadInput.at(path, None, f"it is no pack, as `pack` did not write its {_INDEX}")
        return cls(path, index)

    def save_index(self) -> None:
        save(self.path / _INDEX, self.index.model_dump_json().encode())

    def count_runs(self) -> int:
        return sum(1 for _ in (self.path / RUNS).glob("*/"))

    def add(self, target: str, case: Case, run: Run) -> None:
        """Write the folder of a run, unless the pack has it."""
        files = RunFiles(run.graph)
        contents = files.contents(run.inputs)
        check = _check_of(contents.get(name) for name in files.handed_over)
        label = re.sub(r"[^A-Za-z0-9_.]+", "_", f"{case.test}.{case.name}").strip("_.")
        name = f"{label[:_LONGEST_LABEL] or 'run'}-{self._key(target, case, run)}-{check}"
        if not (folder := self.path / RUNS / name).exists():
            with write_errors(folder):
                write_run_folder(folder, contents)

    def answer(self, target: str, case: Case, run: Run) -> Answer | None:
        """Read a run's answer, or raise `NoAnswer`. Return None if the pack has no such run."""
        folder, files = self._folders.get(self._key(target, case, run)), RunFiles(run.graph)
        if folder is None:
            return None
        try:
            paths = [folder / name for name in files.handed_over]
            check = _check_of(path.read_bytes() if path.is_file() else None for path in paths)
            if not folder.name.endswith(check):
                raise NoAnswer("its graph or inputs are not the ones that were packed")
            return files.answer(folder)
        except (NoAnswer, OSError) as fault:
            raise NoAnswer(f"{fault}\nin {place(folder)}") from None

    def _key(self, target: str, case: Case, run: Run) -> str:
        return digest_of([self.index.id, target, case.test, case.name, key_of(run)])[:_KEY_DIGITS]

    @cached_property
    def _folders(self) -> dict[str, Path]:
        """The folders of the runs, by key."""
        matches = ((_FOLDER_NAME.fullmatch(one.name), one) for one in (self.path / RUNS).glob("*"))
        return {match[1]: folder for match, folder in matches if match}


def _check_of(contents: Iterable[bytes | None]) -> str:
    return digest_of(list(contents))[:_CHECK_DIGITS]


@contextmanager
def new_pack(path: Path, index: Index, replace: bool) -> Iterator[Pack]:
    """Provide an empty pack, which is removed again if the `with` block fails.

    An earlier pack may hold a device's answers, so it is replaced only on request.
    """
    with write_errors(path):
        if (path / _INDEX).exists():
            earlier = Pack.open(path)  # refuses files that are not ours
            if not replace and earlier.count_runs():
                raise BadInput.at(path, None, "it holds a pack: choose another folder, or --force")
            remove_pack(path)
        elif path.exists() and any(path.iterdir()):
            raise BadInput.at(path, None, "it is neither empty nor a pack: choose another folder")
        (path / RUNS).mkdir(parents=True)
    try:
        (pack := Pack(path, index)).save_index()
        yield pack
    except BaseException:
        remove_pack(path)
        raise


def remove_pack(path: Path) -> None:
    """Remove a pack's own files, and leave any others, such as a user's script."""
    if (path / RUNS).exists():
        shutil.rmtree(path / RUNS)
    (path / _INDEX).unlink(missing_ok=True)
