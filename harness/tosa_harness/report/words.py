"""Phrases that several reports and commands use."""

from tosa_harness.engine.result import Result
from tosa_harness.engine.text import printable

LEFT_OUT = "left out"
"""Shown in place of `excluded` for a case that one of its target's keys leaves out."""
_COMMIT_CHARACTERS = 12


def counted(count: int, noun: str, plural: str = "") -> str:
    """Give a number with its noun, as in "1 case" and "2,000 cases"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def name_of(result: Result) -> str:
    """Name a result's case as the command line takes it."""
    return result.case if result.test == result.case else f"{result.test}::{result.case}"


def commit_of(result: Result) -> str:
    """Abbreviate the commit on which a result was made."""
    return result.commit[:_COMMIT_CHARACTERS]


def unlisted_note(target: str, count: int) -> str:
    """Say how many failures were excused in cases that no entry lists, as happens at a new seed."""
    return (
        f"{target}: at this seed, a known cause excused {counted(count, 'case')} that no entry "
        "lists; a new bug with the same cause would be excused too"
    )


def headline(result: Result) -> str:
    """Return the first line of a result's message, safe to print."""
    return printable(result.message.strip().partition("\n")[0].rstrip())
