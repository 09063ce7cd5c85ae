"""Upstream MLIR's programs, and wrappers round them that count calls or plant a fault."""

import shlex

import pytest

from tests.command import write
from tosa_backends.mlir.tools import find_tools
from tosa_harness import Unavailable

try:
    FOLDER = find_tools(None, ["mlir-opt", "mlir-runner"])
except Unavailable:
    FOLDER = None
needs_mlir = pytest.mark.skipif(FOLDER is None, reason="MLIR is not installed")

FLOAT_ADD = """
    op: add
    cases:
      - name: add
        inputs:
          input1: {dtype: f32, values: [1, 2]}
          input2: {dtype: f32, values: [30, 40]}
"""
INVALID_ADDS = """
    op: add
    cases:
      - name: invalid
        matrix: {size: [3, 4, 5]}
        inputs:
          input1: {dtype: i32, shape: ["{{ size }}"], data: random}
          input2: {dtype: i32, shape: [2], data: random}
        outputs: {output: {dtype: i32, shape: [2]}}
        expect: error
"""
PLANTED = "topological-sort"
"""A harmless pass. After it, the wrapper's `mlir-opt` subtracts where it should add."""


def script(path, text):
    write(path, f"#!/bin/sh\n{text}\n").chmod(0o755)
    return path


def complaining(real):
    """Return a script that runs a tool, but first reports an error on each ADD of 2 floats.

    So does a pass that emits an error, and forgets to signal its failure.
    """
    return f"""
        [ "$1" = --version ] && exec {real} "$@"
        text=$(cat; for word; do case "$word" in */graph.mlir) cat "$word"; esac; done)
        for line in $(echo "$text" | grep -n 'tosa.add.*<2xf32>' | cut -d: -f1); do
          echo "<stdin>:$line:1: error: 'tosa.add' op is not to my taste" >&2
        done
        echo "$text" | {real} "$@"
    """


class Wrappers:
    """A folder with a user's own `mlir-opt` and `mlir-runner`."""

    def __init__(self, folder):
        self.folder, self._log = folder / "my build", folder / "calls"
        self._log.touch()
        for name in ("mlir-opt", "mlir-runner"):
            script(
                self.folder / name,
                f"""
                [ "$1" = --version ] || echo {name} >> {shlex.quote(str(self._log))}
                {FOLDER / name} "$@" || exit
                for output; do :; done
                case "$*" in *{PLANTED}*" -o "*)
                  sed -i 's/tosa.add/tosa.sub/; s/addf/subf/; s/fadd/fsub/' "$output"
                esac
                """,
            )

    def calls(self):
        """Return the programs that were started since the last look."""
        names = self._log.read_text().split()
        self._log.write_text("")
        return names
