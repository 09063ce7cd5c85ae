"""The rules for the GLSL.std.450 instructions that work on each vector component separately.

`GLSL` maps each name, such as `GLSL.FAbs`, to a `Rule`, which tells the interpreter how to compute
it. A rule's `Hazard`s are the operands for which the result is undefined; the tuple in a hazard
gives the positions of the operands that can rule it out at compile time. A rule's functions take
numpy scalars or arrays, with an element for each invocation, and integers arrive unsigned.
"""

import math
from collections.abc import Callable

import numpy as np

from tosa_backends.spirv.interpreter.rules import Hazard, Rule
from tosa_backends.spirv.interpreter.scalar import as_signed, negative
from tosa_backends.spirv.interpreter.values import Data, any_lane, select, signed


def _rounded_once(function: Callable[..., Data], *hazards: Hazard) -> Rule:
    """Compute in double precision, so that results do not depend on numpy's vector routines."""
    return Rule(
        lambda *xs: function(*(x.astype(np.float64) for x in xs)).astype(xs[0].dtype), hazards
    )


def _float_min(x: Data, y: Data) -> Data:
    return select(y < x, y, x)


def _float_max(x: Data, y: Data) -> Data:
    return select(x < y, y, x)


def _float_sign(x: Data) -> Data:
    """Do what `np.sign` does, without its branch for each lane."""
    sign = ((x > 0).view(np.int8) - (x < 0).view(np.int8)).astype(x.dtype)
    return select(is_nan, x, sign) if any_lane(is_nan := x != x) else sign


def _clamp(
    minimum_rule: Rule, maximum_rule: Rule, order: Callable[[Data], Data] = lambda x: x
) -> Rule:
    """Build a clamp from the rules for a minimum and a maximum.

    `order` gives the values to compare.
    """
    inverted_bounds = Hazard(
        lambda _, low, high: order(low) > order(high),
        "{0} is clamped with a minimum of {1}, above the maximum of {2}",
        (1, 2),
    )
    nan = Hazard(
        lambda x, low, high: np.isnan(x) | np.isnan(low) | np.isnan(high),
        "a clamp of {0} between {1} and {2} may give either operand where one is NaN",
    )
    return Rule(
        lambda x, low, high: minimum_rule.compute(maximum_rule.compute(x, low), high),
        # Only FMin has a hazard, for NaN, so only FClamp gets the one for NaN.
        (inverted_bounds, nan) if minimum_rule.hazards else (inverted_bounds,),
    )


def _smooth_step(low: Data, high: Data, x: Data) -> Data:
    t = np.clip((x - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def _highest_bit(x: Data) -> Data:
    """Return the position of the highest set bit, or -1 (all ones) for zero."""
    # Copy the highest set bit into every bit below it, and then count the ones.
    shift = 1
    while shift < 8 * x.itemsize:
        x, shift = x | x >> shift, 2 * shift
    return np.bitwise_count(x).astype(x.dtype) - 1


def _frexp(x: Data) -> tuple[Data, Data]:
    fraction, exponent = np.frexp(x)
    return fraction, exponent.astype(np.uint32)


def _ldexp(x: Data, exponent: Data) -> Data:
    """Scale by a power of two.

    The exponent is cut to a range that fits numpy and spans any float.
    """
    return np.ldexp(x, np.clip(signed(exponent).astype(np.int64), -5000, 5000).astype(np.int32))


_IN_DOUBLE: dict[str, Callable[..., Data]] = {
    **{name: getattr(np, name.lower()) for name in ("Sin", "Cos", "Tan", "Sinh", "Cosh", "Tanh")},
    **{name: getattr(np, name.lower()) for name in ("Exp", "Exp2", "Log", "Log2")},
    **{name: getattr(np, name.lower()) for name in ("Asin", "Acos", "Atan", "Atan2")},
    **{name: getattr(np, name.lower()) for name in ("Asinh", "Acosh", "Atanh")},
    "InverseSqrt": lambda x: 1 / np.sqrt(x),
    "Fma": lambda a, b, c: a * b + c,
}
_NO_INTERVAL = Hazard(
    lambda low, high, _: low >= high, "a smooth step's edges {0} and {1} do not rise", (0, 1)
)
_ONE_NAN = Hazard(
    lambda x, y: np.isnan(x) != np.isnan(y), "the minimum or maximum of {0} and {1} may be either"
)
_NO_POWER = Hazard(
    lambda x, y: (x < 0) | (x == 0) & (y <= 0), "GLSL gives {0} to the power {1} no value"
)
_RULES = {
    "Pow": _rounded_once(np.power, _NO_POWER),
    **{name: _rounded_once(function) for name, function in _IN_DOUBLE.items()},
    "Round": Rule(np.rint),
    "RoundEven": Rule(np.rint),
    "Trunc": Rule(np.trunc),
    "Floor": Rule(np.floor),
    "Ceil": Rule(np.ceil),
    "Fract": Rule(lambda x: x - np.floor(x)),
    "Sqrt": Rule(np.sqrt),
    "Radians": Rule(lambda x: x * (math.pi / 180)),
    "Degrees": Rule(lambda x: x * (180 / math.pi)),
    "FAbs": Rule(abs),
    "SAbs": Rule(as_signed(abs)),
    "FSign": Rule(_float_sign),
    "SSign": Rule(as_signed(np.sign)),
    "FMin": Rule(_float_min, (_ONE_NAN,)),
    "FMax": Rule(_float_max, (_ONE_NAN,)),
    # `x != x` tests for NaN. Unlike FMin and FMax, these must return the other operand.
    "NMin": Rule(lambda x, y: select(x != x, y, _float_min(x, y))),
    "NMax": Rule(lambda x, y: select(x != x, y, _float_max(x, y))),
    "UMin": Rule(np.minimum),
    "UMax": Rule(np.maximum),
    "SMin": Rule(as_signed(np.minimum)),
    "SMax": Rule(as_signed(np.maximum)),
    "FMix": Rule(lambda x, y, a: x * (1 - a) + y * a),
    "Step": Rule(lambda edge, x: (~(x < edge)).astype(x.dtype)),
    "SmoothStep": Rule(_smooth_step, (_NO_INTERVAL,)),
    "ModfStruct": Rule(np.modf),
    "FrexpStruct": Rule(_frexp),
    "Ldexp": Rule(_ldexp),
    "FindILsb": Rule(lambda x: _highest_bit(x & -x)),
    "FindUMsb": Rule(_highest_bit),
    "FindSMsb": Rule(lambda x: _highest_bit(select(negative(x), ~x, x))),
}
_RULES |= {f"{k}Clamp": _clamp(_RULES[f"{k}Min"], _RULES[f"{k}Max"]) for k in "FNU"}
_RULES["SClamp"] = _clamp(_RULES["SMin"], _RULES["SMax"], signed)
GLSL = {f"GLSL.{name}": rule for name, rule in _RULES.items()}
