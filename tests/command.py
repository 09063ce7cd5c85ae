"""Calling the command line as a user does."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

from tests import preloaded

ROOT = Path(__file__).resolve().parents[1]
SUITE = ROOT / "suites" / "tosa_ops"
ACTIVATED = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
"""The environment of a shell in which the virtual environment is active."""
_SECONDS = 600


@dataclass
class Done:
    code: int
    output: str
    results: list

    @property
    def statuses(self):
        return [result["status"] for result in self.results]

    def by_case(self):
        return {result["case"]: result for result in self.results}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def harness(*words, cwd=ROOT, env=None, module="tosa_harness"):
    """Run `tosa-harness`, or with `module="pytest"`, pytest. A traceback fails the test."""
    words, environment = [*map(str, words)], {**os.environ, **(env or {})}
    if module == "tosa_harness" and preloaded.can_fork(environment):
        code, output = preloaded.fork(words, cwd, environment, _SECONDS)
    else:
        done = subprocess.run(
            [sys.executable, "-m", module, *words],
            cwd=cwd,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=_SECONDS,
        )
        code, output = done.returncode, done.stdout
    assert "Traceback (most recent call last)" not in output, output
    assert "INTERNALERROR" not in output, output
    return Done(code, output, [])


def run(*words, module="tosa_harness", **more):
    """Run tests, and read their result lines."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "results.jsonl")
        command = ["run"] if module == "tosa_harness" else []
        done = harness(*command, f"--results={file}", *words, module=module, **more)
        if file.exists():
            done.results = [json.loads(line) for line in file.read_text().splitlines()]
    return done
