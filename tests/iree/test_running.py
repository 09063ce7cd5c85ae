"""IREE's code on its runtime and on our executors, and the targets that BUILD.yaml gives them."""

import pytest
from iree import runtime

from tests.command import SUITE, run, write
from tests.iree.graphs import outcomes, statuses, trials
from tosa_backends.driver import prepare_driver
from tosa_backends.iree.compiler import find_compiler
from tosa_backends.iree.memory import BLOCK, Memory
from tosa_backends.iree.runtime import Runtime
from tosa_backends.poison import POISONS
from tosa_harness import load_backend

HOST_WORK = """
    cases:
      - name: copies_fills_and_two_results
        inputs:
          x: {dtype: i32, shape: [3, 70], data: random, range: [-99, 99]}
        graph:
          - op: add
            name: sum
            inputs: {input1: x, input2: {dtype: i32, shape: [3, 70], data: random,
                                         range: [-9, 9], const: true}}
          - {op: concat, name: joined, inputs: {input1: [sum, x]}, attrs: {axis: 0}}
          - op: pad
            name: padded
            inputs: {input1: joined, padding: [1, 0, 2, 3], pad_const: {dtype: i32, values: [-7]}}
        results: [padded, sum]
      - name: loop
        inputs:
          x: {dtype: f32, values: [1.5, -2]}
          count: {dtype: i32, values: 3}
        graph:
          - op: while_loop
            name: [left, doubled]
            inputs: {input_list: [count, x]}
            attrs:
              cond_graph:
                inputs: [n, v]
                graph:
                  - {op: greater, name: more, inputs: {input1: n, input2: {dtype: i32, values: 0}}}
                results: [more]
              body_graph:
                inputs: [n, v]
                graph:
                  - {op: sub, name: fewer, inputs: {input1: n, input2: {dtype: i32, values: 1}}}
                  - {op: add, name: twice, inputs: {input1: v, input2: v}}
                results: [fewer, twice]
        results: [doubled]
        expect:
          doubled: {dtype: f32, values: [12, -16]}
      - name: bools
        op: greater
        inputs:
          input1: {dtype: f32, shape: [12], data: random}
          input2: {dtype: f32, shape: [12], data: random}
"""
ODD_TAIL = """
    op: bitwise_not
    cases:
      - name: three_bytes
        inputs:
          input1: {dtype: i8, values: [1, -2, 3]}
"""


@pytest.mark.parametrize(
    "options",
    [{}, {"device": "vulkan"}, {"executor": "spirv"}, {"executor": "wgsl"}, {"executor": "vulkan"}],
    ids=str,
)
def test_transfers_constants_and_loops(tmp_path, options):
    found = outcomes(load_backend("iree", **options), trials(tmp_path, HOST_WORK))
    assert [(outcome.status, outcome.message) for outcome in found] == [("pass", "")] * 3


def test_the_sanitizer_sees_the_ranges_that_iree_binds(tmp_path):
    [outcome] = outcomes(load_backend("iree", executor="spirv"), trials(tmp_path, ODD_TAIL))
    assert (outcome.status, outcome.stage) == ("error", "run")
    assert "out of bounds" in outcome.message and "has 3 bytes" in outcome.message


def test_code_runs_from_mlir_to_wgsl_with_opaque_inputs(tmp_path):
    [trial] = trials(tmp_path, ODD_TAIL)
    code = load_backend("iree", executor="wgsl").code(trial.graph, trial.inputs)
    assert "tosa.bitwise_not" in code["mlir"] and "tosa.const" not in code["mlir"]
    assert "OpBitwiseXor" in code["spirv"] and "@compute" in code["wgsl"]


def test_the_lists_name_the_known_faults():
    cases = ["logical_right_shift_16.yaml::negative_inputs", "reduce_max.yaml::rows"]
    targets = [f"--target=iree_{name}" for name in ("cpu", "vulkan", "spirv", "wgsl")]
    done = run(*targets, "--jobs=1", *(f"{SUITE}/{case}" for case in cases))
    assert done.code == 0, done.output
    passed = [(r["target"], r["case"]) for r in done.results if r["status"] != "xfail"]
    assert (len(done.results), passed) == (8, [("iree_cpu", "negative_inputs")])


@pytest.mark.parametrize("chip", ["gfx90a", "gfx942", "gfx1100"])
def test_amd_targets_check_only_the_assembly(chip):
    done = run(f"--target=iree_{chip}", "--jobs=0", f"{SUITE}/mul_shift.yaml::rounds_half_up")
    [result] = done.results
    assert (result["status"], result["against"]) == ("pass", "code")
    assert result["message"] == "nothing ran: only the code at asm was checked"


def test_each_chip_has_a_prefix_of_its_own(tmp_path):
    checks = """\
        checks:
          asm: |
            GFX942: v_no_such_instruction
            GFX90A: s_endpgm
"""
    manifest = write(tmp_path / "checked.yaml", ODD_TAIL + checks)
    for chip, status in [("gfx90a", "pass"), ("gfx942", "mismatch")]:
        done = run("--backend=iree", f"--option=device={chip}", "--jobs=0", manifest, cwd=tmp_path)
        assert done.statuses == [status], done.output


def test_an_element_that_nothing_writes_never_passes_by_chance(tmp_path):
    """Of 7 bytes, 3 keep what they held. The case before, or a poison, would be the answer."""
    cases = """
        op: bitwise_not
        cases:
          - name: tail
            matrix: {last: [-124, 41, 3], const: [false, true], size: [8, 7]}
            inputs:
              input1: {dtype: i8, values: "{{ [last] * size }}", const: "{{ const }}"}
    """
    found = outcomes(load_backend("iree", device="vulkan"), trials(tmp_path, cases))
    assert [outcome.status for outcome in found] == ["pass", "mismatch", "pass", "pass"] * 3
    assert "two runs differ in 3 of 7 elements of output, first [4]" in found[1].message


def test_poison_reaches_the_next_buffer_despite_a_gap():
    prepare_driver()
    memory = Memory(runtime, runtime.get_driver("vulkan").create_default_device())
    temporary, constant = memory.allocate(3 * BLOCK), memory.allocate(BLOCK)
    del temporary
    memory.fill_gaps()
    memory.poison(8 * BLOCK, b"word")
    assert memory.read([memory.allocate(BLOCK)])[0].tobytes() == b"word" * (BLOCK // 4)
    assert len(memory.gap_fillers) == 3
    del constant, memory  # the gap fillers must be released before the device


def test_every_run_starts_on_poison(tmp_path, monkeypatch):
    """A probe looks at the memory that comes next, after runs with temporaries and transfers."""
    write_inputs, found = Memory.write, []

    def write_and_probe(memory, tensors):
        written = write_inputs(memory, tensors)
        found.append(set(memory.read([memory.allocate(4 * BLOCK)])[0].tolist()))
        return written

    monkeypatch.setattr(Memory, "write", write_and_probe)
    backend = load_backend("iree", device="vulkan")
    assert statuses(backend, trials(tmp_path, HOST_WORK) * 2) == ["pass"] * 6
    assert found == [{poison} for poison in POISONS] * (len(found) // 2) and len(found) >= 12


def test_a_run_in_one_process_ends_with_no_leak_reported():
    done = run("--target=iree_cpu", "--jobs=0", f"{SUITE}/const_shape.yaml")
    assert (done.code, "leaked" in done.output) == (0, False), done.output


@pytest.mark.parametrize(
    ("options", "poison"), [([], -51), (["--option=executor=wgsl"], 123)], ids=["cpu", "wgsl"]
)
def test_an_unwritten_element_fails_where_the_poison_is_expected(tmp_path, options, poison):
    """The compiler is handed a function that writes only half of its result."""
    write(
        tmp_path / "faulty.mlir",
        """
        func.func @main(%x: tensor<8xi8>) -> tensor<8xi8> {
          %empty = flow.tensor.alloca : tensor<8xi8>
          %half = tensor.extract_slice %x[0] [4] [1] : tensor<8xi8> to tensor<4xi8>
          %y = tensor.insert_slice %half into %empty[0] [4] [1] : tensor<4xi8> into tensor<8xi8>
          return %y : tensor<8xi8>
        }
        """,
    )
    wrapper = write(tmp_path / "wrapper", f'#!/bin/sh\n"{find_compiler(None)}" "$@" < faulty.mlir')
    wrapper.chmod(0o755)
    values = [poison, 1] * 2 + [poison] * 4
    case = f"{{name: same, inputs: {{input1: {{dtype: i8, values: {values}}}}}}}"
    manifest = write(tmp_path / "cases.yaml", f"op: identity\ncases: [{case}]")
    words = ["--backend=iree", f"--option=compiler={wrapper}", *options, "--jobs=0", manifest]
    [result] = run(*words, cwd=tmp_path).results
    assert result["status"] == "mismatch"
    assert "4 of the 8 bytes" in result["message"] and "never written" in result["message"]


def test_the_device_that_is_named_is_the_one_that_is_opened(monkeypatch):
    prepare_driver()
    driver, opened = runtime.get_driver("vulkan"), []
    real = driver.query_available_devices()[0]

    class TwoDevices:
        def query_available_devices(self):
            return [real | {"name": "llvmpipe"}, real | {"name": "A real GPU"}]

        def create_device(self, info, allocators):
            opened.append(info["name"])
            return driver.create_device(info, allocators=allocators)

    monkeypatch.setattr(runtime, "get_driver", lambda _: TwoDevices())
    started = Runtime("vulkan")
    started.close_if_spinning()
    assert opened == [started.device] == ["A real GPU"]
