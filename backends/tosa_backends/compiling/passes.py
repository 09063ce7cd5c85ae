"""Finds the first pass of a pipeline after which a graph is wrong, for `Backend.explain`.

The search runs the failing case again on *prefixes* of the pipeline: its first pass, its first two,
and so on. `split_pipeline` and `join_pipeline` turn MLIR's text for a pipeline into a list of
passes and back.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence

from tosa_harness import Backend
from tosa_harness.toolkit.graphs import Graph, Tensor

_MODULE = "builtin.module"
_TOKEN = re.compile(r""" "[^"]*" | '[^']*' | [(){},] | [^(){},"']+ | . """, re.VERBOSE)
_MOST_TRIED_IN_ORDER = 8
"""A pipeline with more passes than this is bisected."""
_SHOWN_LINES, _SHOWN_WIDTH = 40, 240


class Variant(Backend):
    """A backend that is one function, such as another backend's `run` with fewer passes."""

    def __init__(self, run: Callable[[Graph, dict[str, Tensor]], dict[str, Tensor]]) -> None:
        self._run = run

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        return self._run(graph, inputs)


def split_pipeline(text: str) -> list[str]:
    """List a pipeline's passes, each as a pipeline of its own that could run on a module.

    So `builtin.module(a,func.func(b,c{x=1}))` gives `a`, `func.func(b)` and `func.func(c{x=1})`.
    The `builtin.module` around it all may be left out. Raises `ValueError` for unmatched brackets.
    """
    passes: list[str] = []
    anchors: list[str] = []  # the operations, such as `func.func`, whose brackets are open
    word, open_braces = "", 0
    for token in _TOKEN.findall(f"{text},"):
        open_braces += (token == "{") - (token == "}")
        if open_braces or token not in "(),":
            word += token
            continue
        word, name = "", word.strip()
        if token == "(":
            anchors.append(name)
            continue
        if name:
            inner = anchors[1:] if anchors[:1] in ([_MODULE], ["any"]) else anchors
            passes.append("(".join([*inner, re.sub(r"\s*\n\s*", " ", name)]) + ")" * len(inner))
        if token == ")":
            if not anchors:
                raise ValueError("it closes a bracket that is not open")
            anchors.pop()
    if anchors or open_braces:
        raise ValueError("its brackets do not match")
    return passes


def join_pipeline(passes: Sequence[str]) -> str:
    """Return the value for `--pass-pipeline` that runs these passes on a module."""
    return f"{_MODULE}({','.join(passes)})"


def count_until_wrong(passes: Sequence[str], is_wrong_after: Callable[[int], bool]) -> int:
    """Return how many passes the shortest wrong prefix has, given that the whole pipeline is wrong.

    Bisection takes it that a wrong graph stays wrong, so a short pipeline is searched in order.
    """
    counts = range(1, len(passes))
    if len(passes) > _MOST_TRIED_IN_ORDER:
        count = 1 + bisect_left(counts, True, key=is_wrong_after)
    else:
        count = next(filter(is_wrong_after, counts), len(passes))
    # The fault may lie in reading or writing the graph, which happens with no pass too.
    return 0 if count == 1 and is_wrong_after(0) else count


def blame(passes: Sequence[str], count: int) -> str:
    """Say in one line that the graph is wrong after the first `count` passes."""
    if not count:
        return "the graph fails with no passes too"
    return f"the graph first fails after pass {count} of {len(passes)}, {passes[count - 1]}"


def before_and_after(subject: str, before: str, after: str) -> str:
    """Show a graph's text on each side of a pass or a tool. A side with no text is left out."""
    sides = {"before": before, "after": after}.items()
    return "\n\n".join(f"The graph {side} {subject}:\n{_cut(text)}" for side, text in sides if text)


def _cut(text: str) -> str:
    """Indent the start of a graph's text. One line may hold megabytes of weights."""
    lines = text.strip().splitlines()
    kept = [line[:_SHOWN_WIDTH] + "..." * (len(line) > _SHOWN_WIDTH) for line in lines]
    if len(lines) > _SHOWN_LINES:
        kept[_SHOWN_LINES:] = [f"... and {len(lines) - _SHOWN_LINES} more lines"]
    return "\n".join(f"  {line}" for line in kept)
