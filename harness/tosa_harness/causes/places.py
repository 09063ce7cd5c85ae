"""Where in a tensor its wrong elements lie: in a tail, or at some indices along an axis.

Any few elements lie somewhere, so each place is weighed against the chance that elements drawn at
random would keep to it. `marks.py` puts the place into the sentence of a cause.
"""

from math import comb

import numpy as np

from tosa_harness.causes.sample import Sample
from tosa_harness.judge.footprint import terms_of

HARDLY_CHANCE = 0.01
"""A pattern that was fitted to the wrong elements is named only if it is less likely than this."""
_CHANCE_OF_AN_END = 0.05
"""The same limit for the start or the end of the tensor, which are suspects before any fitting."""
_MOST_OF_A_TAIL = 0.75
"""A tail is wrong if this share of it is, as some of its elements may be right by chance."""
_LEAST_VECTOR = 4
_LISTED_INDICES = 4


def _remainder(length: int, tail: int) -> str:
    """Say which sizes of vector or workgroup would leave a tail over, if any would."""
    sizes = [size for size in (2**power for power in range(1, 17)) if length % size == tail]
    ends = " to ".join(map(str, dict.fromkeys(sizes[:1] + sizes[-1:])))
    return f" (a tail, after whole groups of {ends})" if sizes else ""


def is_tail(sample: Sample) -> bool:
    """Say whether the wrong elements are just those after the last whole vector or workgroup."""
    size, first = sample.difference.wrong.size, int(sample.indices[0])
    is_all_wrong = np.count_nonzero(sample.difference.wrong) == size - first
    return bool(is_all_wrong and first >= _LEAST_VECTOR and first % _LEAST_VECTOR == 0)


def place_of_wrong(sample: Sample) -> str:
    """Complete the words "wrong only", or return "" if the wrong elements keep to no place."""
    wrong = sample.difference.wrong
    first, size = int(sample.indices[0]), wrong.size
    count, draws = int(np.count_nonzero(wrong)), _independent_draws(sample)
    # Whole slices of the first axis are better described by that axis, below.
    starts_a_row = wrong.ndim > 1 and first % (size // len(wrong)) == 0 and count > 1
    # An early start counts only at a power of two, where a first vector or workgroup would end.
    is_late = first >= size / 4 or (first >= _LEAST_VECTOR and first.bit_count() == 1)
    fills_the_end = is_late and not starts_a_row and count >= (size - first) * _MOST_OF_A_TAIL
    if fills_the_end and (1 - first / size) ** draws < _CHANCE_OF_AN_END:
        if first < size / 2:
            return f"after the first {first} of them"
        return f"in the last {size - first} of them{_remainder(size, size - first)}"
    if count == 1:
        return "in the first element" if first == 0 and 1 / size < HARDLY_CHANCE else ""
    found = [text for axis in range(wrong.ndim) if (text := _along_axis(sample, axis, draws))]
    return f"in {' and '.join(found)}" if found else ""


def _independent_draws(sample: Sample) -> int:
    """Count the wrong elements that are separate evidence for a place.

    If an operand's values occur in wrong elements and in no right one, they may be what sets the
    fault off. Each value then counts once, however often the data repeats or broadcasts it.
    """
    draws, count = int(np.count_nonzero(sample.difference.wrong)), sample.wrong_count
    if not sample.is_elementwise:
        return draws
    # By their bits, which tell -0 from 0 and make equal NaNs equal.
    columns = [operand.values.view(np.int64).tolist() for operand in sample.operands]
    for values in (*columns, list(zip(*columns, strict=True))):
        if (distinct := set(values[:count])).isdisjoint(values[count:]):
            draws = min(draws, len(distinct))
    return draws


def _along_axis(sample: Sample, axis: int, draws: int) -> str:
    """Name the indices along one axis to which the wrong elements keep, if hardly by chance."""
    wrong = sample.difference.wrong
    length = wrong.shape[axis]
    terms = terms_of(sample.call) if sample.call else None
    if terms and terms.has_weights and axis < wrong.ndim - 1:
        # Output channels read the same inputs, so one input value can spoil them all at once.
        draws = int(np.count_nonzero(wrong.any(-1)))
    others = tuple(other for other in range(wrong.ndim) if other != axis)
    at = np.flatnonzero(wrong.any(others)).tolist()
    if len(at) == length:
        return ""
    is_one_run, note = at[-1] - at[0] + 1 == len(at), ""
    step = int(np.gcd.reduce(np.diff(at))) if len(at) > _LISTED_INDICES else 1
    # `share` is the part of the axis that the words cover, and `choices` the number of patterns of
    # that form, any of which would have been named.
    share, choices = len(at) / length, length
    if is_one_run and at[-1] == length - 1:
        which, note = f"the last {len(at)}", _remainder(length, len(at))
    elif is_one_run and at[0] == 0:
        which = f"the first {len(at)}"
    elif step > 1:
        which, share = f"the indices that are {at[0] % step} modulo {step}", 1 / step
    elif len(at) <= _LISTED_INDICES and wrong.ndim > 1:
        which, choices = f"the indices {at}", comb(length, len(at))
    else:
        return ""
    is_telling = choices * share**draws < HARDLY_CHANCE
    return f"{which} of {length} along axis {axis}{note}" if is_telling else ""
