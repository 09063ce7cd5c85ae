"""What the manual names exists: the words of the commands that are not run, and links' targets."""

import re
import shlex

import pytest

from scripts.command_line import whole_parser
from tests.command import ROOT
from tests.manual.folders import BEFORE
from tests.manual.not_run import LEFT_OUT, RUN_BY_CI, entry_for
from tests.manual.pages import PAGES, commands_of, name_of, text_of
from tests.manual.test_examples import SAID_IN_PROSE
from tosa_harness.cli import COMMANDS
from tosa_harness.engine.selection import Expression
from tosa_harness.targets.build import read_build

ALL_COMMANDS = [command for page in PAGES for command in commands_of(page)]
IN_PART = sorted({one.line for one in ALL_COMMANDS if not one.is_whole and not entry_for(one)})
EXCUSED = sorted({one.line for one in ALL_COMMANDS if entry_for(one)})


@pytest.mark.parametrize("line", IN_PART)
def test_the_parser_knows_a_part_of_a_command(line, capsys):
    """Capitals stand for the reader's own words, and arguments or values may be left out."""
    words = shlex.split(re.sub(r"=N\b", "=1", line.removeprefix("tosa-harness ")))
    name, *words = ["run", *words] if line[0] == "-" else words
    if name == "COMMAND":
        name = "run"
    assert name in COMMANDS
    with pytest.raises(SystemExit):
        whole_parser().parse_args([name, "--help"])
    assert set(re.findall(r"--[a-z-]+", line)) <= set(
        re.findall(r"--[a-z-]+", capsys.readouterr().out)
    )
    if line[0] == "-":
        Expression(words[1])  # raises BadInput
    elif line.startswith("tosa-harness ") and words and words != ["--help"]:
        whole_parser().parse_args([name, *words])


@pytest.mark.parametrize("line", EXCUSED)
def test_what_a_command_that_is_not_run_names_exists(line):
    for goal in re.findall(r"\bmake (\w+)", line):
        assert f"\n{goal}:" in text_of(ROOT / "Makefile")
    for path in re.findall(r"\b(?:scripts|benchmarks|tests|examples)[/.][\w/.]+", line):
        module = ROOT / path.replace(".", "/")
        assert (ROOT / path).exists() or module.is_dir() or module.with_suffix(".py").exists()
    for extra in re.findall(r"pip install .*\[(\w+)\]", line):
        assert f"\n{extra} = [" in text_of(ROOT / "pyproject.toml")
    assert set(re.findall(r"--target=(\w+)", line)) <= set(read_build(ROOT / "BUILD.yaml").targets)


def test_ci_runs_what_is_left_to_it():
    script = text_of(ROOT / ".ci" / "run")
    assert [line for line in RUN_BY_CI.values() if line not in script] == []


def test_no_table_has_an_entry_that_the_manual_has_lost():
    assert set(RUN_BY_CI | LEFT_OUT) - set(map(entry_for, ALL_COMMANDS)) == set()
    lines = "\n".join(command.line for command in ALL_COMMANDS)
    assert [words for words in BEFORE | SAID_IN_PROSE if words not in lines] == []


def anchors(page):
    titles = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
