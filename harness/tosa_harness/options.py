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
    from tosa_harness.cases.document import read_value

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


def _add(
    add: AddOption, flag: str, metavar: str, text: str, many: bool = False, **more: Any
) -> None:
    """Keep the value as `tosa_FLAG`, or a list as `tosa_FLAGs`, apart from other plug-ins'."""
    more |= {"action": "append", "default": []} if many else {}
    add(
        flag,
        dest=f"tosa_{flag[2:].replace('-', '_')}{'s' * many}",
        metavar=metavar,
        help=text,
        **more,
    )


def add_build(add: AddOption) -> None:
    _add(add, "--build", "FILE", "BUILD.yaml; by default the nearest one")


def add_targets(add: AddOption, default: str) -> None:
    add_build(add)
    _add(add, "--target", "T", f"a target of BUILD.yaml; by default, {default}", many=True)


def add_selection(add: AddOption) -> None:
    """Declare what `Selection.of` reads, and the seed."""
    add_targets(add, "all default ones")
    _add(add, "--backend", "B", "the target named B, or else backend B with no lists", many=True)
    _add(add, "--option", "KEY=VALUE", "an option of the backend", type=_option, many=True)
    _add(add, "--input", "NAME=FILE.npy", "data for an input of a model", type=_pair, many=True)
    _add(add, "--seed", "N", "the seed of generated data", type=int, default=0)


def add_offline(add: AddOption) -> None:
    text = "never install a driver or a tool"
    add("--offline", dest="tosa_offline", action="store_true", help=text)


def add_workers(add: AddOption) -> None:
    _add(add, "--jobs", "N", "worker processes; 0 runs backends in this process", type=at_least(0))
    text = "seconds that a backend may take for one run"
    _add(add, "--case-timeout", "S", text, type=at_least(0.001, float))
    add_offline(add)


def apply_offline(arguments: Namespace) -> None:
    """Pass `--offline` on in the environment, which reaches workers and whatever they start."""
    if getattr(arguments, "tosa_offline", False):
        os.environ["TOSA_HARNESS_OFFLINE"] = "1"


def add_run(add: AddOption) -> None:
    add_selection(add)
    add_workers(add)
    _add(add, "--results", "FILE", "write one JSON line for each result")
    _add(add, "--report", "FILE", "write the HTML report")
    _add(
        add, "--artifacts", "DIR", "keep each failure's graph, tensors, code, log and replay script"
    )
    _add(
        add,
        "--shard",
        "I/N",
        "run the Ith of N parts of the selection",
        type=_shard,
        default=(1, 1),
    )
    _add(add, "--max-elements", "N", "leave out cases that have a larger tensor", type=at_least(1))
    text = "run excluded cases too"
    add("--run-excluded", dest="tosa_run_excluded", action="store_true", help=text)
