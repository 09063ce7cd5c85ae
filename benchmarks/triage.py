"""Measure the CPU time of `triage` on 20,000 cases, a random third of which fail.

Scattered failures are the worst case, as no short entry selects them. The results are made up, and
no backend runs. Each suite is triaged twice, with other failures the second time, so that every
entry is rewritten. Usage: `python -m benchmarks.triage`.
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from tosa_harness.cases.files import read_cases

CASES, CAUSES = 20_000, 10
MANIFEST = """
op: bitwise_not
cases:
  - name: sweep
    matrix: {dtype: [i8, i32], a: %s, b: %s, c: %s}
    inputs:
      input1: {dtype: "{{ dtype }}", shape: ["{{ a }}", "{{ b }}", "{{ c }}"], data: random}
"""
BUILD = "targets:\n  toy:\n    suite: suite\n    backend: reference\n    include: ['*']\n"


def cpu_seconds(folder: Path, *words: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "tosa_harness", *words]
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(folder: Path, tests: int) -> None:
    sizes = [list(range(1, count + 1)) for count in (10, 10, CASES // (200 * tests))]
    (folder / "suite").mkdir()
    (folder / "BUILD.yaml").write_text(BUILD)
    paths = [folder / "suite" / f"test{number}.yaml" for number in range(tests)]
    for path in paths:
        path.write_text(MANIFEST % tuple(sizes))
    names = [(case.test, case.name) for path in paths for case in read_cases(path)]
    rng = random.Random(0)
    for label in ("empty lists", "every entry out of date"):
        lines = []
        for test, case in names:
            cause = f"cause{rng.randrange(CAUSES)}" if rng.random() < 1 / 3 else ""
            status = "mismatch" if cause else "pass"
            fields = {"format": 1, "target": "toy", "backend": "toy", "test": test, "case": case}
            fields |= {"status": status, "observed": status, "cause": cause, "why": cause}
            lines.append(json.dumps(fields))
        (folder / "results.jsonl").write_text("\n".join(lines))
        seconds = cpu_seconds(folder, "triage", "results.jsonl", "--write")
        print(f"{len(names):,} cases in {tests} tests, {label}: {seconds:.1f} s", flush=True)


if __name__ == "__main__":
    for count in (100, 1):
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), count)
