"""The manual's examples run as they are written.

A `yaml` or `python` block whose first line is `# FILE` is saved under that name, and each `sh`
block is then run, in a folder of the page's own. A `console` block only shows a command: it is
checked against that command's options.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.command import ROOT, harness, write

PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").glob("*.md")])


def blocks(page, *languages):
    found = re.findall(
        r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )
    return [(language, text) for language, text in found if language in languages]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    for name in ("examples", "suites"):
        (tmp_path / name).symlink_to(ROOT / name)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for language, text in blocks(page, "yaml", "python", "sh"):
        named = re.match(r"# (\S+\.\w+)\n", text)
        if language == "sh":
            done = subprocess.run(
                ["sh", "-ec", text],
                cwd=tmp_path,
                env=os.environ | {"PATH": path},
                capture_output=True,
                text=True,
            )
            assert done.returncode == 0, f"{text}\n{done.stdout[-3000:]}{done.stderr}"
        elif named:
            write(tmp_path / named[1], text)
            if "\ncases:" in text:
                done = harness("run", named[1], "--backend=wgsl", "--jobs=0", cwd=tmp_path)
                assert done.code == 0, done.output
        elif language == "yaml":
            assert yaml.safe_load(text)
        else:
            compile(text, page.name, "exec")


def test_shown_commands_and_options_exist():
    used = {}
    for page in PAGES:
        for command, rest in re.findall(
            r"tosa-harness ([a-z]+)( [^`|\n]*)", page.read_text(encoding="utf-8")
        ):
            used.setdefault(command, set()).update(re.findall(r" (--[a-z-]+)", rest))
    assert "run" in used
    for command, options in used.items():
        if options:
            text = harness(command, "--help").output
            assert {option for option in options if option not in text} == set(), command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
