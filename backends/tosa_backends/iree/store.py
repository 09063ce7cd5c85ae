"""Compiled code on disk. Each function is found by its own text, whatever module it went into."""

import io
import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4
from zipfile import ZIP_DEFLATED, ZipFile

from tosa_backends.iree.diagnostics import Failure
from tosa_harness.cache import cache_folder, sweep
from tosa_harness.saving import save

_SUFFIXES = (".json", ".stages.json", ".zip", ".loading", ".lock")


@dataclass(frozen=True)
class Compiled:
    archive: Path
    """The files of the module that holds the function."""
    function: str
    alone: bool
    """Whether the module holds no other function."""


def read_archive(archive: Path) -> dict[str, bytes]:
    with ZipFile(archive) as files:
        return {name: files.read(name) for name in files.namelist()}


class Store:
    """What one compiler, with one set of flags, has made. Each use of an entry renews it."""

    def __init__(self, identity: str) -> None:
        self.folder = cache_folder(f"iree/code/{identity}")
        self.folder.touch()
        sweep(self.folder.parent)  # each rebuild of a compiler leaves a folder behind
        self._is_swept = False

    def find(self, key: str) -> Compiled | Failure | None:
        entry = self.read(key)
        if entry is None:
            return None
        if "archive" not in entry:
            return Failure(entry["kind"], entry["message"])
        archive = self.folder / entry["archive"]
        try:
            os.utime(archive)
        except FileNotFoundError:
            return None
        return Compiled(archive, entry["function"], entry["alone"])

    def add_module(
        self, files: Mapping[str, bytes], functions: Mapping[str, str], alone: bool
    ) -> None:
        """Keep a module's files. `functions` gives each function's name by its key."""
        name, contents = f"{uuid4().hex}.zip", io.BytesIO()
        with ZipFile(contents, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for file, data in files.items():
                archive.writestr(file, data)
        save(self.folder / name, contents.getvalue())
        for key, function in functions.items():
            self.write(key, {"archive": name, "function": function, "alone": alone})

    def add_failure(self, key: str, failure: Failure) -> None:
        self.write(key, asdict(failure))

    def read(self, key: str) -> Any:
        try:
            os.utime(path := self.folder / f"{key}.json")
            return json.loads(path.read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    def write(self, key: str, entry: Any) -> None:
        if not self._is_swept:  # only a run that adds to the store pays for this
            self._is_swept = True
            sweep(self.folder, _SUFFIXES)
        save(self.folder / f"{key}.json", json.dumps(entry).encode())
