"""A user's subclass of a shipped backend, which may fuse operators where the original does not."""

import pytest

from tests.command import run, write
from tests.harness.faulty import WrongWhenFused
from tosa_backends.kernels.backend import SpirvBackend
from tosa_backends.reference import ReferenceBackend

CHAIN = "cases: [{name: chain, sketch: {dtype: i32, shape: [4], formulas: (x & y) ^ z}}]"
FUSING = WrongWhenFused(op="bitwise_xor", source="bitwise_and")


class FusesInRun(ReferenceBackend):
    def run(self, graph, inputs):
        return FUSING.run(graph, inputs)


class FusesInBatches(SpirvBackend):
    def run_batch(self, runs):
        return [FUSING.run(one.graph, one.inputs) for one in runs]


@pytest.mark.parametrize("name", ["FusesInRun", "FusesInBatches"])
def test_the_graph_is_also_run_as_it_stands(tmp_path, name):
    done = run(write(tmp_path / "t.yaml", CHAIN), f"--backend={__name__}:{name}", "--jobs=0")
    assert [result["status"] for result in done.results] == ["mismatch"]
