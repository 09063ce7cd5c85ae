"""Backends that fail on one op, or on one pair of ops, in ways other than by wrong values."""

import os
import signal
import zlib

from tosa_harness import Backend, CompileError, load_backend


class Stops(Backend):
    """Stops at any graph in which `source` feeds `op` or, with no `source`, that has `op`."""

    def __init__(self, op, source=None, crashes=False):
        self.op, self.source, self.crashes = op, source, crashes
        self.reference = load_backend("reference")

    def run(self, graph, inputs):
        for region, node in graph.walk():
            sources = {n.op for n in region.nodes if set(n.outputs) & set(node.inputs)}
            if node.op == self.op and (self.source is None or self.source in sources):
                if self.crashes:
                    os.kill(os.getpid(), signal.SIGSEGV)
                name = node.outputs[0]
                raise CompileError(
                    f"/tmp/{os.getpid()}/g.mlir:3:7: no tiling of %{name}: {region.types[name]}"
                )
        return self.reference.run(graph, inputs)


class StopsOrFailsToRun(Stops):
    """Also fails when it runs any single op, which is another fault than failing to compile."""

    def run(self, graph, inputs):
        if len(graph.nodes) == 1:
            raise RuntimeError("the device is lost")
        if len(graph.nodes) == 2:
            return self.reference.run(graph, inputs)
        return super().run(graph, inputs)


class SpoilsHalf(Backend):
    """Wraps a backend, and gives wrong values for about half of all graphs."""

    def __init__(self, inner):
        self.inner = load_backend(inner)

    def run(self, graph, inputs):
        outputs = self.inner.run(graph, inputs)
        given = b"".join(
            tensor.tobytes()[:64] for tensor in (*inputs.values(), *graph.constants.values())
        )
        if zlib.crc32(given) % 2 == 0:
            return outputs
        # No rival gives these values, so all of them are tried: the dearest kind of failure.
        return {name: spoilt(tensor) for name, tensor in outputs.items()}


def spoilt(tensor):
    flat = tensor.flatten()
    flat[::3] = ~flat[::3] if flat.dtype == bool else flat[::3] * flat[::3] + 3
    return flat.reshape(tensor.shape)
