"""Keeping what a failure needs: graph, tensors, code, log, and a script that replays it."""

import json
import shlex
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TextIO

from tosa_harness.case import Trial
from tosa_harness.engine.outcome import Outcome
from tosa_harness.engine.result import Result
from tosa_harness.formats import npy
from tosa_harness.formats.names import file_name
from tosa_harness.formats.writable import writable
from tosa_harness.tosa.types import Tensor, round_to


def folder_for(root: Path, result: Result) -> Path:
    """Name a failure's folder. Tests of one name, from different files, are numbered."""
    folder = root / file_name(result.target) / file_name(result.test)
    folder.mkdir(parents=True, exist_ok=True)
    own = json.dumps(str(Path(result.file).absolute()))
    # Lines are only appended, so all processes, and later runs, agree on their order.
    with (folder / ".files").open("a+", encoding="utf-8") as files:
        while own not in (known := _lines(files)):
            files.write(f"{own}\n")
    if number := list(dict.fromkeys(known)).index(own):
        folder = folder.with_name(f"{folder.name}~{number + 1}")
    return folder / file_name(result.case)


def _lines(file: TextIO) -> list[str]:
    file.seek(0)
    return file.read().splitlines()


def save_data(folder: Path, trial: Trial, outcome: Outcome | None, code: Mapping[str, str]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    writers: dict[str, Callable[[], bytes]] = {
        "graph.mlir": lambda: writable(trial.graph).to_mlir().encode(),
        "graph.tosa": writable(trial.graph).to_flatbuffer,
    }
    for name, write in writers.items():
        try:
            (folder / name).write_bytes(write())
        except Exception as error:  # an invalid graph may have no such form
            (folder / f"{name}.missing").write_text(f"{error}\n", encoding="utf-8")
    _save_tensors(folder / "inputs", trial.inputs)
    if outcome and (difference := outcome.difference):
        name, dtype = difference.name, trial.graph.types[difference.name].dtype
        _save_tensors(folder / "actual", {**outcome.outputs, name: difference.actual})
        _save_tensors(folder / "expected", {name: round_to(dtype, difference.bound.expected)})
    for stage, text in code.items():
        (folder / f"code-{file_name(stage)}.txt").write_text(text, "utf-8", "replace")


def _save_tensors(folder: Path, tensors: Mapping[str, Tensor]) -> None:
    folder.mkdir()
    for name, tensor in tensors.items():
        npy.save(folder / f"{file_name(name)}.npy", tensor)


def save_log(folder: Path, result: Result) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "log.txt").write_text(f"{result.status}: {result.message}\n", encoding="utf-8")
    script = folder / "replay.sh"
    script.write_text(
        f'#!/bin/sh\ncd {shlex.quote(str(Path.cwd()))} && exec {result.rerun} "$@"\n',
        encoding="utf-8",
    )
    script.chmod(0o755)
