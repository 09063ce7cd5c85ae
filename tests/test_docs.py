"""The manual's examples run as they are written, each page in a folder of its own.

`test_guides.py` follows the tutorial and the how-to guides. This is for the other pages.

| Block | What happens to it |
|---|---|
| `sh` | It runs, and must succeed |
| `python` | A page's blocks run as one script |
| `yaml` that starts with `# FILE` | It is saved. A manifest that no later `sh` block names is run |
| Other `yaml` | It must parse, and with `targets`, be a valid BUILD.yaml |
| `console` | It is too slow, or needs the user's files: its options, targets and tests must exist |
| A command within a sentence | The program's own parser must take it |
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from functools import cache

import pytest
import yaml

from scripts.command_line import whole_parser
from tests.command import ACTIVATED, ROOT, harness, run, write
from tests.test_guides import GUIDES
from tosa_harness.cases.files import read_cases
from tosa_harness.cli import COMMANDS
from tosa_harness.engine.selection import Expression
from tosa_harness.targets.build import read_build

ALL_PAGES = sorted([ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").rglob("*.md")])
PAGES = [page for page in ALL_PAGES if page not in GUIDES]
each_page = pytest.mark.parametrize("page", ALL_PAGES, ids=lambda page: page.name)


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)
    return [(language, text) for language, text in found if language in languages]


def pages_with(*languages):
    pages = [page for page in PAGES if blocks(page, *languages)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def checkout(tmp_path):
    for name in ("examples", "suites"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "BUILD.yaml", tmp_path)
    shutil.copytree(ROOT / "lists", tmp_path / "lists")
    return tmp_path


def succeed(*words, cwd):
    env = os.environ | ACTIVATED | {"GITHUB_STEP_SUMMARY": os.devnull}
    done = subprocess.run(words, cwd=cwd, env=env, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, f"{words[-1]}\n{done.stdout[-3000:]}{done.stderr}"


@pages_with("yaml", "sh")
def test_examples_run(page, checkout):
    commands = "".join(text for _, text in blocks(page, "sh"))
    assert not re.search(r"pip install|^make ", commands, re.MULTILINE), "use a console block"
    if "tosa-harness init" in commands:  # the page is about a repository of the user's own
        (checkout / "BUILD.yaml").unlink()
    not_run = []
    for language, text in blocks(page, "yaml", "sh"):
        if language == "sh":
            succeed("sh", "-exc", text, cwd=checkout)
            continue
        keys, named = yaml.safe_load(text), re.match(r"# (\S+\.yaml)\n", text)
        file = write(checkout / (named[1] if named else "example.yaml"), text)
        if "targets" in keys:
            assert read_build(file).targets
        elif "cases" in keys:
            assert named, "a manifest needs its `# FILE` line"
            not_run += [] if f"run {named[1]}" in commands else [file]
    if not_run:
        done = run(*not_run, "--backend=wgsl", "--jobs=0", cwd=checkout)
        assert (done.code, set(done.statuses)) == (0, {"pass"}), done.output


@pages_with("python")
def test_python_examples_run(page):
    succeed(sys.executable, "-c", "".join(text for _, text in blocks(page, "python")), cwd=ROOT)


def test_enabling_a_test_goes_as_the_readme_says(checkout):
    story = text_of(ROOT / "README.md").split("## Enabling a test")[1].split("\n## ")[0]
    why, *steps = re.findall(r"\$ (.*)", story)
    before = run(*why.split()[2:], "-x", "--jobs=0", cwd=checkout)
    assert (before.code, before.statuses) == (1, ["unsupported"])
    assert "add the pass emulate-wide-integers" in before.output

    build = checkout / "BUILD.yaml"
    write(build, text_of(build).replace("    options: {passes: []}\n", "", 1))
    succeed("bash", "-ec", "\n".join(steps) + " --jobs=0 --results=after.jsonl", cwd=checkout)
    after = map(json.loads, text_of(checkout / "after.jsonl").splitlines())
    assert {(result["test"], result["status"]) for result in after} == {
        ("mul_shift", "pass"),
        ("logical_right_shift_16", "pass"),
    }


@cache
def options_of(command):
    """`run` takes the options of pytest and xdist too."""
    done = harness("--help", module="pytest") if command == "run" else harness(command, "--help")
    assert done.code == 0, done.output
    return set(re.findall(r"--[a-z-]+", done.output))


@pages_with("console")
def test_what_shown_commands_name_exists(page):
    shown = "".join(text for _, text in blocks(page, "console"))
    for command, rest in re.findall(r"\$ tosa-harness ([a-z]+)([^#\n]*)", shown):
        if options := set(re.findall(r" (--[a-z-]+)", rest)):
            assert options <= options_of(command), command
    targets = set(read_build(ROOT / "BUILD.yaml").targets)
    for _, text in blocks(page, "yaml"):
        targets |= set(yaml.safe_load(text).get("targets", ()))
    assert set(re.findall(r"--target=(\w+)", shown)) <= targets
    for path in re.findall(r" ((?:suites|examples|scripts|benchmarks)/[\w/.]*)", shown):
        assert (ROOT / path).exists(), path
    for test, name in re.findall(r" (\w+)::(\w+)", shown):
        [path] = ROOT.glob(f"suites/*/{test}.yaml")
        assert name in {case.name.partition("[")[0] for case in read_cases(path)}


@pytest.mark.parametrize("page", [*PAGES, *GUIDES], ids=lambda page: page.name)
def test_commands_within_sentences_are_valid(page):
    """They stand for many commands, with capitals such as `N` for the reader's own words."""
    for span in re.findall(r"`((?:tosa-harness [a-z]|-[km] )[^`\n]*)`", text_of(page)):
        words = shlex.split(re.sub(r"=N\b", "=1", span).removeprefix("tosa-harness "))
        if len(words) == 1:  # only a command's name
            assert words[0] in COMMANDS
            continue
        arguments = whole_parser().parse_args(["run", *words] if span[0] == "-" else words)
        for key in ("tosa_keywords", "tosa_markers"):
            Expression(getattr(arguments, key, ""))  # raises BadInput


def anchors(page):
    titles = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
