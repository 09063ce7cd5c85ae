"""Devices that cannot return everything, or that take their runs in batches."""

import os
import time
from pathlib import Path

from tests.causes.backend import Planted
from tosa_harness import Backend, Unsupported


class Narrow(Planted):
    """Returns only some element types, and with `most_outputs`, only so many tensors."""

    def __init__(self, returns, most_outputs=None, **options):
        super().__init__(**options)
        self.returns, self.most_outputs = returns, most_outputs

    def run(self, graph, inputs):
        if any(graph.types[name].dtype not in self.returns for name in graph.outputs):
            raise Unsupported("that type stays on the chip")
        if len(graph.outputs) > (self.most_outputs or len(graph.outputs)):
            raise Unsupported("too many outputs")
        return super().run(graph, inputs)


def misbehave(graph, how):
    """Stop at the one case of each test whose output has 8 elements of i16."""
    output = graph.types[graph.outputs[0]]
    if graph.ops == ["bitwise_or"] and (output.dtype, output.size) == ("i16", 8):
        {"crash": lambda: os._exit(9), "hang": lambda: time.sleep(60), "raise": lambda: 1 / 0}[
            how
        ]()


class Batched(Backend):
    """Has `run_batch` alone, and notes the size of each batch in the file `starts`."""

    def __init__(self, how=None, **options):
        self.how, self.inner, self.log = how, Planted(**options), Path("starts").resolve()

    def run_batch(self, runs):
        with self.log.open("a") as log:
            print(len(runs), file=log)
        for run in runs:
            if self.how:
                misbehave(run.graph, self.how)
            try:
                yield self.inner.run(run.graph, run.inputs)
            except Exception as error:
                yield error


class Exclusive(Backend):
    """Holds its device for a batch, and clears the outputs' memory when it lets go."""

    is_held = False

    def run_batch(self, runs):
        if self.is_held:
            raise RuntimeError("the device is busy")
        self.is_held, memory = True, []
        for run in runs:
            outputs = Planted().run(run.graph, run.inputs)
            memory += outputs.values()
            yield outputs
        for array in memory:
            array.fill(0)
        self.is_held = False
