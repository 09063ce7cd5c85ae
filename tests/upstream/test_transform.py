"""The backend `transform`, with small tools of our own and with `mlir-opt`."""

import json

import pytest

from tests.command import SUITE, harness, run, write
from tests.iree.graphs import ADDS, outcomes, statuses, trials
from tests.upstream.tools import FLOAT_ADD, INVALID_ADDS, PLANTED, Wrappers, needs_mlir, script
from tosa_harness import Unavailable, load_backend, read_graph
from tosa_harness.cases.files import read_cases
from tosa_harness.toolkit.graphs import BadInput, writable

COPY = ["cp", "{graph}", "{output}"]
RIGHT_PASSES = ["cse", "symbol-dce", "sccp", "tosa-infer-shapes", "tosa-make-broadcastable"]


def shell(text):
    return ["sh", "-c", text, "sh", "{graph}", "{output}"]


def sed(expression):
    return shell(f'sed \'{expression}\' "$1" > "$2"')


def run_target(folder, suite, command, *words, format="mlir", **keys):
    options = {"command": command, "format": format}
    target = {"suite": str(suite), "backend": "transform", "options": options, "include": ["*"]}
    write(folder / "BUILD.yaml", json.dumps({"targets": {"mine": target | keys}}))
    return run("--jobs=0", *words, cwd=folder)


@pytest.mark.parametrize("format", ["mlir", "tosa"])
def test_a_copy_is_right_and_may_leave_refusing_to_others(tmp_path, format):
    cases = trials(tmp_path, ADDS)[:2] + trials(tmp_path, INVALID_ADDS)[:1]
    found = outcomes(load_backend("transform", command=COPY, format=format), cases)
    verdicts = [(outcome.status, outcome.against) for outcome in found]
    assert verdicts == [("pass", "unchanged"), ("pass", "unchanged"), ("pass", "self")]


@pytest.mark.parametrize(
    ("command", "format"),
    [
        (COPY, "mlir"),
        (COPY, "tosa"),
        pytest.param(["{mlir-opt}", "{graph}", "-o", "{output}"], "mlir", marks=needs_mlir),
    ],
)
def test_reading_and_writing_are_no_change(command, format):
    cases = [
        next(case for case in read_cases(SUITE.parent / f"{test}.yaml") if name in case.name)
        for test, name in [
            ("tosa_ops/variable", "two_are_apart"),
            ("tosa_ops/while_loop", ""),
            ("tosa_ops/clamp", "f32"),
            ("tosa_rewrites/surroundings", "views_with_gaps"),
            ("tosa_rewrites/dynamic_shapes", ""),
        ]
    ]
    backend = load_backend("transform", command=command, format=format)
    found = outcomes(backend, [case.trial(0) for case in cases])
    assert {(outcome.status, outcome.against) for outcome in found} == {("pass", "unchanged")}


@pytest.mark.parametrize(
    ("expression", "against"),
    [
        ("s/tosa.Maximum/tosa.minimum/", "unchanged"),
        ("s/%input/%renamed/g", "unchanged"),
        ("s/(%input1, %input2)/(%input2, %input1)/", "oracle"),
        ("s/PROPAGATE/IGNORE/", "oracle"),
    ],
)
def test_a_rewrite_that_keeps_the_values_is_still_a_change(tmp_path, expression, against):
    cases = trials(tmp_path, FLOAT_ADD.replace("add", "maximum"))
    [found] = outcomes(load_backend("transform", command=sed(expression)), cases)
    assert (found.status, found.against) == ("pass", against)


def test_the_summaries_count_the_graphs_that_changed(tmp_path):
    write(tmp_path / "suite" / "valid.yaml", ADDS)
    write(tmp_path / "suite" / "invalid.yaml", INVALID_ADDS)
    swap = sed("/(tensor<[12]xi32>/s/(%input1, %input2)/(%input2, %input1)/")
    done = run_target(tmp_path, tmp_path / "suite", swap)
    assert (done.code, done.statuses) == (0, ["pass"] * 9)
    assert "4 left the graph unchanged (2 changed it)" in done.output
    write(tmp_path / "r.jsonl", "".join(f"{json.dumps(result)}\n" for result in done.results))
    harness("report", "r.jsonl", "--summary=summary.md", cwd=tmp_path)
    assert "| of the passes, unchanged |" in (tmp_path / "summary.md").read_text()


@pytest.mark.parametrize("written", ["", "module {}", "nonsense", "func.func @main() { return }"])
def test_output_that_is_not_the_invalid_graph_is_no_refusal(tmp_path, written):
    backend = load_backend("transform", command=shell(f'echo "{written}" > "$2"'))
    [found] = outcomes(backend, trials(tmp_path, INVALID_ADDS)[:1])
    assert found.status == "mismatch"


@pytest.mark.parametrize(
    ("command", "status", "said"),
    [
        (sed(r"s/ {ml_program[^}]*}//g"), "pass", ""),
        (sed("s/tosa.add/tosa.sub/"), "mismatch", "2 of 2 elements differ"),
        (sed("s/tosa.add/tosa.bitwise_and/"), "mismatch", "the rewritten graph is invalid"),
        (sed("s/tosa.add/arith.addf/"), "mismatch", "its output is no TOSA graph"),
        (sed("s/f32/f16/g"), "mismatch", "input1 is f16[2], not f32[2]"),
        (sed("s/main(/main(%more: tensor<2xf32>, /"), "mismatch", "the signature changed"),
        (shell(': > "$2"'), "mismatch", "its output is no TOSA graph"),
        (shell("true"), "error", "wrote no {output}"),
        (shell("echo out of order >&2; exit 3"), "error", "out of order"),
        (shell("seq 20 >&2; echo KeyError: x >&2; exit 1"), "error", "with 1: KeyError: x"),
        (shell("kill -SEGV $$"), "error", "killed by signal 11"),
        (shell("echo no floats >&2; exit 69"), "unsupported", "no floats"),
        (shell("exit 65"), "error", "it refused a valid graph"),
    ],
)
def test_what_the_tool_writes_is_judged(tmp_path, command, status, said):
    [found] = outcomes(load_backend("transform", command=command), trials(tmp_path, FLOAT_ADD))
    assert (found.status, said in found.message) == (status, True), found.message


def test_a_python_tool_reads_the_graph_and_its_failure_shows_both_sides(tmp_path):
    tool = """
        import sys
        from dataclasses import replace
        from tosa_harness import read_graph

        graph = read_graph(sys.argv[1])
        nodes = tuple(replace(node, op="sub") for node in graph.nodes)
        open(sys.argv[2], "wb").write(replace(graph, nodes=nodes).to_flatbuffer())
    """
    write(tmp_path / "tool.py", tool)
    manifest = write(tmp_path / "add.yaml", FLOAT_ADD)
    done = run_target(tmp_path, manifest, ["{python}", "tool.py", *COPY[1:]], format="tosa")
    assert done.statuses == ["mismatch"]
    before, after = done.output.split("The graph before the command")[1].split("The graph after")
    assert "tosa.add" in before
    assert "tosa.sub" in after


def test_read_graph_takes_main_or_the_only_function(tmp_path):
    [trial] = trials(tmp_path, FLOAT_ADD)
    text = writable(trial.graph).to_mlir()
    other = text.replace("@main", "@other").replace("tosa.add", "tosa.sub")
    assert read_graph(write(tmp_path / "one.mlir", other)).ops == ["sub"]
    assert read_graph(str(write(tmp_path / "two.mlir", other + text))).to_mlir().count("tosa.add")
    with pytest.raises(BadInput, match=r"absent\.tosa"):
        read_graph(tmp_path / "absent.tosa")


def test_the_first_wrong_pass_is_named_even_if_a_later_one_undoes_it(tmp_path):
    # Each `swap` turns ADD into SUB, or SUB into ADD.
    tool = """
        cp "$2" "$3"
        for pass in $(echo "${1#*=}" | tr , ' '); do
          [ $pass = keep ] || sed -i 's/tosa.add/tosa.sub/; t; s/tosa.sub/tosa.add/' "$3"
        done
    """
    command = [str(script(tmp_path / "tool", tool)), "--pass-pipeline=keep,swap,swap,keep,swap"]
    manifest = write(tmp_path / "add.yaml", FLOAT_ADD)
    [result] = run_target(tmp_path, manifest, [*command, *COPY[1:]]).results
    assert result["why"].endswith("after pass 2 of 5, swap")


@needs_mlir
@pytest.mark.parametrize("place", [0, 3, 5])
def test_a_wrong_pass_among_five_right_ones_is_named(tmp_path, place):
    flags = [f"--{name}" for name in RIGHT_PASSES]
    flags.insert(place, f"--{PLANTED}")
    command = [str(Wrappers(tmp_path).folder / "mlir-opt"), *flags, "{graph}", "-o", "{output}"]
    [result] = run_target(tmp_path, write(tmp_path / "add.yaml", FLOAT_ADD), command).results
    assert result["why"].endswith(f"after pass {place + 1} of 6, {PLANTED}")
    before, after = result["message"].split("The graph after that pass")
    assert ("tosa.add" in before, "tosa.sub" in after) == (True, True)


@needs_mlir
def test_upstreams_own_wrong_fold_is_named_in_a_nested_pipeline(tmp_path):
    pipeline = "builtin.module(cse,func.func(tosa-infer-shapes,canonicalize{top-down}),symbol-dce)"
    command = ["{mlir-opt}", "--pass-pipeline", pipeline, "{graph}", "-o", "{output}"]
    case = f"{SUITE / 'mul.yaml'}::identities[dtype=f32-f32,constant=input2,value=zeros]"
    [result] = run_target(tmp_path, SUITE / "mul.yaml", command, case).results
    assert result["why"].endswith("after pass 3 of 4, func.func(canonicalize{top-down})")


@needs_mlir
def test_an_opt_tool_takes_a_batch_in_one_process(tmp_path):
    wrappers = Wrappers(tmp_path)
    write(tmp_path / "suite" / "valid.yaml", ADDS)
    write(tmp_path / "suite" / "invalid.yaml", INVALID_ADDS)
    command = [str(wrappers.folder / "mlir-opt"), "--canonicalize", "{graph}", "-o", "{output}"]
    done = run_target(tmp_path, tmp_path / "suite", command)
    assert done.statuses == ["pass"] * 9
    assert {result["against"] for result in done.results} == {"unchanged", "expect"}
    assert wrappers.calls() == ["mlir-opt"] * 2


def test_any_other_tool_gets_one_graph_at_a_time(tmp_path):
    first_only = load_backend("transform", command=sed("0,/tosa.add/s//tosa.sub/"))
    assert statuses(first_only, trials(tmp_path, ADDS)) == ["mismatch"] * 6


def test_constants_all_leaves_no_input(tmp_path):
    command = shell('grep -q "@main()" "$1" && cp "$1" "$2"')
    manifest = write(tmp_path / "add.yaml", FLOAT_ADD)
    assert run_target(tmp_path, manifest, command, constants="input1").statuses == ["error"]
    assert run_target(tmp_path, manifest, command, constants="all").statuses == ["pass"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "needs a command"),
        ({"command": "cp {graph} {output}"}, "is a list of arguments"),
        ({"command": ["cp", "{graph}"]}, r"takes \{graph\} and \{output\}"),
        ({"command": ["./absent", *COPY[1:]]}, "absent of its command is missing"),
        ({"command": ["{python}", "absent.py", *COPY[1:]]}, "script absent.py of its command"),
        ({"command": COPY, "format": "onnx"}, "format is mlir or tosa"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(Unavailable, match=cause):
        load_backend("transform", **options)
