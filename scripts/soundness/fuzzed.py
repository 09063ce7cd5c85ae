"""Looks for false failures on random float graphs.

A real backend may well compute one operator wrongly, and then the harness is right to fail it. So
each mismatch is looked into: it is put down to an operator if that operator, run alone on the
operands that the backend gave it, breaks its own rule. Any other mismatch is of the graph as a
whole, and is either a fault that only fusion shows or a false failure.
"""

import random
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from scripts.soundness.judging import judge_of, prepare
from scripts.soundness.table import print_table
from tosa_harness import Backend
from tosa_harness.case import Trial
from tosa_harness.formats.writable import writable
from tosa_harness.hunt.sample import random_trial
from tosa_harness.tosa.bounds import outside
from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.types import Tensor

_BATCH = 50
_TYPES = {
    ("f32",): 30,
    ("f32", "f16", "bf16"): 15,
    ("f16",): 25,
    ("f16", "f32"): 15,
    ("bf16", "f32"): 15,
}
"""The float types of a graph, the first being that of its first operand, and their percentage."""


def float_trial(seed: int, index: int) -> Trial:
    """Draw a graph of 2 to 8 operators, of which the first and at least one more read floats."""
    chance = random.Random(f"{seed} {index}")
    [floats] = chance.choices(list(_TYPES), list(_TYPES.values()))
    while True:
        trial = random_trial(chance, chance.randint(2, 8), dtypes=(*floats, "bool", "i32"))
        graph = trial.graph
        read = [[graph.types[name].dtype for name in node.inputs] for node in graph.nodes]
        if read[0][0] == floats[0] and sum(any(t.is_float for t in one) for one in read) >= 2:
            return trial


def _seems_wrong(graph: Graph, node: Node, values: Mapping[str, Tensor]) -> bool:
    """Say whether a node's results lie outside its bounds, on the operands in `values`."""
    try:
        oracle = Evaluation.of(graph, node, [values[name] for name in node.inputs])
    except Unpredictable:
        return False
    return all(
        any(
            outside(bound, values[name], graph.types[name].dtype).any()
            for bound, name in zip(bounds, node.outputs, strict=True)
        )
        for bounds in oracle.alternatives()
    )


def _alone(graph: Graph, node: Node, values: Mapping[str, Tensor]) -> Trial:
    inputs = {name: values[name] for name in node.inputs if name not in graph.constants}
    alone = replace(
        graph,
        nodes=(node,),
        types={name: graph.types[name] for name in (*node.inputs, *node.outputs)},
        inputs=tuple(inputs),
        outputs=node.outputs,
        constants={name: values[name] for name in node.inputs if name in graph.constants},
    )
    return Trial(alone, inputs)


def _wrong_operator(backend: Backend, trial: Trial) -> str:
    """Name the first operator that fails when it runs alone, if there is one."""
    graph = trial.graph
    try:
        returned = backend.run(writable(graph.exposing(graph.intermediates)), dict(trial.inputs))
    except Exception:  # without the operands, the mismatch cannot be put down to an operator
        return ""
    values = {**graph.constants, **trial.inputs, **returned}
    for node in (node for node in graph.nodes if _seems_wrong(graph, node, values)):
        # A legal wide operand also makes a result seem wrong, hence the run of the node alone.
        if judge_of(_alone(graph, node, values))(backend).status == "mismatch":
            return node.op
    return ""


def run(backends: Mapping[str, Backend], seed: int, indices: range, full_messages: bool) -> bool:
    """Print each failure and a table. Return whether no graph failed as a whole."""
    counts = {name: Counter[str]() for name in backends}
    for start in range(0, len(indices), _BATCH):
        trials = {index: float_trial(seed, index) for index in indices[start : start + _BATCH]}
        for backend in backends.values():
            prepare(backend, list(trials.values()))
        for index, trial in trials.items():
            judge = judge_of(trial)
            for name, backend in backends.items():
                outcome = judge(backend)
                status, operator = outcome.status, ""
                if status == "mismatch":
                    operator = _wrong_operator(backend, trial)
                    status = "one op" if operator else "whole graph"
                counts[name][status] += 1
                if status != "pass":
                    message = outcome.message if full_messages else outcome.message.split("\n")[0]
                    ops = ",".join(node.op for node in trial.graph.nodes)
                    print(
                        f"[{status}{operator and ' ' + operator}] --backend={name} --seed={seed} "
                        f"--first={index} --count=1 ({ops}): {message}",
                        flush=True,
                    )
    print_table("backend", counts, ["pass", "whole graph", "one op"])
    return not any(count["whole graph"] for count in counts.values())
