"""Command-line options, declared once for `tosa-harness` and for the pytest plug-in.

Each `add_` function takes argparse's `add_argument` or pytest's `addoption`. The values are stored
under names that start with `tosa_`, apart from other plug-ins' options. `selection_of` and
`run_options_of` turn them into the plain data that the engine takes.
"""

from __future__ import annotations

import os
import re
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tosa_harness.engine.selection import WHOLE_RUN, Selection, Shard
from tosa_harness.tosa.versions import VERSIONS

if TYPE_CHECKING:
    from tosa_harness.engine.settings import RunOptions

AddOption = Callable[..., Any]

_TIMEOUTS = {
    "--case-timeout": "seconds that a backend may take for one run; by default 300",
    "--start-timeout": "seconds that a backend may take to start",
    "--oracle-timeout": "seconds that the oracle may take for one case",
}


def _key_and_value(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise ArgumentTypeError(f"{text!r} is not of the form KEY=VALUE")
    return key, value


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ArgumentTypeError(f"{text!r} is not I/N with I from 1 to N")
    return int(match[1]), int(match[2])


def at_least(least: float, kind: type = int) -> Callable[[str], Any]:
    """Return an argparse type for finite numbers from `least` up."""

    def number(text: str) -> Any:
        if not least <= kind(text) < 1e15:
            raise ArgumentTypeError(f"{text} is not a number from {least:g} up")
        return kind(text)

    return number


def _destination(flag: str) -> str:
    return f"tosa_{flag[2:].replace('-', '_')}"


def _add(add: AddOption, flag: str, metavar: str, text: str, **more: Any) -> None:
    add(flag, dest=_destination(flag), metavar=metavar, help=text, **more)


def _add_repeatable(add: AddOption, flag: str, metavar: str, text: str, **more: Any) -> None:
    """Declare an option whose values are kept as a list, under a name in the plural."""
    plural = f"{_destination(flag)}s"
    add(flag, dest=plural, metavar=metavar, help=text, action="append", default=[], **more)


def add_build(add: AddOption) -> None:
    _add(add, "--build", "FILE", "BUILD.yaml; by default the nearest one")


def add_targets(add: AddOption, default: str) -> None:
    """Declare `--build` and `--target`. `default` says in the help what no `--target` means."""
    add_build(add)
    _add_repeatable(add, "--target", "T", f"a target of BUILD.yaml; by default, {default}")


def add_selection(add: AddOption) -> None:
    """Declare the options that choose targets and data, which `selection_of` needs."""
    add_targets(add, "all default ones")
    _add_repeatable(add, "--backend", "B", "the target named B, or else backend B with no lists")
    _add_repeatable(add, "--option", "KEY=VALUE", "an option of the backend", type=_key_and_value)
    text = "data for an input of a model"
    _add_repeatable(add, "--input", "NAME=FILE.npy", text, type=_key_and_value)
    text = "the values that a model's framework gives for an output"
    _add_repeatable(add, "--expect", "NAME=FILE.npy", text, type=_key_and_value)
    _add(add, "--seed", "N", "the seed of generated data; by default the target's", type=int)
    text = "the version of TOSA by which to read files; by default, each has its own"
    _add(add, "--spec", "V", text, choices=VERSIONS)


def add_expressions(add: AddOption) -> None:
    """Declare `-k` and `-m`. Not for pytest, which has these two itself."""
    text = "only cases whose name, file, target or markers contain these words, as in pytest"
    add("-k", dest="tosa_keywords", metavar="EXPRESSION", default="", help=text)
    text = "only cases with these markers, as in pytest"
    add("-m", dest="tosa_markers", metavar="EXPRESSION", default="", help=text)


def add_offline(add: AddOption) -> None:
    text = "never install a driver or a tool"
    add("--offline", dest="tosa_offline", action="store_true", help=text)


def add_timeout(add: AddOption, flag: str) -> None:
    _add(add, flag, "S", _TIMEOUTS[flag], type=at_least(0.001, float))


def add_workers(add: AddOption) -> None:
    """Declare the options that say how backends are run, which `run_options_of` needs."""
    _add(add, "--jobs", "N", "worker processes; 0 runs backends in this process", type=at_least(0))
    for flag in _TIMEOUTS:
        add_timeout(add, flag)
    add_offline(add)


def add_results(add: AddOption) -> None:
    _add(add, "--results", "FILE", "write one JSON line for each result")


def add_run(add: AddOption) -> None:
    """Declare all the options of a run, but for `-k` and `-m`."""
    add_selection(add)
    add_workers(add)
    add_results(add)
    _add(add, "--report", "FILE", "write the HTML report")
    text = "keep each failure's graph, tensors, code, log and replay script"
    _add(add, "--artifacts", "DIR", text)
    add_narrowing(add)


def add_narrowing(add: AddOption) -> None:
    """Declare the options that choose among the selected cases, for `run` and `pack`."""
    _add(add, "--shard", "I/N", "run the Ith of N parts of the selection", type=_shard)
    _add(add, "--max-elements", "N", "leave out cases that have a larger tensor", type=at_least(1))
    text = "run excluded cases too"
    add("--run-excluded", dest="tosa_run_excluded", action="store_true", help=text)


def apply_offline(arguments: Namespace) -> None:
    """Pass `--offline` on in the environment, which reaches workers and whatever they start."""
    if getattr(arguments, "tosa_offline", False):
        os.environ["TOSA_HARNESS_OFFLINE"] = "1"


def selection_of(arguments: Namespace, paths: Sequence[str] = ()) -> Selection:
    """Read the options of `add_selection`, and any other selecting options that were declared."""
    from tosa_harness.cases.document import read_value  # not at the top: `--help` must be quick

    given = vars(arguments)
    return Selection(
        paths=tuple(paths),
        keywords=given.get("tosa_keywords", ""),
        markers=given.get("tosa_markers", ""),
        build=arguments.tosa_build,
        targets=arguments.tosa_targets,
        backends=arguments.tosa_backends,
        # A value is read as in BUILD.yaml, so that `passes=[]` is a list.
        backend_options={key: read_value(value) for key, value in arguments.tosa_options},
        inputs=_files_by_name("--input", arguments.tosa_inputs),
        expected=_files_by_name("--expect", arguments.tosa_expects),
        spec=arguments.tosa_spec,
        seed=arguments.tosa_seed,
        max_elements=given.get("tosa_max_elements"),
        run_excluded=given.get("tosa_run_excluded", False),
        shard=Shard(*(given.get("tosa_shard") or WHOLE_RUN)),
    )


def _files_by_name(option: str, given: Sequence[tuple[str, str]]) -> dict[str, Path]:
    """Gather the values of an option of the form NAME=FILE, and refuse two files for one name."""
    from tosa_harness.case import BadInput  # not at the top: `--help` must be quick

    files: dict[str, Path] = {}
    for name, file in given:
        path = Path(file).resolve()
        if files.setdefault(name, path) != path:
            raise BadInput(f"{option} gives two files for {name}; give one")
    return files


def run_options_of(arguments: Namespace) -> RunOptions:
    """Read the options of `add_selection` and `add_workers`, and any for a run's outputs."""
    from tosa_harness.engine.settings import RunOptions  # not at the top: it loads numpy

    given = vars(arguments)
    artifacts = given.get("tosa_artifacts")
    repeated = [
        f"{flag}={given[_destination(flag)]}"
        for flag in ("--build", "--seed", "--spec", *_TIMEOUTS)
        if given[_destination(flag)] is not None
    ]
    repeated += [f"--option={key}={value}" for key, value in arguments.tosa_options]
    repeated += [f"--input={name}={file}" for name, file in arguments.tosa_inputs]
    repeated += [f"--expect={name}={file}" for name, file in arguments.tosa_expects]
    repeated += ["--run-excluded"] if given.get("tosa_run_excluded") else []
    return RunOptions(
        jobs=arguments.tosa_jobs,
        case_timeout=arguments.tosa_case_timeout,
        start_timeout=arguments.tosa_start_timeout,
        oracle_timeout=arguments.tosa_oracle_timeout,
        artifacts=Path(artifacts).resolve() if artifacts else None,
        details=bool(given.get("tosa_report") or given.get("tosa_results")),
        rerun_options=repeated,
        packs=given.get("tosa_packs", ()),
        follow_up_pack=given.get("tosa_follow_up_pack"),
    )
