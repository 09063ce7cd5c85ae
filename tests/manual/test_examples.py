"""Each page is followed from its start to its end. The package's docstring gives the rules."""

import subprocess
import sys

import pytest
import yaml

from tests.command import ROOT, run, write
from tests.manual.folders import BEFORE, compiled_harness, folder_for
from tests.manual.fragments import CHECKS
from tests.manual.not_run import entry_for
from tests.manual.pages import PAGES, blocks_of, commands_of, looks_like_a_command, name_of
from tests.manual.shell import follow
from tests.upstream.tools import needs_mlir

OUTPUT = ("text", "")
FOR_SPHINX = ("{toctree}", "{eval-rst}")
"""`make docs` runs these, and fails on a warning."""

SAID_IN_PROSE = {
    "--target=wgsl_unprepared --run-excluded": "failure: ... add the pass emulate-wide-integers",
    "{mul_shift,logical_right_shift_16}": "wgsl_unprepared (...): 2 pass",
}
"""What a command that holds these words must print, where its page only describes the output."""


def values_for(line, table):
    return [value for words, value in table.items() if words in line]


def follow_commands(block, folder):
    subfolder = "."
    for command in block.commands:
        if entry_for(command) or not command.is_whole:
            continue
        if command.line.startswith("cd "):  # which lasts until the end of the block
            subfolder = command.line.removeprefix("cd ")
            continue
        for line in values_for(command.line, BEFORE):
            follow(line, folder)
        shown = "...".join([command.shown, *values_for(command.line, SAID_IN_PROSE)])
        follow(command.line, folder, shown, subfolder)


@pytest.fixture(scope="module")
def harness(tmp_path_factory):
    return compiled_harness(tmp_path_factory.mktemp("compiled") / "harness")


def with_marks(page):
    uses_mlir = any("mlir-22" in one.line or "target=mlir" in one.line for one in commands_of(page))
    return pytest.param(page, id=name_of(page), marks=[needs_mlir] * uses_mlir)


@pytest.mark.parametrize("page", [with_marks(page) for page in PAGES if any(blocks_of(page))])
def test_a_page_goes_as_it_says(page, tmp_path, harness):
    folder = folder_for(page, tmp_path, harness)
    lines = "\n".join(command.line for command in commands_of(page))
    script, manifests = "", []
    for block in blocks_of(page):
        if block.file_name:
            file = write(folder / block.file_name, block.text)
            is_manifest = block.language == "yaml" and "cases" in yaml.safe_load(block.text)
            manifests += [file] * (is_manifest and block.file_name not in lines)
        elif check := CHECKS.get((name_of(page), block.language)):
            check(block.text, folder)
        elif block.language == "python":
            script += block.text
        elif block.language in OUTPUT:
            assert not any(map(looks_like_a_command, block.text.splitlines())), block.text
        else:
            assert block.commands or block.language in FOR_SPHINX, f"never run:\n{block.text}"
        follow_commands(block, folder)
    if script:
        subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True, timeout=600)
    if manifests:
        done = run(*manifests, "--backend=wgsl", "--jobs=0", cwd=folder)
        assert (done.code, set(done.statuses)) == (0, {"pass"}), done.output
