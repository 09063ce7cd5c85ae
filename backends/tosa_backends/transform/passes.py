"""Finds the passes in a command's arguments, so that it can run with only the first few."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from tosa_backends.compiling.passes import join_pipeline, split_pipeline

_PIPELINE_FLAG = re.compile(r"--?pass-pipeline(=|$)")


class Passes(NamedTuple):
    """A command's passes, in order."""

    names: Sequence[str]
    command_with: Callable[[int], list[str]]
    """Gives the command's arguments with only so many of the passes."""


def passes_in(arguments: Sequence[str], known: Collection[str]) -> Passes:
    """Read the value of `--pass-pipeline`, or else the flags that name `known` passes."""
    for index, argument in enumerate(arguments):
        if flag := _PIPELINE_FLAG.match(argument):
            if flag[1]:
                return _pipeline_at(arguments, index, flag[0])
            if index + 1 < len(arguments):
                return _pipeline_at(arguments, index + 1, "")
    places = [
        index
        for index, argument in enumerate(arguments)
        if argument.startswith("-") and argument.lstrip("-").partition("=")[0] in known
    ]
    return Passes(
        [arguments[index].lstrip("-") for index in places],
        lambda count: [word for index, word in enumerate(arguments) if index not in places[count:]],
    )


def _pipeline_at(arguments: Sequence[str], index: int, flag: str) -> Passes:
    """Read the pipeline that follows `flag` in one argument."""
    text = arguments[index].removeprefix(flag)
    names = split_pipeline(text)
    # MLIR's tools need the `builtin.module(...)` around the passes. Other tools may not take it.
    join = join_pipeline if re.match(r"\s*(builtin\.module|any)\s*\(", text) else ",".join
    return Passes(
        names,
        lambda count: [*arguments[:index], flag + join(names[:count]), *arguments[index + 1 :]],
    )
