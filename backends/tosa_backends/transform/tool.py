"""Runs the command that rewrites graphs, for a `Library`.

A command gets one graph at a time, unless its program is an *opt tool*: `mlir-opt`, or one built
like it. Those take `--split-input-file`, with which each part of a file is treated as a file of its
own, so a batch gives what its graphs would give alone.
"""

import re
import sys
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tosa_backends.compiling.diagnostics import failure_of
from tosa_backends.compiling.failure import Failure, Kind
from tosa_backends.compiling.library import Built, Compiler, Source, function_names
from tosa_backends.compiling.screening import SEPARATOR, SPLIT, failures_of_parts, separated
from tosa_backends.mlir.tools import llvm_version
from tosa_backends.processes import run_program
from tosa_backends.user_commands import REFUSED, UNSUPPORTED, describe_failure, filled
from tosa_harness.toolkit.graphs import Graph, writable

_OPT_TOOL = re.compile(r".*-opt(-\d+)?")
_MLIR_ERROR = re.compile(r"^graph\.mlir:\d+:\d+: error: ", re.MULTILINE)
_KINDS: dict[int, Kind] = {REFUSED: "refused", UNSUPPORTED: "unsupported"}


def opt_tool_version(program: str) -> tuple[int, ...]:
    """Return the version of LLVM that an opt tool is built on, or nothing for any other program."""
    if _OPT_TOOL.fullmatch(Path(program).name):
        with suppress(OSError):
            return llvm_version(run_program([program, "--version"]).stdout)
    return ()


@dataclass(frozen=True)
class Rewriter(Compiler):
    """A command, which starts in `folder` and reads and writes graphs in `format`."""

    arguments: Sequence[str]
    format: str
    folder: Path
    version: tuple[int, ...]
    """The result of `opt_tool_version`."""
    llvm: int | None
    """The major version of LLVM for which to write MLIR, or None for the newest."""

    name = "transform"
    is_cacheable = False  # a command may read any file

    def identity(self) -> str:
        return ""

    def write(self, graph: Graph) -> bytes:
        if self.format == "tosa":
            return writable(graph).to_flatbuffer()
        return writable(graph).to_mlir(self.llvm).encode()

    def batch_group(self, source: Source) -> Hashable | None:
        return "all" if self.version and self.format == "mlir" and not source.is_large else None

    def compile(self, batch: Sequence[Source]) -> Built | Failure:
        with TemporaryDirectory(prefix="tosa-harness-") as scratch:
            graph, output = (Path(scratch, f"{name}.{self.format}") for name in ("graph", "output"))
            outputs: list[bytes] | Failure
            if len(batch) > 1:
                outputs = self._run_together(batch, graph, output)
            else:
                failure = self._run([batch[0].contents], graph, output)
                outputs = failure or [output.read_bytes()]
        if isinstance(outputs, Failure):
            return outputs
        names = function_names(batch)
        return Built(dict(zip(names, outputs, strict=True)), names)

    def _run_together(
        self, batch: Sequence[Source], graph: Path, output: Path
    ) -> list[bytes] | Failure:
        """Run an opt tool on one file of many graphs, and return what it writes for each."""
        parts = separated([source.contents.decode() for source in batch])
        # A tool that fails deletes its output, which can still be read if it is open already.
        with output.open("w+b") as written:
            if failure := self._run([part.encode() for part in parts], graph, output):
                own = failures_of_parts(failure, self.name, parts, written.read())
                return replace(failure, own=own)
        outputs = output.read_bytes().split(f"\n{SEPARATOR}".encode())
        if len(outputs) != len(batch):
            return Failure("error", "the command did not write a graph for each that it was given")
        return outputs

    def _run(self, parts: Sequence[bytes], graph: Path, output: Path) -> Failure | None:
        """Run the command on a file of these parts, and return None or its failure."""
        graph.write_bytes(b"".join(parts))
        values = {"graph": str(graph), "output": str(output), "python": sys.executable}
        words = filled(self.arguments, values) + [SPLIT] * (len(parts) > 1)
        try:
            finished = run_program(words, cwd=self.folder)
        except OSError as error:
            return Failure("error", f"{words[0]} cannot start: {error.strerror}")
        if not (code := finished.exit_code):
            if output.is_file():
                return None
            return Failure("error", "the command exited with 0, but wrote no {output}")
        # The folder's name is removed, so that equal failures get equal messages.
        printed = finished.stderr.strip() or finished.stdout.strip()
        printed = printed.replace(f"{graph.parent}/", "")
        if code in _KINDS or not (self.version or _MLIR_ERROR.search(printed)):
            return Failure(
                _KINDS.get(code, "error"), describe_failure("the command", code, printed)
            )
        # `failure_of` knows the graph's file as MLIR names its standard input.
        texts = [part.decode(errors="replace") for part in parts]
        return failure_of(Path(words[0]).name, texts, code, printed.replace(graph.name, "<stdin>"))
