"""The backend `transform`: checks its options, and runs what the command makes of each graph."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path

from tosa_backends.compiling.library import Library
from tosa_backends.compiling.passes import Variant, before_and_after, blame, count_until_wrong
from tosa_backends.compiling.rewritten import NotTosa, read_rewritten, run_rewritten
from tosa_backends.mlir.tools import find_tools
from tosa_backends.processes import as_text, run_program
from tosa_backends.transform.passes import Passes, passes_in
from tosa_backends.transform.tool import Rewriter, opt_tool_version
from tosa_backends.transform.unchanged import is_unchanged
from tosa_backends.user_commands import checked_arguments
from tosa_harness import Backend, CompileError, Mismatch, Refused, Unavailable, Unsupported
from tosa_harness.toolkit.graphs import Graph, Tensor, writable
from tosa_harness.toolkit.operators import validate

_INSTALLED_OPT = "{mlir-opt}"
"""As a command's program, this stands for the newest `mlir-opt` on the machine."""


class TransformBackend(Backend):
    """Has `command` rewrite the file `{graph}` to `{output}`. Both are in `format`.

    `llvm` is the major version of LLVM for which to write MLIR. An opt tool states its own.
    """

    def __init__(
        self, command: Sequence[str] = (), format: str = "mlir", llvm: int | None = None
    ) -> None:
        if format not in ("mlir", "tosa"):
            raise Unavailable(f"its format is mlir or tosa, not {format!r}")
        if isinstance(command, list | tuple) and _INSTALLED_OPT in command[:1]:
            command = [str(find_tools(None, ["mlir-opt"]) / "mlir-opt"), *command[1:]]
        arguments = checked_arguments("command", command)
        if not all(name in " ".join(arguments) for name in ("{graph}", "{output}")):
            raise Unavailable("it needs a command that takes {graph} and {output}")
        if not isinstance(llvm, int | None):
            raise Unavailable(f"llvm={llvm} is not a major version, such as 21")
        version = opt_tool_version(arguments[0])
        llvm = llvm or (version[0] if version else None)
        self._rewriter = Rewriter(arguments, format, Path.cwd(), version, llvm)
        self._library = Library(self._rewriter)
        self.device = f"numpy, after MLIR {'.'.join(map(str, version))}" if version else "numpy"

    def prepare(self, graphs: Sequence[Graph]) -> None:
        self._library = Library(self._rewriter)  # which drops the last batch's graphs from memory
        self._library.add(graphs)

    def prepare_invalid(self, graphs: Sequence[Graph]) -> None:
        self._library.add(graphs, are_invalid=True)

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        rewritten = self._rewritten(self._library, graph, inputs)
        outputs = run_rewritten(rewritten, graph, inputs)
        self.left_graph_unchanged = is_unchanged(graph, rewritten, self._rewriter.format)
        return outputs

    def code(self, graph: Graph, inputs: dict[str, Tensor]) -> Mapping[str, str]:
        """Return the graph as MLIR, in the stages `transform.before` and `transform.after`."""
        before, after = (
            writable(graph).to_mlir(self._rewriter.llvm),
            self._text(self._library, graph),
        )
        return {"transform.before": before} | ({"transform.after": after} if after else {})

    def explain(
        self, graph: Graph, inputs: dict[str, Tensor], fails_on: Callable[[Backend], bool]
    ) -> str:
        """Show the graph before and after the command, or the first of its passes that is wrong."""
        passes = self._passes

        @cache
        def with_passes(count: int) -> Library:
            if count == len(passes.names):
                return self._library
            return Library(replace(self._rewriter, arguments=passes.command_with(count)))

        def is_wrong_after(count: int) -> bool:
            return fails_on(Variant(partial(self._run, with_passes(count))))

        count = count_until_wrong(passes.names, is_wrong_after) if passes.names else 0
        after = self._text(with_passes(count), graph)
        if count:
            before = self._text(with_passes(count - 1), graph)
            shown = before_and_after("that pass", before, after)
        else:
            shown = before_and_after(
                "the command", writable(graph).to_mlir(self._rewriter.llvm), after
            )
        return f"{blame(passes.names, count)}\n\n{shown}" if passes.names else shown

    @cached_property
    def _passes(self) -> Passes:
        arguments, listed = self._rewriter.arguments, ""
        if self._rewriter.version:
            listed = run_program([arguments[0], "--list-passes"], cwd=self._rewriter.folder).stdout
        try:
            return passes_in(arguments, set(re.findall(r"(?m)^  --([\w-]+)", listed)))
        except ValueError:  # a pipeline in a syntax of the tool's own
            return Passes([], lambda count: list(arguments))

    def _run(self, library: Library, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        return run_rewritten(self._rewritten(library, graph, inputs), graph, inputs)

    def _rewritten(self, library: Library, graph: Graph, inputs: dict[str, Tensor]) -> Graph:
        try:
            return read_rewritten(library.get(graph).contents(), self._rewriter.format, graph)
        except NotTosa as error:
            # A tool may hand an invalid graph on, for others to refuse. That can make its output
            # unreadable, but only in the way in which its input is.
            if str(error) == self._why_unreadable(graph):
                validate(graph, inputs)
            raise Mismatch(f"its output is no TOSA graph with the same inputs: {error}") from None

    def _why_unreadable(self, graph: Graph) -> str:
        """Say why the file that the command is given cannot be read back, or nothing if it can."""
        try:
            read_rewritten(self._rewriter.write(graph), self._rewriter.format, graph)
        except NotTosa as error:
            return str(error)
        return ""

    def _text(self, library: Library, graph: Graph) -> str:
        """Return what the command makes of a graph, as MLIR, or nothing if it fails."""
        with suppress(CompileError, Refused, Unsupported, NotTosa):
            contents = library.get(graph).contents()
            if self._rewriter.format == "mlir":
                return as_text(contents)
            return writable(read_rewritten(contents, "tosa", graph)).to_mlir()
        return ""
