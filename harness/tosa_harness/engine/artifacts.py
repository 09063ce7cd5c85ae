"""`--artifacts`: a folder for each failure, with its graph, tensors, code, log and replay script.

People add notes to these folders and edit the files in them, so a later run replaces or removes
only the files that an earlier run wrote and that have not changed since. Each folder has an index
of those files with their digests. An artifact that cannot be written is noted in the result's
message, and never changes its status.
"""

import hashlib
import json
import os
import shlex
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TextIO

from tosa_harness.case import Trial
from tosa_harness.engine.describing import with_note
from tosa_harness.engine.outcome import Outcome
from tosa_harness.engine.result import Result
from tosa_harness.formats import npy
from tosa_harness.formats.names import file_name
from tosa_harness.formats.writable import writable
from tosa_harness.tosa.types import Tensor, round_to

_INDEX = ".written.json"
_SCRIPT = "replay.sh"
_SCRIPT_START = "#!/bin/sh\ncd "
_LOG = "log.txt"
_IN_A_STAGES_NAME = r"\w.=,\[\]-"


def save_data(
    root: Path, result: Result, trial: Trial, outcome: Outcome | None, code: Mapping[str, str]
) -> Result:
    """Write a failure's graph, tensors and code, and remove what is left of its last failure."""

    def write(folder: Path) -> None:
        _write_graph(folder, trial)
        _write_tensors(folder / "inputs", trial.inputs)
        if outcome and (difference := outcome.difference):
            name, dtype = difference.name, trial.graph.types[difference.name].dtype
            _write_tensors(folder / "actual", {**outcome.outputs, name: difference.actual})
            _write_tensors(folder / "expected", {name: round_to(dtype, difference.bound.expected)})
        for stage, text in code.items():
            name = file_name(stage, _IN_A_STAGES_NAME)
            (folder / f"code-{name}.txt").write_text(text, "utf-8", "replace")

    return _save(root, result, write, remove_others=True)


def save_log(root: Path, result: Result) -> Result:
    """Add a failure's message, and a script that reruns it, to what `save_data` wrote."""

    def write(folder: Path) -> None:
        (folder / _LOG).write_text(f"{result.status}: {result.message}\n", "utf-8", "replace")
        script = f'{_SCRIPT_START}{shlex.quote(str(Path.cwd()))} && exec {result.rerun} "$@"\n'
        (folder / _SCRIPT).write_bytes(os.fsencode(script))
        (folder / _SCRIPT).chmod(0o755)

    return _save(root, result, write, remove_others=False)


def _write_graph(folder: Path, trial: Trial) -> None:
    writers: dict[str, Callable[[], bytes]] = {
        "graph.mlir": lambda: writable(trial.graph).to_mlir().encode(),
        "graph.tosa": writable(trial.graph).to_flatbuffer,
    }
    for name, serialize in writers.items():
        try:
            contents = serialize()
        except Exception as error:  # an invalid graph may have no such form
            name, contents = f"{name}.missing", f"{error}\n".encode(errors="replace")
        (folder / name).write_bytes(contents)


def _write_tensors(folder: Path, tensors: Mapping[str, Tensor]) -> None:
    folder.mkdir()
    for name, tensor in tensors.items():
        npy.save(folder / f"{file_name(name)}.npy", tensor)


def _save(root: Path, result: Result, write: Callable[[Path], None], remove_others: bool) -> Result:
    """Let `write` fill a scratch folder, and move its files into the failure's own folder."""
    try:
        folder = _folder_for(root, result)
        folder.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".new-", dir=folder) as scratch:
            write(Path(scratch))
            in_the_way = _move_in(Path(scratch), folder, remove_others)
    except Exception as error:
        return with_note(result, f"Its artifacts could not be written: {error}")
    if not in_the_way:
        return result
    names = ", ".join(in_the_way)
    return with_note(result, f"In {folder}, someone else's files were left as they are: {names}")


def _move_in(scratch: Path, folder: Path, remove_others: bool) -> list[str]:
    """Move files into a failure's folder. Return the names that a user's files have taken.

    With `remove_others`, the unchanged files of an earlier run are removed first.
    """
    # Each file that we write has a dot in its name, and no subfolder does.
    new = [path.relative_to(scratch).as_posix() for path in sorted(scratch.rglob("*.*"))]
    ours = _unchanged_files(folder, new)
    if remove_others:
        for name in ours:
            (folder / name).unlink()
        ours = {}
    in_the_way = []
    for name in new:
        path = folder / name
        # An empty file holds nothing to lose. A link may lead to anyone's files, anywhere.
        is_taken = path.is_symlink() or (path.exists() and path.stat().st_size > 0)
        is_behind_a_link = path.parent != folder and path.parent.is_symlink()
        if (is_taken and name not in ours) or is_behind_a_link:
            in_the_way.append(name)
        else:
            path.parent.mkdir(exist_ok=True)
            ours[name] = _digest((scratch / name).replace(path))
    (scratch / _INDEX).write_text(json.dumps(ours), encoding="utf-8")
    (scratch / _INDEX).replace(folder / _INDEX)
    return in_the_way


def _unchanged_files(folder: Path, new: list[str]) -> dict[str, str]:
    """Return the digest, by name, of each file in a folder that is as a run wrote it."""
    present = {
        path.relative_to(folder).as_posix(): path
        for path in folder.rglob("*.*")
        if path.is_file() and not path.is_symlink()
    }
    if _INDEX in present:
        index = json.loads(present[_INDEX].read_bytes())
        listed = (name for name in index if name in present)
        return {name: index[name] for name in listed if _digest(present[name]) == index[name]}
    # Release 0.1.0 kept no index. Its folders are known by their script, and its files by name.
    if _SCRIPT in present and present[_SCRIPT].read_bytes().startswith(_SCRIPT_START.encode()):
        return {name: _digest(present[name]) for name in (*new, _LOG, _SCRIPT) if name in present}
    return {}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _folder_for(root: Path, result: Result) -> Path:
    """Name a failure's folder. Tests of one name, from different files, are numbered."""
    folder = root / file_name(result.target) / file_name(result.test)
    folder.mkdir(parents=True, exist_ok=True)
    this_file = json.dumps(str(Path(result.file).absolute()))
    # Lines are only appended, so all processes, and later runs, agree on their order.
    with (folder / ".files").open("a+", encoding="utf-8") as files:
        while this_file not in (known := _lines(files)):
            files.write(f"{this_file}\n")
    if number := list(dict.fromkeys(known)).index(this_file):
        folder = folder.with_name(f"{folder.name}~{number + 1}")
        folder.mkdir(exist_ok=True)
    return folder / file_name(result.case)


def _lines(file: TextIO) -> list[str]:
    file.seek(0)
    return file.read().splitlines()
