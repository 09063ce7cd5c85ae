"""Comparing rivals with what a backend gave, and weighing whether a fit may be by chance.

A sample has some wrong elements of a tensor, followed by some right ones. `values.py` asks for the
`best_fit` to one.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from tosa_harness.causes.rivals.rival import Rival
from tosa_harness.causes.sample import Sample, spread
from tosa_harness.tosa.bounds import same_number, ulp
from tosa_harness.tosa.errors import Refused, Unpredictable, Unsupported
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import Tensor

_MOST_WORK = 20_000_000
"""How many element operations all the rivals of one failure may take, by the records' `cost`."""

_ULPS_OF_A_RIVAL = 8
"""How inexactly a backend may compute a rival of an inexact op."""

CANNOT_COMPUTE = (
    Refused,
    Unpredictable,
    Unsupported,
    ArithmeticError,
    LookupError,
    TypeError,
    ValueError,
)
"""What an operator's function raises when a change takes its arguments out of their domain."""

_TRIED_ALONE = 24
"""On how many wrong elements, and how many right ones, a rival that breaks a REQUIRE is tried."""
_LEAST_DEFINED = 4
"""How many of those wrong elements such a rival must have a result for."""

_BITS_TO_CONVINCE = 16
"""How much evidence, by `_evidence`, it takes to name a cause after an unlikely rival, or after
one that gives only the wrong elements."""
_BITS_TO_MENTION = 8
"""How much it takes for the sentence to mention an unlikely rival that gives all the elements."""


@dataclass(frozen=True)
class Fit:
    """A rival that gives every wrong element of a sample."""

    rival: Rival
    is_whole: bool
    """Whether it gives the right elements too, so that the fault may have no other condition."""
    is_convincing: bool
    """Whether it is unlikely to fit by chance."""

    @property
    def can_name_a_cause(self) -> bool:
        return self.is_convincing and self.is_whole

    @property
    def text(self) -> str:
        """The fit as a clause of a cause's sentence."""
        verb = "are" if self.is_convincing else "may be"
        return f"{'the' if self.is_whole else 'the wrong'} results {verb} those {self.rival.text}"


def best_fit(sample: Sample, rivals: Callable[[Sample], Iterator[Rival]]) -> Fit | None:
    """Return the first rival that can name a cause, or else the best that is worth a mention."""
    found = []
    for rival, is_whole in _fitting(sample, rivals(sample)) if sample.call else ():
        bits = _evidence(sample)
        fit = Fit(rival, is_whole, (is_whole and rival.is_likely) or bits >= _BITS_TO_CONVINCE)
        if fit.can_name_a_cause:
            return fit
        if bits >= _BITS_TO_MENTION if is_whole else fit.is_convincing and not rival.moves_windows:
            found.append(fit)
    return max(found, key=lambda fit: fit.is_convincing, default=None)


def _evidence(sample: Sample) -> float:
    """Estimate, in bits, how hard it is to hit the wrong values by chance."""
    actual = sample.actual[: sample.wrong_count]
    if sample.dtype == "bool":
        return len(actual) if len(actual) < len(sample.actual) else len(actual) / 2
    values = set(actual[np.isfinite(actual)].tolist())
    if sample.dtype.is_float:
        return sum(1 + value.as_integer_ratio()[0].bit_length() / 2 for value in values)
    # A value near the right one is easy to hit, however long it is. So is a limit of the type.
    limits, errors = sample.dtype.limits(), actual - sample.expected[: sample.wrong_count]
    by_value = sum(2 if value in limits else 1 + int(value).bit_length() for value in values)
    return min(by_value, sum(1 + int(error).bit_length() for error in set(errors.tolist())))


def _fitting(sample: Sample, rivals: Iterator[Rival]) -> Iterator[tuple[Rival, bool]]:
    """Try rivals in order, for as long as the work allows, and yield those that fit.

    Each gives the wrong elements, and comes with whether it gives the right ones too.
    """
    call, node, count = sample.small_call, sample.difference.node, sample.wrong_count
    assert node is not None
    sizes = [tensor.size for tensor in call.operands] + [sample.difference.actual.size]
    work = 1 if sample.is_elementwise else call.op.cost(sizes) or 1
    for _, rival in zip(range(_MOST_WORK // work), rivals, strict=False):
        try:
            result = rival.results()[node.outputs.index(sample.difference.name)]
            values = sample.numbers(_sampled(sample, result))
            agrees = _agreement(sample, values)
        except Unpredictable:
            if rival.call and _fits_where_defined(sample, rival.call):
                yield replace(rival, text=f"{rival.text}, wherever TOSA defines those"), True
            continue
        except CANNOT_COMPUTE:
            continue
        if agrees[:count].all():
            yield rival, bool(agrees.all())


def _fits_where_defined(sample: Sample, call: Call) -> bool:
    """Say whether an elementwise call gives the backend's values wherever it breaks no REQUIRE.

    A misread operand can take some elements out of the op's domain. A backend computes on
    regardless, but the operator's function then gives no result at all, so it gets one element at
    a time.
    """
    if not sample.is_elementwise:
        return False
    positions = np.arange(len(sample.indices))
    for part, needed in (
        (positions[: sample.wrong_count], _LEAST_DEFINED),
        (positions[sample.wrong_count :], 0),
    ):
        defined = 0
        for at in spread(part, _TRIED_ALONE).tolist():
            try:
                [value] = sample.numbers(sample.one_element(call, at).evaluate()[0])
            except CANNOT_COMPUTE:
                continue
            if value != sample.actual[at]:
                return False
            defined += 1
        if defined < needed:
            return False
    return True


def reproduces(sample: Sample, tensor: Tensor) -> bool:
    """Say whether the backend gave this whole tensor's values in all the sample's elements."""
    if tensor.shape != sample.difference.actual.shape:
        return False
    with np.errstate(all="ignore"):
        return bool(_agreement(sample, sample.numbers(sample.pick(tensor))).all())


def _sampled(sample: Sample, result: Tensor) -> Tensor:
    """Take the sample's elements from a rival's result, which may have another shape."""
    shape = sample.difference.actual.shape
    if sample.is_elementwise:
        return result.reshape(sample.indices.shape)
    # A window op gives more results when its stride is ignored, say. Other ops keep their size.
    if result.size != sample.difference.actual.size:
        result = result[tuple(map(slice, shape))]
    return sample.pick(result.reshape(shape))


def _agreement(sample: Sample, values: Tensor) -> Tensor:
    """Mark the elements in which the backend gave a rival's values, or nearly so if inexact."""
    actual, count = sample.actual, sample.wrong_count
    if not sample.dtype.is_float:
        return values == actual
    is_zero = (values == 0) & (actual == 0)
    agrees = same_number(values, actual)
    if sample.difference.bound.above is not None:
        distance = np.abs(values - actual)
        error = np.abs(sample.expected - actual)
        # A rival explains a wrong element only if it is much nearer than the right value.
        if not distance[0] > error[0] / 4:
            allowed = np.fmax(_ULPS_OF_A_RIVAL * ulp(sample.dtype, values), sample.allowed)
            near = distance <= np.maximum(allowed, sample.dtype.normal_min)
            near[:count] &= ~(distance > error / 4)[:count]
            agrees |= near
    # Where only the sign of a zero is wrong, the rival must have that sign.
    agrees[:count] &= ~(
        is_zero & (sample.expected == 0) & (np.signbit(values) != np.signbit(actual))
    )[:count]
    return agrees
