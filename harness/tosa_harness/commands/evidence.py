"""Results for `triage` and `coverage`: from files, or from a run of their own."""

import argparse
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tosa_harness.case import BadInput
from tosa_harness.cases.files import is_test_file
from tosa_harness.engine.result import Result
from tosa_harness.report.merge import merge
from tosa_harness.report.reading import read_results

_RUN_OPTIONS = {
    "--seed": "N",
    "--jobs": "N",
    "--case-timeout": "S",
    "--results": "FILE",
    "-k": "EXPRESSION",
    "-m": "EXPRESSION",
}


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="FILE", help="result files or folders of them; or tests to run")
    add("--build", metavar="FILE", help="BUILD.yaml; by default the nearest one")
    add("--target", action="append", default=[], metavar="T", help="only this target; repeatable")
    add("--backend", action="append", default=[], metavar="B", help="as for `run`")
    own = parser.add_argument_group("with no result file, for its own run")
    for flag, metavar in _RUN_OPTIONS.items():
        own.add_argument(flag, dest=flag, metavar=metavar, help="as for `run`")


def results(arguments: argparse.Namespace, *more: str) -> list[Result]:
    """Read the result files, or run with the further options `more`."""
    given = {flag: value for flag in _RUN_OPTIONS if (value := vars(arguments)[flag])}
    files = [Path(word) for word in arguments.paths if _holds_results(word)]
    if not files:
        words = [f"--target={name}" for name in arguments.target]
        words += [f"--backend={name}" for name in arguments.backend]
        words += [f"--build={arguments.build}"] if arguments.build else []
        words += [f"{flag}{'=' * (len(flag) > 2)}{value}" for flag, value in given.items()]
        return _run([*words, *more, *arguments.paths], given.get("--results"))
    if given or len(files) < len(arguments.paths):
        stray = next(iter(given), "a test")
        raise BadInput(f"{stray} is for a run, and result files were given: choose one")
    merged = merge(files, names := [*arguments.target, *arguments.backend])
    for gap in merged.gaps:
        print(f"warning: {gap}", file=sys.stderr)
    if found := [result for result in merged.results if not names or result.target in names]:
        return found
    raise BadInput("there are no results to go by")


def _holds_results(word: str) -> bool:
    path = Path(word.partition("::")[0])
    if path.is_dir():
        return any(path.rglob("*.jsonl"))
    is_name = not path.suffix and not path.exists()
    return not is_name and not is_test_file(path.name)


def _run(words: Sequence[str], kept: str | None) -> list[Result]:
    print(f"running: tosa-harness run {shlex.join(words)}", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="tosa-harness-") as folder:
        file = Path(kept or Path(folder, "results.jsonl"))
        command = [
            sys.executable,
            "-P",
            "-m",
            "tosa_harness",
            "run",
            f"--results={file}",
            "-q",
            *words,
        ]
        done = subprocess.run(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
        )
        found = list(read_results(file)) if file.exists() else []
    if done.returncode not in (0, 1) or not found:
        raise BadInput(done.stdout.strip())
    return found
