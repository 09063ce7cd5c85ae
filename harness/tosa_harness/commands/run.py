"""`tosa-harness run`: pytest, with the plug-in loaded."""

import argparse
import os
from collections.abc import Sequence
from importlib.util import find_spec

from tosa_harness.options import add_run

_XDIST_OPTIONS = ("-n", "--numprocesses", "--dist", "--tx", "-d")
_UNUSED_PLUGINS = ("warnings", "unraisableexception", "threadexception")
"""They watch this process, at a cost for each case, and cases run in others."""


def run(words: Sequence[str]) -> int:
    if {"-h", "--help"} & set(words):
        parser = argparse.ArgumentParser(
            "tosa-harness run",
            description="Run tests. pytest's arguments work too: -k, -m, -x, -v, --junitxml, -n.",
        )
        parser.add_argument(
            "paths",
            nargs="*",
            metavar="TEST[::CASE]",
            help="manifests, .mlir and .tosa files, Arm test folders, or a test's name",
        )
        add_run(parser.add_argument)
        parser.print_help()
        return 0

    import pytest

    # Other projects' plug-ins would cost time, and could clash with our options.
    own = ["-p", "tosa_harness.plugin", "--disable-plugin-autoload", "--noconftest"]
    own += ["--assert=plain", *(f"-pno:{name}" for name in _UNUSED_PLUGINS)]
    if not {"--nf", "--new-first"} & set(words):
        own += ["-pno:nfplugin"]  # it rewrites a list of every id that it ever saw
    if any(word.startswith(_XDIST_OPTIONS) for word in words) and find_spec("xdist"):
        own += ["-p", "xdist"]
    own += [f"--config-file={os.devnull}", "--rootdir=.", "--no-header", "--cases-only"]
    return int(pytest.main([*own, *words]))
