"""What marks a tensor's wrong elements out from its right ones, and the words that say so.

A mark is a property that every wrong element of the sample has, and that most right ones lack.
The marks here are properties of values. `places.py` finds where in the tensor the elements lie.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tosa_harness.causes.places import HARDLY_CHANCE, place_of_wrong
from tosa_harness.causes.sample import OperandValues, Sample, number_text
from tosa_harness.judge.footprint import reduced_axis
from tosa_harness.tosa.types import DType, Tensor

_CHANCE = 0.05
"""A mark is significant if wrong elements drawn at random would share it less often than this."""
_FEW_RIGHT = 0.6
"""A property is no mark if a larger share of the right elements have it too."""


@dataclass(frozen=True)
class Mark:
    """A property of all the wrong elements."""

    text: str
    """Completes the words "wrong only where"."""
    share_of_right: float
    """The share of the right elements that have it too."""
    chance: float
    """How likely it is that as many elements, drawn at random, would all have it."""
    kind: str = ""
    """For a NaN, an infinity or a subnormal, the part of a cause's name after the slash."""

    @property
    def is_significant(self) -> bool:
        return self.chance < _CHANCE


def _mark(text: str, has_it: Tensor, wrong_count: int, kind: str = "") -> Iterator[Mark]:
    """Yield the mark for a property, if it is one. `has_it` has the wrong elements first."""
    if not has_it[0] or not has_it[:wrong_count].all():
        return
    total = int(np.count_nonzero(has_it))
    share = (total - wrong_count) / max(len(has_it) - wrong_count, 1)
    if share <= _FEW_RIGHT:
        yield Mark(text, share, (total / len(has_it)) ** wrong_count, kind)


def _is_subnormal(values: Tensor, dtype: DType) -> Tensor:
    return (np.abs(values) < dtype.normal_min) & (values != 0)


def special_marks(sample: Sample) -> Iterator[Mark]:
    """Yield the marks that are a NaN, an infinity or a subnormal in any of the float operands."""
    operands = [operand for operand in sample.operands if operand.dtype.is_float]
    if not operands:  # the op only moves elements, or we cannot tell which it reads
        if sample.dtype.is_float:
            operands = [_results(sample)]
        else:
            return
    count = operands[0].wrong_count
    for kind, what, test in (
        ("nan-input", "NaN", lambda one: np.isnan(one.values)),
        ("infinite-input", "infinite", lambda one: np.isinf(one.values)),
        ("subnormal", "subnormal", lambda one: _is_subnormal(one.values, one.dtype)),
    ):
        marked = [operand.any(test(operand)) for operand in operands]
        alone = (o for o, marks in zip(operands, marked, strict=True) if marks[:count].all())
        subject = _subject(found) if (found := next(alone, None)) else "an operand"
        yield from _mark(f"{subject} is {what}", np.logical_or.reduce(marked), count, kind)
    if sample.dtype.is_float:
        tiny = _is_subnormal(sample.expected, sample.dtype)
        yield from _mark("the right result is subnormal", tiny, sample.wrong_count, "subnormal")


def _results(sample: Sample) -> OperandValues:
    return OperandValues(
        "the right result", sample.dtype, sample.expected, None, sample.wrong_count
    )


def _subject(operand: OperandValues) -> str:
    return operand.name if operand.owners is None else f"an element of {operand.name} that it reads"


def _properties(values: Tensor, dtype: DType) -> Iterator[tuple[str, Tensor]]:
    """Yield properties of numbers, the narrower first, each with a mark for those that have it."""
    if dtype == "bool":
        yield from (("true", values != 0), ("false", values == 0))
        return
    if dtype.is_float:
        nan = np.isnan(values)
        yield "a NaN with its sign bit set", nan & np.signbit(values)
        yield "-inf", values == -np.inf
        yield "inf", values == np.inf
        yield "-0", (values == 0) & np.signbit(values)
        yield "a negative subnormal", _is_subnormal(values, dtype) & (values < 0)
        yield "halfway between two integers", values % 1 == 0.5
    yield "zero", values == 0
    yield f"the lowest {dtype}", values == dtype.min
    yield f"the highest {dtype}", values == dtype.max
    yield f"at a limit of {dtype}", (values == dtype.min) | (values == dtype.max)
    yield "negative", values < 0
    yield "positive", values > 0


def _value_marks(sample: Sample) -> Iterator[Mark]:
    operands, count = sample.operands, sample.wrong_count
    for operand in (*operands, _results(sample)):
        for what, marks in _properties(operand.values, operand.dtype):
            text = f"{_subject(operand)} is {what}"
            yield from _mark(text, operand.any(marks), operand.wrong_count)
    if sample.is_elementwise and len(operands) == 2 and operands[0].dtype == operands[1].dtype:
        first, second = (operand.values for operand in operands)
        yield from _mark("the operands are equal", first == second, count)
        yield from _mark("the operands differ in sign", (first < 0) != (second < 0), count)
    elif sample.call and operands and not sample.is_elementwise:
        yield from _window_marks(sample, operands[0])


def _window_marks(sample: Sample, operand: OperandValues) -> Iterator[Mark]:
    """Yield the marks of an op that reads a row or a window for each element."""
    wrong, right = sample.footprints
    assert sample.call is not None
    cut_off = np.array([parts[0].is_cut_off for parts in wrong + right])
    yield from _mark("the window reaches into the padding", cut_off, len(wrong))
    every = f"all that it reads of {operand.name} is"
    yield from _mark(f"{every} negative", ~operand.any(operand.values >= 0), len(wrong))
    if reduced_axis(sample.call) is not None and operand.dtype != "bool":
        rows = operand.values.reshape(operand.count, -1)
        tied = (rows == rows.max(1, keepdims=True)).sum(1) > 1
        yield from _mark("the largest value occurs more than once", tied, len(wrong))


def _range_marks(sample: Sample) -> Iterator[Mark]:
    """Yield the ranges of values, or of magnitudes, that hold the wrong elements."""
    count = sample.wrong_count
    for operand in (*(sample.operands if sample.is_elementwise else ()), _results(sample)):
        if operand.dtype == "bool":
            continue
        for name, values in (
            (operand.name, operand.values),
            (f"the magnitude of {operand.name}", np.abs(operand.values)),
        ):
            low, high = values[:count].min(), values[:count].max()
            is_inside = (low <= values) & (values <= high)
            # The range is fitted to the wrong elements: any one of them can start it, and only
            # the others are evidence. All count if it reaches either end of the values.
            share = float(is_inside.mean())
            is_at_an_end = count > 1 and not ((values < low).any() and (values > high).any())
            chance = 2 * share**count if is_at_an_end else count * share ** (count - 1)
            for mark in _mark("", is_inside, count) if chance < HARDLY_CHANCE else ():
                ends = dict.fromkeys(number_text(end, operand.dtype) for end in (low, high))
                text = f"{name} is {'from ' if low < high else ''}{' to '.join(ends)}"
                yield Mark(text, mark.share_of_right, chance)


def where_wrong(sample: Sample, special: Mark | None) -> str:
    """Say how many elements are wrong, and what marks them out. `special` is a mark to include."""
    wrong = sample.difference.wrong
    count = int(np.count_nonzero(wrong))
    if count == wrong.size:
        return "its one element is wrong" if count == 1 else f"all {count} elements are wrong"
    marks = _best_marks(sample, special)
    # Data often repeats along an axis, or is sorted, so a fault that depends on values alone can
    # keep to a place. A place is therefore named only if no mark explains the same elements.
    is_explained = any(mark.is_significant and not mark.share_of_right for mark in marks)
    place = "" if is_explained else place_of_wrong(sample)
    parts = [f"where {' and '.join(mark.text for mark in marks)}"] if marks else []
    where = ", and ".join(filter(None, [*parts, place]))
    text = f"{count} of {wrong.size} elements {'is' if count == 1 else 'are'} wrong"
    return f"{text}, only {where}" if where else text


def _best_marks(sample: Sample, special: Mark | None) -> list[Mark]:
    """Choose the marks for the sentence: `special`, and those that fewest right elements have."""
    marks = sorted(_value_marks(sample), key=lambda mark: mark.share_of_right)
    # Many properties are tried, and a single wrong element is bound to have some rare one.
    has_several = sample.wrong_count > 1
    marks = [m for m in marks if (m.is_significant and has_several) or not m.share_of_right][:1]
    if special and not (marks and marks[0].share_of_right < special.share_of_right):
        marks = [special]
    elif special and not re.search("NaN|inf|subnormal", marks[0].text):  # or else it says no more
        marks.insert(0, special)
    if marks and not sample.is_elementwise:
        return marks  # its only ranges are those of the result, which say less than the inputs do
    # A range is worth adding only if it leaves out nearly all the right elements, and more of them
    # than the marks so far do.
    to_beat = min([_CHANCE, *(mark.share_of_right for mark in marks)])
    ranges = [mark for mark in _range_marks(sample) if mark.share_of_right < to_beat]
    if not ranges:
        return marks
    # Beside a range, a mark that many right elements have, such as a sign, adds nothing.
    marks = [mark for mark in marks if mark is special or mark.share_of_right < _CHANCE]
    return [*marks, min(ranges, key=lambda mark: mark.share_of_right)]
