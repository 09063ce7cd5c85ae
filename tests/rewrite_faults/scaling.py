"""RESCALE in real numbers, for faults that change how it rounds or saturates."""


def exactly_rescaled(rescale, array):
    """Apply a RESCALE's zero points and scale to an array, with no rounding and no limits."""
    scale = rescale.multiplier.wide / 2.0**rescale.shift.wide
    scaled = (array - rescale.input_zp.wide) * scale + rescale.output_zp.wide
    return scaled.reshape(rescale.shape)
