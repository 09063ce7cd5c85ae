"""Rival semantics: other things that a backend may have computed in place of an op.

Each rival is the op with one thing changed, and all are derived from the operator's record. They
are tried in a fixed order, the likeliest first, on a sample of the wrong tensor. Rivals that are
hard to tell apart in a small case share a kind, and so give a cause the same name.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from tosa_harness.causes.sample import Sample
from tosa_harness.judge.footprint import reduced_axis, terms_of
from tosa_harness.tosa.arguments import REQUIRED, Attribute
from tosa_harness.tosa.bounds import same_number, ulp
from tosa_harness.tosa.errors import Refused, Unpredictable, Unsupported
from tosa_harness.tosa.lookup import operators_of
from tosa_harness.tosa.modes import Mode
from tosa_harness.tosa.record import Call, Operator
from tosa_harness.tosa.types import DType, Tensor, round_to, unsigned

_MOST_WORK = 20_000_000
"""How many element operations all the rivals of one failure may take, by the records' `cost`."""
_CHUNKS = (4, 8, 16, 32, 64, 128, 256, 1024)
"""Sizes of vectors and workgroups, after the last whole one of which a loop may stop."""
_SHIFT_BITS = (4, 3)
"""How many bits of a shift amount the instructions for 16-bit and for 8-bit integers read."""
_NOT_READ = ("acc_type", "local_bound", "scale32", "per_channel")
"""Attributes that only describe the operands or the allowed error: no rival changes them."""
_FACTORS = ("stride", "dilation", "multiples", "scale")
"""The lists that have no effect when they are all 1. Others have none when they are all 0."""
_AKIN = 0.55
"""How alike the names of two operators are, from 0 to 1, if one is a likely rival of the other."""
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


@dataclass(frozen=True)
class Rival:
    """One guess at what a backend computed."""

    kind: str
    """The part of the cause's name after the slash."""
    text: str
    """Completes the words "the results are those"."""
    results: Callable[[], Sequence[Tensor]]
    is_likely: bool = True
    """False for a guess that may fit by chance, and so needs more evidence."""


class Fit(NamedTuple):
    """A rival that gives every wrong element of a sample."""

    rival: Rival
    is_whole: bool
    """Whether it gives the right elements too, so that the fault may have no other condition."""


def fits(sample: Sample, rivals: Iterator[Rival]) -> Iterator[Fit]:
    """Try rivals in order, for as long as the work allows, and yield those that fit."""
    call, node, count = sample.small_call, sample.difference.node, sample.wrong_count
    assert node is not None
    sizes = [tensor.size for tensor in call.operands] + [sample.difference.actual.size]
    work = 1 if sample.is_elementwise else call.op.cost(sizes) or 1
    for _, rival in zip(range(_MOST_WORK // work), rivals, strict=False):
        try:
            result = rival.results()[node.outputs.index(sample.difference.name)]
            values = sample.numbers(_sampled(sample, result))
            agrees = _agreement(sample, values)
        except CANNOT_COMPUTE:
            continue
        if agrees[:count].all():
            yield Fit(rival, bool(agrees.all()))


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


def rivals_of(sample: Sample) -> Iterator[Rival]:
    """Yield all the rivals of the sample's op, in the order that breaks ties between them."""
    call = _widened(sample.small_call)
    if call.op.only_moves:
        yield from _operands_mixed_up(call)
    yield from _no_saturation(sample, call)
    yield from _first_channel_for_all(sample.call or call, call)
    yield from _attributes_changed(call)
    yield from _parameters_changed(call)
    yield from _padding_changed(call)
    yield from _steps_changed(call)
    yield from _other_signedness(call)
    yield from _operands_misread(sample, call, are_likely=True)
    yield from _first_batch_for_all(call)
    if not call.op.only_moves:
        yield from _operands_mixed_up(call)
    yield from _terms_changed(call)
    yield from _other_operators(sample, call)
    yield from _narrower_arithmetic(call)
    yield from _operands_misread(sample, call, are_likely=False)


def attribute_rivals(sample: Sample) -> Iterator[Rival]:
    """Yield only the rivals that change an attribute, such as how NaNs are treated."""
    return _attributes_changed(_widened(sample.small_call))


def float_rounding_rivals(sample: Sample) -> Iterator[Rival]:
    """Yield the rivals that can give floats near the right ones."""
    call = _widened(sample.small_call)
    yield from _parameters_changed(call)
    yield from _padding_changed(call)
    yield from _steps_changed(call)
    if call.op.is_discontinuous and call.operand_types[0].dtype.bits >= DType.F32.bits:
        twice = partial(_through, call, partial(round_to, DType.F32))
        yield Rival("imprecise", "of rounding twice, first to f32", twice)
    yield Rival("imprecise", "of rounding towards zero", partial(_truncated, call))
    yield from _narrower_arithmetic(call)
    if reduced_axis(call) is not None:
        yield from _terms_changed(call)


_ROUNDINGS: Mapping[str, Callable[[Tensor], Tensor]] = {
    "ties away from zero": lambda x: np.trunc(x + np.copysign(0.5, x)),
    "ties upwards": lambda x: np.floor(x + 0.5),
    "towards zero": np.trunc,
    "downwards": np.floor,
    "upwards": np.ceil,
}


def _widened(call: Call) -> Call:
    """Convert float operands to the type in which the operator's function takes them."""
    wide = call.op.precision.operand_dtype
    pairs = zip(call.operands, call.operand_types, strict=True)
    # Multiplying makes a signalling NaN a quiet one, as the oracle does.
    return call.on([one.astype(wide) * 1 if wide and t.dtype.is_float else one for one, t in pairs])


def _with(
    call: Call,
    kind: str,
    text: str,
    operands: Mapping[int, Tensor],
    attrs: Mapping[str, Any] | None = None,
    is_likely: bool = True,
) -> Rival:
    """Make the rival that is the same op with some operands, by position, or attributes changed."""

    def results() -> list[Tensor]:
        changed = [operands.get(at, tensor) for at, tensor in enumerate(call.operands)]
        rival = replace(call, operands=changed, attrs={**call.attrs, **(attrs or {})})
        try:
            return rival.evaluate()
        except Unpredictable:  # an overflow, most likely, on which a backend would just wrap
            return _with_wide_result(rival).evaluate()

    return Rival(kind, text, results, is_likely)


def _with_wide_result(call: Call) -> Call:
    """Give an integer op the widest result, so that it neither saturates nor overflows."""
    return replace(call, types=replace(call.types, outputs=(DType.I64,)))


def _data_operands(call: Call) -> dict[int, str]:
    """Name, by position, the operands that hold the data: no parameter, index or condition."""
    first = int(call.op.has_condition)
    return {
        at: operand.name
        for at in range(first, len(call.operands))
        if not (operand := call.op.operand_at(at)).constant
        and not (call.op.only_moves and operand.name == "indices")
    }


def _other_values(call: Call, attribute: Attribute) -> list[Any]:
    """List the values that an attribute may have been mistaken for."""
    value = call.attrs[attribute.name]
    match attribute.kind:
        case "bool":
            return [not value]
        case "enum":
            return list(attribute.choices)
        case "int":
            return list(range(call.operands[0].ndim))
        case "element":
            limits = call.operand_types[0].dtype.limits()
            return [*limits, value - 1, value + 1, 0]
        case "ints":
            return _other_lists(attribute.name, value)
    return []


def _other_lists(name: str, values: tuple[int, ...]) -> list[tuple[int, ...]]:
    """List what a list with one entry for each axis, or two, may have been mistaken for."""
    count = len(values)
    others = [values[::-1]]
    if name in _FACTORS:
        others += [(1,) * count, values[:1] * count]
    elif name != "kernel":  # `_terms_changed` tries smaller kernels
        others += [(0,) * count]
    if sorted(values) == list(range(count)):
        others.insert(0, tuple(map(values.index, range(count))))  # the inverse permutation
    if count > 2 and count % 2 == 0:
        others += [tuple(values[at ^ 1] for at in range(count)), values[2:] + values[:2]]
    return others


def _attributes_changed(call: Call) -> Iterator[Rival]:
    for name, attribute in call.op.attributes.items():
        value = call.attrs[name]
        if name in _NOT_READ:
            continue
        for other in dict.fromkeys(_other_values(call, attribute)):
            if other != value:
                text = f"of {name}={list(other) if isinstance(other, tuple) else other}"
                yield _with(
                    call, f"wrong-{name}", text, {}, _with_whole_windows(call, {name: other})
                )


def _with_whole_windows(call: Call, changed: dict[str, Any]) -> dict[str, Any]:
    """Add to changed attributes the padding at the far ends that makes the windows fit again."""
    attrs = {**call.attrs, **changed}
    if "pad" not in attrs or 0 in attrs["stride"]:
        return changed
    terms, pad = terms_of(call), list(attrs["pad"])
    kernel = terms.kernels[0][1:-1] if terms and terms.has_weights else attrs["kernel"]
    gaps = attrs.get("dilation", (1,) * len(kernel))
    for axis, size in enumerate(call.operands[0].shape[1:-1]):
        room = size + pad[2 * axis] + pad[2 * axis + 1] - (kernel[axis] - 1) * gaps[axis] - 1
        pad[2 * axis + 1] += -room % attrs["stride"][axis]
    return changed | {"pad": tuple(pad)}


def _first_channel_for_all(whole: Call, call: Call) -> Iterator[Rival]:
    """Use channel 0's value for every channel, in all the per-channel operands or in one."""
    vectors = {
        at: one.name for at, one in enumerate(call.op.operands) if one.constant and not one.single
    }
    for chosen in ([*vectors], *([at] for at in vectors)) if call.attrs.get("per_channel") else ():
        text = f"of channel 0's {' and '.join(vectors[at] for at in chosen)} for all channels"
        yield _with(call, "wrong-per_channel", text, {at: whole.operands[at][:1] for at in chosen})


def _first_batch_for_all(call: Call) -> Iterator[Rival]:
    """Use an operand's batch 0 for every batch, where the first axis is that of the batches."""
    shape = call.declared[0].shape
    if call.op.is_elementwise or len(shape) < 3 or "axis" in call.attrs:
        return
    for at, name in _data_operands(call).items():
        tensor = call.operands[at]
        if tensor.ndim == len(shape) and len(tensor) == shape[0] > 1 and name != "weight":
            first = {at: np.broadcast_to(tensor[:1], tensor.shape)}
            yield _with(call, "wrong-batch", f"of batch 0 of {name} for all batches", first)


def _parameters_changed(call: Call) -> Iterator[Rival]:
    """Change a zero point, a bias, or another operand that only adjusts what the op does."""
    for at, operand in enumerate(call.op.operands):
        if not operand.constant and operand.name != "bias":
            continue
        name, tensor = operand.name, call.operands[at]
        changed = partial(_with, call, f"wrong-{name}")
        if operand.is_shape:
            for other in dict.fromkeys(_other_lists(name, tuple(tensor.tolist()))):
                if list(other) != tensor.tolist():
                    operands = _with_same_size(call, {at: np.array(other)})
                    yield changed(f"of {name}={list(other)}", operands)
        elif tensor.any():
            yield changed(f"of ignoring {name}, as if it were 0", {at: np.zeros_like(tensor)})
            if operand.is_zero_point:
                yield changed(f"of {name} with the opposite sign", {at: -tensor})
                if tensor.dtype.kind == "i" and tensor[0] < 0:
                    yield changed(f"of {name} read as unsigned", {at: unsigned(tensor)})
            elif name == "bias":
                yield changed("of adding the bias twice", {at: tensor * 2})
                yield changed("of channel 0's bias for all channels", {at: tensor[:1]})
            elif tensor.dtype.kind == "i":
                for step, word in ((1, "more"), (-1, "less")):
                    yield changed(f"of {name} being 1 {word}", {at: tensor + step}, None, False)
                    if not operand.single:
                        text = f"of reading the entry of {name} whose index is 1 {word}"
                        yield changed(text, {at: np.roll(tensor, -step)}, None, False)


def _with_same_size(call: Call, changed: dict[int, Tensor]) -> dict[int, Tensor]:
    """Where an `offset` is changed, move the `border` with it, which keeps the result's size."""
    positions = {operand.name: at for at, operand in enumerate(call.op.operands)}
    if (at := positions.get("offset")) not in changed or "border" not in positions:
        return changed
    return changed | {positions["border"]: call.border + changed[at] - call.offset}


def _other_signedness(call: Call) -> Iterator[Rival]:
    names, extended = _data_operands(call), {}
    for at in names:
        dtype, tensor = call.operand_types[at].dtype, call.operands[at]
        if dtype.kind == "integer" and tensor.min() < 0 and not call.op.only_moves:
            extended[at] = unsigned(tensor) & ((1 << dtype.bits) - 1)
    choices = [extended] if extended else []
    choices += [{at: tensor} for at, tensor in extended.items() if len(extended) > 1]
    for changed in choices:
        which = " and ".join(names[at] for at in changed)
        text = f"of {which} read as unsigned, or extended with zeros"
        yield _with(call, "read-as-unsigned", text, changed)


def _steps_changed(call: Call) -> Iterator[Rival]:
    """Move the steps of an op whose result jumps: round otherwise, or break a tie otherwise."""
    if not call.op.is_discontinuous or len(call.operands) > 1:
        return
    [operand], [source], axis = call.operands, call.operand_types, reduced_axis(call)
    if axis is not None:
        flipped, last = call.on([np.flip(operand, axis)]), operand.shape[axis] - 1
        text = "of taking the last of equal values, not the first"
        yield Rival("wrong-ties", text, partial(_through, flipped, lambda index: last - index))
    elif source.dtype.is_float and (
        call.types.output == source.dtype or not call.types.output.is_float
    ):
        for how, rounded in _ROUNDINGS.items():
            yield _with(call, "wrong-rounding", f"of rounding {how}", {0: rounded(operand)})


def _no_saturation(sample: Sample, call: Call) -> Iterator[Rival]:
    """Compute a wider integer, so that rounding it to the result's type wraps."""
    dtype = call.types.outputs[0]
    if dtype and dtype.kind == "integer" and call.op.takes_types:
        wide = _with_wide_result(call)
        limits = dtype.limits(sample.difference.bound.unsigned)
        if sample.expected[0] in limits:
            yield Rival("wraps", "of wrapping where the op must saturate", wide.evaluate)
        if sample.actual[0] in limits:
            saturated = partial(_through, wide, lambda result: result.clip(*limits))
            yield Rival("saturates", "of saturating where the op must wrap", saturated)


def _padding_changed(call: Call) -> Iterator[Rival]:
    """Pad a window operator's input ahead of time, so that the padding counts as data."""
    pad = call.attrs.get("pad", ())
    if not any(pad):
        return
    tensor, widths = call.operands[0], [(0, 0), *zip(pad[::2], pad[1::2], strict=True), (0, 0)]
    changed, unpadded = partial(_with, call, "wrong-pad"), {"pad": (0,) * len(pad)}
    yield changed("of counting the padding as zeros", {0: np.pad(tensor, widths)}, unpadded)
    if zero_point := call.arguments.get("input_zp", [0])[0]:
        padded = np.pad(tensor, widths, constant_values=zero_point)
        yield changed("of counting the padding as data", {0: padded}, unpadded)
    yield changed(
        "of padding with the edge's values", {0: np.pad(tensor, widths, "edge")}, unpadded
    )


def _operands_mixed_up(call: Call) -> Iterator[Rival]:
    names, types = _data_operands(call), call.operand_types
    if (
        len(names) > 1
        and len({types[at].dtype for at in names}) == 1
        and "bias" not in names.values()
    ):
        swapped = {
            at: call.operands[other] for at, other in zip(names, reversed(names), strict=True)
        }
        yield _with(call, "operands-swapped", "of the operands in reverse order", swapped)
    for at, name in list(names.items())[:2]:
        if types[at].dtype == call.types.outputs[0] and types[at].size == call.declared[0].size:
            text = f"of skipping the op and returning {name}"
            # Of two operands, one is often the result, or next to it, where the other is small.
            yield Rival("skipped", text, partial(list, [call.operands[at]]), len(names) == 1)


def _terms_changed(call: Call) -> Iterator[Rival]:
    """Leave out some terms of a reduction or dot product, or flip a convolution's kernel."""
    terms, axis = terms_of(call), reduced_axis(call)
    if axis is not None:
        rows = call.operands[0]
        for text, kept in _kept_terms(rows.shape[axis]):
            yield _with(call, "drops-terms", text, {0: rows[(slice(None),) * axis + (kept,)]})
    elif "kernel" in call.attrs:
        for at, line in enumerate(("row", "column")):
            kernel = tuple(size - (index == at) for index, size in enumerate(call.kernel))
            if all(kernel):
                text = f"of leaving out the last {line} of each window"
                yield _with(
                    call, "drops-terms", text, {}, _with_whole_windows(call, {"kernel": kernel})
                )
    elif terms and terms.has_weights:
        weight, name = call.operands[1], call.op.operands[1].name
        neutral = call.arguments[f"{name}_zp"][0]
        summed = [axis for axis, extent in enumerate(terms.kernels[1]) if extent > 1]
        for axis in reversed(summed):
            for text, kept in _kept_terms(weight.shape[axis]):
                part, index = np.full_like(weight, neutral), (slice(None),) * axis + (kept,)
                part[index] = weight[index]
                yield _with(call, "drops-terms", f"{text} along axis {axis} of {name}", {1: part})
        if "stride" in call.attrs:
            channels = weight.ndim - 1
            flipped = np.flip(weight, [axis for axis in summed if axis != channels])
            yield _with(call, "flipped-kernel", "of a kernel that is flipped", {1: flipped})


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


@cache
def _same_signature(records: tuple[Operator, ...], op: Operator, mode: Mode) -> list[Operator]:
    """List the other operators that take the same data operands and give the same type.

    Those whose names are most like the op's come first, as they are the easiest to mistake for it.
    """

    def signature(record: Operator, types: Mode) -> object:
        pairs = zip(record.operands, types.inputs, strict=False)
        data = [dtype for operand, dtype in pairs if not operand.constant]
        return data, types.outputs, record.is_elementwise, record.only_moves

    wanted = signature(op, mode)
    others = [
        record
        for record in records
        if record is not op
        and record.role == "compute"
        and all(operand.single or not operand.constant for operand in record.operands)
        and any(signature(record, one) == wanted for one in record.modes)
    ]
    return sorted(others, key=lambda other: -_likeness(op.name, other.name))


@cache
def _likeness(first: str, second: str) -> float:
    return SequenceMatcher(None, first, second).ratio()


def _other_operators(sample: Sample, call: Call) -> Iterator[Rival]:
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


def _narrower_arithmetic(call: Call) -> Iterator[Rival]:
    names, dtype = _data_operands(call), call.types.outputs[0]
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
        yield _with(call, kind, f"of operands that are held in {name}", changed, None, is_f32)
        for at in names if is_f32 and len(names) > 1 else ():
            yield _with(call, kind, f"of {names[at]} held in {name}", {at: changed[at]})
    for name, narrow in _narrowings(dtype):
        text = f"of a result or accumulator that is held in {name}"
        yield Rival(kind, text, partial(_through, call, narrow), is_likely=False)
    if dtype == "bool" and source.kind == "integer" and len(names) == 1:
        yield _with(call, kind, f"of only the lowest bit of {names[0]}", {0: call.operands[0] & 1})
    if call.op.strength_reduced_by and not dtype.is_float:  # the second operand may be a shift
        for bits in _SHIFT_BITS:
            text = f"of only the low {bits} bits of {names[1]}"
            changed = {1: call.operands[1] & ((1 << bits) - 1)}
            yield _with(call, "narrow-arithmetic", text, changed, is_likely=False)


def _through(call: Call, narrow: Callable[[Tensor], Tensor]) -> list[Tensor]:
    return [narrow(result) for result in call.evaluate()]


def _truncated(call: Call) -> list[Tensor]:
    def truncate(result: Tensor) -> Tensor:
        step = ulp(call.types.output, result.astype(np.float64))
        return np.where(step > 0, np.trunc(result / step) * step, result)

    return _through(call, truncate)


def _operands_misread(sample: Sample, call: Call, are_likely: bool) -> Iterator[Rival]:
    """Read an elementwise op's operand at the wrong index.

    That is likely for an operand that is broadcast or constant, as compilers treat those apart.
    """
    node, graph = sample.difference.node, sample.difference.graph
    if not sample.call or not node or not sample.is_elementwise:
        return
    size, flat = sample.difference.actual.size, sample.indices
    for at, operand in enumerate(call.op.operands):
        whole, name = sample.call.operands[at].ravel(), operand.name
        is_constant = node.inputs[at] in graph.constants and len(_data_operands(call)) > 1
        if operand.constant or whole.size == 1 or are_likely != (whole.size < size or is_constant):
            continue
        places = {f"of the first element of {'constant ' * is_constant}{name} for all": flat * 0}
        if whole.size < size:
            places[f"of repeating {name} by its flat index"] = flat % whole.size
            places[f"of reading {name} as if it were not broadcast"] = flat.clip(0, whole.size - 1)
        elif not are_likely:
            places[f"of reading {name} one element later"] = (flat + 1) % size
            places[f"of reading {name} one element earlier"] = flat - 1
        for text, indices in places.items():
            changed = {at: whole[indices].astype(call.operands[at].dtype)}
            yield _with(call, "wrong-index", text, changed, is_likely=are_likely)
