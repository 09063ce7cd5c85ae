"""Planted faults in compiler passes: folding constants, fusing ops and lowering control flow."""

import numpy as np

from tests.causes.fault import in_node


@in_node("mul")
def mul_folds_zero(run):
    """MUL of floats by a constant zero is folded to +0, even for NaN, infinities and negatives."""
    zeros = (run.is_constant(position) and not run.operands[position].any() for position in (0, 1))
    if run.dtype.is_float and any(zeros):
        return np.zeros(run.shape, run.dtype.numpy)


@in_node("sub")
def sub_takes_constant_for_splat(run):
    """SUB takes a constant second operand for a splat, and subtracts only its first element."""
    a, b = run.operands
    if run.is_constant(1):
        return a - np.full_like(b, b.flat[0])


@in_node("cast")
def cast_pair_is_folded(run):
    """A CAST to a narrower type and a CAST back are folded away together, so nothing is lost."""
    if first := run.fused_producer("cast"):
        source = run.graph.types[first.inputs[0]]
        if source.dtype == run.dtype and run.input_dtype.bits < run.dtype.bits:
            return run.value(first.inputs[0])


@in_node("clamp")
def clamp_pair_keeps_second(run):
    """A CLAMP that feeds another CLAMP is dropped, so only the second one's limits apply."""
    if first := run.fused_producer("clamp"):
        return run.proceed(run.value(first.inputs[0]))


@in_node("max_pool2d")
def max_pool_absorbs_pad(run):
    """A PAD that feeds MAX_POOL2D becomes the pool's own padding, so its value is never taken."""
    if pad := run.fused_producer("pad"):
        image, padding, _ = map(run.value, pad.inputs)
        around_image = padding[2:6] + run.attrs["pad"]
        return run.proceed(image, pad=tuple(around_image.tolist()))


@in_node("cond_if")
def cond_if_folds_to_then(run):
    """COND_IF with a constant condition always takes the then branch."""
    if run.is_constant(0):
        return run.proceed(np.ones_like(run.operands[0]))


def _call(run, region_name, arguments):
    """Run a region of the node, and return the list of its results."""
    region = run.attrs[region_name]
    results = run.walker.run(region, dict(zip(region.inputs, arguments, strict=True)))
    return [results[name] for name in region.outputs]


@in_node("while_loop")
def loop_tests_after_body(run):
    """WHILE_LOOP runs its body once before it first tests the condition."""
    if not _call(run, "cond_graph", run.operands)[0].item():
        return run.proceed(*_call(run, "body_graph", run.operands))


@in_node("while_loop")
def loop_copies_in_sequence(run):
    """WHILE_LOOP updates its carried values one by one, so a body that swaps two loses one."""
    body, state = run.attrs["body_graph"], list(run.operands)
    while _call(run, "cond_graph", state)[0].item():
        results = _call(run, "body_graph", state)
        for position, name in enumerate(body.outputs):
            passed_on = name in body.inputs
            state[position] = state[body.inputs.index(name)] if passed_on else results[position]
    return run.proceed(*state)
