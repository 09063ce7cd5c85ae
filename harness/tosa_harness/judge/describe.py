"""Putting a `Difference` into words: a headline, a table of wrong elements, and the op's context.

This is the message of a `mismatch`, which should be enough to start fixing from.
"""

from typing import NamedTuple

import numpy as np

from tosa_harness.judge.footprint import footprints
from tosa_harness.judge.rounding import BY_ROUNDING
from tosa_harness.judge.verdict import Difference, shares_of_allowed
from tosa_harness.tosa.bounds import ulp
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import find_record, record_for
from tosa_harness.tosa.microscaling import (
    NAN_SCALE,
    SCALE_BIAS,
    SCALE_TYPE,
    decode,
    scales_of,
    values_of,
)
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import DType, Tensor, round_to, unsigned
from tosa_harness.tosa.validate import call_of
from tosa_harness.wording import table

_ROWS = 8
_LISTED_VALUES = 32
_LISTED_OPS = 6


def value_text(value: Tensor, dtype: DType, bits: bool = True) -> str:
    """Write one element, with its bit pattern wherever the number alone could mislead."""
    if dtype == "bool":
        return {0: "false", 1: "true"}.get(int(unsigned(value)), f"byte {unsigned(value):#04x}")
    if dtype.is_coded:
        return _code_text(value, dtype, bits)
    text = str(value[()]) if dtype.is_float else str(int(value))
    if not bits or (not dtype.is_float and 0 <= value < 16):
        return text
    pattern = int(unsigned(value))
    pattern &= (1 << dtype.bits) - 1 if dtype.is_float or dtype.min <= value <= dtype.max else -1
    return f"{text} ({pattern:#0{2 + -(-dtype.bits // 4)}x})"


def _code_text(code: Tensor, dtype: DType, bits: bool) -> str:
    """Write the number that a code stands for. A block-scaled one reads as `1.5*2^-3`."""
    if dtype.is_block_scaled:
        value = value_text(values_of(dtype, code), dtype.value_type, bits=False)
        text = f"{value}*{_code_text(scales_of(code), SCALE_TYPE, bits=False)}"
    elif dtype == SCALE_TYPE and code != NAN_SCALE:
        text = f"2^{int(code) - SCALE_BIAS}"
    else:
        text = str(float(decode(dtype, code)))
    return f"{text} ({int(unsigned(code)):#0{2 + dtype.bits // 4}x})" if bits else text


def op_with_types(graph: Graph, node: Node) -> str:
    """Name an op with the types that it takes and gives, as in `cast i8 to f32`."""
    declared = [graph.types[n].dtype for n in (*node.inputs, *node.outputs) if n in graph.types]
    dtypes = [dtype for dtype in declared if dtype != "shape"]
    record = find_record(graph, node)  # a graph that must be refused may be faulty in any way
    if record and record.has_condition:
        dtypes = dtypes[1:]  # the type of the condition is always the same
    ends = dict.fromkeys(dtypes[:1] + dtypes[-1:])
    return f"{record.name if record else node.op} {' to '.join(ends)}".strip()


def label(graph: Graph, node: Node) -> str:
    """Name an op with its types, and in a larger graph, with its result and its place."""
    text = op_with_types(graph, node)
    if len(graph.nodes) > 1:
        text += f" (op {graph.nodes.index(node) + 1} of {len(graph.nodes)}"
        text += f", giving {', '.join(node.outputs)}"
        text += f", at {node.location})" if node.location else ")"
    return text


def group_label(difference: Difference) -> str:
    """Name the ops that were judged as one, with the wrong tensor that they give and its place."""
    graph, group = difference.graph, difference.group
    ops = list(dict.fromkeys(node.op for node in group))
    places = {node: str(place) for place, node in enumerate(graph.nodes, start=1)}
    numbers = [places[node] for node in group]
    if len(numbers) > _LISTED_OPS:
        numbers = [numbers[0], "...", numbers[-1]]
    names = ", ".join(ops[:_LISTED_OPS]) + ", ..." * (len(ops) > _LISTED_OPS)
    location = next((f", at {node.location}" for node in reversed(group) if node.location), "")
    where = f"ops {', '.join(numbers)} of {len(graph.nodes)}, giving {difference.name}{location}"
    return f"{names} judged as one ({where})"


def output_label(difference: Difference) -> str:
    """Name a graph's wrong output. A model's unnamed ones are called `output` or `output0`."""
    return difference.name if difference.name.startswith("output") else f"output {difference.name}"


def headline(difference: Difference, end_to_end: bool = False) -> str:
    """Say in one line what is wrong. `end_to_end` names the output, as any op may be at fault."""
    node = difference.node
    subject = label(difference.graph, node) if node and not end_to_end else output_label(difference)
    if difference.group and not end_to_end:
        subject = group_label(difference)
    elif node and len(node.outputs) > 1 and not end_to_end:
        subject += f", {difference.name}"
    if difference.statistic:
        return f"{subject}: each element is within its bound, but {difference.statistic}"
    count, size = np.count_nonzero(difference.wrong), difference.wrong.size
    text = f"{subject}: {count} of {size} elements differ; "
    bound = difference.bound
    if not bound.rule.startswith(BY_ROUNDING):
        return f"{text}the rule is {bound.rule}"
    shares = shares_of_allowed(bound, difference.actual, difference.wrong)[difference.wrong]
    finite = shares[shares < np.inf]
    excess = f"up to {finite.max():.3g} times as large" if finite.size else "without limit"
    return f"{text}the error is beyond {bound.rule}, {excess}"


def call_behind(difference: Difference) -> Call | None:
    """Return the op that gave a wrong tensor, on its operands, if the oracle can compute it."""
    node, graph = difference.node, difference.graph
    if node is None or not all(name in difference.values for name in node.inputs):
        return None
    if record_for(graph, node).role != "compute":
        return None
    return call_of(graph, node, [difference.values[name] for name in node.inputs])


class _Shown(NamedTuple):
    """A tensor that a message shows."""

    name: str
    tensor: Tensor
    dtype: DType
    has_column: bool = True
    """True if it has one element for each of the result's, and so can stand in the table."""


def _operands(difference: Difference) -> list[_Shown]:
    """List the operands of the node at fault, if they are all known."""
    node, graph = difference.node, difference.graph
    if node is None or not all(name in difference.values for name in node.inputs):
        return []
    record = record_for(graph, node)
    found = []
    for index, name in enumerate(node.inputs):
        operand, tensor = record.operand_at(index), difference.values[name]
        has_column = record.is_elementwise and not operand.constant
        has_column &= tensor.ndim == difference.actual.ndim
        title = name if operand.is_list else operand.name
        found.append(_Shown(title, tensor, graph.types[name].dtype, has_column))
    return found


def rows(difference: Difference, most: int = _ROWS) -> list[list[str]]:
    """Tabulate the first wrong elements, under a header."""
    bound, actual, dtype = difference.bound, difference.actual, difference.dtype
    columns = [operand for operand in _operands(difference) if operand.has_column]
    columns.append(_Shown("expected", round_to(dtype, bound.expected), dtype))
    columns.append(_Shown("actual", actual, dtype))
    inexact = bound.is_inexact
    ends = [np.broadcast_to(end, actual.shape) for end in bound.limits()]
    expected = np.broadcast_to(bound.expected, actual.shape)
    lines = [["index", *(one.name for one in columns), *(["allowed"] if inexact else [])]]
    for flat in np.flatnonzero(difference.wrong)[:most]:
        index = tuple(map(int, np.unravel_index(flat, actual.shape)))
        cells = [
            value_text(np.broadcast_to(one.tensor, actual.shape)[*index, ...], one.dtype)
            for one in columns
        ]
        if inexact:
            cells.append(_allowed_text(ends[0][index], ends[1][index], expected[index]))
        lines.append([str(list(index)), *cells])
    return lines


def _allowed_text(low: float, high: float, expected: float) -> str:
    """Write the range that an element may lie in. With no room, only `expected` will do."""
    # `expected` has the sign that a zero needs, which adding an error of 0 to it loses.
    return f"{low:.10g} to {high:.10g}" if low < high else f"only {float(expected):.10g}"


class InputsBehind(NamedTuple):
    """The part of an operand from which the first wrong element is computed."""

    position: int
    """The operand's position among the node's inputs."""
    title: str
    """The operand's name with the part's indices, as in `input[0, 2:5, 7]`."""
    values: Tensor
    element: list[int]
    """The index of the wrong element."""
    focus: int
    """The flat index in `values` of the one most worth seeing, if not all can be shown."""


def inputs_behind(difference: Difference) -> list[InputsBehind]:
    """For a reduction, pool or dot product, find what the first wrong element is computed from."""
    call, wrong = call_behind(difference), difference.wrong
    if call is None or not wrong.any():
        return []
    index = tuple(map(int, np.unravel_index(np.argmax(wrong), wrong.shape)))
    expected = np.broadcast_to(difference.bound.expected, wrong.shape)[index]
    found = []
    for position, footprint in enumerate(footprints(call, index)):
        values = footprint.of(call.operands[position])
        with np.errstate(invalid="ignore"):
            numbers = values.ravel().astype(np.float64)
        # A long row is shown at its first NaN or infinity, or where the right result comes from.
        notable = np.flatnonzero(~np.isfinite(numbers) | (numbers == float(expected)))
        title = f"{call.op.operands[position].name}{footprint}"
        focus = int(notable[0]) if notable.size else 0
        found.append(InputsBehind(position, title, values, list(index), focus))
    return found


def _values_text(tensor: Tensor, dtype: DType, focus: int = 0) -> str:
    """List a tensor's values or, if they are many, those around the flat index `focus`."""
    start = focus // _LISTED_VALUES * _LISTED_VALUES
    shown = tensor.flat[start : start + _LISTED_VALUES]
    texts = [value_text(shown[i, ...], dtype, bits=False) for i in range(len(shown))]
    before = [f"{start} values left out ..."] if start else []
    after = ["..."] if tensor.size > start + len(shown) else []
    return f"[{', '.join(before + texts + after)}]"


def context(difference: Difference) -> list[str]:
    """List the attributes, and the operands that the table has no column for."""
    lines = []
    behind = {part.position: part for part in inputs_behind(difference)}
    for position, (name, tensor, dtype, has_column) in enumerate(_operands(difference)):
        declared = f"{name} {dtype}{list(tensor.shape)}"
        if part := behind.get(position):
            values = _values_text(part.values, dtype, part.focus)
            lines.append(f"{declared}; element {part.element} reads {part.title} = {values}")
        elif not has_column:
            lines.append(f"{declared} = {_values_text(tensor, dtype)}")
    attrs = difference.node.attrs if difference.node else {}
    plain = [
        f"{k}={list(v) if isinstance(v, tuple) else v}" for k, v in attrs.items() if _is_plain(v)
    ]
    return lines + ([" ".join(plain)] if plain else [])


def _is_plain(value: object) -> bool:
    """Say whether an attribute fits on a line: it is no tensor or region, and is not empty."""
    return isinstance(value, int | float | str | tuple) and value != ""


def describe(difference: Difference, end_to_end: bool = False) -> str:
    """Write the whole message for a difference."""
    parts = [headline(difference, end_to_end)]
    if not difference.statistic:
        parts.append(table(rows(difference), indent="  "))
    if lines := context(difference):
        parts.append("\n".join(f"  {line}" for line in lines))
    return "\n\n".join(parts)


def worst_error(difference: Difference) -> str:
    """State the largest error among the elements that differ."""
    bound, dtype = difference.bound, difference.dtype
    picked = difference.wrong if difference.wrong.any() else np.ones_like(difference.wrong)
    with np.errstate(all="ignore"):
        expected = bound.numbers(np.broadcast_to(bound.expected, picked.shape)[picked])
        actual = bound.numbers(difference.actual[picked])
        if dtype.is_coded:
            expected, actual = (decode(dtype, round_to(dtype, one)) for one in (expected, actual))
            errors = np.abs(actual - expected)
        else:
            errors = np.abs(np.asarray(bound.errors(difference.actual))[picked])
        steps = np.fmax.reduce(errors / ulp(dtype, expected)) if dtype.is_float else np.nan
    if not (errors > 0).any():
        if (np.isnan(actual) != np.isnan(expected)).any():
            return "a NaN stands for a number, or a number for a NaN"
        if difference.wrong.any() and not expected.any():
            return "only the sign of a zero is wrong"
    text = f"worst error {np.fmax.reduce(errors):.4g}"
    # An integer has no ULP, and nor has a zero or an infinity.
    return f"{text} ({steps:.3g} ULP)" if np.isfinite(steps) else text
