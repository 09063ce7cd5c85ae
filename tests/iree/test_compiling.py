"""Batches and failures, seen through a wrapper around the real compiler."""

import shlex
import sys

import numpy as np
import pytest

from tests.command import SUITE, write
from tests.iree.graphs import ADDS, outcomes, statuses, trials
from tests.mlir.running import tool
from tosa_backends.iree.compiler import find_compiler
from tosa_backends.iree.host import Contents, Host
from tosa_backends.iree.host_code import HostCode
from tosa_backends.iree.queue import Queue
from tosa_backends.spirv.executor import Interpreter
from tosa_harness import Unavailable, load_backend
from tosa_harness.cases.files import read_cases

UNKNOWN_ZERO_POINTS = """
    op: matmul
    cases:
      - name: wide
        inputs:
          A: {dtype: i8, shape: [1, 2, 2], data: random}
          B: {dtype: i8, shape: [1, 2, 2], data: random}
          A_zp: {dtype: i8, values: [0], const: false}
          B_zp: {dtype: i8, values: [0], const: false}
"""


class Wrapper:
    """A user's own iree-compile, which logs how many functions each call is given."""

    def __init__(self, folder, on_five="true"):
        self.log = folder / "calls"
        self.log.touch()
        real, log = shlex.quote(str(find_compiler(None))), shlex.quote(str(self.log))
        self.path = write(
            folder / "my build" / "iree-compile",
            f"""
            #!/bin/sh
            [ "$1" = --version ] && exec {real} "$@"
            text=$(cat)
            echo "$text" | grep -c func.func >> {log}
            case "$text" in *"<5xi32>"*) {on_five} ;; esac
            echo "$text" | {real} "$@"
            """,
        )
        self.path.chmod(0o755)

    def backend(self, **options):
        return load_backend("iree", compiler=str(self.path), **options)

    def calls(self):
        """Return the sizes of the modules compiled since the last look."""
        sizes = [int(line) for line in self.log.read_text().split() if line != "0"]
        self.log.write_text("")
        return sizes


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TOSA_HARNESS_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def adds(tmp_path):
    return trials(tmp_path, ADDS)


def test_cases_share_a_module_and_any_selection_finds_them_again(tmp_path, adds):
    wrapper = Wrapper(tmp_path)
    backend = wrapper.backend()
    assert statuses(backend, adds + adds) == ["pass"] * 12
    assert wrapper.calls() == [6]
    assert statuses(backend, adds[::-2]) == ["pass"] * 3
    assert wrapper.calls() == []


def test_a_located_failure_is_split_off_without_bisecting(tmp_path, adds):
    wrapper = Wrapper(tmp_path)
    cases = [*adds[:3], *trials(tmp_path, UNKNOWN_ZERO_POINTS), *adds[3:]]
    expected = ["pass"] * 3 + ["unsupported"] + ["pass"] * 3
    backend = wrapper.backend()
    assert statuses(backend, cases) == expected
    assert wrapper.calls() == [7, 7, 6]  # the second call only screens the graphs
    assert statuses(backend, cases) == expected
    assert wrapper.calls() == []


def test_on_lavapipe_only_a_batch_gives_way_to_other_work(tmp_path, adds):
    log = tmp_path / "niceness"
    wrapper = Wrapper(tmp_path, f"sleep 0.1; nice >> {shlex.quote(str(log))}")
    for graphs in (adds[3:5], adds[4:5]):
        backend = wrapper.backend(device="vulkan")
        assert set(statuses(backend, graphs)) == {"pass"}
    together, alone = map(int, log.read_text().split())
    assert (together > alone) == ("llvmpipe" in backend.device)


def test_a_crash_of_the_compiler_costs_one_case(tmp_path, adds):
    found = outcomes(Wrapper(tmp_path, "kill -SEGV $$").backend(), adds)
    assert [outcome.status for outcome in found] == ["pass"] * 4 + ["error", "pass"]
    assert (found[4].stage, "died of signal 11" in found[4].message) == ("compile", True)


def test_a_hang_is_an_error_and_is_not_cached(tmp_path, adds):
    marker = shlex.quote(str(tmp_path / "hang"))
    wrapper = Wrapper(tmp_path, f"[ -e {marker} ] && exec sleep 600")
    (tmp_path / "hang").touch()
    backend = wrapper.backend(compile_timeout=0.5)
    [hung] = outcomes(backend, adds[4:5])
    assert (hung.status, hung.stage) == ("error", "compile")
    assert "no answer within 0.5 s" in hung.message
    (tmp_path / "hang").unlink()
    assert statuses(wrapper.backend(), adds[4:5]) == ["pass"]


def test_a_module_that_does_not_load_is_compiled_apart(tmp_path, adds):
    statuses(load_backend("iree"), adds[:2])
    [archive] = (tmp_path / "cache").rglob("*.zip")
    archive.with_suffix(".loading").touch()  # as a crash while loading leaves it
    assert statuses(load_backend("iree"), adds[:2]) == ["pass"] * 2
    assert len(list((tmp_path / "cache").rglob("*.zip"))) == 3


def test_shaders_that_run_at_load_time_share_no_module(tmp_path, adds):
    folded = """
        op: bitwise_and
        cases:
          - name: folded
            inputs:
              input1: {dtype: i32, shape: [33], data: random}
              input2: {dtype: i32, shape: [33], data: zeros, const: true}
    """
    wrapper = Wrapper(tmp_path)
    cases = [*adds[:2], *trials(tmp_path, folded)]
    assert statuses(wrapper.backend(executor="spirv"), cases) == ["pass"] * 3
    assert wrapper.calls() == [3, 1]


def test_host_code_may_update_a_buffer_from_a_constant():
    text = """util.func @main(%view: !hal.buffer_view) -> !hal.buffer_view {
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c4 = arith.constant 4 : index
      %any = arith.constant -1 : i64
      %device = util.null : !hal.device
      %fence = util.null : !hal.fence
      %data = util.buffer.constant : !util.buffer = dense<[5, 6, 7, 8]> : tensor<4xi8>
      %buffer = hal.buffer_view.buffer<%view : !hal.buffer_view> : !hal.buffer
      %list = hal.command_buffer.create device(%device : !hal.device) mode(OneShot)
        categories(Transfer) affinity(%any) : !hal.command_buffer
      hal.command_buffer.update_buffer<%list : !hal.command_buffer>
        source(%data : !util.buffer{%c4})[%c2] target(%buffer : !hal.buffer)[%c1] length(%c2)
        flags("None")
      hal.device.queue.execute<%device : !hal.device> affinity(%any) wait(%fence) signal(%fence)
        commands(%list) flags("None")
      util.return %view : !hal.buffer_view
    }"""
    flags = ["--mlir-print-op-generic", "--mlir-print-elementsattrs-with-hex-if-larger=0"]
    host = Host(HostCode(tool("iree-opt", *flags, text=text)), {}, Queue(Interpreter().run))
    [result] = host.run("main", [Contents(np.zeros(4, np.uint8), (4,))])
    assert result.data.tolist() == [0, 7, 8, 0]


def test_only_the_verifier_refuses(tmp_path):
    invalid = """
        op: add
        cases:
          - name: shapes
            inputs:
              input1: {dtype: i32, values: [1, 2, 3, 4, 5]}
              input2: {dtype: i32, values: [1, 2]}
            outputs: {output: {dtype: i32, shape: [5]}}
            expect: error
    """
    [refused] = outcomes(load_backend("iree"), trials(tmp_path, invalid))
    assert (refused.status, refused.against) == ("pass", "expect")
    assert "'tosa.add' op" in refused.message
    broken = Wrapper(tmp_path, "echo '<stdin>:1:1: error: no registers left' >&2; exit 1")
    assert statuses(broken.backend(), trials(tmp_path, invalid)) == ["error"]


def test_invalid_graphs_share_a_process_and_fail_as_they_do_alone(tmp_path):
    """IREE's verifier refuses most of these, later phases fail on some, and it takes others."""
    cases = [c for name in ("add", "pad", "tile") for c in read_cases(SUITE / f"{name}.yaml")]
    every = [case.trial(0) for case in cases if "i32" in case.name]
    invalid = [trial for trial in every if trial.invalid]
    wrapper = Wrapper(tmp_path)
    together = outcomes(wrapper.backend(), invalid)
    assert len(wrapper.calls()) < len(invalid)
    alone = [outcomes(wrapper.backend(), [trial])[0] for trial in invalid]
    assert [(o.status, o.message) for o in together] == [(o.status, o.message) for o in alone]
    assert {outcome.status for outcome in together} == {"pass", "error", "mismatch"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"device": "tpu"}, "device=tpu is none of"),
        ({"executor": "metal"}, "executor=metal is none of"),
        ({"device": "cpu", "executor": "wgsl"}, "needs device=vulkan"),
        ({"compiler": "no/such/build"}, "names no program"),
        ({"compiler": sys.executable}, "does not answer as iree-compile"),
        ({"flags": ["--no-such-flag"]}, "no-such-flag"),
        ({"compile_timeout": "soon"}, "not a number of seconds"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(Unavailable, match=cause):
        load_backend("iree", **options)


def test_without_the_extra_it_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "iree", None)
    with pytest.raises(Unavailable, match=r"pip install 'tosa-harness\[iree\]'"):
        load_backend("iree")
