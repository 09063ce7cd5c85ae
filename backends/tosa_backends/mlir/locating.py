"""Names the pass of a lowering at which a graph goes wrong.

While the graph is still TOSA, the harness's own arithmetic runs it after each pass. Once it is not,
the default passes finish the lowering, and `mlir-runner` runs it. That shows which pass is at fault
only if the default passes get the graph right.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial

from tosa_backends.compiling.failure import Failure
from tosa_backends.compiling.passes import Variant, before_and_after, blame, count_until_wrong
from tosa_backends.compiling.rewritten import NotTosa, read_rewritten, run_rewritten
from tosa_harness import Backend
from tosa_harness.toolkit.graphs import Graph, Tensor

AfterPasses = Callable[[Graph, Sequence[str]], str | Failure]
"""Gives a graph's text after some passes, or the way in which `mlir-opt` fails."""
Finishing = Callable[[Sequence[str]], Backend]
"""Gives a backend that lowers with some passes and then with the default ones."""


def locate(
    graph: Graph,
    passes: Sequence[str],
    after: AfterPasses,
    finishing: Finishing | None,
    fails_on: Callable[[Backend], bool],
) -> str:
    """Explain a failure, as `Backend.explain` does. `finishing` is None for the default passes."""

    def tosa_after(count: int, graph: Graph) -> Graph | None:
        if isinstance(text := after(graph, passes[:count]), str):
            with suppress(NotTosa):
                return read_rewritten(text.encode(), "mlir", graph)
        return None

    def run_on_oracle(count: int, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        # Judging also runs the graph with more outputs, and that one may leave TOSA sooner.
        return run_rewritten(tosa_after(count, graph) or graph, graph, inputs)

    @cache
    def can_finish() -> bool:
        return finishing is not None and not fails_on(finishing([]))

    def is_wrong_after(count: int) -> bool:
        if tosa_after(count, graph):
            return fails_on(Variant(partial(run_on_oracle, count)))
        return fails_on(finishing(passes[:count])) if finishing and can_finish() else True

    if isinstance(after(graph, passes), Failure):
        count = count_until_wrong(passes, lambda n: isinstance(after(graph, passes[:n]), Failure))
        finding = blame(passes, count)
    else:
        count = count_until_wrong(passes, is_wrong_after)
        finding = blame(passes, count)
        if count and not tosa_after(count, graph) and not can_finish():
            finding = (
                f"the graph is right while it is TOSA, so the fault lies in or after pass "
                f"{count} of {len(passes)}, {passes[count - 1]}"
            )
    sides = (after(graph, passes[:n]) for n in (max(count - 1, 0), count))
    texts = (side if isinstance(side, str) else "" for side in sides)
    return f"{finding}\n\n{before_and_after('that pass', *texts)}"
