"""Phrases that the commands' outputs share."""

from tosa_harness.engine.result import Result


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def name_of(result: Result) -> str:
    return result.case if result.test == result.case else f"{result.test}::{result.case}"


def headline(result: Result) -> str:
    return result.message.strip().partition("\n")[0]
