"""The tutorial and each how-to guide, followed from start to end in an empty folder.

A block whose first line is a comment with a file's name is saved as that file. In a `console`
block each command is run, and must print the lines that are shown below it, in their order. `...`
stands for any text. Commands that install something are left to `.ci/installs`.
"""

import os
import re
import subprocess

import pytest

from tests.command import ACTIVATED, ROOT, write
from tests.upstream.tools import needs_mlir

INSTALLS = ("python3 -m venv", "source ", "pip install", "sudo apt-get install")
GUIDES = [ROOT / "docs" / "tutorial.md", *sorted((ROOT / "docs" / "how-to").glob("*.md"))]


def pattern_of(shown):
    """Match the lines as they are shown. Runs of spaces and of `=` may have any length."""
    parts = (re.escape(part.strip()) for part in shown.split("..."))
    return re.sub(r"(\\\s)+", r"\\s+", re.sub("={3,}", "=+", ".*?".join(parts)))


def follow(command, shown, folder):
    done = subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env=os.environ | ACTIVATED | {"GITHUB_STEP_SUMMARY": os.devnull},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    complaint = f"$ {command}\n{done.stdout}"
    shows_a_failure = re.search(r"failures?:|MISMATCH|ERROR|elements differ|not shown", shown)
    is_red = shows_a_failure and command.split()[1] in ("run", "conformance")
    assert done.returncode == int(bool(is_red)), complaint
    assert re.search(pattern_of(shown), done.stdout, re.DOTALL), complaint


@pytest.mark.parametrize(
    "page",
    [pytest.param(one, id=one.stem, marks=[needs_mlir] * (one.stem == "pass")) for one in GUIDES],
)
def test_a_guide_goes_as_it_says(page, tmp_path):
    text = page.read_text(encoding="utf-8")
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if language != "console":
            named = re.match(r"(?:#|//) (\S+\.\w+)\n", block)
            assert named, f"a block that is neither run nor saved:\n{block}"
            write(tmp_path / named[1], block)
            continue
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, _, shown = step.partition("\n")
            if not command.startswith(INSTALLS):
                follow(command, shown, tmp_path)
