"""The needs of ops that add up many terms: no sum overflows, and no bound accepts everything."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tosa_harness.data.draft import Draft
from tosa_harness.data.needs import need
from tosa_harness.data.test_sets import TEST_SETS, Place, test_set_values
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import Shape, Tensor

_LEVEL = 4.0
"""Where a bound grows with the largest input, one huge value would let any result pass."""
_FEW_TERMS = 4
_LARGEST_INTEGER_SUM = 1 << 62
"""Ranges are worked out in fp64, whose rounding must not carry a sum past the end of i64."""
_USUAL_BIAS = 1 << 14


@dataclass(frozen=True)
class _Sum:
    """Element `i` of an operand is term `k` of a sum, found by taking `i` modulo a kernel."""

    terms: int
    kernels: tuple[Shape, ...]
    """For each data operand, the kernel's size along each axis."""


def _convolution(call: Call) -> _Sum:
    kernel = (1, *call.weight.shape[1:])
    return _Sum(math.prod(kernel), (kernel, kernel))


def _depthwise(call: Call) -> _Sum:
    kernel = call.weight.shape[:2]
    return _Sum(math.prod(kernel), ((1, *kernel, 1), (*kernel, 1, 1)))


def _matmul(call: Call) -> _Sum:
    depth = call.A.shape[2]
    return _Sum(depth, ((1, 1, depth), (1, depth, 1)))


def _fourier(call: Call) -> _Sum:
    kernel, parts = (1, *call.input_real.shape[1:]), len(call.operands)
    return _Sum(parts * math.prod(kernel), (kernel,) * parts)


def _reduction(call: Call) -> _Sum:
    shape = call.input.shape
    return _Sum(shape[call.axis], (tuple(n if i == call.axis else 1 for i, n in enumerate(shape)),))


_SUMS: dict[str, Callable[[Call], _Sum]] = {
    **dict.fromkeys(("conv2d", "conv3d", "transpose_conv2d"), _convolution),
    **dict.fromkeys(("fft2d", "rfft2d"), _fourier),
    "depthwise_conv2d": _depthwise,
    "matmul": _matmul,
    "reduce_sum": _reduction,
    "avg_pool2d": lambda call: _Sum(
        math.prod(call.kernel), ((1, *call.kernel, call.input.shape[3]),)
    ),
}


@need(*_SUMS)
def _dot_product(call: Call) -> None:
    described, output = _SUMS[call.op.name](call), call.types.output
    named = call.op.by_operand(call.operands)
    factors = list(named.values())[: len(described.kernels)]
    centres = [int(one.values[0]) for name, one in named.items() if name.endswith("_zp")] or [0, 0]
    bias, multiplies = named.get("bias"), len(factors) == 2 and "fft" not in call.op.name
    if output.is_float:
        _fill_test_sets(call, described, factors, bias, multiplies)
    accumulator = call.types.acc or output
    largest = min(accumulator.max, output.max) if multiplies else accumulator.max
    room = 0.9 * largest if output.is_float else min(largest, _LARGEST_INTEGER_SUM)
    room -= bias.reach() if bias and bias.chosen else 0
    share = max(room, 0) / (described.terms + bool(bias and not bias.chosen))
    is_local = call.attrs.get("local_bound", True)
    for index, (factor, centre) in enumerate(zip(factors, centres, strict=False)):
        reach = share
        if multiplies:
            other = factors[1 - index]
            partner = other.reach(centres[1 - index])
            partner = partner if other.chosen or not other.open else min(partner, math.sqrt(share))
            reach /= max(partner, 1)
        reach = reach if is_local or not output.is_float or factor.chosen else min(reach, _LEVEL)
        special = is_local and (
            factor.kind in ("specials", "windows") or described.terms <= _FEW_TERMS
        )
        factor.draw(
            (centre - reach, centre + reach),
            infinities=special and not factor.is_extreme,
            nans=special,
        )
    if bias:
        used = described.terms * math.prod(map(Draft.reach, factors, centres))
        left = min(max(room - used, 0), max(used, _LEVEL)) if output.is_float else room - used
        usual = None if output.is_float else (-_USUAL_BIAS, _USUAL_BIAS)
        bias.draw((-left, left), usual, infinities=False, nans=False)


def _fill_test_sets(
    call: Call, described: _Sum, factors: list[Draft], bias: Draft | None, multiplies: bool
) -> None:
    placed = [
        (factor, Place(index, 0, _terms(factor.shape, kernel)))
        if multiplies
        else (factor, Place(0, index * math.prod(factor.shape), _terms(factor.shape, kernel)))
        for index, (factor, kernel) in enumerate(zip(factors, described.kernels, strict=True))
    ]
    for operand, place in placed + ([(bias, Place(2, 0, np.ones(bias.shape)))] if bias else []):
        if operand.kind in TEST_SETS and operand.open:
            types = factors[0].dtype, call.types.output
            operand.put(test_set_values(TEST_SETS[operand.kind], described.terms, place, *types))


def _terms(shape: Shape, kernel: Shape) -> Tensor:
    indices = np.indices(shape, sparse=True)
    return np.asarray(np.ravel_multi_index(indices, kernel, mode="wrap"))
