"""BUILD.yaml: what each target runs, and that its lists cannot go stale."""

import pytest

from tests.command import write
from tests.daily.project import call
from tests.harness.samples import FAULTY, binary, manifest, project, run_in
from tosa_harness.targets.build import read_build

ALL = 'include: ["*"]\n'
TOLERATE = "op: add, ulp: 9, reason: x"


def statuses(done):
    return {f"{r['test']}::{r['case']}": r["status"] for r in done.results}


@pytest.mark.parametrize(
    ("lists", "complaint"),
    [
        ("include: [add]", "BUILD.yaml:5: suite/abs.yaml is in neither `include` nor `exclude`"),
        ("include: [abs]\nexclude: {dtype: f32, reason: x}", "suite/add.yaml is in neither"),
        ("include: [abs]\nexclude: {device: old, reason: x}", "suite/add.yaml is in neither"),
        (ALL + "exclude:\n  - {test: gone, reason: x}", "BUILD.yaml:7: stale entry in `exclude`"),
        (
            ALL + "xfail:\n  - {test: add, case: nope, reason: x}",
            "BUILD.yaml:7: stale entry in `xfail`",
        ),
        (ALL + "exclude:\n  - {op: add, dtype: i8, reason: x}", "BUILD.yaml:7: stale entry"),
        (ALL + "exclude:\n  - {where: axis == 1, reason: x}", "BUILD.yaml:7: stale entry"),
        (ALL + "exclude:\n  - {test: add}", "BUILD.yaml:7: the key 'reason' is missing"),
        (ALL + "exclude: [add]", "BUILD.yaml:6: this entry needs a reason"),
        (ALL + "exlude: []", "BUILD.yaml:6: unknown key 'exlude'; did you mean 'exclude'?"),
        (ALL + "options: {a: '${NOT_SET}'}", "BUILD.yaml:6: the variable NOT_SET is not set"),
        (ALL + "exclude: {test: add, case: [], reason: x}", "BUILD.yaml:6: `case` is empty"),
        (ALL + "exclude: {test: add, case: [[]], reason: x}", "BUILD.yaml:6: `case` is empty"),
        (ALL + "exclude:\n  - - {test: add, reason: x}\n    - test: abs", "BUILD.yaml:8: the key"),
        (ALL + "markers: smok", "BUILD.yaml:6: no case of target mine has the marker 'smok'"),
        ("include: [*]", "put a pattern that starts with * in quotes"),
    ],
)
def test_faulty_lists_fail_the_run(tmp_path, lists, complaint):
    done = run_in(project(tmp_path, lists), "--jobs=0")
    assert done.code == 4
    assert complaint in done.output


@pytest.mark.parametrize(
    ("where", "complaint"),
    [
        ("rnak > 4", "unknown name 'rnak'; did you mean 'rank'?"),
        ("rank == 1 or rnak > 4", "unknown name 'rnak'"),
        ("rnak is defined", "unknown name 'rnak'"),
        ("mxa(shape) > 1", "unknown name 'mxa'"),
        ("input1.rnak > 4", "unknown field 'rnak'; did you mean 'rank'?"),
        ("axis.rank > 4", "axis is not a tensor in any operator"),
        ("shape.index(9)", "`where` fails on abs"),
        ("shape[3] > 1", "`where` fails on abs"),
        ("rank > '4'", "`where` fails on abs"),
        ("op == 'add' and size // 0", "`where` fails on add"),
        ("tensors | selectattr('rnak') | list", "`where` fails on abs"),
    ],
)
def test_an_error_in_where_is_reported_with_its_line(tmp_path, where, complaint):
    project(tmp_path, f"{ALL}exclude:\n  - reason: x\n    where: {where}")
    done = call(tmp_path, "check")
    assert done.code != 0 and "stale" not in done.output
    assert done.output.count("BUILD.yaml:8: ") == 1 and complaint in done.output


@pytest.mark.parametrize(
    ("key", "more"),
    [("include", ""), ("exclude", "reason: x"), ("xfail", "reason: x"), ("tolerate", TOLERATE)],
)
def test_an_error_in_where_fails_the_run_though_the_entry_matches_elsewhere(tmp_path, key, more):
    entry = f"""{key}: {{where: "input1.dtype == 'i32' or size // 0", test: add, {more}}}"""
    lists = entry.replace("{", "[abs, {") + "]" if key == "include" else ALL + entry
    done = run_in(project(tmp_path, lists, f"{FAULTY}:OffBy"), "--jobs=0")
    assert done.code != 0
    assert f"BUILD.yaml:{len(lists.splitlines()) + 4}: `where` fails on add" in done.output


@pytest.mark.parametrize(
    ("where", "selected"),
    [
        ("axis == 0", {"joins"}),
        ("not axis == 1", {"joins"}),
        ("axis is not defined", {"ints", "floats", "plain"}),
        ("input1.rank == 1", {"ints", "floats", "plain"}),
        ("input1[0].rank == 1", {"joins"}),
        ("{{ max(input2.shape) == 2 }}", {"ints", "floats"}),
    ],
)
def test_where_is_false_for_an_operator_that_lacks_the_name(tmp_path, where, selected):
    project(tmp_path, f'{ALL}exclude: {{where: "{where}", reason: x}}')
    inputs = "{input1: [{dtype: f32, values: [1]}, {dtype: f32, values: [2]}]}"
    joins = f"  - {{name: joins, op: concat, attrs: {{axis: 0}}, inputs: {inputs}}}\n"
    manifest(tmp_path / "suite/concat.yaml", joins)
    rows = [line.split() for line in call(tmp_path, "list", "--cases").output.splitlines()]
    assert {row[0].partition("::")[2] for row in rows if "excluded" in row} == selected


def test_an_unlisted_manifest_fails_a_run_of_another(tmp_path):
    done = run_in(project(tmp_path, "include: [add]"), "--jobs=0", "suite/add.yaml")
    assert done.code == 4


@pytest.mark.parametrize(
    ("entry", "excluded"),
    [
        ("test: a*s", {"abs::plain"}),
        ("case: '*ts'", {"add::ints", "add::floats"}),
        ("op: ADD, dtype: f32", {"add::floats"}),
        ("where: input2.dtype == 'i32' and shape == [2]", {"add::ints"}),
        (
            "where: tensors[1].dtype == 'i32' and tensors[-1].bytes == 8 and shape == [2]",
            {"add::ints"},
        ),
        ("test: abs, device: num*", {"abs::plain"}),
        ("test: abs, device: other", set()),
    ],
)
def test_selectors(tmp_path, entry, excluded):
    entry = entry.replace("where: ", 'where: "').replace("[2]", '[2]"')
    done = run_in(project(tmp_path, f"{ALL}exclude:\n  - {{{entry}, reason: why}}"))
    assert done.code == 0
    assert {name for name, status in statuses(done).items() if status == "excluded"} == excluded
    assert len(done.results) == 3


def test_a_device_entry_does_not_excuse_a_backend_that_cannot_start(tmp_path):
    lists = "include: [{device: gpu*}]\nexclude: [{device: '*', reason: x}]\ntimeout: .inf"
    assert run_in(project(tmp_path, lists, "no_such:Backend")).statuses == ["error"] * 3


def test_shards_on_unlike_devices_still_partition_the_cases(tmp_path):
    project(tmp_path, ALL + "exclude: [{test: abs, device: num*, reason: x}]", "${B}")
    build, found = (tmp_path / "BUILD.yaml").read_text(), []
    for shard, backend in (("1/2", "reference"), ("2/2", f"{FAULTY}:Wrapped")):
        write(tmp_path / "BUILD.yaml", build.replace("${B}", backend))
        found += statuses(run_in(tmp_path, f"--shard={shard}", "--jobs=0"))
    assert sorted(found) == ["abs::plain", "add::floats", "add::ints"]


def test_brackets_in_patterns_are_literal(tmp_path):
    project(tmp_path, ALL + "exclude:\n  - {case: 'sweep[n=1]', reason: why}")
    manifest(tmp_path / "suite/add.yaml", binary("add", "sweep", more=", matrix: {n: [1, 2]}"))
    found = statuses(run_in(tmp_path, "--jobs=0"))
    assert (found["add::sweep[n=1]"], found["add::sweep[n=2]"]) == ("excluded", "pass")


def test_excluded_cases_check_nothing_and_run_on_request(tmp_path):
    project(tmp_path, ALL + "exclude:\n  - {test: add, reason: why}", f"{FAULTY}:OffBy")
    done = run_in(tmp_path, "suite/add.yaml", "--jobs=0")
    assert (done.code, done.statuses, done.results[0]["message"]) == (1, ["excluded"] * 2, "why")
    assert "mine: 2 excluded; NOTHING WAS CHECKED" in done.output
    assert "NOTHING" not in run_in(tmp_path, "--jobs=0").output
    assert (
        run_in(tmp_path, "suite/add.yaml", "--run-excluded", "--jobs=0").statuses
        == ["mismatch"] * 2
    )


@pytest.mark.parametrize(
    ("backend", "more", "status", "code"),
    [
        (f"{FAULTY}:OffBy", "status: mismatch", "xfail", 0),
        (f"{FAULTY}:OffBy", "status: error", "mismatch", 1),
        (f"{FAULTY}:OffBy", "stage: compile", "mismatch", 1),
        ("reference", "status: mismatch", "xpass", 1),
        ("reference", "status: flaky", "pass", 0),
        (f"{FAULTY}:OffBy", "status: flaky", "mismatch", 1),
        (f"{FAULTY}:SeldomRight", "status: flaky", "xfail", 0),
        ("no_such_module:Backend", "status: error", "error", 1),
    ],
)
def test_xfail_is_strict(tmp_path, backend, more, status, code):
    project(tmp_path, f"{ALL}xfail:\n  - {{test: add, {more}, reason: known}}", backend)
    done = run_in(tmp_path, "suite/add.yaml", "--jobs=0")
    assert (done.code, done.statuses) == (code, [status] * 2)


@pytest.mark.parametrize(("steps", "status"), [(3, "tolerated"), (5, "mismatch")])
def test_tolerate_widens_one_op(tmp_path, steps, status):
    lists = (
        f"{ALL}options: {{steps: {steps}}}\ntolerate: {{op: add, dtype: f32, ulp: 4, reason: x}}"
    )
    results = run_in(project(tmp_path, lists, f"{FAULTY}:OffBy"), "--jobs=0").by_case()
    assert [results[name]["status"] for name in ("floats", "ints", "plain")] == [
        status,
        "mismatch",
        "pass",
    ]
    assert status != "tolerated" or "(3 ULP)" in results["floats"]["message"]


@pytest.mark.parametrize(
    ("key", "kept"),
    [
        ("profiles: [PRO-INT]", {"ints"}),
        ("profiles: fp\nextensions: [bf16]", {"ints", "floats", "plain", "brain", "deep"}),
        ("level: 8k", {"ints", "floats", "plain", "brain"}),
        ("max_elements: 1", {"brain", "deep"}),
        ("markers: [smoke]", {"brain"}),
    ],
)
def test_keys_that_narrow_a_target(tmp_path, key, kept):
    project(tmp_path, ALL + key)
    brain = binary("add", "brain", "bf16", "[1]", ", markers: smoke")
    manifest(tmp_path / "suite/more.yaml", brain, binary("add", "deep", "f16", "[[[[[[[1]]]]]]]"))
    done = run_in(tmp_path, "--jobs=0")
    assert {r["case"] for r in done.results if r["status"] == "pass"} == kept
    assert f"{5 - len(kept)} left out" in done.output or len(kept) == 5


def test_constants_reach_the_backend_as_constants(tmp_path):
    project(tmp_path, ALL + "constants: [input2]", "local:Picky")
    write(
        tmp_path / "local.py",
        """
        from tosa_harness import Backend, load_backend

        class Picky(Backend):
            def run(self, graph, inputs):
                assert list(inputs) == ["input1"] and list(graph.constants) == ["input2"]
                return load_backend("reference").run(graph, inputs)
        """,
    )
    done = run_in(tmp_path / "suite", "add.yaml")
    assert done.statuses == ["pass"] * 2


def test_options_keep_their_types_whatever_their_names(tmp_path):
    project(tmp_path, ALL + "options: {device: 0, model: null, more: {test: true}}")
    options = read_build(tmp_path / "BUILD.yaml").target("mine").options()
    assert options == {"device": 0, "model": None, "more": {"test": True}}


def test_a_backend_with_no_target_runs_the_default_suites_with_no_lists(tmp_path):
    project(tmp_path, ALL + "exclude:\n  - {test: add, reason: why}")
    assert run_in(tmp_path, f"--backend={FAULTY}:OnlyRun").statuses == ["pass"] * 3


def test_a_selection_that_matches_nothing_fails(tmp_path):
    assert run_in(project(tmp_path), "-k", "nothing", "--jobs=0").code == 5
    done = run_in(tmp_path, "--target=mien")
    assert (done.code, "did you mean 'mine'?" in done.output) == (4, True)


def test_plain_pytest_runs_a_projects_own_tests_beside_its_suite(tmp_path):
    project(tmp_path)
    write(tmp_path / "conftest.py", 'pytest_plugins = ["tosa_harness.plugin"]\n')
    write(tmp_path / "test_own.py", "def test_own():\n    assert True\n")
    write(tmp_path / "compose.yaml", "services: {}\n")
    done = run_in(tmp_path, module="pytest")
    assert (done.code, done.statuses, "4 passed" in done.output) == (0, ["pass"] * 3, True)
    assert "3 passed" in run_in(tmp_path, "--backend=mine", module="pytest").output


@pytest.mark.parametrize(
    "lists",
    [
        "exclude: {op: add, reason: x}",
        "exclude: {test: add, dtype: i32, reason: x}",
        "exclude: [{dtype: i32, reason: x}, {case: floats, reason: x}]",
        "exclude: {dtype: i32, reason: x}\nprofiles: PRO-INT",
    ],
)
def test_a_test_that_is_named_or_wholly_excluded_is_not_forgotten(tmp_path, lists):
    done = call(project(tmp_path, f"include: [abs]\n{lists}"), "check")
    assert done.code == 0, done.output
