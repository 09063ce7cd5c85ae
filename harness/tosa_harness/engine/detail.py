"""The `detail` of a failing result: the values, code and picture that the HTML report shows.

It is plain JSON data, which `report/page/failure.js` draws. It is stored in each failure's line of
a results file, so every part has a limit on its size.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from tosa_harness.case import Trial
from tosa_harness.engine.outcome import Outcome
from tosa_harness.judge.describe import inputs_behind, rows, value_text, worst_error
from tosa_harness.judge.verdict import Difference, shares_of_allowed
from tosa_harness.tosa.types import Tensor, TensorType, round_to

_VALUES = 48
"""How many neighbouring elements of each tensor are shown."""
_TENSORS = 8
_ROWS = 16
_CODE_CHARACTERS = 12_000
_PICTURE_ROWS, _PICTURE_COLUMNS = 40, 64
_BANDS = {
    "up to half the bound": 0.5,
    "up to the bound": 1,
    "up to twice the bound": 2,
    "up to ten times the bound": 10,
    "more, or not a number": math.inf,
}
"""The bars of the histogram of errors, each with its largest error as a multiple of the bound."""


def detail_of(trial: Trial, outcome: Outcome, code: Mapping[str, str]) -> dict[str, Any]:
    """Describe a failure. `code` is what the backend generated, by stage."""
    difference = outcome.difference
    detail: dict[str, Any] = {"code": _code(code)}
    if difference is None:
        given = list({**trial.inputs, **trial.graph.constants}.items())[:_TENSORS]
        types = trial.graph.types
        return detail | {"inputs": [_excerpt(n, types[n], t) for n, t in given if n in types]}

    node, types, wrong = difference.node, difference.graph.types, difference.wrong
    # An op's own operands say more than the graph's inputs, where they are known.
    names = node.inputs if node and set(node.inputs) <= set(difference.values) else trial.inputs
    # Excerpts start at the block of `_VALUES` elements that has the first wrong one. In an input of
    # another shape that index means nothing, so its excerpt starts at 0.
    start = int(np.argmax(wrong)) // _VALUES * _VALUES
    result_type = types[difference.name]
    expected = np.broadcast_to(
        round_to(result_type.dtype, difference.bound.expected), result_type.shape
    )
    inputs = {
        n: _excerpt(
            n, types[n], difference.values[n], start * (types[n].shape == result_type.shape)
        )
        for n in list(dict.fromkeys(names))[:_TENSORS]
    }
    # Where we know the row or window that a wrong element reads, it replaces its whole operand.
    parts = []
    for part in inputs_behind(difference):
        name = list(names)[part.position]
        inputs.pop(name, None)
        part_type = TensorType(types[name].dtype, part.values.shape)
        excerpt = _excerpt(part.title, part_type, part.values, part.focus // _VALUES * _VALUES)
        parts.append(excerpt | {"behind": str(part.element)})
    return detail | {
        "inputs": [*parts, *inputs.values()],
        "expected": _excerpt(difference.name, result_type, expected, start),
        "actual": _excerpt(difference.name, result_type, difference.actual, start),
        "marked": np.flatnonzero(wrong.flat[start : start + _VALUES]).tolist(),
        "rows": rows(difference, _ROWS),
        "wrong": int(np.count_nonzero(wrong)),
        "picture": _picture(wrong),
        "error": _error(difference),
    }


def _code(code: Mapping[str, str]) -> dict[str, str]:
    """Keep the first stage, which is the source, and the last, which is what ran."""
    stages = list(code)
    kept = {stage: str(code[stage]) for stage in stages[:1] + stages[-1:]}
    note = "\n... cut short here; --artifacts keeps all of it"
    return {
        stage: text[:_CODE_CHARACTERS] + note * (len(text) > _CODE_CHARACTERS)
        for stage, text in kept.items()
    }


def _excerpt(name: str, tensor_type: TensorType, tensor: Tensor, start: int = 0) -> dict[str, Any]:
    """Give some elements of a tensor as text, from the flat index `start` on."""
    shown = tensor.flat[start : start + _VALUES]
    return {
        "name": name,
        "type": str(tensor_type),
        "size": tensor.size,
        "start": start,
        "values": [
            value_text(shown[i, ...], tensor_type.dtype, bits=False) for i in range(len(shown))
        ],
    }


def _picture(wrong: Tensor) -> dict[str, Any]:
    """Draw where the wrong elements are, as rows of characters.

    The tensor is cut into rows at the axis that makes it nearest to twice as wide as high. Each
    character stands for a block of elements: `.` if all are right, `#` if all are wrong, else `+`.
    """
    # For each width that a row could have, the first of the axes that such a row spans.
    splits = {math.prod(wrong.shape[axis:]): axis for axis in range(wrong.ndim - 1, 0, -1)}
    splits = {width: axis for width, axis in splits.items() if 1 < width < wrong.size}
    if splits:
        width = min(splits, key=lambda width: abs(math.log(width * width / wrong.size / 2)))
    else:
        width = min(wrong.size, _PICTURE_COLUMNS)
    height = -(-wrong.size // width)
    steps = -(-height // _PICTURE_ROWS), -(-width // _PICTURE_COLUMNS)

    def blocks(marks: Tensor) -> Tensor:
        grid = np.pad(marks.ravel(), (0, height * width - marks.size)).reshape(height, width)
        bands = np.array([grid[r : r + steps[0]].sum(0) for r in range(0, height, steps[0])])
        return np.add.reduceat(bands, range(0, width, steps[1]), axis=1)

    counts, sizes = blocks(wrong), blocks(np.ones_like(wrong))
    cells = np.select([sizes == 0, counts == 0, counts < sizes], [" ", ".", "+"], "#")
    return {
        "shape": list(wrong.shape),
        "axis": splits.get(width),
        "width": width,
        "steps": list(steps),
        "cells": ["".join(row) for row in cells],
    }


def _error(difference: Difference) -> dict[str, Any]:
    """Give the rule, the worst error, and bars of the form [label, count, is within the bound]."""
    bound, wrong = difference.bound, difference.wrong
    error: dict[str, Any] = {"rule": bound.rule, "worst": worst_error(difference)}
    if bound.above is None or not bound.is_inexact:
        right = wrong.size - int(np.count_nonzero(wrong))
        return error | {"bands": [["equal", right, True], ["different", wrong.size - right, False]]}
    ratios = shares_of_allowed(bound, difference.actual, wrong)
    counts = np.bincount(np.searchsorted([*_BANDS.values()], ratios.ravel()), None, len(_BANDS))
    if 1 < (worst := ratios.max()) < np.inf:
        error["worst"] += f", and up to {worst:.3g} times the bound"
    bands = zip(_BANDS.items(), counts.tolist(), strict=True)
    return error | {"bands": [[name, count, end <= 1] for (name, end), count in bands]}
