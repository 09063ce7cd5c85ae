"""Backends that take many runs at once: few starts, and one case lost to a crash or a hang."""

import shutil
from unittest.mock import patch

import pytest

from tests.command import ROOT, run, write
from tests.daily.project import MANIFEST
from tests.devices.backends import Exclusive
from tests.devices.project import field, make, results_of
from tests.devices.test_packs import PLANTED, SAMPLE, make_faulty
from tosa_harness import Unavailable, load_backend
from tosa_harness.cases.files import read_cases

BATCHED = "tests.devices.backends:Batched"
CULPRIT = ("bitwise_or", "sweep[dtype=i16,size=8]")

# It needs nothing of ours, not even numpy: OR of a tensor with itself copies the file.
SCRIPT = """
echo start >> starts
for run in $(ls $2 "$1/runs"); do
  cd "$1/runs/$run"
  if grep -q '"i16", "shape": \\[8\\]' signature.json; then eval "$3"; fi
  cp inputs/input1.npy outputs/output.npy
done
"""
SAME_OPERANDS = MANIFEST.replace("data: random, range: [0, 7]", 'values: "{{ [5] * size }}"')


def starts(folder):
    return len((folder / "starts").read_text().splitlines())


def failures(done):
    return {case: status for case, status in field(done, "status").items() if status != "pass"}


def test_batches_give_the_statuses_and_causes_of_single_runs_in_a_few_starts(tmp_path):
    make_faulty(tmp_path, PLANTED)
    single = results_of(tmp_path, "run", *SAMPLE)
    make_faulty(tmp_path, BATCHED)
    batched = results_of(tmp_path, "run", *SAMPLE)
    for name in ("status", "cause"):
        assert field(batched, name) == field(single, name)
    # The planned runs, those that place the faults, and the reruns.
    assert starts(tmp_path) <= 3 < len(failures(batched))


@pytest.mark.parametrize(("how", "status"), [("raise", "error"), ("crash", "crash")])
def test_a_python_batch_that_stops_costs_one_case(tmp_path, monkeypatch, how, status):
    monkeypatch.syspath_prepend(ROOT)
    write(tmp_path / "bitwise_or.yaml", MANIFEST % "bitwise_or")
    make(tmp_path, "bitwise_or.yaml", BATCHED, options={"how": how})
    done = results_of(tmp_path, "run", "-k", "i16", jobs=int(how == "crash"))
    assert (len(done.results), failures(done)) == (4, {CULPRIT: status})


def test_a_python_batch_runs_to_its_end_and_so_frees_its_device(tmp_path):
    write(tmp_path / "bitwise_or.yaml", MANIFEST % "bitwise_or")
    make(tmp_path, "bitwise_or.yaml", "tests.devices.backends:Exclusive")
    with patch("tosa_harness.engine.batching.MOST_CASES", 2):
        assert results_of(tmp_path, "run", "-k", "i16").statuses == ["pass"] * 4
    backend, trial = Exclusive(), read_cases(tmp_path / "bitwise_or.yaml")[0].trial(0)
    for _ in range(2):
        assert backend.run(trial.graph, trial.inputs)["output"].any()


@pytest.mark.parametrize(
    ("order", "accident", "status"),
    [
        ("-1", "true", None),
        ("-1", "kill -SEGV $$", "error"),
        ("-r", "kill -SEGV $$", "error"),
        ("-1", "exit 0", "error"),
        ("-1", "cp inputs/input1.npy outputs/output.npy; kill -SEGV $$", "error"),
        (
            "-r",
            "cp inputs/input1.npy outputs/output.npy; touch -t 203701010000 ../*; kill $$",
            "error",
        ),
        ("-1", "trap 'kill -SEGV $$' EXIT", "error"),
        ("-1", "trap 'exit 23' EXIT", "error"),
        ("-1", "echo no i16 > unsupported; continue", "unsupported"),
        ("-1", "sleep 60", "timeout"),
    ],
)
def test_a_batch_command_that_stops_costs_one_case(tmp_path, order, accident, status):
    write(tmp_path / "bitwise_or.yaml", SAME_OPERANDS % "bitwise_or")
    write(tmp_path / "device.sh", SCRIPT)
    batch = ["sh", "device.sh", "{pack}", order, accident]
    make(tmp_path, "bitwise_or.yaml", "command", options={"batch": batch}, timeout=3)
    done = results_of(tmp_path, "run", jobs=int(status == "timeout"))
    assert (len(done.results), failures(done)) == (12, {CULPRIT: status} if status else {})
    assert starts(tmp_path) == 1 or status not in (None, "unsupported")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"batch": ["true"]}, "must take {pack}"),
        ({"batch": ["true", "{pack}", "{graph}"]}, "must take {pack}"),
        ({"batch": ["true", "{pack}"], "run": ["true"]}, "in place of compile and run"),
        ({"compile": ["true", "{graph}", "{pack}"]}, "only a batch command"),
    ],
)
def test_a_faulty_batch_option_is_named(options, complaint):
    with pytest.raises(Unavailable) as raised:
        load_backend("command", **options)
    assert complaint in str(raised.value)


def test_the_mock_board_passes_its_model_and_a_fault_is_placed_in_its_layer(tmp_path):
    board = shutil.copytree(ROOT / "examples" / "board", tmp_path / "board")
    assert len((board / "BUILD.yaml").read_text().splitlines()) < 15
    script = board / "board.py"
    script.write_text(script.read_text().replace("SECONDS_TO_START = 2", "SECONDS_TO_START = 0"))
    [right] = results_of(board, "run", "model").results
    assert (right["status"], right["judged"]) == ("pass", "per-group")
    [wrong] = run("model", "--jobs=0", cwd=board, env={"BOARD_FAULT": "1"}).results
    assert wrong["status"] == "mismatch"
    assert "conv2d, rescale judged as one (ops 4, 5 of 10, giving down," in wrong["why"]
