"""Planted faults in the index arithmetic of operators that move or resample data."""

import numpy as np

from tests.causes.fault import in_node


@in_node("resize")
def resize_rounds_ties_down(run):
    """RESIZE with NEAREST_NEIGHBOR takes the earlier pixel for a sample halfway between two."""
    if run.attrs["mode"] == "NEAREST_NEIGHBOR":
        image, scale, offset, _ = run.operands
        for axis, (up, down), start in zip((1, 2), scale.reshape(2, 2), offset, strict=True):
            whole, part = np.divmod(np.arange(run.shape[axis]) * down + start, up)
            image = image.take(whole + (2 * part > up), axis, mode="clip")
        return image


@in_node("resize")
def resize_ignores_offset(run):
    """RESIZE with BILINEAR ignores `offset`, and starts sampling at the first pixel."""
    if run.attrs["mode"] == "BILINEAR":
        image, scale, offset, _ = run.operands
        for axis, (up, down) in zip((1, 2), scale.reshape(2, 2), strict=True):
            whole, part = np.divmod(np.arange(run.shape[axis]) * down, up)
            part = part.reshape(-1, *[1] * (3 - axis))
            before, after = (image.take(whole + step, axis, mode="clip") for step in (0, 1))
            if run.dtype.is_float:
                before, after = before.astype(np.float64) / up, after.astype(np.float64) / up
            image = before * (up - part) + after * part
        return run.stored(image) if offset.any() else None


@in_node("pad")
def pad_ignores_value(run):
    """PAD ignores `pad_const`, and pads with zeros."""
    values, padding, pad_const = run.operands
    return run.proceed(values, padding, np.zeros_like(pad_const))


@in_node("transpose")
def transpose_inverts_perms(run):
    """TRANSPOSE moves its elements by the inverse of `perms`."""
    inverse = tuple(np.argsort(run.attrs["perms"]).tolist())
    return run.operands[0].transpose(inverse).reshape(run.shape)


@in_node("slice")
def slice_aligns_start(run):
    """SLICE of 8- and 16-bit types rounds its start on the last axis down to a 4-byte boundary."""
    values, start = run.operands[0], run.operands[1].copy()
    start[-1] -= start[-1] % max(4 // values.itemsize, 1)
    return run.proceed(values, start)


@in_node("scatter")
def scatter_does_not_copy(run):
    """SCATTER does not copy `values_in`, so the rows that no index names are zero."""
    return run.proceed(np.zeros_like(run.operands[0]))
