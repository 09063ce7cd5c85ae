"""The CPU time and the memory that one evaluation of a user's template may take.

The templates are jinja2, in test files and in BUILD.yaml. `sandbox.py` runs them, and reports here
each value that a template makes and each turn of its loops, and that is when the clock is read. No
signal or process-wide resource limit is involved, so templates can run on any thread, beside a
driver's threads, and under a debugger or pytest-timeout.

Most operations give a result about as large as their operands, and are counted afterwards. The few
that could exhaust memory in a single call, such as `[0] * 10**10`, are estimated beforehand.
"""

import re
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

MAX_SECONDS = 3.0
MAX_SIZE = 5_000_000
"""The total size of all the values that one evaluation makes, as `size_of` measures it."""
MAX_BITS = 4096
"""Arithmetic on larger integers is slow, and cannot be interrupted."""

_SIZE_OF_EMPTY = 10
"""An empty list or mapping takes about as much memory as this many items."""
_DICT_VIEWS = map(type, ({0: 0}.keys(), {0: 0}.values(), {0: 0}.items()))
_COLLECTIONS: tuple[type[Any], ...] = (list, tuple, set, range, *_DICT_VIEWS)


class OverLimit(Exception):
    """A template needs more time or memory than it is allowed."""


class _Budget(threading.local):
    deadline = float("inf")
    size_left = MAX_SIZE


_budget = _Budget()


def restart() -> None:
    """Give this thread's next evaluation the whole budget."""
    _budget.deadline, _budget.size_left = time.thread_time() + MAX_SECONDS, MAX_SIZE


def count(value: Any) -> Any:
    """Take a new value's size from the budget, check the clock, and return the value."""
    size = size_of(value)
    _require_room(size)
    _budget.size_left -= size
    if time.thread_time() > _budget.deadline:
        raise OverLimit(f"it is over the limit of {MAX_SECONDS:g} seconds of CPU time")
    return value


def check_growth(operation: str, *operands: Any) -> None:
    """Refuse an operator, filter or method, given by name, whose result would not fit."""
    if estimate := _ESTIMATES.get(operation):
        _require_room(estimate(*operands))


def size_of(value: Any) -> int:
    """Count the items and characters in a value, stopping once they cannot fit.

    A list that occurs twice counts twice, as printing or comparing the value would visit it twice.
    """
    size, room = 0, _budget.size_left
    waiting: list[Any] = [(value,)]
    while waiting and size <= room:
        for item in waiting.pop():
            if isinstance(item, (str, bytes)):
                size += len(item)
            elif isinstance(item, int):
                if item.bit_length() > 64:  # a smaller one is just an item of its list
                    size += _size_of_number(item.bit_length())
            elif isinstance(item, dict):
                size += _SIZE_OF_EMPTY + len(item)
                waiting += (item, item.values())
            elif isinstance(item, _COLLECTIONS):
                size += _SIZE_OF_EMPTY + len(item)
                waiting.append(item)
    return size


def _require_room(size: float) -> None:
    if size > _budget.size_left:
        raise OverLimit(f"its values are over the limit of {MAX_SIZE:,} items and characters")


def _size_of_number(bits: int) -> int:
    if bits > MAX_BITS:
        raise OverLimit(f"a number is over the limit of {MAX_BITS} bits")
    return bits // 64


def _largest(*arguments: Any) -> int:
    """Return the largest argument, taking an integer's magnitude and any other value's size."""
    return max((abs(one) if isinstance(one, int) else size_of(one) for one in arguments), default=0)


def _repeated(left: Any, right: Any) -> float:
    """Estimate `left * right`, which is large only where it repeats a text or a list."""
    items, times = (right, left) if isinstance(left, int) else (left, right)
    if not isinstance(items, str | bytes | list | tuple) or not isinstance(times, int):
        return 0
    return (size_of(items) - size_of(items[:0])) * times


def _power(base: Any, exponent: Any) -> float:
    return _size_of_number(base.bit_length() * exponent) if isinstance(base, int) else 0


def _padded(_subject: Any, *arguments: Any) -> float:
    """Estimate an operation that pads its subject to a width given among the arguments."""
    return _largest(*arguments)


def _expanded_throughout(subject: Any, *arguments: Any) -> float:
    """Estimate an operation that may insert an argument at each item of its subject."""
    return size_of(subject) * _largest(*arguments)


def _formatted(form: Any, *arguments: Any) -> float:
    """Estimate `%` and `format`: each field may take its stated width and all the arguments."""
    if not isinstance(form, str):
        return 0
    # Each field gives what may hold a width: the `-8.3` of `%-8.3f`, or the `>8` of `{x:>8}`. A `*`
    # or a nested `{` there takes the width from an argument.
    fields = re.findall(r"%(?:\(\w*\))?([-+ #.*\d]*)|\{[^{}:]*(?::([^{}]*\{?))?", form)
    if any("*" in percent_style or "{" in brace_style for percent_style, brace_style in fields):
        raise OverLimit("a computed width has no limit: write it in the format")
    widths = sum(float(n) for field in fields for n in re.findall(r"\d+", "".join(field)))
    return widths + len(fields) * size_of(arguments)


_ESTIMATES: Mapping[str, Callable[..., float]] = {
    "*": _repeated,
    "**": _power,
    # Rounding raises ten to the number of digits, which takes under 4 bits for each digit.
    "round": lambda _number, digits=0, *_: _size_of_number(4 * _largest(digits)),
    # A sum of lists copies each partial sum.
    "sum": lambda items, *more: size_of(items) ** 2 if {list, tuple} & {*map(type, more)} else 0,
    "slice": lambda items, *more: _SIZE_OF_EMPTY * _largest(*more),
    **dict.fromkeys(["%", "format", "format_map"], _formatted),
    **dict.fromkeys(["batch", "center", "ljust", "rjust", "to_bytes", "zfill"], _padded),
    **dict.fromkeys(
        ["expandtabs", "indent", "join", "replace", "tojson", "translate"], _expanded_throughout
    ),
}
"""By operation, an upper estimate of the size that it makes from its operands."""
