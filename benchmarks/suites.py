"""Whole runs of the shipped suites: the default run, and shards of ten copies of `tosa_ops`."""

import random
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.processes import HARNESS, ROOT, Row, empty_caches, timed
from benchmarks.seed import seed

SUITE = ROOT / "suites" / "tosa_ops"
DEFAULT_RUN_SECONDS = 45
SHARDS, SHARDS_TIMED = 50, 4


def write_ten_copies(folder: Path) -> None:
    """Write a project whose target `t` runs ten copies of the suite on `reference`."""
    (folder / "suite").mkdir(parents=True)
    target = "{suite: suite, backend: reference, include: '*'}"
    (folder / "BUILD.yaml").write_text(f"targets:\n  t: {target}\n")
    shutil.copytree(SUITE.parent / "shared", folder / "shared")
    for path in SUITE.glob("*.yaml"):
        for copy in range(10):
            shutil.copy(path, folder / "suite" / f"{path.stem}_{copy}.yaml")


def _default_run() -> Iterator[Row]:
    with empty_caches():
        for state in ("cold", "warm"):
            seconds = timed([HARNESS, "run", f"--seed={seed()}"]).wall
            yield f"the default run, {state}", "the target when warm", seconds, DEFAULT_RUN_SECONDS


def _shards() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        write_ten_copies(folder := Path(scratch))
        command = [HARNESS, "run", "--results=results.jsonl"]
        whole = timed(command, folder).cpu
        for number in random.Random(seed()).sample(range(1, SHARDS + 1), SHARDS_TIMED):
            seconds = timed([*command, f"--shard={number}/{SHARDS}"], folder).cpu
            yield (
                f"ten suites, shard {number}/{SHARDS}",
                "the whole run, in CPU time",
                seconds,
                whole,
            )


def rows(group: str) -> Iterator[Row]:
    return {"default": _default_run, "shards": _shards}[group]()
