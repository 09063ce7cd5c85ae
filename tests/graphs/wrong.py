"""Backends whose faults, or legal differences, only a verdict on the whole graph can see."""

import numpy as np

from tests.graphs import legal
from tests.harness.faulty import Wrapped
from tosa_harness.tosa.oracle import Evaluation


class SpoilsOutputs(Wrapped):
    """Changes the graph's last result, unless every intermediate is an output too."""

    def run(self, graph, inputs):
        outputs = super().run(graph, inputs)
        if not graph.intermediates:
            return outputs
        name = graph.outputs[0]
        y = outputs[name].copy()
        match self.options["how"]:
            case "invert":
                y = 1 - y
            case "tail":
                y.reshape(-1)[-8:] = 0
            case "scaled":
                y = y * y.dtype.type(1.05)
            case "one_ulp":
                y = np.nextafter(y, np.inf)
        return outputs | {name: y}


class Scales(Wrapped):
    """Multiplies the tensor `name` by `by`. With `fused`, only where it is no output."""

    def compute(self, graph, node, operands):
        results = super().compute(graph, node, operands)
        name, only_fused = self.options["name"], self.options.get("fused")
        if name in node.outputs and not (only_fused and name in graph.outputs):
            return [
                (one.astype(np.float64) * self.options["by"]).astype(one.dtype) for one in results
            ]
        return results


class ReturnsFromLoops(Wrapped):
    """Gives `value` for each float result of a loop."""

    def run(self, graph, inputs):
        value = float(self.options["value"])
        return {
            name: np.full_like(one, value) if one.dtype.kind == "f" else one
            for name, one in super().run(graph, inputs).items()
        }


class FlushesToPositiveZero(Wrapped):
    def compute(self, graph, node, operands):
        tiny = np.finfo(np.float32).tiny
        results = super().compute(graph, node, operands)
        return [np.where(abs(one) < tiny, np.float32(0), one) for one in results]


class FirstIsNegativeZero(Wrapped):
    def compute(self, graph, node, operands):
        [result] = super().compute(graph, node, operands)
        return [np.concatenate([np.float32([-0.0]), result[1:]])]


class BiasedDotProducts(Wrapped):
    """Each result is too large by half of what its bound allows."""

    def compute(self, graph, node, operands):
        bounds = Evaluation.of(graph, node, operands).bounds
        return [np.float32(bound.expected + bound.above / 2) for bound in bounds]


class DiffersWhenFused(Wrapped):
    """The legal backend `inner` where a graph has intermediates, and otherwise the oracle."""

    def run(self, graph, inputs):
        if graph.intermediates:
            return getattr(legal, self.options["inner"])().run(graph, inputs)
        return super().run(graph, inputs)


class Overwrites(Wrapped):
    """Puts `value` at the flat index `at` of the output `y`, in every run or only if `fused`."""

    def run(self, graph, inputs):
        outputs = super().run(graph, inputs)
        if self.options.get("fused") and not graph.intermediates:
            return outputs
        y = outputs["y"].copy()
        y.reshape(-1)[self.options["at"]] = float(self.options["value"])
        return outputs | {"y": y}
