"""Backends whose float results differ from the oracle's in ways that the specification allows.

The harness must pass every one of them on every graph, so a failure here is a fault of the harness.
From the repository's root, run one as `--backend=tests.graphs.legal:Wide`; `NAMES` lists them all.
Each class says which rule of TOSA 1.0.2 allows it. Integer operators are always exact.
"""

import ml_dtypes
import numpy as np

from tests.graphs import dot_products
from tosa_harness import Backend
from tosa_harness.tosa.bounds import failed_statistic, outside
from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.execute import execute
from tosa_harness.tosa.oracle import Evaluation, results_of
from tosa_harness.tosa.types import flush_subnormals, round_to, unsigned
from tosa_harness.tosa.validate import call_of, validate


def _is_float(array):
    return array.dtype.kind not in "biu"


def _converted(call, holder):
    """Return the call with its float operands in another numpy type."""
    return call.on([x.astype(holder, copy=False) if _is_float(x) else x for x in call.operands])


def _in_fp64(graph, node, operands):
    """Compute an operator without rounding its float results. Its operands may be of any width."""
    call = _converted(call_of(graph, node, operands), np.float64)
    dtypes = [graph.types[name].dtype for name in node.outputs]
    if "nan_mode" in node.attrs:
        # Multiplying makes signalling NaNs quiet: numpy's `fmax` does not ignore the former.
        call = call.on([operand * 1 for operand in call.operands])
    if node.op == "cast" and not dtypes[0].is_float:
        # A NaN may give any integer, but the other elements keep theirs.
        call = call.on([np.nan_to_num(call.input)])
    pairs = zip(call.evaluate(), dtypes, strict=True)
    return [result if dtype.is_float else round_to(dtype, result) for result, dtype in pairs]


def _rounded(graph, names, arrays):
    return [round_to(graph.types[name].dtype, x) for name, x in zip(names, arrays, strict=True)]


def _one_step(values, towards):
    """Move each float to its neighbour in the direction of an fp64 value."""
    largest = float(ml_dtypes.finfo(values.dtype).max)  # fp8e4m3 has no infinity
    end = np.where(towards > values.astype(np.float64), largest, -largest)
    return np.nextafter(values, end.astype(values.dtype))


class Nearest(Backend):
    """Computes each operator in fp64 and rounds to nearest, as the oracle does.

    The other backends derive from this one, and override `compute` for the operators they change.
    """

    device = "numpy"

    def run(self, graph, inputs):
        validate(graph, inputs)
        with np.errstate(all="ignore"):
            outputs = execute(graph, inputs, self.step)
            return {name: self.output(graph.types[name].dtype, x) for name, x in outputs.items()}

    def step(self, graph, node, operands):
        """Run one operator. Like a device, it returns something even where a REQUIRE is broken."""
        try:
            return [np.asarray(result) for result in self.compute(graph, node, operands)]
        except Unpredictable:
            return [graph.types[name].placeholder().copy() for name in node.outputs]

    def compute(self, graph, node, operands):
        if node.op == "custom":
            return results_of(graph, node, _rounded(graph, node.inputs, operands))
        return _rounded(graph, node.outputs, _in_fp64(graph, node, operands))

    def output(self, dtype, array):
        """Return one of the graph's outputs as it leaves the device."""
        return np.array(round_to(dtype, array), order="C")


class Wide(Nearest):
    """Keeps every float intermediate in f32, loop state included, and rounds only the outputs.

    "Operator sequence precision requirement" allows each operator a higher-precision type. So an
    f16 intermediate need not overflow, and a cast to a narrower float type need not round.
    """

    holder = np.float32

    def compute(self, graph, node, operands):
        if node.op == "custom":
            return super().compute(graph, node, operands)
        pairs = zip(node.outputs, _in_fp64(graph, node, operands), strict=True)
        return [self._widened(graph.types[name].dtype, exact) for name, exact in pairs]

    def _widened(self, dtype, exact):
        if not dtype.is_float or self.holder == np.float64:
            return exact
        # The rule asks that the wide result be accurate once it is rounded to the operator's own
        # type. One that has landed on a tie of that type would round a second time, the wrong way.
        wide = exact.astype(self.holder)
        rounds_twice = (round_to(dtype, wide) != round_to(dtype, exact)) & np.isfinite(exact)
        return np.where(rounds_twice & (wide != exact), _one_step(wide, exact), wide)


class Wide64(Wide):
    """As `Wide`, in fp64, so that f32 intermediates are wider too."""

    holder = np.float64


class Fma(Nearest):
    """Hands a MUL's unrounded product to the ADD or SUB that reads it: a fused multiply-add.

    This is the sequence rule again, with one wide intermediate. Where both operands are products,
    the first is fused. As in most compilers, a product that is also an output is not fused.
    """

    preferred_operand = 0
    fuses_outputs = False

    def run(self, graph, inputs):
        self._products = {}
        return super().run(graph, inputs)

    def compute(self, graph, node, operands):
        if node.op == "mul" and self._is_fused(graph, node.outputs[0]):
            [self._products[graph, node.outputs[0]]] = _in_fp64(graph, node, operands)
        pairs = zip(node.inputs, operands, strict=True)
        return super().compute(graph, node, [self._products.get((graph, n), x) for n, x in pairs])

    def _is_fused(self, graph, product):
        if not graph.types[product].dtype.is_float:
            return False
        if product in graph.outputs and not self.fuses_outputs:
            return False
        products = {node.outputs[0] for node in graph.nodes if node.op == "mul"}
        return all(
            reader.op in ("add", "sub")
            and reader.inputs[self.preferred_operand] not in products - {product}
            for reader in graph.nodes
            if product in reader.inputs
        )


class FmaSecond(Fma):
    """As `Fma`, but it prefers the second operand, and fuses a product that is also an output."""

    preferred_operand = 1
    fuses_outputs = True


class Flushing(Nearest):
    """Treats every f16, bf16 and f32 subnormal as a zero of its sign, in operands and results.

    The table of number formats allows that, if all values are flushed or none.
    """

    def compute(self, graph, node, operands):
        def flushed(names, arrays):
            pairs = zip(names, arrays, strict=True)
            return [flush_subnormals(graph.types[name].dtype, x) for name, x in pairs]

        return flushed(node.outputs, super().compute(graph, node, flushed(node.inputs, operands)))

    def output(self, dtype, array):
        return flush_subnormals(dtype, super().output(dtype, array))


class Sequential(Nearest):
    """Sums each dot product from first term to last in its accumulator's type.

    "Dot product accuracy requirements" allows a rounding for each term, in any order. This order
    is the pseudocode's, which rounds the sum to the result's type before it adds the bias.
    """

    order = staticmethod(dot_products.sequential)
    rounds_before_bias = True

    def compute(self, graph, node, operands):
        if node.op not in dot_products.SUMS or not _is_float(operands[0]):
            return super().compute(graph, node, operands)
        call = call_of(graph, node, operands)
        result = self.summed(call, dot_products.SUMS[node.op])
        if np.isfinite(result).all():
            return [result]
        # A partial sum may overflow only where the bound says so: an average's often may not.
        oracle = Evaluation(call)
        wrong = outside(oracle.bounds[0], result, call.types.output)
        return [np.where(wrong, oracle.results[0], result)]

    def summed(self, call, sums):
        call, dtype = _converted(call, dot_products.accumulator(call)), call.types.output
        totals = sums(call, self.order).reshape(call.declared[0].shape)
        if "bias" in call.arguments:
            if self.rounds_before_bias:
                totals = round_to(dtype, totals).astype(totals.dtype)
            totals = totals + call.bias
        return round_to(dtype, totals)


class Reversed(Sequential):
    """Sums from the last term to the first, and adds the bias in the accumulator."""

    order = staticmethod(dot_products.reversed_order)
    rounds_before_bias = False


class Pairwise(Sequential):
    """Sums in a balanced tree, as a parallel reduction does."""

    order = staticmethod(dot_products.pairwise)


class Blocked(Sequential):
    """Sums in blocks, as a tuned matrix library does. It is the fastest backend of this file."""

    order = staticmethod(dot_products.blocked)
    rounds_before_bias = False


class Winograd(Blocked):
    """Computes 3x3 convolutions by Winograd's F(2x2, 3x3), in the accumulator's type.

    Without `local_bound`, the bound rests on the largest input, which admits fast algorithms.
    A convolution whose fast result misses that bound or its statistics is computed directly.
    """

    def compute(self, graph, node, operands):
        if node.op == "conv2d" and _is_float(operands[0]):
            call = call_of(graph, node, operands)
            geometry = (call.weight.shape[1:3], call.stride, call.dilation)
            if geometry == ((3, 3), (1, 1), (1, 1)) and not call.local_bound:
                result, [bound] = self.summed(call, dot_products.winograd), Evaluation(call).bounds
                # Test set 3 is one to which both statistics apply.
                missed = failed_statistic(bound, result, 3)
                if not missed and not outside(bound, result, call.types.output).any():
                    return [result]
        return super().compute(graph, node, operands)


class NoisyRandom(Nearest):
    """Errs by 0.9 of each operator's own error bound, in a direction that looks random.

    Dot products are left alone. The direction is a hash of the exact result, so reruns agree.
    Where rounding would carry a value past the bound, the neighbour inside the bound is taken.
    """

    share_of_bound = 0.9

    def upwards(self, exact):
        """Mark the elements that err towards positive infinity."""
        bits = unsigned(exact)
        return ((bits ^ bits >> 32) * np.uint64(0x9E3779B97F4A7C15)) >> 63 == 1

    def compute(self, graph, node, operands):
        dtype = graph.types[node.outputs[0]].dtype
        if not dtype.is_float or node.op in (*dot_products.SUMS, "fft2d", "rfft2d"):
            return super().compute(graph, node, operands)
        oracle = Evaluation.of(graph, node, operands)
        [bound], [nearest] = oracle.bounds, oracle.results
        if not bound.is_inexact:
            return [nearest]
        exact = np.asarray(bound.expected, np.float64)
        low, high = bound.limits()
        error = np.where(self.upwards(exact), high, low) - exact
        movable = np.isfinite(error) & (error != 0)
        if node.op == "cast":
            # CAST's inequality admits it, but its prose rounds only a value that needs rounding.
            movable &= nearest.astype(np.float64) != exact
        moved = round_to(dtype, exact + self.share_of_bound * error)
        result = nearest
        for candidate in (_one_step(moved, exact), moved):
            value = candidate.astype(np.float64)
            allowed = movable & (low <= value) & (value <= high)
            if bound.signed is not None:
                allowed &= ~bound.signed | (np.signbit(value) == np.signbit(exact))
            result = np.where(allowed, candidate, result)
        return [result]


class NoisyUp(NoisyRandom):
    """As `NoisyRandom`, with every error positive."""

    def upwards(self, exact):
        return True


class NoisyDown(NoisyRandom):
    """As `NoisyRandom`, with every error negative."""

    def upwards(self, exact):
        return False


class NoisyInwards(NoisyRandom):
    """As `NoisyRandom`, with every error towards zero, as on hardware that truncates."""

    def upwards(self, exact):
        return exact < 0


NAMES = (
    *("Wide", "Wide64", "Fma", "FmaSecond", "Flushing"),
    *("Sequential", "Reversed", "Pairwise", "Blocked", "Winograd"),
    *("NoisyRandom", "NoisyUp", "NoisyDown", "NoisyInwards"),
)
"""The backends that differ from the oracle."""
