"""Reading the manual's pages into their blocks and commands."""

import re
from dataclasses import dataclass
from textwrap import dedent

from tests.command import ROOT
from tosa_harness.cli import COMMANDS

PAGES = sorted([ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").rglob("*.md")])

_PROGRAMS = r"(?:tosa-harness|pytest|python3?|pip|make|git|sudo|source)"
_COMMAND = re.compile(rf"(?:[A-Z_]+=\S+ )*(?:\S*/)?{_PROGRAMS} \S")
_PART_OF_A_COMMAND = re.compile(rf"(?:{'|'.join(COMMANDS)}) \S|-[km] |tosa-harness [a-z]+$")
_READERS_WORD = re.compile(r"\b(?!BUILD\b)[A-Z]+\b")
_BLOCK_OR_SPAN = re.compile(r"^( *)```(\S*)\n(.*?)^\1```|`([^`]+)`", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Command:
    line: str
    shown: str = ""
    """The output that the page shows for it."""
    is_whole: bool = True
    """Whether a reader could paste it, with no word to add or replace."""


@dataclass(frozen=True)
class Block:
    """A fenced block. A command within a sentence is a `console` block with that one command."""

    language: str
    text: str
    commands: tuple[Command, ...] = ()

    @property
    def file_name(self):
        named = re.match(r"(?:#|//) (\S+\.\w+)\n", self.text)
        return named and named[1]


def name_of(page):
    return str(page.relative_to(ROOT)).removeprefix("docs/").removesuffix(".md")


def text_of(page):
    return page.read_text(encoding="utf-8")


def is_guide(page):
    return name_of(page).startswith(("tutorial", "how-to/"))


def looks_like_a_command(line):
    return bool(_COMMAND.match(line.strip().removeprefix("$ ")))


def _without_comment(line):
    return re.sub(r"\s+# .*", "", line)


def _reruns(output):
    """A rerun line must print the causes of a failure, and then that same line."""
    for line in re.findall(r"rerun: (.*)", output):
        yield Command(line, f"1 failure: ... rerun: {line}")


def _commands_in(language, text):
    text = re.sub(r"\\\n\s*", "", text)
    if language == "sh":
        yield from (Command(_without_comment(line)) for line in text.splitlines())
    elif language == "console":
        assert text.startswith("$ "), f"a console block must start with a command:\n{text}"
        for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            line, _, shown = step.partition("\n")
            yield Command(_without_comment(line), shown)
            yield from _reruns(shown)
    else:
        yield from _reruns(text)


def blocks_of(page):
    for _, language, text, span in _BLOCK_OR_SPAN.findall(text_of(page)):
        line = " ".join(span.split())
        if not span:
            yield Block(language, dedent(text), tuple(_commands_in(language, dedent(text))))
        elif _PART_OF_A_COMMAND.match(line):
            yield Block("console", line, (Command(line, is_whole=False),))
        elif looks_like_a_command(line):
            yield Block("console", line, (Command(line, is_whole=not _READERS_WORD.search(line)),))


def commands_of(page):
    return [command for block in blocks_of(page) for command in block.commands]
