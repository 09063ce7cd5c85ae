"""Keeps what one compiler has produced, on disk or for one run only.

Many graphs are compiled together, as a rule each as one function of a module. The files go into an
`Archive`. Each graph gets a small JSON entry, named by a digest of the graph as written, that
points to the archive. So any later selection of graphs finds its code, however it was batched.

The store holds only what the compiler wrote, never our reading of it. That is why its keys need not
change when this package does.
"""

import io
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from uuid import uuid4
from zipfile import ZIP_DEFLATED, ZipFile

from filelock import FileLock

from tosa_harness.toolkit.cache import cache_folder, sweep, write_entry

_SUFFIXES = (".json", ".stages.json", ".zip", ".loading", ".lock")
"""The endings of the files that a store writes, and so of those that `sweep` may delete."""


class FailedToLoadBefore(Exception):
    """An earlier attempt to load a module failed, or killed its process."""


@dataclass(frozen=True)
class Archive:
    """The files that one call of the compiler wrote."""

    store: "Store"
    name: str

    def files(self) -> dict[str, bytes]:
        archive = _opened(self)
        return {name: archive.read(name) for name in archive.namelist()}


@lru_cache(maxsize=2)
def _opened(archive: Archive) -> ZipFile:
    """Read an archive's index, once for a run of graphs that share the archive."""
    contents = archive.store.read_file(archive.name)
    if contents is None:
        raise FileNotFoundError(f"{archive.name} was deleted from the cache during the run")
    return ZipFile(io.BytesIO(contents))


@dataclass(frozen=True)
class Compiled:
    """Where one graph's code is."""

    archive: Archive
    function: str
    is_alone: bool
    """Whether the archive holds no other graph's code."""

    def contents(self) -> bytes:
        """Return the file named `function`, from a compiler that writes a file for each graph."""
        return _opened(self.archive).read(self.function)


class Store(ABC):
    """JSON entries and archives. A subclass says where their bytes are kept."""

    @abstractmethod
    def has_file(self, name: str) -> bool: ...

    @abstractmethod
    def read_file(self, name: str) -> bytes | None: ...

    @abstractmethod
    def write_file(self, name: str, contents: bytes) -> None: ...

    def guard_loading(self, archive: Archive) -> AbstractContextManager[None]:
        """Return a context for loading a module.

        `DiskStore` uses it to remember a failure or crash.
        """
        return nullcontext()

    def read_entry(self, key: str) -> dict[str, Any]:
        """Return an entry, which is empty if it is missing, damaged, or has lost its archive."""
        try:
            entry = json.loads(self.read_file(f"{key}.json") or "{}")
        except ValueError:
            return {}
        return entry if "archive" not in entry or self.has_file(entry["archive"]) else {}

    def write_entry(self, key: str, **entry: Any) -> None:
        self.write_file(f"{key}.json", json.dumps(entry).encode())

    def add_archive(self, files: Mapping[str, bytes]) -> str:
        """Keep the files, and return the name of their archive."""
        name, contents = f"{uuid4().hex}.zip", io.BytesIO()
        with ZipFile(contents, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for file, data in files.items():
                archive.writestr(file, data)
        self.write_file(name, contents.getvalue())
        return name


class MemoryStore(Store):
    """A store that lasts only as long as the backend, for a compiler that is not safe to cache."""

    def __init__(self) -> None:
        self._files: dict[str, bytes] = {}

    def has_file(self, name: str) -> bool:
        return name in self._files

    def read_file(self, name: str) -> bytes | None:
        return self._files.get(name)

    def write_file(self, name: str, contents: bytes) -> None:
        self._files[name] = contents


class DiskStore(Store):
    """A store in a folder of the user's cache, for one compiler's `name` and `identity`.

    `sweep` deletes files that have gone unused for a long time, so each use updates a file's time.
    """

    def __init__(self, name: str, identity: str) -> None:
        self._folder = cache_folder(f"{name}/code/{identity}")
        self._folder.touch()
        sweep(self._folder.parent)  # each rebuild of a compiler leaves a folder behind
        self._is_swept = False

    def has_file(self, name: str) -> bool:
        try:
            os.utime(self._folder / name)
        except FileNotFoundError:
            return False
        return True

    def read_file(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError):
            os.utime(self._folder / name)
            return (self._folder / name).read_bytes()
        return None

    def write_file(self, name: str, contents: bytes) -> None:
        if not self._is_swept:  # only a run that adds to the store pays for this
            self._is_swept = True
            sweep(self._folder, _SUFFIXES)
        write_entry(self._folder / name, contents)

    @contextmanager
    def guard_loading(self, archive: Archive) -> Iterator[None]:
        """Leave a marker file behind unless the block ends well, and refuse if one is there.

        A crash inside the driver kills the process, so it cannot be caught. The marker is therefore
        written first, and removed on success. The lock keeps another process from taking the marker
        of a load that is still under way for that of a failed one.
        """
        marker = (self._folder / archive.name).with_suffix(".loading")
        with FileLock(marker.with_suffix(".lock")):
            if marker.exists():
                raise FailedToLoadBefore
            marker.touch()
            yield
            marker.unlink()
