"""`tosa-harness run`: pytest, with the plug-in loaded and with nothing else of the project's.

Going through pytest gives the command all of pytest's options, such as `-x`, `--lf` and
`--junitxml`. The plug-in then hands the work to the engine.
"""

import argparse
import os
from collections.abc import Sequence
from importlib.util import find_spec

from tosa_harness.case import BadInput
from tosa_harness.options import add_expressions, add_run

_PLUGINS_BY_OPTION = {
    ("xdist", "xdist"): ("-n", "--numprocesses", "--dist", "--tx", "-d"),
    ("timeout", "pytest_timeout"): ("--timeout", "--session-timeout"),
    ("rerunfailures", "pytest_rerunfailures"): ("--reruns",),
    ("pytest_cov", "pytest_cov"): ("--cov",),
}
"""A plug-in's name and module, with the starts of the options for which it is loaded."""
_UNUSED_PLUGINS = ("warnings", "unraisableexception", "threadexception")
"""Parts of pytest that watch this process, at a cost for each case. Cases run in workers."""


def run(words: Sequence[str]) -> int:
    """Run pytest on the command's arguments, and return its exit code."""
    if {"-h", "--help"} & set(words):
        ours = argparse.ArgumentParser("tosa-harness run")
        declare(ours)
        ours.print_help()
        return 0
    # The engine applies `-k` and `-m`, as it does for the other commands.
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    add_expressions(parser.add_argument)
    try:
        expressions, for_pytest = parser.parse_known_args(words)
    except argparse.ArgumentError as error:
        raise BadInput(str(error)) from None

    import pytest

    from tosa_harness.pytest_hooks import usage

    # Other projects' plug-ins would cost time, and could clash with our options.
    own = ["-p", "tosa_harness.plugin", "--disable-plugin-autoload", "--noconftest"]
    own += ["--assert=plain", *(f"-pno:{name}" for name in _UNUSED_PLUGINS)]
    for (plugin, module), options in _PLUGINS_BY_OPTION.items():
        is_named = not {plugin, module}.isdisjoint(word.removeprefix("-p") for word in words)
        if any(word.startswith(options) for word in words) and not is_named and find_spec(module):
            own += ["-p", plugin]
    own += [f"--config-file={os.devnull}", "--rootdir=.", "--no-header", "--cases-only"]
    own += ["--override-ini=console_output_style=classic"]  # we print our own lines of progress
    own += [f"--case-keywords={expressions.tosa_keywords}"]
    own += [f"--case-markers={expressions.tosa_markers}"]
    return int(pytest.main([*own, *for_pytest], plugins=[usage]))


def declare(parser: argparse.ArgumentParser) -> None:
    """Describe our own options only: pytest's help would bury them among hundreds."""
    parser.description = "Run tests. pytest's arguments work too: -x, -v, --lf, --junitxml, -n."
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="TEST[::CASE]",
        help="manifests, .mlir and .tosa files, Arm test folders, or a test's name",
    )
    add_expressions(parser.add_argument)
    add_run(parser.add_argument)
