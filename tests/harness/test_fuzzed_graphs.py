"""The graphs that `fuzz` draws, how it steers, and that `reduce` shrinks all of them."""

import random
import re
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from tests.command import harness, write
from tests.harness.samples import WITH_FAULTY
from tosa_harness import Backend, CompileError, load_backend
from tosa_harness.cases.files import read_cases
from tosa_harness.cases.writer import write_manifest
from tosa_harness.hunt.sample import shaped_trial
from tosa_harness.hunt.space import STRUCTURAL, Space
from tosa_harness.hunt.steering import Steering, features_of
from tosa_harness.tosa.extensions import within_claims

QUICK_OPS = ("add", "sub", "abs", "reverse", "cast", "maximum", *STRUCTURAL)
HERE = "tests.harness.test_fuzzed_graphs"


def draw(count, steering=None):
    space = replace(Space.of(QUICK_OPS), max_elements=64, dynamic_shapes=True)
    rng = random.Random(0)
    for _ in range(count):
        if trial := shaped_trial(rng, 8, space, steering or Steering()):
            if steering:
                steering.drawn.update(features_of(trial.graph))
            yield trial


@cache
def trials():
    return list(draw(150, Steering()))


def readers(graph):
    return Counter(name for node in graph.nodes for name in set(node.inputs))


def results(graph):
    return {name for node in graph.nodes for name in node.outputs}


def has_diamond(graph):
    operands = {name: set(node.inputs) for node in graph.nodes for name in node.outputs}
    arms = ([operands[n] for n in set(node.inputs) if n in operands] for node in graph.nodes)
    return any(len(two) == 2 and two[0] & two[1] for two in arms)


def within(graph, outer, inner):
    regions = (region for _, node in graph.walk() if node.op == outer for region in node.regions)
    return any(inner in region.ops for region in regions)


SHAPES = {
    "two_readers": lambda g: any(readers(g)[name] > 1 for name in results(g)),
    "diamond": has_diamond,
    "one_value_twice": lambda g: any(len(set(n.inputs)) < len(n.inputs) for n in g.nodes),
    "intermediate_returned": lambda g: results(g) & set(readers(g)) & set(g.outputs),
    "passed_through": lambda g: set(g.inputs) & set(g.outputs),
    "dead_code": lambda g: results(g) - set(readers(g)) - set(g.outputs),
    "constant": lambda g: g.constants,
    "in_a_branch": lambda g: within(g, "cond_if", "cast"),
    "in_a_loop": lambda g: within(g, "while_loop", "reverse"),
    "variable": lambda g: "variable_write" in g.ops,
    "dynamic": lambda g: g.dynamic,
}


def test_every_shape_of_graph_is_drawn():
    assert [name for name, has in SHAPES.items() if not any(has(t.graph) for t in trials())] == []


def test_a_drawn_graph_reads_back_from_its_manifest_with_the_same_outputs(tmp_path):
    reference = load_backend("reference")
    for trial in trials()[:60]:
        [case] = read_cases(write(tmp_path / "t.yaml", write_manifest(trial, "drawn")))
        again = case.trial(0)
        first, second = (reference.run(one.graph, one.inputs) for one in (trial, again))
        assert [v.tobytes() for v in first.values()] == [v.tobytes() for v in second.values()]


def test_steering_reaches_more_features_in_as_many_graphs():
    def reached(some):
        return len(set().union(*(features_of(trial.graph) for trial in some)))

    assert reached(trials()) > reached(draw(150))


class Picky(Backend):
    """Fails to compile the graphs that have one of `SHAPES`, or one op."""

    def __init__(self, shape=None, op=None):
        self.fails = SHAPES[shape] if shape else lambda graph: op in graph.ops

    def run(self, graph, inputs):
        if self.fails(graph):
            raise CompileError("not that")
        return load_backend("reference").run(graph, inputs)


def fuzz(folder, *words):
    return harness("fuzz", "--jobs=0", *words, cwd=folder, env=WITH_FAULTY)


def test_a_known_fault_is_mostly_kept_out_of_later_graphs(tmp_path):
    words = ["--op=abs", "--op=bitwise_not", "--dtype=i32", "--cases=120", "--reduce-seconds=0"]
    done = fuzz(tmp_path, f"--backend={HERE}:Picky", "--option=op=abs", *words)
    # With no steering, about three graphs in four would have an ABS.
    assert int(re.search(r"seed 0: .*?(\d+) pass", done.output)[1]) > 70, done.output


@pytest.mark.parametrize(
    ("shape", "most_ops"),
    [("passed_through", 1), ("in_a_loop", 4), ("in_a_branch", 3), ("dynamic", 1), ("variable", 2)],
)
def test_each_shape_reduces_to_a_manifest_that_still_fails(tmp_path, shape, most_ops):
    has_shape = [trial for trial in trials() if SHAPES[shape](trial.graph)]
    largest = max(has_shape, key=lambda trial: len(list(trial.graph.walk())))
    write(tmp_path / "t.yaml", write_manifest(largest, "drawn"))
    words = [f"--backend={HERE}:Picky", f"--option=shape={shape}", "--jobs=0"]
    assert harness("reduce", "t.yaml", *words, cwd=tmp_path, env=WITH_FAULTY).code == 0
    [case] = read_cases(tmp_path / "reduced/t_reduced.yaml")
    graph = case.outline()
    assert SHAPES[shape](graph)
    assert len(list(graph.walk())) <= most_ops < len(list(largest.graph.walk()))
    assert max(one.size for one in graph.types.values()) == 1


class Narrow(Backend):
    """Fails on any graph that the keys of `NARROW` rule out."""

    def run(self, graph, inputs):
        for region, node in graph.walk():
            types = region.types.values()
            assert all(one.size <= 40 and len(one.shape) <= 3 for one in types)
            assert node.op != "matmul" or node.inputs[1] in region.constants
        assert within_claims(graph, ["PRO-INT"]) and not graph.dynamic
        assert all(tensor.dtype == np.int8 for tensor in inputs.values())
        assert {graph.types[name].dtype for name in graph.outputs} <= {"i8", "i32"}
        return load_backend("reference").run(graph, inputs)


NARROW = f"""
    targets:
      narrow:
        suite: builtin:tosa_ops/abs.yaml
        backend: {HERE}:Narrow
        include: ["*"]
        profiles: [PRO-INT]
        max_elements: 40
        max_rank: 3
        takes: [i8]
        returns: [i8, i32]
        constants: [B]
"""


def test_every_graph_keeps_to_the_targets_keys(tmp_path):
    write(tmp_path / "BUILD.yaml", NARROW)
    ops = [f"--op={op}" for op in (*QUICK_OPS, "matmul")]
    done = fuzz(tmp_path, "--target=narrow", "--cases=40", *ops)
    assert (done.code, "40 runs (40 pass)" in done.output) == (0, True), done.output


def test_an_operand_that_the_target_makes_a_constant_is_one_in_the_finding(tmp_path):
    picky = f"backend: {HERE}:Picky, options: {{op: add}}, constants: [input2]"
    write(tmp_path / "BUILD.yaml", f"targets: {{t: {{suite: ., include: ['*'], {picky}}}}}")
    assert fuzz(tmp_path, "--target=t", "--op=add", "--max-ops=1", "--cases=1").code == 1
    [case] = read_cases(tmp_path / "findings/t_error_add.yaml")
    assert case.graph.nodes[0].inputs[1] not in case.graph.inputs


def test_control_flow_alone_is_refused(tmp_path):
    done = fuzz(tmp_path, "--backend=reference", "--op=while_loop")
    assert (done.code, "add an --op" in done.output) == (4, True)


def test_a_loop_leaves_the_counter_of_a_loop_within_it_at_its_start():
    """From another start, the inner loop may take billions of turns, and the search would hang."""
    space = replace(Space.of(["bitwise_xor", "while_loop"]), max_elements=4)
    rng, counters = random.Random(0), []
    for trial in filter(None, (shaped_trial(rng, 40, space, Steering()) for _ in range(70))):
        for body in (n.attrs["body_graph"] for _, n in trial.graph.walk() if n.op == "while_loop"):
            starts = {node.inputs[0] for node in body.nodes if node.op == "while_loop"}
            counters += [p for p in zip(body.inputs, body.outputs, strict=True) if p[0] in starts]
    assert len(counters) > 5
    assert all(before == after for before, after in counters)
