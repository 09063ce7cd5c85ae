"""The `tosa-harness` program: it picks a command, and turns the user's mistakes into exit codes.

Each command is a module of `commands/`, imported only when that command runs, so that `--help` and
the light commands start quickly.
"""

import argparse
import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from tosa_harness.backend import Unavailable
from tosa_harness.case import BadInput
from tosa_harness.engine.process import tune_process
from tosa_harness.options import apply_offline

USAGE_ERROR = 4
"""The exit code for a faulty argument or file, which is pytest's too."""
BROKEN_PIPE = 141
"""The exit code, as in a shell, when the output's reader has gone. It must not look like success,
since the verdict is lost."""

COMMANDS = {
    "run": "run tests; takes pytest's arguments too",
    "pack": "write a selection's runs as files, for a device that is out of reach",
    "judge": "judge the outputs that a device has left in a pack",
    "show": "print a case, its graph, or its code at any stage",
    "list": "list the tests of each target, with reasons",
    "check": "validate manifests and lists without running them",
    "enable": "take a test off a target's exclude list",
    "disable": "put a test on a target's exclude list",
    "triage": "say what can be enabled, and propose entries for new failures",
    "matrix": "print a GitHub Actions matrix of target by shard",
    "report": "merge result files into a summary and an HTML report",
    "coverage": "show op by type mode by backend, from results",
    "conformance": "state how far a target meets the profiles and extensions that it claims",
    "export": "write cases as MLIR check tests or Arm test folders",
    "fuzz": "run random valid graphs, and reduce what fails",
    "reduce": "shrink a failing case to a manifest and an MLIR reproducer",
    "mutate": "plant faults in kernels, and list those that the suite misses",
    "init": "start a BUILD.yaml and a backend in another repository",
    "schema": "print the JSON Schema of manifests or of BUILD.yaml",
    "doctor": "check drivers, extras and versions",
}
_PARSE_FOR_THEMSELVES = ("run", "pack", "judge")
"""These pass some of their arguments on, as they were typed."""


def _set_up_process() -> None:
    tune_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command that the arguments name, and return its exit code."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="tosa-harness", description="End-to-end tests of TOSA operators."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = {
        name: commands.add_parser(name, help=text, description=text)
        for name, text in COMMANDS.items()
    }
    if not words or words[0] not in COMMANDS:
        parser.parse_args(words or ["--help"])
    _set_up_process()
    module = import_module(f"tosa_harness.commands.{words[0]}")
    try:
        if words[0] in _PARSE_FOR_THEMSELVES:
            return module.run(words[1:])
        module.declare(parsers[words[0]])
        arguments = parsers[words[0]].parse_intermixed_args(words[1:])
        apply_offline(arguments)
        return module.main(arguments)
    except (BadInput, Unavailable) as error:
        print(error, file=sys.stderr)
        return USAGE_ERROR
    except KeyboardInterrupt:
        return 2
    except BrokenPipeError:
        sys.stdout = None
        return BROKEN_PIPE
    finally:
        if argv is None:  # the program ends, and is spared a collection over every case and result
            gc.freeze()
