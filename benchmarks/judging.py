"""The whole cost of judging a network, beside one run of it by the oracle.

The backend's answers are worked out beforehand, so its own time is left out. All else counts: the
oracle's run, the copies that the backend is given, and the checks op by op and end to end.
"""

from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import networks
from benchmarks.cpu_time import least_cpu_time
from benchmarks.quantizing import quantized
from benchmarks.seed import seed
from scripts.soundness.judging import judge_of
from tests.graphs import legal
from tosa_harness import Backend, load_backend
from tosa_harness.case import Trial
from tosa_harness.engine.process import keep_freed_memory
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import Tensor

NETWORKS = {"ResNet-50 at 224x224": networks.resnet50, "MiniLM on 128 tokens": networks.minilm}


class _Fusing(legal.Fma, legal.Reversed):
    """Fuses multiplies and adds, and adds the terms of each sum one by one in another order."""


class Recorded(Backend):
    """Repeats the answers of a backend that sums in the least accurate of the usual orders.

    If it `fuses`, float outputs change once the intermediates are outputs too. That is the judge's
    slowest way to a pass, as only noisy runs can then judge the graph as it stands.
    """

    def __init__(self, trial: Trial, fuses: bool) -> None:
        graph, exposing = trial.graph, trial.graph.exposing(trial.graph.intermediates)
        exposed = legal.Sequential().run(exposing, trial.inputs)
        plain = _Fusing().run(graph, trial.inputs) if fuses else exposed
        self.answers = {
            graph.outputs: {name: plain[name] for name in graph.outputs},
            exposing.outputs: exposed,
        }

    def run(self, graph: Graph, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        return self.answers[graph.outputs]


def judge(trial: Trial, backend: Backend) -> None:
    outcome = judge_of(trial)(backend)
    assert (outcome.status, outcome.judged) == ("pass", "per-op"), outcome.message


def rows() -> Iterator[tuple[str, str, float, float]]:
    """Compare CPU times with the settings of a worker process."""
    keep_freed_memory()
    oracle = load_backend("reference")
    for name, network in NETWORKS.items():
        with threadpool_limits(1):
            floats = network(np.random.default_rng(seed()))
            kinds = ("f32", floats, False), ("int8", quantized(floats), False)
            for dtype, trial, fuses in (*kinds, ("f32, runs that differ", floats, True)):
                ours = least_cpu_time(judge, trial, Recorded(trial, fuses))
                theirs = least_cpu_time(oracle.run, trial.graph, trial.inputs)
                yield f"judging {name}, {dtype}", "one run by the oracle", ours, theirs
