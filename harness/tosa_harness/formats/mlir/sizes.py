"""Choosing sizes for the dynamic dimensions of a function's arguments, so that it can be run.

A size of 1 hides faults, since it broadcasts and makes strides irrelevant, so it is the last
resort. Other sizes may not suit the graph: a slice needs room, and a window must fit its strides.
The search starts from small sizes, and reads the function. Where an operation does not fit, it
changes some sizes, and keeps the first change with which more of the function can be read.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

from tosa_harness.case import Trial
from tosa_harness.formats.limits import sized
from tosa_harness.formats.mlir.module import Function
from tosa_harness.formats.mlir.reader import Misfit, Parsed, read_function
from tosa_harness.formats.mlir.scanner import Unreadable
from tosa_harness.formats.mlir.values import Declared, declared
from tosa_harness.tosa.types import TensorType
from tosa_harness.tosa.versions import Version

_USUAL_SIZES = (*range(2, 66), 96, 97, 127, 128, 129, 224, 225, 256, 257, 299, 384, 512, 1024)
"""Every small size, and then those of images and sequences."""
_USUAL_RANKS = (2, 3, 4, 1, 5, 6, 0)
"""The ranks that are tried for arguments of unknown rank, in order."""
_MOST_OPERATIONS = 60_000
"""The search ends when it has read this many operations in all, which takes a few seconds."""
_OPERATIONS_PER_TRY = 20
"""What one more reading costs apart from its operations."""

_settled: WeakKeyDictionary[Function, dict[object, dict[str, TensorType] | Unreadable]]
_settled = WeakKeyDictionary()
"""The outcome of each search, since a case is read once to list it and again to run it."""


class _Dimension(NamedTuple):
    """A dimension whose size is to be chosen."""

    argument: str
    axis: int


_Sizes = Mapping[_Dimension, int]


def read_with_sizes(function: Function, given: Mapping[str, TensorType], version: Version) -> Trial:
    """Read a function whose arguments in `given` have those types, choosing the others' sizes."""
    parsed = Parsed(version)
    search = _Search(function, _arguments(function, parsed), given, parsed)
    outcomes, key = _settled.setdefault(function, {}), (version, *given.items())
    if key not in outcomes:
        outcomes[key] = search.argument_types()
    if isinstance(outcome := outcomes[key], Unreadable):
        raise Unreadable(outcome.at, str(outcome))
    return read_function(function, outcome, parsed)


def _arguments(function: Function, parsed: Parsed) -> dict[str, Declared]:
    """Return the arguments that become inputs. One that cannot is dropped, if nothing reads it."""
    operations = (inner for op in parsed.body(function).operations for inner in op.walk())
    read, arguments = {value for op in operations for value in op.operands}, {}
    for port, value in zip(function.arguments, function.values, strict=True):
        try:
            stated = declared(function.module, port.type)
            if stated.dtype == "shape":
                raise ValueError(f"{port.name} is {port.type}, which cannot be an input of a graph")
            arguments[port.name] = stated
        except ValueError:
            if value in read:
                raise
    return arguments


def _progress(misfit: Misfit) -> tuple[int, float]:
    return misfit.operations_read, -misfit.clash.wrong_sizes


@dataclass
class _Search:
    """The search for one function's sizes."""

    function: Function
    stated: Mapping[str, Declared]
    given: Mapping[str, TensorType]
    parsed: Parsed
    operations_read: int = 0

    def argument_types(self) -> dict[str, TensorType] | Unreadable:
        """Return types that suit the function, or else the error to report."""
        generated = {n: one for n, one in self.stated.items() if n not in self.given}
        if not (open_names := [name for name, one in generated.items() if not one.static]):
            return self._types({})
        has_unranked = any(one.shape is None for one in generated.values())
        starts = [self._first_sizes(rank) for rank in _USUAL_RANKS[: None if has_unranked else 1]]
        attempts = []
        for sizes in starts:
            if (misfit := self._misfit(sizes)) is None:
                return self._types(sizes)
            attempts.append((sizes, misfit))
        furthest = []
        for sizes, misfit in sorted(attempts, key=lambda pair: _progress(pair[1]), reverse=True):
            if not isinstance(found := self._improved(sizes, misfit), Misfit):
                return self._types(self._nearer_to(sizes, found))
            furthest.append(found)
        misfit = max(furthest, key=_progress)
        advice = f"no sizes were found that suit the graph: give --input={open_names[0]}=FILE.npy"
        return Unreadable(misfit.at, f"{misfit}; {advice}")

    def _first_sizes(self, unknown_rank: int) -> _Sizes:
        """Give each axis a small size of its own, or the size of a given input's dynamic axis."""
        by_axis = {
            axis: tensor_type.shape[axis]
            for name, tensor_type in self.given.items()
            for axis in self.stated[name].dynamic_axes(tensor_type)
        }
        return {
            _Dimension(name, axis): by_axis.get(axis, 2 + axis)
            for name, one in self.stated.items()
            if name not in self.given
            for axis, size in enumerate((None,) * unknown_rank if one.shape is None else one.shape)
            if size is None
        }

    def _types(self, sizes: _Sizes) -> dict[str, TensorType]:
        """Return the arguments' types. Raise `ValueError` if one is beyond the limits."""
        types = {}
        for name, one in self.stated.items():
            shape = dict(enumerate(one.shape or ()))
            shape |= {axis: size for (argument, axis), size in sizes.items() if argument == name}
            chosen = tuple(size or 0 for size in shape.values())
            types[name] = self.given.get(name) or sized(one.dtype, chosen)
        return types

    def _misfit(self, sizes: _Sizes) -> Misfit | None:
        """Read the function with these sizes, and return what does not fit, if anything."""
        self.operations_read += _OPERATIONS_PER_TRY
        try:
            read_function(self.function, self._types(sizes), self.parsed)
        except Misfit as misfit:
            self.operations_read += misfit.operations_read
            return misfit
        return None

    def _improved(self, sizes: _Sizes, misfit: Misfit) -> _Sizes | Misfit:
        """Change the sizes until they fit. If they never do, return the furthest misfit."""
        tried = {tuple(sizes.values())}
        candidates = _changes(sizes, misfit)
        while self.operations_read < _MOST_OPERATIONS and (changed := next(candidates, None)):
            if (key := tuple(changed.values())) in tried:
                continue
            tried.add(key)
            with suppress(ValueError):  # sizes beyond the limits
                if (other := self._misfit(changed)) is None:
                    return changed
                if _progress(other) > _progress(misfit):
                    misfit, candidates = other, _changes(changed, other)
        return misfit

    def _nearer_to(self, first: _Sizes, fitting: _Sizes) -> _Sizes:
        """Undo the changes that were not needed, such as a batch that grew along with a height."""
        for group in _groups(list(first)):
            undone = {**fitting, **{dimension: first[dimension] for dimension in group}}
            with suppress(ValueError):  # sizes beyond the limits
                if undone != fitting and self._misfit(undone) is None:
                    fitting = undone
        return fitting


def _changes(sizes: _Sizes, misfit: Misfit) -> Iterator[_Sizes]:
    """Yield other sizes, starting with those that the operation which does not fit suggests."""
    shapes, groups = misfit.clash.shapes, _groups(list(sizes))
    arguments = dict.fromkeys(dimension.argument for dimension in sizes)
    for shape in shapes:
        alike = {
            one: n for one in sizes if one.axis < len(shape) and (n := shape[one.axis] or 0) > 1
        }
        yield {**sizes, **alike}
        for name in arguments:
            yield {**sizes, **{one: size for one, size in alike.items() if one.argument == name}}
    suggested = sorted({size for shape in shapes for size in shape if size and size > 1})
    # A window's result suggests an input that is a little larger, or larger by its stride.
    near = [size * stride + more for size in suggested for stride in (1, 2) for more in range(8)]
    for size in dict.fromkeys((*suggested, *_USUAL_SIZES, *near)):
        for group in groups:
            yield {**sizes, **dict.fromkeys(group, size)}
    for group in reversed(groups):
        yield {**sizes, **dict.fromkeys(group, 1)}


def _groups(dimensions: Sequence[_Dimension]) -> list[tuple[_Dimension, ...]]:
    """List the sets of dimensions that are changed together, the large sets first."""
    but_batch = [one for one in dimensions if one.axis]
    by_axis = [[other for other in dimensions if other.axis == one.axis] for one in dimensions]
    groups = (but_batch, dimensions, *by_axis, *([one] for one in dimensions))
    return list(dict.fromkeys(tuple(group) for group in groups if group))
