"""`enable` and `disable`."""

import itertools
import subprocess
import sys
from textwrap import dedent

import pytest

from tests.command import harness
from tests.daily.project import OPS, call, make
from tosa_harness.targets.build import read_build

HEAD = 'targets:\n  toy:\n    suite: suite\n    backend: reference\n    include: ["*"]\n'
ANCHORED = HEAD.replace("toy:", "toy: &toy")
OTHER = "  other:\n    suite: suite\n    backend: 'reference'  # café\n    include: ['*']\n"
OLD = "{test: bitwise_or, reason: 'déjà vu'}"
BLOCK = "      - test: bitwise_or  # why\n        reason: old\n"
KEYS = 'suite: suite, backend: reference, include: ["*"]'
LAYOUTS = {
    "no key": HEAD,
    "no key, a comment and a target after": HEAD + "\n  # about the other\n" + OTHER,
    "nothing": HEAD + "    exclude:\n" + OTHER,
    "nothing but a comment": HEAD + "    exclude:  # none yet\n      # - test: abs\n",
    "null": HEAD + "    exclude: ~ # none\n",
    "empty": HEAD + "    exclude: []  # none\n",
    "empty with a space": HEAD + "    exclude: [ ]\n",
    "empty on two lines": HEAD + "    exclude: [  # none\n    ]\n",
    "block": HEAD + "    exclude:\n      # first\n" + BLOCK + "\n      # last\n    jobs: 1\n",
    "block not indented": HEAD + "    exclude:\n    - test: bitwise_or\n      reason: old\n",
    "block of flow": HEAD + f"    exclude:\n      - {OLD}  # why\n" + OTHER,
    "block scalar": HEAD + "    exclude:\n      - test: bitwise_or\n        reason: >\n"
    "          very\n          old\n\n" + OTHER,
    "block scalar last": HEAD + "    exclude:\n      - test: bitwise_or\n        reason: |\n"
    "          old\n",
    "dash alone": HEAD + "    exclude:\n      -\n        test: bitwise_or\n        reason: old\n"
    "      - {test: bitwise_xor, reason: older}\n",
    "flow": HEAD + f"    exclude: [{OLD}] # why\n",
    "flow with a last comma": HEAD + f"    exclude: [{OLD},]\n",
    "flow on lines": HEAD + f"    exclude: [\n      {OLD},  # why\n    ]\n",
    "flow on lines, no comma": HEAD + f"    exclude: [\n      {OLD}  # why\n    ]\n",
    "one entry": HEAD + f"    exclude: {OLD}\n",
    "one block entry": HEAD + "    exclude:\n      test: bitwise_or\n\n      reason: old\n",
    "flow target": f"targets:\n  toy: {{{KEYS}}}  # all\n",
    "flow target with a list": f"targets: {{toy: {{{KEYS}, exclude: []}}}}\n",
    "flow target on lines": f"targets:\n  toy: {{\n    {KEYS},\n    jobs: 1,\n  }}\n",
    "anchor": HEAD + "    exclude: &all # ours\n" + BLOCK + OTHER + "    exclude: *all\n",
    "flow anchor": HEAD + f"    exclude: &all [{OLD}]\n" + OTHER + "    exclude: *all\n",
    "anchored entry": HEAD + f"    exclude:\n      - &one {OLD}\n" + OTHER + "    exclude: *one\n",
    "merge": ANCHORED + "  other:\n    <<: *toy\n    jobs: 1\n",
    "merge of a list": ANCHORED + "    exclude:\n" + BLOCK + "  other:\n    <<: [*toy]\n",
    "flow merge": ANCHORED + f"    exclude: [{OLD}]\n  other: {{<<: *toy, jobs: 1}}\n",
    "markers": "--- # start\n" + HEAD + "...\n",
}
SAVED = {
    "plain": lambda text: text.encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "no last line end": lambda text: text.rstrip("\n").encode(),
}


def excluded(build):
    return {name: target.spec.exclude for name, target in read_build(build).targets.items()}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_enable_undoes_disable_byte_for_byte(tmp_path, layout, saved):
    build = make(tmp_path)
    build.write_bytes(original := SAVED[saved](LAYOUTS[layout]))
    before = excluded(build)
    for target in before:
        tests, on = ["bitwise_and", "logical_left_shift"], f"--target={target}"
        for test in tests:
            done = call(tmp_path, "disable", test, on, "--reason=new")
            assert done.code == 0, done.output
        after, edited = excluded(build), build.read_bytes()
        assert [entry.test for entry in after[target][-2:]] == [[test] for test in tests]
        assert after | {target: after[target][:-2]} == before
        assert edited.count(b"#") == original.count(b"#")
        assert saved != "windows" or b"\n" not in edited.replace(b"\r\n", b"")
        for test in reversed(tests):
            done = call(tmp_path, "enable", test, on)
            assert done.code == 0, done.output
        assert build.read_bytes() == original


def test_through_a_process_with_case_and_dtype(tmp_path):
    build = make(tmp_path / "a folder")
    original = build.read_text()
    words = ["suite/bitwise_or.yaml", "--target=toy", "--case=*size=5]", "--dtype=INT16"]
    assert harness("disable", *words, "--reason=it is slow", cwd=build.parent).code == 0
    assert build.read_text().removeprefix(original) == (
        '    exclude:\n      - test: bitwise_or\n        case: "*size=5]"\n'
        "        dtype: i16\n        reason: it is slow\n"
    )
    listed = call(build.parent, "list", "--cases").output.splitlines()
    assert [line.split()[0] for line in listed if "it is slow" in line] == [
        "bitwise_or::sweep[dtype=i16,size=5]"
    ]
    assert harness("enable", *words, cwd=build.parent).code == 0
    assert build.read_text() == original


@pytest.mark.parametrize("more", ["", "exclude: []"])
@pytest.mark.parametrize(
    "reason",
    [
        "no",
        "1e3",
        "a: b # c",
        "x\n    jobs: 9",
        "*a, &b}]",
        "\"'\\",
        "{{ x }} ${HOME}",
        "é\u2028😀",
    ],
)
def test_a_reason_stays_text(tmp_path, reason, more):
    build = make(tmp_path, more)
    original = build.read_bytes()
    assert call(tmp_path, "disable", "bitwise_or", "--target=toy", f"--reason={reason}").code == 0
    assert [entry.reason for entry in excluded(build)["toy"]] == [reason]
    call(tmp_path, "enable", "bitwise_or", "--target=toy")
    assert build.read_bytes() == original


@pytest.mark.parametrize("order", [*itertools.permutations(OPS[:3])])
@pytest.mark.parametrize("more", ["", "exclude: []"])
def test_tests_are_enabled_in_any_order(tmp_path, more, order):
    build = make(tmp_path, more)
    original = build.read_bytes()
    for test in OPS[:3]:
        call(tmp_path, "disable", test, "--target=toy", "--reason=r")
    for test in order:
        call(tmp_path, "enable", test, "--target=toy")
    assert build.read_bytes() == original


def test_enable_leaves_the_neighbours_and_their_comments(tmp_path):
    lists = """
        include: [bitwise_or]
        exclude:
          - test: bitwise_and
            reason: one
          # about the next
          - {test: [bitwise_xor, logical_left_shift], reason: two}
    """
    build = make(tmp_path, dedent(lists))
    for test in ("bitwise_and", "bitwise_xor"):
        assert call(tmp_path, "enable", test, "--target=toy").code == 0
    assert build.read_text().endswith(
        "    include: [bitwise_or, bitwise_and, bitwise_xor]\n    exclude:\n"
        "      # about the next\n      - {test: [logical_left_shift], reason: two}\n"
    )


def test_enable_takes_the_exact_entry_before_narrower_ones(tmp_path):
    build = make(tmp_path, "exclude: [{test: bitwise_or, dtype: i8, reason: narrow}]")
    original = build.read_bytes()
    call(tmp_path, "disable", "bitwise_or", "--target=toy", "--reason=all")
    assert "still on `exclude`" in call(tmp_path, "enable", "bitwise_or", "--target=toy").output
    assert build.read_bytes() == original
    call(tmp_path, "enable", "bitwise_or", "--target=toy")
    assert excluded(build) == {"toy": []}


def test_a_shared_entry_goes_only_for_all_its_targets(tmp_path):
    build = make(tmp_path)
    build.write_text(LAYOUTS["anchor"])
    done = call(tmp_path, "enable", "bitwise_or", "--target=toy")
    assert done.code == 4 and "other" in done.output and build.read_text() == LAYOUTS["anchor"]
    assert call(tmp_path, "enable", "bitwise_or", "--target=toy", "--target=other").code == 0
    assert excluded(build) == {"toy": [], "other": []}


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        ("disable bitwise_nd --reason=r", 4, "did you mean 'bitwise_and'"),
        ("disable bitwise_and --reason=r --case=swep", 4, "did you mean 'sweep'"),
        ("disable bitwise_and --reason=r --dtype=f32", 4, "matches no case"),
        ("disable bitwise_and --reason=r --dtype=i7", 4, "unknown element type"),
        ("disable bitwise_and --reason=", 4, "--reason needs some text"),
        ("disable bitwise_and --reason=r --target=tyo", 4, "did you mean 'toy'"),
        ("disable bitwise_* --reason=again", 0, "already disabled"),
        ("enable bitwise_and", 4, "BUILD.yaml:7: still on `exclude`"),
        ("enable nothing", 4, "unknown test"),
        ("enable logical_left_shift", 0, "already enabled"),
    ],
)
def test_what_changes_nothing_says_why(tmp_path, words, code, said):
    build = make(tmp_path, "exclude: [{test: bitwise_*, reason: r}]")
    original = build.read_bytes()
    done = call(tmp_path, *words.split(), "--target=toy")
    assert (done.code, said in done.output) == (code, True), done.output
    assert build.read_bytes() == original


def test_edits_at_the_same_time_all_arrive_through_a_link(tmp_path):
    build = make(tmp_path)
    real = build.rename(tmp_path / "real.txt")
    real.chmod(0o640)
    build.symlink_to(real)
    command = [sys.executable, "-m", "tosa_harness", "disable", "--target=toy", "--reason=r"]
    edits = [subprocess.Popen([*command, op], cwd=tmp_path) for op in OPS]
    assert [edit.wait() for edit in edits] == [0] * len(OPS)
    assert sorted(entry.test[0] for entry in excluded(build)["toy"]) == list(OPS)
    assert build.is_symlink() and real.stat().st_mode & 0o777 == 0o640
