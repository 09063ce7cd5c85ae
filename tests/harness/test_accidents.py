"""What a backend does to its process, its output or the clock changes no other verdict."""

import json
import os
import platform
import resource
import subprocess
import sys

import pytest

from tests.command import harness, run, write
from tests.harness.samples import binary, manifest, unary

HEADER = """
import ctypes, os, sys, time
import numpy as np
from tosa_harness import Backend, Unsupported, load_backend

REFERENCE = load_backend("reference")

class Right(Backend):
    def run(self, graph, inputs):
        return REFERENCE.run(graph, inputs)

class Wrong(Backend):
    def run(self, graph, inputs):
        return {name: array + 1 for name, array in REFERENCE.run(graph, inputs).items()}
"""
BOTH_POOLS = pytest.mark.parametrize("jobs", ["--jobs=0", "--jobs=1"])


def run_on(folder, source, backends, *words):
    write(folder / "mine.py", HEADER + source)
    named = [f"--backend=mine:{name}" for name in backends.split()]
    return run("t.yaml", *named, *words, cwd=folder)


def sums(folder, count):
    manifest(folder / "t.yaml", *(binary("add", f"c{n}") for n in range(count)))


FLOAT_MODES = """
LIBC = ctypes.CDLL(None)

def spoil(step):
    '''Round towards zero and flush subnormals, by the MXCSR in glibc's fenv_t.'''
    if step == os.environ["STEP"]:
        environment = (ctypes.c_uint32 * 8)()
        LIBC.fegetenv(environment)
        environment[7] |= 0xE040
        LIBC.fesetenv(environment)

class Adds(Backend):
    def run(self, graph, inputs):
        return {"output": inputs["input1"] + inputs["input2"]}

class Spoils(Adds):
    def __init__(self):
        spoil("init")

    def prepare(self, graphs):
        spoil("prepare")

    def run(self, graph, inputs):
        outputs = super().run(graph, inputs)
        spoil("run")
        return outputs

    def code(self, graph, inputs):
        spoil("code")
        return {"asm": "add"}

class SpoilsToo(Spoils):
    pass

spoil("import")
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the backend sets x86's MXCSR")
@pytest.mark.parametrize(
    ("step", "jobs"),
    [
        ("import", 0),
        ("import", 1),
        ("init", 0),
        ("prepare", 1),
        ("run", 0),
        ("run", 1),
        ("code", 0),
    ],
)
def test_a_backends_float_mode_is_its_own(tmp_path, step, jobs):
    def addition(name, first, second, more=""):
        tensor = "{{dtype: f32, values: [{}]}}".format
        inputs = f"input1: {tensor(first)}, input2: {tensor(second)}"
        return f"  - {{name: {name}, op: add, inputs: {{{inputs}}}{more}}}\n"

    manifest(
        tmp_path / "t.yaml",
        addition("warms_up", 1, 2, ", checks: {asm: 'CHECK: add'}"),
        addition("rounds_up", 1.5, 1.1e-7),
        addition("subnormals", 1.1e-38, 1.1e-38),
    )
    write(tmp_path / "spoils.py", HEADER + FLOAT_MODES)
    write(tmp_path / "adds.py", HEADER + FLOAT_MODES.replace('spoil("import")', ""))
    backends = ["spoils:Spoils", "adds:Adds", "spoils:SpoilsToo"]
    words = [f"--backend={backend}" for backend in backends]
    done = run("t.yaml", *words, f"--jobs={jobs}", cwd=tmp_path, env={"STEP": step})
    assert done.statuses[:6] == ["pass"] * 3 + ["mismatch", "pass", "mismatch"], done.output
    assert done.statuses[7] == "pass"


HANGS = """
class Hangs(Right):
    def __init__(self, on):
        self.on = on

    def run(self, graph, inputs):
        with open("calls", "a") as file:
            print(graph.nodes[0].op, file=file)
        if self.on in ("all", graph.nodes[0].op):
            time.sleep(90)
        return super().run(graph, inputs)

class Lenient(Right):
    def __init__(self, on):
        pass
"""


def test_a_backend_that_hangs_on_everything_is_given_up(tmp_path):
    sums(tmp_path, 40)
    words = ["--option=on=all", "--case-timeout=0.5", "--jobs=1"]
    done = run_on(tmp_path, HANGS, "Hangs Lenient", *words)
    assert (done.code, done.statuses) == (1, ["timeout", "pass"] * 40)
    assert (tmp_path / "calls").read_text().split() == ["add", "add", "add", "abs"]
    last = done.results[-2]
    assert "hangs on everything" in last["message"] and not last["reached"]


def test_a_backend_that_hangs_on_one_op_is_not(tmp_path):
    manifest(tmp_path / "t.yaml", *(binary("add", f"c{n}") for n in range(3)), unary("ceil"))
    done = run_on(tmp_path, HANGS, "Hangs", "--option=on=add", "--case-timeout=0.5", "--jobs=1")
    assert done.statuses == ["timeout"] * 3 + ["pass"]


def test_a_prepare_that_keeps_hanging_is_not_called_again(tmp_path):
    source = """
class Stuck(Right):
    def prepare(self, graphs):
        with open("calls", "a") as file:
            print("prepare", file=file)
        time.sleep(90)
"""
    sums(tmp_path, 5)
    # Under a hook, each case is a batch of its own.
    write(tmp_path / "hooks.py", "def pytest_runtest_setup():\n    pass")
    write(tmp_path / "mine.py", HEADER + source)
    words = ["-p", "hooks", "t.yaml", "--backend=mine:Stuck", "--case-timeout=0.5", "--jobs=1"]
    done = run(
        *words, cwd=tmp_path, env={"PYTHONPATH": f"{tmp_path}:{os.getenv('PYTHONPATH', '')}"}
    )
    assert done.statuses == ["pass"] * 5
    assert (tmp_path / "calls").read_text().count("prepare") == 3


def test_a_hang_at_the_start_obeys_its_limit(tmp_path):
    sums(tmp_path, 2)
    source = "class Stuck(Right):\n    def __init__(self):\n        time.sleep(90)"
    done = run_on(tmp_path, source, "Stuck", "--start-timeout=1", "--jobs=1")
    assert (done.code, done.statuses) == (1, ["timeout"] * 2)
    assert "did not start within 1 s" in done.results[0]["message"]
    write(tmp_path / "BUILD.yaml", "targets: {t: {suite: t.yaml, backend: 'mine:Stuck'}}")
    done = harness("doctor", "--start-timeout=1", cwd=tmp_path)
    assert (done.code, "did not start within 1 s" in done.output) == (1, True)


LOOP = """
func.func @main() -> tensor<i32> {
  %%zero = "tosa.const"() <{values = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %%end = "tosa.while_loop"(%%zero) ({
  ^bb0(%%i: tensor<i32>):
    %%limit = "tosa.const"() <{values = dense<%d> : tensor<i32>}> : () -> tensor<i32>
    %%go = "tosa.greater"(%%limit, %%i) : (tensor<i32>, tensor<i32>) -> tensor<i1>
    "tosa.yield"(%%go) : (tensor<i1>) -> ()
  }, {
  ^bb0(%%i: tensor<i32>):
    %%one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %%next = "tosa.add"(%%i, %%one) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    "tosa.yield"(%%next) : (tensor<i32>) -> ()
  }) : (tensor<i32>) -> tensor<i32>
  return %%end : tensor<i32>
}
"""


@BOTH_POOLS
def test_an_oracle_that_does_not_finish_is_not_the_backends_fault(tmp_path, jobs):
    write(tmp_path / "endless.mlir", LOOP % 2_000_000_000)
    sums(tmp_path, 1)
    done = run_on(tmp_path, "", "Right Wrong", "endless.mlir", "--oracle-timeout=1", jobs)
    assert (done.code, done.statuses) == (1, ["pass", "mismatch", "error", "error"])
    for result in done.results[2:]:
        assert "the oracle does not finish" in result["message"] and not result["reached"]


def test_the_oracles_time_is_not_charged_to_the_backend(tmp_path):
    source = """
from tosa_harness.judge.judge import Judge
prepare = Judge.prepare
Judge.prepare = lambda judge: (time.sleep(2), prepare(judge))[1]
"""
    sums(tmp_path, 1)
    assert run_on(tmp_path, source, "Right", "--case-timeout=1", "--jobs=1").statuses == ["pass"]


@pytest.mark.parametrize("method", ["__init__", "prepare", "run"])
def test_exit_in_c_does_not_make_a_run_green(tmp_path, method):
    sums(tmp_path, 2)
    source = f"class Exits(Right):\n    def {method}(*_):\n        ctypes.CDLL(None).exit(0)"
    done = run_on(tmp_path, source, "Exits", "--jobs=0")
    assert (done.code, "a backend called exit()" in done.output) == (1, True)


@BOTH_POOLS
def test_a_backend_may_close_its_output(tmp_path, jobs):
    source = """
class Closes(Right):
    def run(self, graph, inputs):
        print("closing")
        sys.stdout.close()
        sys.stderr.close()
        os.close(1)
        os.close(2)
        return super().run(graph, inputs)
"""
    sums(tmp_path, 3)
    done = run_on(tmp_path, source, "Closes", jobs)
    assert (done.code, done.statuses, "3 passed" in done.output) == (0, ["pass"] * 3, True)


RUDE = r"""
TEXT = os.fsdecode(b"caf\xe9 \x1b[31mred\x1b]0;title\x07\r::error::1\n  ::warning::2 ##[error]")

class Rude(Backend):
    device = TEXT

    def __init__(self):
        os.write(1, os.fsencode(TEXT))

    def run(self, graph, inputs):
        os.write(1, os.fsencode(TEXT))
        raise Unsupported(TEXT)

    def code(self, graph, inputs):
        return {TEXT: TEXT, "raw.bytes": b"\xff"}
"""


def assert_harmless(text):
    assert "caf" in text and "red" in text and "##[" not in text
    assert all(character.isprintable() for character in text.replace("\n", ""))
    assert not any(line.lstrip().startswith("::") for line in text.splitlines())


def test_a_backends_text_stays_text(tmp_path):
    sums(tmp_path, 2)
    outputs = ["--artifacts=kept", "--junitxml=j.xml", "--report=r.html"]
    done = run_on(tmp_path, RUDE, "Rude", "--jobs=1", *outputs)
    assert (done.code, done.statuses) == (1, ["unsupported"] * 2)
    assert "could not be written" not in done.output
    assert_harmless(done.output)
    assert r"caf\udce9" in next(tmp_path.glob("kept/*/t/c0/log.txt")).read_text()

    write(tmp_path / "r.jsonl", "".join(json.dumps(result) + "\n" for result in done.results))
    assert_harmless(harness("report", "r.jsonl", "--summary=s.md", cwd=tmp_path).output)
    assert_harmless((tmp_path / "s.md").read_text())
    write(
        tmp_path / "BUILD.yaml", "targets: {t: {suite: t.yaml, backend: 'mine:Rude', include: t}}"
    )
    for command in (["triage"], ["doctor"], ["reduce", "t::c0", "--seconds=0"]):
        assert_harmless(harness(*command, cwd=tmp_path).output)


def test_only_the_end_of_a_flood_of_output_is_kept(tmp_path):
    source = """
class Floods(Wrong):
    def run(self, graph, inputs):
        for _ in range(64):
            os.write(1, b"x" * (1 << 20))
        print("the last words")
        return super().run(graph, inputs)
"""
    sums(tmp_path, 1)
    write(tmp_path / "mine.py", HEADER + source)
    words = ["run", "t.yaml", "--backend=mine:Floods", "--jobs=1", "--results=r.jsonl"]
    subprocess.run(
        [sys.executable, "-m", "tosa_harness", *words],
        cwd=tmp_path,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)),
    )
    result = json.loads((tmp_path / "r.jsonl").read_text())
    assert result["status"] == "mismatch"
    assert result["message"].endswith("xthe last words") and len(result["message"]) < 10_000


@BOTH_POOLS
def test_an_artifact_that_cannot_be_written_changes_no_status(tmp_path, jobs):
    sums(tmp_path, 2)
    write(tmp_path / "mine.py", HEADER)
    write(
        tmp_path / "BUILD.yaml", "targets: {w: {suite: t.yaml, backend: 'mine:Wrong', include: t}}"
    )
    write(tmp_path / "kept/w/t/c0", "a file where the folder would go")
    done = run("--artifacts=kept", jobs, cwd=tmp_path)
    assert (done.code, done.statuses) == (1, ["mismatch"] * 2)
    assert ["could not be written" in r["message"] for r in done.results] == [True, False]


def test_a_crash_while_a_failure_is_documented_changes_no_status(tmp_path):
    sums(tmp_path, 2)
    source = "class Dies(Wrong):\n    def code(self, graph, inputs):\n        os._exit(3)"
    done = run_on(tmp_path, source, "Dies", "--jobs=1")
    assert done.statuses == ["mismatch"] * 2 and "ended in a crash" in done.output


def test_a_check_on_a_misspelt_stage_fails(tmp_path):
    source = """
class Staged(Right):
    def code(self, graph, inputs):
        return {"command.log": "add", "npu.asm": "add"}
"""
    stages = ["npu.asm", "npu.typo", "work.typo", "gpu.asm", "wgsl"]
    checks = [f", checks: {{{stage}: 'CHECK: add'}}" for stage in stages]
    manifest(tmp_path / "t.yaml", *(binary("add", f"c{n}", more=m) for n, m in enumerate(checks)))
    done = run_on(tmp_path, source, "Staged", "--jobs=0")
    assert done.statuses == ["pass", "mismatch", "mismatch", "pass", "pass"]
    assert "no such stage, only: command.log, npu.asm" in done.output
    # With no other target in the project, `gpu.asm` cannot be meant for another.
    write(
        tmp_path / "BUILD.yaml", "targets: {t: {suite: t.yaml, backend: 'mine:Staged', include: t}}"
    )
    assert run("--jobs=0", cwd=tmp_path).statuses[3:] == ["mismatch", "pass"]
