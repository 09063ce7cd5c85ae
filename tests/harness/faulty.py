"""Backends that misbehave in one way each, built on the reference backend."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from tosa_harness import Backend, Refused, load_backend
from tosa_harness.tosa.execute import execute
from tosa_harness.tosa.oracle import Evaluation
from tosa_harness.tosa.types import flush_subnormals, unsigned
from tosa_harness.tosa.validate import validate


class Wrapped(Backend):
    """Passes each op's right results through `spoil`."""

    device = "Test Device 1.0"

    def __init__(self, op="add", **options):
        self.op, self.options = op, options

    def run(self, graph, inputs):
        validate(graph, inputs)
        return execute(graph, inputs, self.compute)

    def compute(self, graph, node, operands):
        results = [result.copy() for result in Evaluation.of(graph, node, operands).results]
        return (
            [self.spoil(graph, node, operands, r) for r in results]
            if node.op == self.op
            else results
        )

    def spoil(self, graph, node, operands, result):
        return result


class OffBy(Wrapped):
    """Moves each result by `steps` in its last place."""

    def spoil(self, graph, node, operands, result):
        unsigned(result)[...] += self.options.get("steps", 1)
        return result


class SeldomRight(OffBy):
    calls = 0

    def spoil(self, graph, node, operands, result):
        self.calls += 1
        return super().spoil(graph, node, operands, result) if self.calls % 5 else result


class WrongOnNegatives(Wrapped):
    def spoil(self, graph, node, operands, result):
        return np.where(operands[0] < 0, result + result.dtype.type(1), result)


class WrongWhenFused(Wrapped):
    """Goes wrong only where `source` feeds the op through a tensor that is no output."""

    def spoil(self, graph, node, operands, result):
        fed_by = {n.op for n in graph.nodes if node.inputs[0] in n.outputs}
        if self.options["source"] in fed_by and node.inputs[0] not in graph.outputs:
            unsigned(result)[...] ^= 1 << (8 * result.itemsize - 2)
        return result


class Flushes(Wrapped):
    def compute(self, graph, node, operands):
        dtypes = [graph.types[name].dtype for name in node.inputs]
        results = Evaluation.of(graph, node, list(map(flush_subnormals, dtypes, operands))).results
        return [flush_subnormals(graph.types[node.outputs[0]].dtype, result) for result in results]


class Dies(Wrapped):
    """Crashes on `abs`, hangs on `sub`, exits on `exp` and is killed on `floor`."""

    def run(self, graph, inputs):
        op = graph.nodes[0].op
        print(f"working on {op}", file=sys.stderr, flush=True)
        if op == "abs":
            os.kill(os.getpid(), signal.SIGSEGV)
        if op == "sub":
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(90)"])
            Path("pids").write_text(f"{os.getpid()} {child.pid}")
            time.sleep(90)
        if op == "exp":
            sys.exit(0)
        if op == "floor":
            os.kill(os.getpid(), signal.SIGKILL)
        if op == "ceil":
            np.empty(1 << 50, np.uint8)
        return super().run(graph, inputs)


class Misbehaves(Wrapped):
    calls = 0

    def run(self, graph, inputs):
        self.calls += 1
        outputs = super().run(graph, inputs)
        [(name, tensor)] = outputs.items()
        match self.options["how"]:
            case "shape":
                return {name: tensor[None]}
            case "type":
                return {name: tensor.astype(np.int64)}
            case "name":
                return {"other": tensor}
            case "list":
                return [tensor]
            case "masked":
                return {name: np.ma.array(tensor + 1, mask=True)}
            case "input":
                inputs["input1"][...] = 0
            case "exits":
                sys.exit(0)
            case "refuses":
                raise Refused("not today")
            case "flaky" if self.calls == 1:
                return {name: tensor + 1}
        return outputs


class Gullible(Backend):
    def run(self, graph, inputs):
        return {name: np.zeros(graph.types[name].shape, np.int32) for name in graph.outputs}


class CompilesNothing(Backend):
    compile_only = True


class OnlyRun(Backend):
    def run(self, graph, inputs):
        return load_backend("reference").run(graph, inputs)


class DiesAtStart(Backend):
    def __init__(self):
        os.abort()
