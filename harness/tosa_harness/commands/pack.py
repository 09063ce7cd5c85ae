"""`tosa-harness pack`: write the runs of a selection as files, for a device that is out of reach.

The pack keeps the arguments that made the selection, with which `judge.py` plans it again.
"""

import argparse
import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from tosa_harness import options
from tosa_harness.case import BadInput
from tosa_harness.commands import case_arguments
from tosa_harness.engine.packs.pack import Index, new_pack
from tosa_harness.engine.packs.packing import fill
from tosa_harness.engine.planning import Plan, plan
from tosa_harness.report.words import counted


def run(words: Sequence[str]) -> int:
    """Write the pack that the arguments ask for."""
    whole, own_only = _parser(), _parser()
    declare(whole)
    whole.parse_intermixed_args(words)  # for `--help`, and for its complaints
    _declare_own(own_only)
    own, selecting = own_only.parse_known_args(words)
    planned = plan_of(selecting)
    if all(one.excluded for one in planned.cases):
        raise BadInput("no case is selected, or all are excluded")
    devices = {
        name: own.device or str(setup.options.get("device", ""))
        for name, setup in planned.settings.setups.items()
    }
    index = Index(arguments=list(map(_portable, selecting)), devices=devices)
    with new_pack(own.output, index, own.force) as pack:
        fill(pack, planned)
    runs, cases = counted(pack.count_runs(), "run"), counted(len(index.cases), "case")
    folder = shlex.quote(str(own.output))
    print(f"wrote {runs} for {cases} on {', '.join(devices)} to {folder}")
    print(f"Run each folder in {folder}/runs, and then: tosa-harness judge {folder}")
    return 0


def plan_of(selecting: Sequence[str]) -> Plan:
    """Plan the cases that some arguments of `run` select."""
    parser = _parser()
    _declare_selection(parser)
    arguments = parser.parse_intermixed_args(selecting)
    return plan(options.selection_of(arguments, arguments.paths))


def declare(parser: argparse.ArgumentParser) -> None:
    parser.description = "Write a folder for each run that judging the selected cases needs."
    _declare_own(parser)
    _declare_selection(parser)


def _parser() -> argparse.ArgumentParser:
    return argparse.ArgumentParser("tosa-harness pack", allow_abbrev=False)


def _declare_selection(parser: argparse.ArgumentParser) -> None:
    case_arguments.declare(parser)
    options.add_narrowing(parser.add_argument)


def _declare_own(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", required=True, type=Path, metavar="DIR", help="a new or empty folder")
    add("--force", action="store_true", help="replace an earlier pack, with its outputs")
    text = "the device's name, for results and lists; by default the target's option `device`"
    add("--device", metavar="NAME", help=text)


def _portable(word: str) -> str:
    """Make a path in an argument relative if it is in the working folder, which may be moved."""
    here = f"{Path.cwd()}{os.sep}"
    return word.removeprefix(here).replace(f"={here}", "=") or "."
