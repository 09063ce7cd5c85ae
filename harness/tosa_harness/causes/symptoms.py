"""How the wrong elements of a sample differ from the right values, whatever the op.

Each function here looks for one pattern that all the wrong elements follow. `values.py` puts them
in order, among the rival semantics.
"""

from dataclasses import dataclass

import numpy as np

from tosa_harness.causes.places import is_tail
from tosa_harness.causes.sample import Sample, index_in
from tosa_harness.judge.footprint import terms_of
from tosa_harness.tosa.bounds import same_number, ulp
from tosa_harness.tosa.precision import Ordering
from tosa_harness.tosa.types import Tensor, round_to, unsigned

UNEXPLAINED = "wrong-values"
"""The kind of a cause for which no explanation has enough evidence."""
_SOME = 0.2
"""The share of the wrong elements that must show something for it to be worth a mention."""
_MOST = 0.75
_LOOKED_UP = 8
"""For how many wrong elements the operands are searched, to find where their values came from."""
_SLIGHT = 0.02
"""The largest relative error that counts as imprecision, unless that is under `_SLIGHT_ULPS`."""
_SLIGHT_ULPS = 4
_DISTINCT_FOR_A_PATTERN = 4
"""A constant, a scale or an offset names a cause only if this many different values show it."""
_TELLING_BITS = 8
"""How many low bits must be right in all the wrong integers for that to be worth a mention."""
_TELLING_ZERO_BITS = 4
"""The same for low bits that are 0 in all of them, and not in the right values."""


@dataclass(frozen=True)
class Pattern:
    """Something that all the wrong elements do."""

    kind: str
    """The part of the cause's name after the slash."""
    text: str
    """A clause about the wrong elements, which it calls "they"."""


def _wrong(sample: Sample) -> tuple[Tensor, Tensor]:
    """Return the actual and the expected values of the wrong elements."""
    return sample.actual[: sample.wrong_count], sample.expected[: sample.wrong_count]


def special_result(sample: Sample) -> Pattern | None:
    """Find that the wrong elements gain or lose a NaN or an infinity, or a zero's sign."""
    actual, expected = _wrong(sample)
    if not sample.dtype.is_float:
        return None
    if np.isnan(actual).all():
        return Pattern("gives-nan", "they are NaN")
    if np.isnan(expected).all():
        return Pattern("loses-nan", "they should be NaN")
    if not actual.any() and not expected.any():
        return Pattern("sign-of-zero", "they are zeros of the wrong sign")
    overflows = np.isinf(actual) & np.isfinite(expected)
    if overflows.all():
        return Pattern("gives-infinity", "they are infinite")
    unrounded = sample.pick(sample.difference.bound.expected)[: sample.wrong_count]
    if np.isinf(unrounded).all() and np.isfinite(actual).all() and actual.any():
        return Pattern("loses-infinity", "they should be infinite")
    return None


def mixture(sample: Sample) -> Pattern:
    """Describe wrong elements that follow no one pattern."""
    actual, expected = _wrong(sample)
    kinds = {
        "are NaN": np.isnan(actual),
        "are infinite": np.isinf(actual),
        "are zero": actual == 0,
        "should be NaN": np.isnan(expected),
    }
    shares = [
        f"{marks.mean():.0%} {what}" for what, marks in kinds.items() if marks.mean() >= _SOME
    ]
    errors = np.abs(actual - expected)
    if len(errors := errors[np.isfinite(errors) & (errors > 0)]) > 1:
        ends = dict.fromkeys(f"{end:.3g}" for end in (errors.min(), errors.max()))
        shares.append(f"the errors are {'from ' * (len(ends) > 1)}{' to '.join(ends)}")
    is_overflow = sample.is_elementwise and (np.isinf(actual) & np.isfinite(expected)).mean() >= 0.5
    return Pattern("gives-infinity" if is_overflow else UNEXPLAINED, ", ".join(shares))


def one_value(sample: Sample) -> Pattern | None:
    """Find that the wrong elements all hold one value, as if unwritten, or stopped at a limit."""
    actual, expected = _wrong(sample)
    value = actual[0]
    if sample.dtype == "bool":
        stored = unsigned(sample.pick(sample.difference.actual))[: sample.wrong_count]
        if stored.min() > 1:
            return Pattern("not-0-or-1", f"they hold the byte {stored[0]:#04x}, not 0 or 1")
        is_unwritten = not actual.any() and is_tail(sample)
        return Pattern("gives-zero", "they are false") if is_unwritten else None
    if not (actual == value).all():
        return None
    is_from_many = sample.call is not None and not (
        sample.is_elementwise or sample.call.op.only_moves
    )
    # Any large error can saturate, and any one or two wrong elements can be equal by chance.
    is_telling = _is_varied(expected) or _is_foreign(sample, value)
    is_telling &= value not in sample.dtype.limits()
    kind = "gives-zero" if not value else "stuck-value" if is_telling else UNEXPLAINED
    text = sample.text(value)
    for limit, side in ((np.maximum, "below"), (np.minimum, "above")):
        limited = limit(sample.expected, value)
        is_limit = (limited[: len(actual)] == value).all() and same_number(
            limited, sample.expected
        )[len(actual) :].all()
        if is_limit and (_is_varied(expected) or np.isinf(expected).all()):
            start = ", as if that were the start value or the padding" if is_from_many else ""
            return Pattern(kind, f"they are {text}, and no result goes {side} it{start}")
    if is_from_many and _is_foreign(sample, value):
        text += ", which is none of the inputs, as if that were the start value"
    return Pattern(kind, f"they are {'all ' * (len(actual) > 1)}{text}{_source_of_right(sample)}")


def _source_of_right(sample: Sample) -> str:
    """For an op that copies from several operands, name the one that the wrong elements miss."""
    call = sample.call
    if call is None or not call.op.only_moves or sample.is_elementwise or call.op.has_list:
        return ""
    pairs = zip(call.op.operands, call.operand_types, call.operands, strict=True)
    holders = {
        operand.name: np.isin(_wrong(sample)[1], tensor.astype(np.float64)).mean()
        for operand, declared, tensor in pairs
        if declared.dtype == sample.dtype
    }
    names = [name for name, share in holders.items() if share == 1]
    return f", and should be copies of {names[0]}" if len(holders) > 1 and len(names) == 1 else ""


def _is_foreign(sample: Sample, value: float) -> bool:
    """Say whether an op that can only give one of its inputs has given a value that none is."""
    call = sample.call
    if call is None or not isinstance(call.op.precision.rule, Ordering) or call.op.is_discontinuous:
        return False
    if any(attribute.kind == "element" for attribute in call.op.attributes.values()):
        return False  # such an attribute is a limit, and may be the result
    element = round_to(sample.dtype, np.array(value))
    return not any((tensor == element).any() for tensor in call.operands)


def _is_varied(values: Tensor) -> bool:
    return len(set(values.tolist())) >= _DISTINCT_FOR_A_PATTERN


def near_miss(sample: Sample) -> Pattern | None:
    """Find that the wrong elements are close to the right values."""
    actual, expected = _wrong(sample)
    if sample.dtype.is_float:  # the largest finite value is next to an overflow
        is_at_limit = np.isinf(expected) & (np.abs(actual) == sample.dtype.max)
        expected = np.where(is_at_limit, np.nextafter(actual, expected), expected)
    errors = actual - expected
    if sample.dtype.kind == "integer":
        if np.abs(errors).max() > 1:
            return None
        return Pattern("off-by-one", f"they are 1 {_direction(errors, expected)}")
    if not sample.dtype.is_float:
        return None
    # A value that is scaled up may overflow, and one that is computed in a narrower type vanish.
    finite = np.isfinite(errors)
    if not finite.any() or np.isnan(actual).any() or np.isnan(expected).any():
        return None
    errors, expected = errors[finite], expected[finite]
    steps = ulp(sample.dtype, expected)
    allowed = sample.allowed[: len(finite)][finite]
    # Near a zero of the function only an absolute error is slight, and the rule says which.
    absolute = np.fmin(_SLIGHT_ULPS * allowed, _SLIGHT * np.abs(expected).max())
    slight = np.maximum(_SLIGHT * np.abs(expected), np.fmax(_SLIGHT_ULPS * steps, absolute))
    if np.count_nonzero(np.abs(errors) <= slight) < len(finite) * _MOST:
        return None
    relative = np.median(np.abs(errors / expected))
    size = f"by about {relative:.2g} of their value ({np.median(np.abs(errors) / steps):.3g} ULP)"
    return Pattern("imprecise", f"they are {_direction(errors, expected)}, {size}")


def _direction(errors: Tensor, expected: Tensor) -> str:
    for text, signs in (
        ("too high", errors),
        ("too low", -errors),
        ("too far from zero", errors * expected),
        ("too near to zero", -errors * expected),
    ):
        if (signs > 0).all():
            return text
    return "off, either way"


def simple_relation(sample: Sample) -> Pattern | None:
    """Find that the wrong elements are the right values negated, scaled or shifted."""
    actual, expected = _wrong(sample)
    if sample.dtype == "bool":
        is_one_way = actual.min() == actual.max()
        return Pattern(UNEXPLAINED, f"they are {sample.text(actual[0])}") if is_one_way else None
    if same_number(actual, -expected).all():
        return Pattern(
            "wrong-sign" if _is_varied(actual) else UNEXPLAINED, "they have the wrong sign"
        )
    usable = np.isfinite(actual - expected) & (expected != 0)
    actual, expected = actual[usable], expected[usable]
    if not _is_varied(expected) or not _is_varied(actual):
        return None
    errors, slack = actual - expected, np.zeros(len(actual))
    if sample.dtype.is_float:
        slack = 2 * ulp(sample.dtype, actual) + sample.allowed[: len(usable)][usable]
    # The element whose rounding matters least gives the best estimate.
    offset = errors[np.argmin(slack)]
    if (np.abs(errors - offset) <= 2 * slack).all() and abs(offset) > 4 * slack.min():
        amount = f"{abs(offset):.4g}" if sample.dtype.is_float else int(abs(offset))
        word = "plus" if offset > 0 else "minus"
        return Pattern("offset", f"they are the right values {word} {amount}")
    best = np.argmin((slack + 1e-300) / np.abs(expected))
    scale = actual[best] / expected[best]
    slack += not sample.dtype.is_float
    is_measurable = scale and abs(errors[best]) > 4 * slack[best]
    if is_measurable and (np.abs(actual - scale * expected) <= 2 * slack).all():
        return Pattern("scaled", f"they are the right values times {scale:.6g}")
    if sample.dtype.is_float:
        return None
    actual, expected = actual.astype(np.int64), expected.astype(np.int64)
    if (right_bits := _low_zero_bits(actual ^ expected)) >= _TELLING_BITS:
        return Pattern(UNEXPLAINED, f"their low {right_bits} bits are right")
    if (zero_bits := _low_zero_bits(actual)) >= _low_zero_bits(expected) + _TELLING_ZERO_BITS:
        return Pattern(UNEXPLAINED, f"their low {zero_bits} bits are all 0, unlike the right ones'")
    return None


def _low_zero_bits(values: Tensor) -> int:
    """Count the lowest bits that are 0 in all of these integers."""
    united = int(np.bitwise_or.reduce(values))
    return (united & -united).bit_length() - 1


def error_by_channel(sample: Sample) -> Pattern | None:
    """Find that, in an op that adds a bias, all the elements of a channel have the same error."""
    wrong = sample.difference.wrong
    if not sample.call or "bias" not in sample.call.arguments or wrong.size < 4 * wrong.shape[-1]:
        return None
    channels, errors = sample.indices % wrong.shape[-1], sample.actual - sample.expected
    _, first, groups = np.unique(channels, return_index=True, return_inverse=True)
    slack = sample.allowed + sample.allowed[first][groups]
    spread = np.abs(errors - errors[first][groups])
    is_clear = np.median(spread) <= np.median(np.abs(errors[: sample.wrong_count])) * _SOME
    if len(first) * 2 <= len(errors) and (spread <= slack).all() and is_clear:
        return Pattern("wrong-bias", "the error is constant within a channel, as from a wrong bias")
    return None


def misread(sample: Sample) -> Pattern | None:
    """Find that an op that copies elements has copied the wrong ones, and give examples.

    An example needs values that occur only once in the operands.
    """
    call, shape = sample.call, sample.difference.actual.shape
    if call is None or sample.is_elementwise or sample.dtype == "bool" or terms_of(call):
        return None
    if call.op.precision.magnitude or call.op.is_discontinuous:
        return None  # a product or a position may equal an input without being a copy of it
    if (
        not call.op.only_moves
        and not np.isin(_wrong(sample)[0], call.operands[0].astype(np.float64)).all()
    ):
        return None  # some results were computed, so others may equal an input by chance
    sources = [
        (call.op.operand_at(at).name + f" number {at}" * call.op.has_list, call.operands[at])
        for at, declared in enumerate(call.operand_types)
        if declared.dtype == sample.dtype and not call.op.operand_at(at).constant
    ]

    def origin(value: float) -> str:
        element = round_to(sample.dtype, np.array(value))
        places = [
            f"{name}{list(index_in(tensor.shape, flat))}"
            for name, tensor in sources
            for flat in np.flatnonzero(unsigned(tensor) == unsigned(element))[:2].tolist()
        ]
        return places[0] if len(places) == 1 else ""

    examples = []
    for at in range(0, sample.wrong_count, -(-sample.wrong_count // _LOOKED_UP)):
        if (right := origin(sample.expected[at])) and (read := origin(sample.actual[at])):
            index = list(index_in(shape, int(sample.indices[at])))
            examples.append(f"{index} holds {read}, not {right}")
            if len(examples) == 2:
                break
    text = f"the wrong elements are read: {', and '.join(examples)}"
    if not call.op.only_moves and not isinstance(call.op.precision.rule, Ordering):
        # Results that could have been computed, and are all copies, say a lot by themselves.
        return Pattern("wrong-index", text if examples else "they are copies of other inputs")
    return Pattern(UNEXPLAINED, text) if examples else None


def misplaced(sample: Sample) -> Pattern | None:
    """Find that the wrong elements hold values that belong elsewhere in the tensor."""
    actual, _ = _wrong(sample)
    right = sample.difference.bound.expected
    # Where values repeat a lot, as narrow integers do, any value is found elsewhere by chance.
    if not _is_varied(actual) or len(set(sample.expected.tolist())) < len(sample.expected) * _MOST:
        return None
    if np.isin(actual[~np.isnan(actual)], sample.numbers(right)).all():
        return Pattern(UNEXPLAINED, "they hold right values from other positions")
    return None
