"""Rivals in which an op gets other arguments: attributes, parameters or operands.

Each public function yields the rivals of one kind of mistake, and none where the op cannot have it.
`order.py` puts them in order. `call` is the op on the operands to try, and `sample` the evidence.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from tosa_harness.causes.rivals.rival import Rival, changed_call, data_operands
from tosa_harness.causes.sample import Sample
from tosa_harness.judge.footprint import terms_of
from tosa_harness.tosa.arguments import Attribute
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import Tensor, unsigned

_FACTORS = ("stride", "dilation", "multiples", "scale")
"""The lists that have no effect when they are all 1. Others have none when they are all 0."""

_NOT_READ = ("acc_type", "local_bound", "scale32", "per_channel")
"""Attributes that only describe the operands or the allowed error: no rival changes them."""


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
    elif name != "kernel":  # `terms_changed` tries smaller kernels
        others += [(0,) * count]
    if sorted(values) == list(range(count)):
        others.insert(0, tuple(map(values.index, range(count))))  # the inverse permutation
    if count > 2 and count % 2 == 0:
        others += [tuple(values[at ^ 1] for at in range(count)), values[2:] + values[:2]]
    return others


def attributes_changed(call: Call) -> Iterator[Rival]:
    """Give each attribute, in turn, the values that it may have been mistaken for."""
    for name, attribute in call.op.attributes.items():
        value = call.attrs[name]
        if name in _NOT_READ:
            continue
        for other in dict.fromkeys(_other_values(call, attribute)):
            if other != value:
                text = f"of {name}={list(other) if isinstance(other, tuple) else other}"
                yield changed_call(
                    call, f"wrong-{name}", text, {}, with_whole_windows(call, {name: other})
                )


def with_whole_windows(call: Call, changed: dict[str, Any]) -> dict[str, Any]:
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


def first_channel_for_all(whole: Call, call: Call) -> Iterator[Rival]:
    """Use channel 0's value for every channel, in all the per-channel operands or in one."""
    vectors = {
        at: one.name for at, one in enumerate(call.op.operands) if one.constant and not one.single
    }
    for chosen in ([*vectors], *([at] for at in vectors)) if call.attrs.get("per_channel") else ():
        text = f"of channel 0's {' and '.join(vectors[at] for at in chosen)} for all channels"
        yield changed_call(
            call, "wrong-per_channel", text, {at: whole.operands[at][:1] for at in chosen}
        )


def first_batch_for_all(call: Call) -> Iterator[Rival]:
    """Use an operand's batch 0 for every batch, where the first axis is that of the batches."""
    shape = call.declared[0].shape
    if call.op.is_elementwise or len(shape) < 3 or "axis" in call.attrs:
        return
    for at, name in data_operands(call).items():
        tensor = call.operands[at]
        if tensor.ndim == len(shape) and len(tensor) == shape[0] > 1 and name != "weight":
            first = {at: np.broadcast_to(tensor[:1], tensor.shape)}
            yield changed_call(call, "wrong-batch", f"of batch 0 of {name} for all batches", first)


def parameters_changed(call: Call) -> Iterator[Rival]:
    """Change a zero point, a bias, or another operand that only adjusts what the op does."""
    for at, operand in enumerate(call.op.operands):
        if not operand.constant and operand.name != "bias":
            continue
        name, tensor = operand.name, call.operands[at]
        changed = partial(changed_call, call, f"wrong-{name}")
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


def ties_to_the_earlier(call: Call) -> Iterator[Rival]:
    """Where an op takes the nearest input, take the earlier of two that are equally near."""
    if call.attrs.get("mode") != "NEAREST_NEIGHBOR":
        return
    # A scale's numerator is the number of steps from one input to the next. Only an even one has a
    # step halfway, and going one step back then moves just those ties to another input.
    steps = call.scale[::2]
    back = 1 - steps % 2
    # That could take the offset or the border below its lowest legal value. So an axis that starts
    # before the image gains a copy of its first input, and one that ends well short of its last
    # input loses it.
    gains, loses = call.offset - back < 0, call.border <= -2 * steps
    height, width = np.subtract(call.input.shape[1:3], loses)
    widths = [(0, 0), (int(gains[0]), 0), (int(gains[1]), 0), (0, 0)]
    moved = {
        "input": np.pad(call.input[:, :height, :width], widths, "edge"),
        "offset": call.offset - back + gains * steps,
        "border": call.border - back + loses * steps,
    }
    changed = {at: moved[one.name] for at, one in enumerate(call.op.operands) if one.name in moved}
    text = "of taking the earlier of two inputs that are equally near, not the later"
    yield changed_call(call, "wrong-ties", text, changed)


def other_signedness(call: Call) -> Iterator[Rival]:
    """Read the integer operands as unsigned: all of them, and then each alone."""
    names, extended = data_operands(call), {}
    for at in names:
        dtype, tensor = call.operand_types[at].dtype, call.operands[at]
        if dtype.kind == "integer" and tensor.min() < 0 and not call.op.only_moves:
            extended[at] = unsigned(tensor) & ((1 << dtype.bits) - 1)
    choices = [extended] if extended else []
    choices += [{at: tensor} for at, tensor in extended.items() if len(extended) > 1]
    for changed in choices:
        which = " and ".join(names[at] for at in changed)
        text = f"of {which} read as unsigned, or extended with zeros"
        yield changed_call(call, "read-as-unsigned", text, changed)


def padding_changed(call: Call) -> Iterator[Rival]:
    """Pad a window operator's input ahead of time, so that the padding counts as data."""
    pad = call.attrs.get("pad", ())
    if not any(pad):
        return
    tensor, widths = call.operands[0], [(0, 0), *zip(pad[::2], pad[1::2], strict=True), (0, 0)]
    changed, unpadded = partial(changed_call, call, "wrong-pad"), {"pad": (0,) * len(pad)}
    yield changed("of counting the padding as zeros", {0: np.pad(tensor, widths)}, unpadded)
    if zero_point := call.arguments.get("input_zp", [0])[0]:
        padded = np.pad(tensor, widths, constant_values=zero_point)
        yield changed("of counting the padding as data", {0: padded}, unpadded)
    yield changed(
        "of padding with the edge's values", {0: np.pad(tensor, widths, "edge")}, unpadded
    )


def operands_mixed_up(call: Call) -> Iterator[Rival]:
    """Reverse the order of the operands, or return one of them in place of the result."""
    names, types = data_operands(call), call.operand_types
    if (
        len(names) > 1
        and len({types[at].dtype for at in names}) == 1
        and "bias" not in names.values()
    ):
        swapped = {
            at: call.operands[other] for at, other in zip(names, reversed(names), strict=True)
        }
        yield changed_call(call, "operands-swapped", "of the operands in reverse order", swapped)
    for at, name in list(names.items())[:2]:
        if types[at].dtype == call.types.outputs[0] and types[at].size == call.declared[0].size:
            text = f"of skipping the op and returning {name}"
            # Of two operands, one is often the result, or next to it, where the other is small.
            yield Rival("skipped", text, partial(list, [call.operands[at]]), len(names) == 1)


def operands_misread(sample: Sample, call: Call, are_likely: bool) -> Iterator[Rival]:
    """Read an elementwise op's operand at the wrong index.

    That is likely for an operand that is broadcast or constant, as compilers treat those apart.
    """
    node, graph = sample.difference.node, sample.difference.graph
    if not sample.call or not node or not sample.is_elementwise:
        return
    size, flat = sample.difference.actual.size, sample.indices
    for at, operand in enumerate(call.op.operands):
        whole, name = sample.call.operands[at].ravel(), operand.name
        is_constant = node.inputs[at] in graph.constants and len(data_operands(call)) > 1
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
            yield changed_call(call, "wrong-index", text, changed, is_likely=are_likely)
