"""Whole commands, beside the times that they are meant to keep to."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SUITE = ROOT / "suites" / "tosa_ops"


def wall_time(*words: object) -> float:
    start = time.perf_counter()
    command = [Path(sys.executable).with_name("tosa-harness"), *map(str, words)]
    subprocess.run(command, cwd=ROOT, capture_output=True, check=True)
    return time.perf_counter() - start


def rows() -> Iterator[tuple[str, str, float, float]]:
    wall_time("run")  # to warm the kernel caches
    yield "the default run of the shipped suites, warm", "the target", wall_time("run"), 60
    with tempfile.TemporaryDirectory() as folder:
        edited = Path(folder, "add.yaml")
        text = (SUITE / "add.yaml").read_text().replace("../shared/", f"{SUITE.parent}/shared/")
        edited.write_text(text.replace("name: broadcasts", "name: edited"))
        seconds = min(wall_time("run", edited) for _ in range(3))
    yield "an edited manifest (add) on three backends", "the target", seconds, 2.5
    for words in (["--help"], ["list"], ["check", "suites/tosa_ops/add.yaml"]):
        yield " ".join(words), "the target", min(wall_time(*words) for _ in range(5)), 0.5
