"""Whatever a backend does, it costs the cases that it spoils and no others."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.harness.samples import FAULTY, WITH_FAULTY, binary, manifest, run_in, unary


def test_crashes_and_hangs_cost_one_case_each(tmp_path):
    wanted = {"abs": "crash", "sub": "timeout", "exp": "crash", "floor": "crash", "ceil": "error"}
    cases = []
    for op in wanted:
        cases += [(binary if op == "sub" else unary)(op, op), binary("add", f"after_{op}")]
    manifest(tmp_path / "t.yaml", *cases)
    done = run_in(
        tmp_path, "t.yaml", f"--backend={FAULTY}:Dies", "--backend=reference", "--case-timeout=3"
    )
    faulty = {r["case"]: r for r in done.results if r["target"] != "reference"}
    assert {name: r["status"] for name, r in faulty.items()} == wanted | {
        f"after_{op}": "pass" for op in wanted
    }
    assert [r["status"] for r in done.results if r["target"] == "reference"] == ["pass"] * 10
    assert all(f"working on {op}" in faulty[op]["message"] for op in wanted)
    assert "working on add" not in faulty["exp"]["message"]
    assert done.code == 1
    assert not any(map(is_alive, (tmp_path / "pids").read_text().split()))


def is_alive(pid):
    for _ in range(100):
        status = Path(f"/proc/{pid}/stat")
        if not status.exists() or status.read_text().rpartition(") ")[2].startswith("Z"):
            return False
        time.sleep(0.05)
    return True


@pytest.mark.parametrize(
    ("how", "status", "words"),
    [
        ("shape", "mismatch", "has shape [1, 2], not [2]"),
        ("type", "mismatch", "has type int64, not int32"),
        ("name", "mismatch", "returned ['other']"),
        ("list", "error", "not a dict"),
        ("masked", "mismatch", "2 of 2 elements differ"),
        ("input", "error", "changed its input input1"),
        ("refuses", "error", "refused a valid graph: not today"),
        ("exits", "crash", "exited with code 0"),
        ("flaky", "flaky", "mismatch, then pass"),
    ],
)
def test_a_misbehaving_backend_cannot_pass(tmp_path, how, status, words):
    manifest(tmp_path / "t.yaml", binary("add"))
    backends = [f"--backend={FAULTY}:Misbehaves", f"--backend={FAULTY}:Wrapped"]
    done = run_in(tmp_path, "t.yaml", *backends, f"--option=how={how}", "--jobs=0")
    assert (done.code, done.statuses) == (1, [status, "pass"])
    assert words in done.results[0]["message"]


@pytest.mark.parametrize(
    ("backend", "status"), [(f"{FAULTY}:DiesAtStart", "crash"), ("nope", "error")]
)
def test_a_backend_that_cannot_start_fails_every_case(tmp_path, backend, status):
    manifest(tmp_path / "t.yaml", binary("add"), unary("abs", "other"))
    done = run_in(tmp_path, "t.yaml", f"--backend={backend}", "--backend=reference")
    assert (done.code, done.statuses) == (1, [status, "pass"] * 2)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_results_and_no_process(tmp_path, how):
    manifest(tmp_path / "t.yaml", binary("add"), binary("sub", "hangs"))
    words = ["run", "t.yaml", f"--backend={FAULTY}:Dies", "--results=r.jsonl"]
    process = subprocess.Popen(
        [sys.executable, "-m", "tosa_harness", *words],
        cwd=tmp_path,
        env=os.environ | WITH_FAULTY | {"TMPDIR": str(tmp_path)},
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    pids, results, deadline = tmp_path / "pids", tmp_path / "r.jsonl", time.monotonic() + 120
    while not (pids.exists() and pids.read_text() and results.read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    process.send_signal(how)
    assert process.wait(60) == (2 if how == signal.SIGINT else -how)
    assert '"status": "pass"' in results.read_text()
    assert not any(map(is_alive, pids.read_text().split()))
