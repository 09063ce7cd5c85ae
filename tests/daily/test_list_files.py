"""A target's `lists`: entries in files of their own, which targets may share."""

import pytest

from tests.command import ROOT, run, write
from tests.daily.project import call, make
from tosa_harness.targets.build import read_build

SHARED = "# for all\nexclude:\n  - test: bitwise_or\n    reason: shared\n"
OLD = "{test: bitwise_xor, reason: old}"
FILES = {
    "empty": "",
    "a comment": "# none yet\n",
    "a marker": "---\n",
    "empty braces": "{}\n",
    "a key alone": "exclude:\n",
    "block": "exclude:\n  - test: bitwise_xor  # why\n    reason: old\n",
    "another list": f"# ours\nxfail:\n  - {OLD}\n\n# end\n",
    "anchors": f"xfail: &both [{OLD}]\nexclude: *both\n",
    "merge": f"<<: {{xfail: {OLD}}}\n",
}


def two_targets(folder, toy, other):
    build = make(folder, f"lists: {toy}")
    second = f'  other: {{suite: suite, backend: reference, include: "*", lists: {other}}}\n'
    build.write_text(build.read_text() + second)
    write(folder / "shared.yaml", SHARED)
    write(folder / "toy.yaml", "")
    write(folder / "other.yaml", "")
    return build


def excluded(build):
    targets = read_build(build).targets
    return {name: [entry.test[0] for entry in one.spec.exclude] for name, one in targets.items()}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.yaml")}


def test_a_run_heeds_the_entries_of_every_file(tmp_path):
    lists = "lists: [lists/a.yaml, suite/b.yaml]\nexclude: {test: bitwise_or, reason: inline}"
    make(tmp_path, lists, wrong=["bitwise_and"])
    write(tmp_path / "lists/a.yaml", "exclude: [{test: bitwise_*or, reason: from a}]")
    write(
        tmp_path / "suite/b.yaml", "# two\nxfail:\n  - {test: [bitwise_and, logical*], reason: b}"
    )
    done = run("--jobs=0", f"--build={tmp_path}/BUILD.yaml", cwd=tmp_path / "lists")
    assert {(r["test"], r["status"], r["reason"]) for r in done.results} == {
        ("bitwise_or", "excluded", "inline"),
        ("bitwise_xor", "excluded", "from a"),
        ("bitwise_and", "xfail", "b"),
        ("logical_left_shift", "xpass", "b"),
    }
    assert done.code == 1 and "suite/b.yaml:3" in done.output
    assert "from a" in call(tmp_path, "list").output


@pytest.mark.parametrize(
    ("lists", "text", "complaint"),
    [
        ("a.yaml", "\nexclude:\n  - {test: gone, reason: x}", "a.yaml:3: stale entry in `exclude`"),
        ("a.yaml", f"xfail:\n  - {OLD}\n  - test: abs", "a.yaml:3: the key 'reason' is missing"),
        ("a.yaml", "xfail:\n  reason: x\n  where: rnak > 4", "a.yaml:3: in 'rnak > 4': unknown"),
        ("a.yaml", "exlude: []", "a.yaml:1: unknown key 'exlude'; did you mean 'exclude'?"),
        ("a.yaml", "include: [abs]", "a.yaml:1: a list file holds only exclude, xfail, tolerate"),
        ("a.yaml", f"- {OLD}", "a.yaml:1: expected `key: value` lines"),
        ("a.yaml", "xfail: *suites", "a.yaml:1: no anchor is named"),
        ("[a.yaml, b.yaml]", "", "BUILD.yaml:7: there is no list file at 'b.yaml'"),
        ("suite", "", "BUILD.yaml:7: there is no list file at 'suite'"),
        ("[a.yaml, ./a.yaml]", "", "BUILD.yaml:7: the list file './a.yaml' is named twice"),
    ],
)
def test_a_fault_is_reported_at_its_file_and_line(tmp_path, lists, text, complaint):
    make(tmp_path, f"lists: {lists}")
    (tmp_path / "a.yaml").write_text(text)
    done = call(tmp_path, "check")
    assert done.code != 0 and complaint in done.output, done.output


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("layout", FILES)
def test_disable_writes_to_the_last_file_and_enable_restores_it(tmp_path, layout, windows):
    build = two_targets(tmp_path, "[shared.yaml, toy.yaml]", "[shared.yaml, other.yaml]")
    text = FILES[layout].replace("\n", "\r\n" if windows else "\n")
    (tmp_path / "toy.yaml").write_bytes(text.encode("utf-8-sig" if windows else "utf-8"))
    original, before = contents(tmp_path), excluded(build)
    tests = ["bitwise_and", "logical_left_shift"]
    for test in tests:
        done = call(tmp_path, "disable", test, "--target=toy", "--reason=new")
        assert done.code == 0, done.output
    assert excluded(build) == before | {"toy": before["toy"] + tests}
    assert contents(tmp_path) | {"toy.yaml": original["toy.yaml"]} == original
    for test in reversed(tests):
        done = call(tmp_path, "enable", test, "--target=toy")
        assert done.code == 0, done.output
    assert contents(tmp_path) == original


@pytest.mark.parametrize(
    ("toy", "words", "said"),
    [
        ("[shared.yaml, toy.yaml]", "enable bitwise_or", "shared.yaml:3: nothing was changed"),
        ("[shared.yaml, toy.yaml]", "enable bitwise_or --target=other", "edit only toy.yaml"),
        (
            "shared.yaml",
            "enable bitwise_or",
            "through shared.yaml, the change would also reach other",
        ),
        ("shared.yaml", "disable bitwise_and --reason=r", "would also reach other"),
    ],
)
def test_an_earlier_or_shared_file_is_never_changed_for_one_target(tmp_path, toy, words, said):
    two_targets(tmp_path, toy, "shared.yaml")
    original = contents(tmp_path)
    done = call(tmp_path, *words.split(), "--target=toy")
    assert (done.code, said in done.output) == (4, True), done.output
    assert contents(tmp_path) == original


@pytest.mark.parametrize(("toy", "other"), [("shared", "shared"), ("toy", "other")])
def test_several_targets_are_edited_at_once(tmp_path, toy, other):
    build = two_targets(tmp_path, f"{toy}.yaml", f"{other}.yaml")
    original, before = contents(tmp_path), excluded(build)
    words = ["bitwise_and", "--target=toy", "--target=other"]
    assert call(tmp_path, "disable", *words, "--reason=r").code == 0
    assert excluded(build) == {name: [*tests, "bitwise_and"] for name, tests in before.items()}
    assert call(tmp_path, "enable", *words).code == 0
    assert contents(tmp_path) == original


def test_enable_edits_build_yaml_for_what_stands_there(tmp_path):
    lists = "include: [logical*, bitwise_xor]\nexclude: [{test: bitwise_and, reason: r}]\n"
    build = make(tmp_path, lists + "lists: own.yaml")
    write(tmp_path / "own.yaml", SHARED)
    for test in ("bitwise_or", "bitwise_and"):
        assert call(tmp_path, "enable", test, "--target=toy").code == 0
    assert "bitwise_xor, bitwise_or, bitwise_and]\n    exclude: []\n" in build.read_text()
    assert (tmp_path / "own.yaml").read_text() == "# for all\n"


def test_triage_writes_to_the_last_file(tmp_path):
    build = make(tmp_path, "lists: own.yaml", wrong=["bitwise_and"])
    original = build.read_bytes()
    write(tmp_path / "own.yaml", SHARED)
    done = run("--jobs=0", "--run-excluded", f"--results={tmp_path}/r.jsonl", cwd=tmp_path)
    assert done.code == 1
    assert "own.yaml:3: exclude" in call(tmp_path, "triage", "r.jsonl", "--write").output
    spec = read_build(build).target("toy").spec
    assert (spec.exclude, len(spec.xfail), build.read_bytes()) == ([], 1, original)
    assert run("--jobs=0", cwd=tmp_path).code == 0


def test_our_own_targets_end_their_lists_with_a_file_of_their_own():
    """Otherwise `disable` and `triage --write` would refuse to edit them."""
    targets = read_build(ROOT / "BUILD.yaml").targets.values()
    files = [path for target in targets for path in target.list_files]
    assert {files.count(path) for target in targets for path in target.list_files[-1:]} == {1}
    assert set(files) == set((ROOT / "lists").rglob("*.yaml"))
