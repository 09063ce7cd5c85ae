"""Rivals in which an op computes in another way: its rounding, width, terms, or operator.

Each public function but `truncated` yields the rivals of one kind of mistake, and none where the op
cannot have it. `order.py` puts them in order. `call` is the op on the operands to try.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache, partial

import numpy as np

from tosa_harness.causes.rivals.arguments import with_whole_windows
from tosa_harness.causes.rivals.rival import (
    Rival,
    changed_call,
    data_operands,
    results_through,
    with_wide_result,
)
from tosa_harness.causes.sample import Sample
from tosa_harness.judge.footprint import reduced_axis, terms_of
from tosa_harness.tosa.arguments import REQUIRED
from tosa_harness.tosa.bounds import ulp
from tosa_harness.tosa.lookup import operators_of
from tosa_harness.tosa.modes import Mode
from tosa_harness.tosa.record import Call, Operator
from tosa_harness.tosa.types import DType, Tensor, round_to

_CHUNKS = (4, 8, 16, 32, 64, 128, 256, 1024)
"""Sizes of vectors and workgroups, after the last whole one of which a loop may stop."""

_SHIFT_BITS = (4, 3)
"""How many bits of a shift amount the instructions for 16-bit and for 8-bit integers read."""

_AKIN = 0.55
"""How alike the names of two operators are, from 0 to 1, if one is a likely rival of the other."""

_ROUNDINGS: Mapping[str, Callable[[Tensor], Tensor]] = {
    "ties away from zero": lambda x: np.trunc(x + np.copysign(0.5, x)),
    "ties upwards": lambda x: np.floor(x + 0.5),
    "towards zero": np.trunc,
    "downwards": np.floor,
    "upwards": np.ceil,
}


def steps_changed(call: Call) -> Iterator[Rival]:
    """Move the steps of an op whose result jumps: round otherwise, or break a tie otherwise."""
    if not call.op.is_discontinuous or len(call.operands) > 1:
        return
    [operand], [source], axis = call.operands, call.operand_types, reduced_axis(call)
    if axis is not None:
        flipped, last = call.on([np.flip(operand, axis)]), operand.shape[axis] - 1
        text = "of taking the last of equal values, not the first"
        yield Rival(
            "wrong-ties", text, partial(results_through, flipped, lambda index: last - index)
        )
    elif source.dtype.is_float and (
        call.types.output == source.dtype or not call.types.output.is_float
    ):
        for how, rounded in _ROUNDINGS.items():
            yield changed_call(call, "wrong-rounding", f"of rounding {how}", {0: rounded(operand)})


def no_saturation(sample: Sample, call: Call) -> Iterator[Rival]:
    """Compute a wider integer, so that rounding it to the result's type wraps."""
    dtype = call.types.outputs[0]
    if dtype and dtype.kind == "integer" and call.op.takes_types:
        wide = with_wide_result(call)
        limits = dtype.limits(sample.difference.bound.unsigned)
        if sample.expected[0] in limits:
            yield Rival("wraps", "of wrapping where the op must saturate", wide.evaluate)
        if sample.actual[0] in limits:
            saturated = partial(results_through, wide, lambda result: result.clip(*limits))
            yield Rival("saturates", "of saturating where the op must wrap", saturated)


def terms_changed(call: Call) -> Iterator[Rival]:
    """Leave out some terms of a reduction or dot product, or flip a convolution's kernel."""
    terms, axis = terms_of(call), reduced_axis(call)
    if axis is not None:
        rows = call.operands[0]
        for text, kept in _kept_terms(rows.shape[axis]):
            yield changed_call(
                call, "drops-terms", text, {0: rows[(slice(None),) * axis + (kept,)]}
            )
    elif "kernel" in call.attrs:
        for at, line in enumerate(("row", "column")):
            kernel = tuple(size - (index == at) for index, size in enumerate(call.kernel))
            if all(kernel):
                text = f"of leaving out the last {line} of each window"
                yield changed_call(
                    call, "drops-terms", text, {}, with_whole_windows(call, {"kernel": kernel})
                )
    elif terms and terms.has_weights:
        position = terms.positions[1]
        weight, name = call.operands[position], call.op.operands[position].name
        neutral = call.arguments.get(f"{name}_zp", [0])[0]
        summed = [axis for axis, extent in enumerate(terms.kernels[1]) if extent > 1]
        for axis in reversed(summed):
            for text, kept in _kept_terms(weight.shape[axis]):
                part, index = np.full_like(weight, neutral), (slice(None),) * axis + (kept,)
                part[index] = weight[index]
                yield changed_call(
                    call, "drops-terms", f"{text} along axis {axis} of {name}", {position: part}
                )
        if "stride" in call.attrs:
            channels = weight.ndim - 1
            flipped = np.flip(weight, [axis for axis in summed if axis != channels])
            yield changed_call(call, "flipped-kernel", "of a kernel that is flipped", {1: flipped})


def _kept_terms(length: int) -> Iterator[tuple[str, slice]]:
    """Yield the ways in which a loop over this many terms may miss some, with those it keeps."""
    if length < 2:
        return
    ends = {length // chunk * chunk: chunk for chunk in reversed(_CHUNKS) if chunk < length}
    yield "of leaving out the last term", slice(length - 1)
    for end, chunk in ends.items():
        if end < length - 1:
            text = f"of leaving out the last {length - end} of {length} terms"
            yield f"{text}, which fill no whole group of {chunk}", slice(end)
    yield "of leaving out the first term", slice(1, None)


def _signature(record: Operator, mode: Mode) -> Hashable:
    """Return what two operators must share for one to stand in for the other in a type mode."""
    pairs = zip(record.operands, mode.inputs, strict=False)
    data = tuple(dtype for operand, dtype in pairs if not operand.constant)
    return data, mode.outputs, record.is_elementwise, record.only_moves


@cache
def _signatures(record: Operator) -> frozenset[Hashable]:
    return frozenset(_signature(record, mode) for mode in record.modes)


@cache
def _same_signature(records: tuple[Operator, ...], op: Operator, mode: Mode) -> list[Operator]:
    """List the other operators that take the same data operands and give the same type.

    Those whose names are most like the op's come first, as they are the easiest to mistake for it.
    """
    wanted = _signature(op, mode)
    others = [
        record
        for record in records
        if record is not op
        and record.role == "compute"
        and all(operand.single or not operand.constant for operand in record.operands)
        and wanted in _signatures(record)
    ]
    return sorted(others, key=lambda other: -_likeness(op.name, other.name))


@cache
def _likeness(first: str, second: str) -> float:
    return SequenceMatcher(None, first, second).ratio()


def other_operators(sample: Sample, call: Call) -> Iterator[Rival]:
    """Compute each other operator that has the same signature. Its zero points are all 0."""
    records = tuple(operators_of(sample.difference.graph.version).values())
    pairs = zip(call.operands, call.op.operands, strict=False)
    data = [tensor for tensor, operand in pairs if not operand.constant]
    for record in _same_signature(records, call.op, call.types):
        attrs = {
            name: call.attrs.get(name, False if one.kind == "bool" else one.default)
            for name, one in record.attributes.items()
        }
        if not any(value is REQUIRED for value in attrs.values()):
            zeros = [np.zeros(1, np.int8)] * (len(record.operands) - len(data))  # zero points
            other = replace(call, op=record, operands=data + zeros, attrs=attrs)
            is_akin = _likeness(call.op.name, record.name) >= _AKIN
            yield Rival(f"as-{record.name}", f"of {record.name}", other.evaluate, is_akin)


def _narrowings(dtype: DType) -> Iterator[tuple[str, Callable[[Tensor], Tensor]]]:
    """Yield the narrower formats that a value of this type may pass through, with their names."""
    for other in (DType.F16, DType.BF16) if dtype.is_float else (DType.I32, DType.I16, DType.I8):
        if other.bits < dtype.bits or (other.is_float and other != dtype):
            yield other, partial(round_to, other)
    if dtype == "f32":
        # tf32 has f32's exponent, and the 10 highest of its 23 bits of fraction.
        yield "tf32", lambda x: (x.astype(np.float32).view(np.int32) & -(1 << 13)).view(np.float32)
    elif not dtype.is_float and dtype.bits > DType.F32.fraction_bits:
        yield "f32", lambda x: x.astype(np.float32).astype(np.int64)


def narrower_arithmetic(call: Call) -> Iterator[Rival]:
    """Pass the operands or the result through a narrower type, or drop some of their bits."""
    names, dtype = data_operands(call), call.types.outputs[0]
    if not names or not dtype:
        return
    source = call.operand_types[min(names)].dtype
    # Narrower floats often give a near miss that no rival fits, so they share its name.
    kind = "imprecise" if dtype.is_float else "narrow-arithmetic"
    for name, narrow in _narrowings(source):
        # An integer that has been through f32 may have been rounded up beyond its own type. As
        # only huge integers change on the way, that rival seldom fits by chance.
        is_f32, operands = name == "f32", call.operands
        changed = {
            at: narrow(operands[at]).astype(np.int64 if is_f32 else operands[at].dtype)
            for at in names
        }
        yield changed_call(
            call, kind, f"of operands that are held in {name}", changed, None, is_f32
        )
        for at in names if is_f32 and len(names) > 1 else ():
            yield changed_call(call, kind, f"of {names[at]} held in {name}", {at: changed[at]})
    for name, narrow in _narrowings(dtype):
        text = f"of a result or accumulator that is held in {name}"
        yield Rival(kind, text, partial(results_through, call, narrow), is_likely=False)
    if dtype == "bool" and source.kind == "integer" and len(names) == 1:
        yield changed_call(
            call, kind, f"of only the lowest bit of {names[0]}", {0: call.operands[0] & 1}
        )
    if call.op.strength_reduced_by and not dtype.is_float:  # the second operand may be a shift
        for bits in _SHIFT_BITS:
            text = f"of only the low {bits} bits of {names[1]}"
            changed = {1: call.operands[1] & ((1 << bits) - 1)}
            yield changed_call(call, "narrow-arithmetic", text, changed, is_likely=False)


def truncated(call: Call) -> list[Tensor]:
    """Evaluate a float op, and round its results towards zero."""

    def truncate(result: Tensor) -> Tensor:
        step = ulp(call.types.output, result.astype(np.float64))
        return np.where(step > 0, np.trunc(result / step) * step, result)

    return results_through(call, truncate)
