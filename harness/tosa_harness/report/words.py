"""Phrases that several reports and commands use."""

from tosa_harness.engine.result import Result
from tosa_harness.engine.text import printable


def counted(count: int, noun: str, plural: str = "") -> str:
    """Give a number with its noun, as in "1 case" and "2,000 cases"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def name_of(result: Result) -> str:
    """Name a result's case as the command line takes it."""
    return result.case if result.test == result.case else f"{result.test}::{result.case}"


def headline(result: Result) -> str:
    """Return the first line of a result's message, safe to print."""
    return printable(result.message.strip().partition("\n")[0].rstrip())
