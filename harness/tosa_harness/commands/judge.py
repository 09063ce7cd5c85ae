"""`tosa-harness judge`: give the verdict on a pack that has come back from a device.

It is `run`, on the selection that was packed, with the pack's files in place of each backend. So it
takes the output options of `run`, pytest's among them. Before that, it refuses a pack that no
longer fits the project.
"""

import argparse
import shlex
from collections.abc import Sequence
from pathlib import Path

from tosa_harness import options
from tosa_harness.case import BadInput
from tosa_harness.commands import run as run_command
from tosa_harness.commands.pack import plan_of
from tosa_harness.engine.packs.pack import Index, Pack, new_pack, remove_pack
from tosa_harness.engine.packs.packing import check_unchanged
from tosa_harness.report.words import counted

_WITH_A_VALUE = ("--results", "--report", "--artifacts", "--junitxml", "--jobs", "--oracle-timeout")
_EXIT_CODES_OF_A_VERDICT = (0, 1)


def run(words: Sequence[str]) -> int:
    """Judge the packs that the arguments start with, and return the exit code of `run`."""
    own, for_run = _parse(words)
    packs = _first_pack_first([Pack.open(path) for path in own.packs])
    first = packs[0]
    _refuse_another_selection([word for word in for_run if word not in first.index.arguments])
    selecting = [*first.index.arguments, *([f"--build={own.build}"] if own.build else [])]
    check_unchanged(first, plan_of(selecting))
    run_words = [*selecting, *for_run, *(f"--pack={pack.path.resolve()}" for pack in packs)]
    if own.follow_up is None:
        return run_command.run(run_words)
    if own.follow_up.resolve() in [pack.path.resolve() for pack in packs]:
        raise BadInput.at(own.follow_up, None, "it is being judged: choose another --follow-up")
    with new_pack(own.follow_up, Index(follows=first.index.id), own.force) as follow_up:
        code = run_command.run([*run_words, f"--follow-up-pack={own.follow_up.resolve()}"])
    if count := follow_up.count_runs():
        command = shlex.join(["tosa-harness", "judge", *map(str, [*own.packs, own.follow_up])])
        print(f"wrote {counted(count, 'run')} to {own.follow_up}. Run them, and then: {command}")
    elif code in _EXIT_CODES_OF_A_VERDICT:
        # It stays a valid pack, so that a script can run and judge it without asking first.
        print(f"No follow-up pack is needed: {own.follow_up} holds no runs.")
    else:
        remove_pack(own.follow_up)
    return code


def declare(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Judge a pack. The other options of `run` that do not select cases work too: "
        "--results, --report, --artifacts, --junitxml, --jobs, -q, -v, -x."
    )
    add = parser.add_argument
    add("packs", nargs="+", type=Path, metavar="DIR", help="a pack, and any follow-up packs")
    text = "write a pack of the runs that are missing, or that would place the faults"
    add("--follow-up", type=Path, metavar="DIR", help=text)
    add("--force", action="store_true", help="replace an earlier pack there, with its outputs")
    add("--build", metavar="FILE", help="BUILD.yaml, if it is no longer where it was")


def _parse(words: Sequence[str]) -> tuple[argparse.Namespace, list[str]]:
    """Split the arguments into the command's own, and those that go on to `run`."""
    parser = argparse.ArgumentParser("tosa-harness judge", allow_abbrev=False)
    declare(parser)
    # Declared so that their values, as separate words, are not taken for packs.
    for flag in _WITH_A_VALUE:
        parser.add_argument(flag, dest=flag, help=argparse.SUPPRESS)
    own, for_run = parser.parse_known_intermixed_args(words)
    given = {flag: vars(own)[flag] for flag in _WITH_A_VALUE}
    return own, [*for_run, *(f"{flag}={value}" for flag, value in given.items() if value)]


def _refuse_another_selection(words: Sequence[str]) -> None:
    selecting: list[str] = []
    for declare in (options.add_selection, options.add_expressions, options.add_narrowing):
        declare(lambda flag, **_: selecting.append(flag))
    for flag in (word.partition("=")[0] for word in words):
        if flag in selecting:
            raise BadInput(f"{flag} is for `pack`: a pack is judged with the selection it holds")


def _first_pack_first(packs: Sequence[Pack]) -> list[Pack]:
    """Put the packs in order, and refuse any that do not belong together."""
    first, *others = sorted(packs, key=lambda pack: bool(pack.index.follows))
    if first.index.follows:
        raise BadInput.at(first.path, None, "it is a follow-up: name the pack that it follows too")
    for pack in others:
        if pack.index.follows != first.index.id:
            raise BadInput.at(pack.path, None, f"it is no follow-up of {first.path}")
    return [first, *others]
