"""Command-line options, declared once for pytest and for `tosa-harness`."""

import os
import re
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import Any

AddOption = Callable[..., Any]


def _pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise ArgumentTypeError(f"{text!r} is not of the form KEY=VALUE")
    return key, value


def _option(text: str) -> tuple[str, Any]:
    """Read the value as in BUILD.yaml, so that `passes=[]` is a list."""
    from tosa_harness.suite.document import read_value

    key, value = _pair(text)
    return key, read_value(value)


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ArgumentTypeError(f"{text!r} is not I/N with I from 1 to N")
    return int(match[1]), int(match[2])


def at_least(least: float, kind: type = int) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not least <= kind(text) < 1e15:
            raise ArgumentTypeError(f"{text} is not a number from {least:g} up")
        return kind(text)

    return number


def add_build(add: AddOption) -> None:
    add("--build", dest="tosa_build", metavar="FILE", help="BUILD.yaml; by default the nearest one")


def add_selection(add: AddOption) -> None:
    """Declare what `Selection.of` reads, and the seed."""
    add_build(add)
    for flag, dest, metavar, kind, text in [
        (
            "--target",
            "tosa_targets",
            "T",
            str,
            "a target of BUILD.yaml; by default, all default ones",
        ),
        (
            "--backend",
            "tosa_backends",
            "B",
            str,
            "the target named B, or else backend B with no lists",
        ),
        ("--option", "tosa_options", "KEY=VALUE", _option, "an option of the backend"),
        ("--input", "tosa_inputs", "NAME=FILE.npy", _pair, "data for an input of a model"),
    ]:
        add(flag, dest=dest, metavar=metavar, type=kind, action="append", default=[], help=text)
    add(
        "--seed",
        dest="tosa_seed",
        metavar="N",
        type=int,
        default=0,
        help="the seed of generated data",
    )


def add_workers(add: AddOption) -> None:
    text = "worker processes; 0 runs backends in this process"
    add("--jobs", dest="tosa_jobs", metavar="N", type=at_least(0), help=text)
    text = "seconds that a backend may take for one run"
    add(
        "--case-timeout",
        dest="tosa_case_timeout",
        metavar="S",
        type=at_least(0.001, float),
        help=text,
    )
    add(
        "--offline",
        dest="tosa_offline",
        action="store_true",
        help="never install a driver or a tool",
    )


def apply_offline(arguments: Namespace) -> None:
    """Pass `--offline` on in the environment, which reaches workers and whatever they start."""
    if getattr(arguments, "tosa_offline", False):
        os.environ["TOSA_HARNESS_OFFLINE"] = "1"


def add_run(add: AddOption) -> None:
    add_selection(add)
    add_workers(add)
    for flag, metavar, kind, text in [
        ("--results", "FILE", str, "write one JSON line for each result"),
        ("--report", "FILE", str, "write the HTML report"),
        (
            "--artifacts",
            "DIR",
            str,
            "keep each failure's graph, tensors, code, log and replay script",
        ),
        ("--shard", "I/N", _shard, "run the Ith of N parts of the selection"),
        ("--max-elements", "N", at_least(1), "leave out cases that have a larger tensor"),
    ]:
        add(flag, dest="tosa_" + flag[2:].replace("-", "_"), metavar=metavar, type=kind, help=text)
    add(
        "--run-excluded",
        dest="tosa_run_excluded",
        action="store_true",
        help="run excluded cases too",
    )
