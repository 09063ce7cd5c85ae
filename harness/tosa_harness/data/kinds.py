"""The kinds of data that a test can ask for, such as `random`, `edges` and `ties`.

Each kind is a function that fills one tensor. It knows nothing of the operator but what its
`Request` says, so every kind serves every operator. The specification's data for dot products is
the exception, and is in `test_sets.py`.

Each function's docstring describes the tensor that it makes, and `PLAIN_KINDS` gives the names that
test files use. A *window* is the elements that an operator combines into one result.
"""

import math
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from tosa_harness.data.edges import edge_values
from tosa_harness.data.recipe import Combinations, Request, from_bits, widened
from tosa_harness.tosa.types import DType, Tensor, round_to, unsigned

Kind = Callable[[Request], Tensor]
_SIGNIFICANDS = (3, 4, 8, 11, 24)
"""The number of significant bits in fp8e5m2, fp8e4m3, bf16, f16 and f32."""


def random(request: Request) -> Tensor:
    """Uniform values within the usual range."""
    low, high = request.usual
    if request.dtype.is_float:
        return round_to(request.dtype, low + (high - low) * request.rng.random(request.shape))
    return np.asarray(request.rng.integers(low, high, request.shape, endpoint=True))


def _or_random(request: Request, values: Tensor, wanted: Tensor | bool = True) -> Tensor:
    """Keep the `wanted` values that the request allows, and put random ones elsewhere."""
    if request.dtype.is_float:
        values = round_to(request.dtype, values)
    return np.where(request.allows(values) & wanted, values, random(request))


def _cycled(request: Request, values: Tensor) -> Tensor:
    """Repeat a list of values. A tensor that is too short for them all gets a random choice."""
    count = math.prod(request.shape)
    if count < len(values):
        values = request.rng.permutation(values)
    return request.combinations.fill(values, count).reshape(request.shape)


def edges(request: Request) -> Tensor:
    """The type's edge values, in every combination with those of the other operands."""
    return _cycled(request, edge_values(request))


def exhaustive(request: Request) -> Tensor:
    """Every value in turn. A type with over 65,536 gives that many, evenly spaced."""
    dtype, (low, high) = request.dtype, request.limits
    if not dtype.is_float:
        span = int(high) - int(low)
        steps = min(span, 0xFFFF)
        # This is `counted * span // steps`, in two parts so that the product cannot overflow int64.
        step, rest = divmod(span, max(steps, 1))
        counted = np.arange(steps + 1)
        return _cycled(request, low + counted * step + counted * rest // max(steps, 1))
    # For f32, multiplying by 0x10001 repeats a 16-bit pattern in both halves.
    patterns = np.arange(1 << min(dtype.bits, 16)) * (0x10001 if dtype.bits > 16 else 1)
    values = from_bits(dtype, patterns)
    values = values[request.allows(values)]
    return _cycled(request, values) if len(values) else random(request)


def windows(request: Request) -> Tensor:
    """The elements that the operator combines are all one edge value, or a mix of two."""
    values, combinations = edge_values(request), Combinations()
    # `lanes` has one element for each window, which gets its own pair of edge values.
    lanes = tuple(1 if axis in request.window else n for axis, n in enumerate(request.shape))
    first, second = (combinations.fill(values, math.prod(lanes)).reshape(lanes) for _ in range(2))
    # The mix is the same under every seed, so that the same cases fail under each. It leans to
    # the first value; the exact share is arbitrary.
    return np.where(np.random.default_rng(0).random(request.shape) < 0.6, first, second)


def specials(request: Request) -> Tensor:
    """Random values, with an edge value now and then, so that most windows have one or none."""
    length = math.prod(request.shape[axis] for axis in request.window)
    # About one element per window is an edge value, but from 1 in 32 to 1 in 8 of all.
    chosen = request.rng.random(request.shape) < 1 / min(max(length, 8), 32)
    return _or_random(request, request.rng.choice(edge_values(request), request.shape), chosen)


def _tile_edges(length: int) -> list[int]:
    """List the places in a run that a tiled loop may miss, those of the largest tiles first.

    They are its two ends, and both sides of the first and the last edge between tiles.
    """
    places = [length - 1, 0]
    for power in range((length - 1).bit_length() - 1, 1, -1):
        for edge in (1 << power, (length - 1) >> power << power):
            places += [edge, edge - 1]
    return list(dict.fromkeys(places))


def _one_outlier(request: Request, *, is_above: bool) -> Tensor:
    """Give each window one element at an end of the range, and the rest from the other half."""
    shape, window, (low, high) = request.shape, request.window, request.usual
    if not math.prod(shape):
        return random(request)
    inner = tuple(n if axis in window else 1 for axis, n in enumerate(shape))
    lanes = tuple(1 if axis in window else n for axis, n in enumerate(shape))
    places = np.resize(_tile_edges(math.prod(inner)), lanes)
    is_outlier = np.arange(math.prod(inner)).reshape(inner) == places
    if request.dtype.is_float:
        below = above = low / 2 + high / 2
        # The outlier must stand out from the error that a sum of thousands of terms is allowed.
        far = np.maximum(high, 1024.0) if is_above else np.minimum(low, -1024.0)
        outlier = np.clip(far, *request.limits)
    else:
        # The middle, rounded down and up, without a sum that could overflow.
        below, above = (low & high) + ((low ^ high) >> 1), (low | high) - ((low ^ high) >> 1)
        outlier = high if is_above else low
    others = replace(request, usual=(low, below) if is_above else (above, high))
    return np.where(is_outlier, outlier, random(others))


def peaks(request: Request) -> Tensor:
    """Each window has one element far above the rest, at a place that no seed changes."""
    return _one_outlier(request, is_above=True)


def troughs(request: Request) -> Tensor:
    """Each window has one element far below the rest, at a place that no seed changes."""
    return _one_outlier(request, is_above=False)


def repeats(request: Request) -> Tensor:
    """Three small values, so that equal elements are everywhere."""
    # The values are -3, 0 and 3.
    return np.clip(request.rng.integers(-1, 2, request.shape) * 3, *request.limits)


def _signs(request: Request) -> Tensor:
    return request.rng.choice([-1, 1] if request.limits[0] < 0 else [1], request.shape)


def _nudged(request: Request, values: Tensor) -> Tensor:
    """Move half of the values to the next value above or below, and give all random signs."""
    dtype, steps = request.dtype, request.rng.choice([-1, 0, 0, 1], request.shape)
    if not dtype.is_float:
        return _or_random(request, (values.astype(np.int64) + steps) * _signs(request))
    rounded = round_to(dtype, np.minimum(values, dtype.max))
    moved = widened(from_bits(dtype, np.maximum(unsigned(rounded).astype(np.int64) + steps, 0)))
    return _or_random(request, np.copysign(moved, _signs(request)))


def _exponents(request: Request, least: int = -150) -> Tensor:
    """Draw exponents of two, evenly from the type's lowest, or `least`, to the range's highest.

    The default `least` is below every type's smallest subnormal, and so sets no limit.
    """
    dtype, largest = request.dtype, max(-request.limits[0], request.limits[1], 1)
    lowest = math.log2(dtype.normal_min) - dtype.fraction_bits if dtype.is_float else 0
    # 127 is f32's largest exponent. An i64 stops at 62, so that its values convert without
    # overflow.
    highest = min(
        int(math.log2(largest)),
        dtype.bits - 2 if dtype.kind == "integer" and dtype.bits == 64 else 127,
    )
    return request.rng.integers(max(int(lowest), least), highest + 1, request.shape)


def magnitudes(request: Request) -> Tensor:
    """Every exponent is as likely as any other."""
    return _nudged(request, np.ldexp(1 + request.rng.random(request.shape), _exponents(request)))


def powers(request: Request) -> Tensor:
    """Powers of two, where types saturate. Floats above 1 may also lie 0.5 or 1 beside them."""
    # 2^-26 is just below the values that round to f16's smallest subnormal.
    values = np.ldexp(1.0, _exponents(request, least=-26))
    if request.dtype.is_float:
        values = values + request.rng.choice([-1, -0.5, 0, 0, 0.5], request.shape) * (values > 1)
    return _nudged(request, values)


def ties(request: Request) -> Tensor:
    """Values halfway between two integers, or between two floats of a narrower type."""
    dtype, rng, shape = request.dtype, request.rng, request.shape
    # A tie is `kept` significant bits and then a half. Mostly `kept` is the width of a narrower
    # float, and otherwise any width that fp64's 52 bits hold. The shares are arbitrary.
    room = dtype.fraction_bits + 1 if dtype.is_float else dtype.bits - 1
    narrower = rng.choice([bits for bits in (0, *_SIGNIFICANDS) if bits < max(room, 1)], shape)
    kept = np.where(rng.random(shape) < 0.6, narrower, rng.integers(0, min(room + 1, 52), shape))
    # Where every bit is set, rounding up carries into the exponent.
    fraction = np.where(rng.random(shape) < 0.2, 1 - 2.0**-53, rng.uniform(0.5, 1, shape))
    halves = np.floor(np.ldexp(fraction, kept)) + 0.5
    if not dtype.is_float:
        # Shifted left, the half becomes a whole bit, which a cast to that float must round off.
        return _nudged(request, np.ldexp(halves, rng.integers(1, np.maximum(room - kept, 1) + 1)))
    # Some ties stay between integers. The others move to exponents that span f16's range.
    scales = (rng.integers(-25, 18, shape) - kept) * (rng.random(shape) < 0.6)
    return _nudged(request, np.ldexp(halves, scales))


def carries(request: Request) -> Tensor:
    """Values whose parts are full, empty or half full, so that sums and products carry."""
    dtype, rng = request.dtype, request.rng
    width = min(max(dtype.bits // 2, 1), 16)
    half = 1 << (width - 1)
    bits = np.zeros(request.shape, np.int64)
    for _ in range(max(dtype.bits // width, 1)):
        # -1 stands for a random part.
        part = rng.choice([0, 1, half - 1, half, 2 * half - 1, -1], request.shape)
        bits = bits << width | np.where(part < 0, rng.integers(2 * half, size=request.shape), part)
    if dtype.is_float:
        return _or_random(request, from_bits(dtype, bits))
    # Shifting left and back extends the sign.
    spare = 64 - dtype.bits
    return _or_random(request, bits << spare >> spare if request.limits[0] < 0 else bits)


def mixed(request: Request) -> Tensor:
    """Edge values, small numbers, powers of two and random values, shuffled.

    One small tensor then serves operators that no single kind suits. With 66 elements or more, it
    has every edge value.
    """
    rng, count = request.rng, math.prod(request.shape)
    edge, other = _telling_values(request.dtype, request.limits, request.infinities, request.nans)
    edge = rng.permutation(edge)[: count // 2]
    chosen = np.concatenate([edge, other[rng.integers(len(other), size=(count - len(edge)) // 2)]])
    values = round_to(request.dtype, random(request)).flatten()
    values[rng.permutation(count)[: len(chosen)]] = chosen
    return values.reshape(request.shape)


@lru_cache(maxsize=256)
def _telling_values(
    dtype: DType, limits: tuple[float, float], infinities: bool, nans: bool
) -> tuple[Tensor, Tensor]:
    """Return the edge values for `mixed`, and a pool of small numbers and powers of two."""
    rng = np.random.default_rng(0)
    pool = Request(dtype, (256,), limits, limits, infinities, nans, (), Combinations(), rng)
    # Halves from -8 to 8 meet the limits, ties and equal pairs of most tests.
    halves = rng.integers(-16, 17, pool.shape) / 2
    small = _or_random(pool, halves if dtype.is_float else halves.astype(np.int64))
    others = [round_to(dtype, values) for values in (small, powers(pool))]
    return round_to(dtype, edge_values(pool)), np.concatenate(others)


def splat(request: Request) -> Tensor:
    """One random value throughout."""
    return np.broadcast_to(random(request).flat[0], request.shape)


def _filled(value: float) -> Kind:
    """Make the kind that has one value throughout, or the nearest that is allowed."""

    def kind(request: Request) -> Tensor:
        low, high = request.limits
        if not request.dtype.is_float:
            return np.full(request.shape, low if math.isnan(value) else min(max(value, low), high))
        wanted = np.array(value)
        keeps = request.allows(wanted)
        return np.full(request.shape, wanted if keeps else np.fmin(np.fmax(wanted, low), high))

    return kind


PLAIN_KINDS: dict[str, Kind] = {
    "random": random,
    "edges": edges,
    "exhaustive": exhaustive,
    "windows": windows,
    "specials": specials,
    "peaks": peaks,
    "troughs": troughs,
    "repeats": repeats,
    "magnitudes": magnitudes,
    "powers": powers,
    "ties": ties,
    "carries": carries,
    "mixed": mixed,
    "splat": splat,
    "zeros": _filled(0.0),
    "ones": _filled(1.0),
    "minus_ones": _filled(-1.0),
    "minus_zeros": _filled(-0.0),
    "lowest_finite": _filled(-sys.float_info.max),
    "highest_finite": _filled(sys.float_info.max),
    "lowest": _filled(-math.inf),
    "highest": _filled(math.inf),
    "nans": _filled(math.nan),
}
