"""The backend `mlir`, on the installed MLIR."""

import numpy as np
import pytest

from tests.command import SUITE, run, write
from tests.iree.graphs import ADDS, outcomes, statuses, trials
from tests.upstream.tools import (
    FLOAT_ADD,
    FOLDER,
    INVALID_ADDS,
    PLANTED,
    Wrappers,
    needs_mlir,
    script,
)
from tosa_backends.mlir import tools
from tosa_harness import Unavailable, load_backend
from tosa_harness.toolkit.graphs import writable

pytestmark = needs_mlir

TO_LOOPS = [
    "func.func(tosa-to-linalg,tosa-to-tensor)",
    "one-shot-bufferize{bufferize-function-boundaries}",
    "convert-linalg-to-loops,expand-strided-metadata,lower-affine",
]
TO_LLVM = ["convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts"]
ALIGNED_ALLOC = "convert-scf-to-cf,finalize-memref-to-llvm{use-aligned-alloc}"
NOT_LOWERED = """
    op: max_pool2d
    cases:
      - name: fp8
        inputs: {input: {dtype: fp8e4m3, shape: [1, 2, 2, 1], data: random}}
        attrs: {kernel: [2, 2], stride: [1, 1], pad: [0, 0, 0, 0]}
"""


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TOSA_HARNESS_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def backend():
    return load_backend("mlir")


def test_every_element_type_goes_in_and_comes_back(tmp_path, backend):
    manifest = """
        cases:
          - name: identity
            op: identity
            matrix:
              dtype: [bool, i4, i8, i16, i32, i48, f16, bf16, f32, fp8e4m3, fp8e5m2]
              shape: [[], [3, 5]]
            inputs: {input1: "{{ tensor(dtype, shape) }}"}
          - name: cast
            op: cast
            matrix: {dtype: [f16, bf16, fp8e4m3, fp8e5m2]}
            inputs: {input: {dtype: f32, shape: [65], data: ties}}
            outputs: {output: {dtype: "{{ dtype }}", shape: [65]}}
    """
    assert statuses(backend, trials(tmp_path, manifest)) == ["pass"] * 26


def test_many_results_of_several_ranks_come_back(tmp_path, backend):
    nodes = [f"{{op: abs, name: y{n}, inputs: {{input1: x{n % 3}}}}}" for n in range(12)]
    manifest = f"""
        cases:
          - name: many
            inputs:
              x0: {{dtype: i32, values: -1}}
              x1: {{dtype: f16, values: [-2, 3]}}
              x2: {{dtype: f32, values: [[-4], [5]]}}
            graph: [{", ".join(nodes)}]
            results: [{", ".join(f"y{n}" for n in range(12))}]
    """
    assert statuses(backend, trials(tmp_path, manifest)) == ["pass"]


def test_one_lowering_serves_each_size_of_a_dynamic_graph(tmp_path, backend):
    dynamic = ADDS.replace("data: random", "data: random, dynamic: [0]")
    cases = trials(tmp_path, dynamic)
    assert all("tensor<?xi32>" in writable(case.graph).to_mlir() for case in cases)
    assert statuses(backend, cases) == ["pass"] * 6


def test_a_batch_takes_few_processes_whatever_fails_in_it(tmp_path):
    wrappers = Wrappers(tmp_path)
    backend = load_backend("mlir", tools=str(wrappers.folder))
    adds, invalid = trials(tmp_path, ADDS), trials(tmp_path, INVALID_ADDS)
    backend.prepare_invalid([trial.graph for trial in invalid])
    assert statuses(backend, adds + invalid) == ["pass"] * 9
    # The second call confirms the refusals.
    assert wrappers.calls() == ["mlir-opt", "mlir-opt", "mlir-opt", "mlir-runner"]

    casts = NOT_LOWERED.replace("max_pool2d", "identity").replace("input:", "input1:")
    mixed = trials(tmp_path, NOT_LOWERED) + trials(tmp_path, casts.rpartition("attrs")[0])
    assert statuses(backend, mixed) == ["unsupported", "pass"]
    assert wrappers.calls() == ["mlir-opt", "mlir-opt", "mlir-runner"]


def test_lowered_graphs_are_cached_for_any_selection(tmp_path):
    adds = trials(tmp_path, ADDS)
    assert statuses(load_backend("mlir"), adds) == ["pass"] * 6
    [archive] = (tmp_path / "cache").rglob("*.zip")
    assert statuses(load_backend("mlir"), adds[::-2]) == ["pass"] * 3
    assert list((tmp_path / "cache").rglob("*.zip")) == [archive]


def test_a_build_on_the_path_is_keyed_by_every_variable(tmp_path, monkeypatch):
    monkeypatch.setattr(tools, "_PACKAGE_FOLDERS", ())
    monkeypatch.setenv("PATH", str(FOLDER))
    for value in ("on", "off"):
        monkeypatch.setenv("MY_PASS", value)
        assert statuses(load_backend("mlir"), trials(tmp_path, FLOAT_ADD)) == ["pass"]
    assert len(list((tmp_path / "cache").rglob("*.zip"))) == 2


def test_a_crash_costs_one_run(tmp_path, backend):
    [trial] = trials(tmp_path, FLOAT_ADD.replace("add", "intdiv").replace("f32", "i32"))
    backend.prepare([trial.graph])
    ones = np.ones(2, np.int32)
    with pytest.raises(Exception, match="killed by signal 8"):
        backend.run(trial.graph, {"input1": ones, "input2": 0 * ones})
    assert backend.run(trial.graph, {"input1": 6 * ones, "input2": 2 * ones})["output"][0] == 3


@pytest.mark.parametrize(
    ("op", "dtype", "value", "pipeline"),
    [
        ("logical_not", "bool", "false", None),
        ("bitwise_not", "i8", -124, None),
        ("bitwise_not", "i8", -1, [*TO_LOOPS, ALIGNED_ALLOC, *TO_LLVM]),
    ],
)
def test_an_unwritten_output_fails_even_if_it_is_right(tmp_path, op, dtype, value, pipeline):
    manifest = f"""
        op: {op}
        cases: [{{name: one, inputs: {{input1: {{dtype: {dtype}, values: [{value}]}}}}}}]
    """
    cases = trials(tmp_path, manifest)
    assert statuses(load_backend("mlir", pipeline=pipeline), cases) == ["pass"]
    wrappers = Wrappers(tmp_path)
    real = wrappers.folder / "mlir-opt"
    real = real.rename(real.with_name("real"))
    drop_stores = """case "$*" in *" -o "*) sed -i '/llvm.store.* : i[18],/d' "$output"; esac"""
    script(
        wrappers.folder / "mlir-opt",
        f'"{real}" "$@" || exit; for output; do :; done; {drop_stores}',
    )
    [found] = outcomes(load_backend("mlir", tools=str(wrappers.folder), pipeline=pipeline), cases)
    assert (found.status, "never written" in found.message) == ("mismatch", True)


def test_a_variable_starts_afresh_in_each_run(tmp_path, backend):
    manifest = """
        cases:
          - name: counts
            inputs: {x: {dtype: f32, values: [1]}}
            graph:
              - op: variable
                attrs: {name: v, type: FP32, var_shape: [1], initial_value: [5]}
              - {op: variable_read, name: old, attrs: {name: v}}
              - {op: add, name: new, inputs: {input1: old, input2: x}}
              - {op: variable_write, inputs: {input1: new}, attrs: {name: v}}
            results: [new]
    """
    [trial] = trials(tmp_path, manifest)
    backend.prepare([trial.graph])
    assert [backend.run(trial.graph, trial.inputs)["new"][0] for _ in range(2)] == [6, 6]


def test_a_graph_that_does_not_link_spoils_no_other(tmp_path):
    wrappers = Wrappers(tmp_path)
    real = wrappers.folder / "mlir-runner"
    real = real.rename(real.with_name("real"))
    refusing = 'for word; do grep -qs llvm.fadd "$word" && echo "error: no fadd" && exit 1; done'
    script(wrappers.folder / "mlir-runner", f'shift 2; {refusing}\nexec "{real}" "$@"')
    cases = trials(tmp_path, ADDS)[:3] + trials(tmp_path, FLOAT_ADD)
    found = outcomes(load_backend("mlir", tools=str(wrappers.folder)), cases)
    assert [outcome.status for outcome in found] == ["pass"] * 3 + ["error"]
    assert "no fadd" in found[3].message


def test_the_users_pipeline_may_return_a_strided_view(tmp_path):
    manifest = """
        op: slice
        cases:
          - name: corner
            inputs:
              input1: {dtype: i16, shape: [4, 5], data: random}
              start: {dtype: shape, values: [1, 2]}
              size: {dtype: shape, values: [3, 2]}
    """
    pipeline = f"builtin.module({','.join([*TO_LOOPS, 'canonicalize', *TO_LLVM])})"
    assert statuses(load_backend("mlir", pipeline=pipeline), trials(tmp_path, manifest)) == ["pass"]


def test_the_code_has_the_passes_and_their_result(tmp_path, backend):
    [trial] = trials(tmp_path, FLOAT_ADD)
    code = backend.code(trial.graph, trial.inputs)
    assert "tosa-to-linalg" in code["mlir.passes"]
    assert ("tosa.add" in code["mlir"], "llvm.fadd" in code["mlir.llvm"]) == (True, True)


def test_a_pipeline_that_stops_short_names_what_is_left(tmp_path):
    [trial] = trials(tmp_path, FLOAT_ADD)
    [short] = outcomes(load_backend("mlir", pipeline=TO_LOOPS), [trial])
    assert short.status == "error"
    assert "no pass lowers arith.addf to the LLVM dialect" in short.message


@pytest.mark.parametrize(
    ("pipeline", "named"),
    [
        (["cse", PLANTED, *TO_LOOPS, *TO_LLVM], f"pass 2 of 11, {PLANTED}"),
        ([*TO_LOOPS, PLANTED, *TO_LLVM], f"pass 7 of 10, {PLANTED}"),
    ],
    ids=["on TOSA", "on loops"],
)
def test_a_wrong_pass_is_named(tmp_path, pipeline, named):
    options = [f"tools={Wrappers(tmp_path).folder}", f"pipeline={','.join(pipeline)}"]
    manifest = write(tmp_path / "add.yaml", FLOAT_ADD)
    words = [f"--option={option}" for option in options]
    [result] = run("--backend=mlir", "--jobs=0", manifest, *words, cwd=tmp_path).results
    assert result["status"] == "mismatch"
    assert result["why"].endswith(f"the graph first fails after {named}")


def test_a_fault_of_the_default_lowering_is_not_laid_on_one_pass(tmp_path):
    case = f"{SUITE / 'reduce_max.yaml'}::rows"
    [result] = run("--backend=mlir", "--jobs=0", case, cwd=tmp_path).results
    assert "lies in or after pass" in result["why"]
    assert result["why"].endswith("func.func(tosa-to-linalg)")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tools": "no/such/build"}, "has no mlir-opt and no mlir-runner.*apt-get install"),
        ({"pipeline": "func.func(cse"}, "brackets do not match"),
        ({"pipeline": "cse,no-such-pass"}, "no-such-pass"),
        ({"pipeline": [{"cse": 1}]}, "is not text"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(Unavailable, match=cause):
        load_backend("mlir", **options)


def test_without_the_tools_it_gives_the_command(monkeypatch):
    monkeypatch.setattr(tools, "_PACKAGE_FOLDERS", ())
    monkeypatch.setenv("PATH", "")
    with pytest.raises(Unavailable, match="apt-get install mlir-22-tools"):
        load_backend("mlir")
