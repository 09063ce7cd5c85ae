"""Runs the shipped suite on many backends with planted faults, in one `tosa-harness run`.

Each backend is a *target* of a temporary BUILD.yaml, and runs only the cases that have an operator
of one of its faults.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from tests.causes.fault import Fault

_ROOT = Path(__file__).resolve().parents[2]
_SUITE = _ROOT / "suites" / "tosa_ops"
_FURTHER_TESTS = ("blocks", "fused_*", "cond_if", "while_loop", "mul_shift")
"""The tests that can show a fault of an operator without being named after it."""
_GREEN = ("pass", "excluded")
_SOME_TESTS_FAILED = 1
"""The exit code of a run that finished with failures."""


@dataclass(frozen=True)
class Failure:
    """A case that failed, as `TEST::CASE`, and what the harness said about it."""

    case: str
    status: str
    cause: str
    why: str


def _run(arguments: Sequence[str], targets: Mapping[str, object]) -> list[dict[str, Any]]:
    """Call `tosa-harness run` beside a BUILD.yaml with these targets, and return its results."""
    with tempfile.TemporaryDirectory() as folder:
        build, results = Path(folder, "BUILD.yaml"), Path(folder, "results.jsonl")
        build.write_text(yaml.safe_dump({"targets": targets}), encoding="utf-8")
        search_path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(_ROOT)]))
        done = subprocess.run(
            [sys.executable, "-m", "tosa_harness", "run", f"--results={results}", *arguments],
            cwd=folder,
            env={**os.environ, "PYTHONPATH": search_path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        lines = results.read_text(encoding="utf-8").splitlines() if results.exists() else []
    rows = [json.loads(line) for line in lines]
    is_complete = rows and len(rows) == rows[0]["total"]
    if done.returncode > _SOME_TESTS_FAILED or not is_complete:
        raise RuntimeError(f"tosa-harness run did not finish:\n{done.stdout}")
    return rows


def _target(tests: Iterable[str], faults: Sequence[Fault]) -> dict[str, object]:
    """Return a target that has these faults, and runs these tests or patterns of their names."""
    files = {str(file) for test in tests for file in _SUITE.glob(f"{test}.yaml")}
    return {
        "suite": sorted(files),
        "backend": "tests.causes.backend:Planted",
        "options": {"faults": [fault.name for fault in faults]},
        "include": [{"op": sorted({fault.op for fault in faults})}] if faults else ["*"],
    }


def _further_tests_by_op(arguments: Sequence[str]) -> dict[str, set[str]]:
    """Find which of `_FURTHER_TESTS` have each operator, by running them with no fault."""
    tests = defaultdict(set)
    for row in _run(arguments, {"sound": _target(_FURTHER_TESTS, [])}):
        if row["status"] not in _GREEN:
            raise RuntimeError(f"a case fails with no fault planted: {row['message']}")
        for op in row["ops"]:
            tests[op].add(row["test"])
    return tests


def run_targets(
    targets: Mapping[str, Sequence[Fault]], arguments: Sequence[str] = ()
) -> dict[str, list[Failure]]:
    """Run a backend for each named set of faults, and return the failures of each by that name.

    `arguments` are added to the command line of `tosa-harness run`.
    """
    further = _further_tests_by_op(arguments)
    entries = {
        name: _target([test for one in faults for test in (one.op, *further[one.op])], faults)
        for name, faults in targets.items()
    }
    failures: dict[str, list[Failure]] = {name: [] for name in targets}
    for row in sorted(_run(arguments, entries), key=lambda row: (row["test"], row["case"])):
        if row["status"] in _GREEN:
            continue
        if not row["reached"]:
            raise RuntimeError(f"a failure is not the backend's answer: {row['message']}")
        case = f"{row['test']}::{row['case']}"
        failures[row["target"]].append(Failure(case, row["status"], row["cause"], row["why"]))
    return failures
