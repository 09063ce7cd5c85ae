"""Lowers float instructions to the inexact `Arithmetic` of `imprecision`, in place of exact rules.

Vulkan states the precision of a few operations outright, and lets most others *inherit* the errors
of a formula made of those. The tables here have both kinds. Any other float instruction computes as
`operations` has it, but on flushed operands. Instructions that only move bits are never changed,
and nor is arithmetic in f64.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tosa_backends.spirv.interpreter.code import Emitter, Registers
from tosa_backends.spirv.interpreter.imprecision import Arithmetic
from tosa_backends.spirv.interpreter.linear import LINEAR
from tosa_backends.spirv.interpreter.operations import (
    RULES,
    componentwise,
    lower_operation,
    pack_half,
    unpack_half,
)
from tosa_backends.spirv.interpreter.rules import Rule
from tosa_backends.spirv.interpreter.values import Data, signed
from tosa_backends.spirv.module import Operand, Value
from tosa_backends.spirv.types import F16, F32, scalar_of

_DOUBLE = np.dtype(np.float64)


def _like(x: Data, number: float) -> Data:
    return x.dtype.type(number)


def _sqrt(a: Arithmetic, x: Data) -> Data:
    return a.divide(_like(x, 1), a.inverse_sqrt(x))


def _hyperbolic(combine: Callable[[Arithmetic, Data, Data], Data], a: Arithmetic, x: Data) -> Data:
    """Compute sinh if `combine` subtracts, and cosh if it adds."""
    both = combine(a, a.exponential(np.exp, x), a.exponential(np.exp, -x))
    return a.multiply(both, _like(x, 0.5))


def _inverse_hyperbolic(addend: float, a: Arithmetic, x: Data) -> Data:
    """Compute asinh for the addend 1, and acosh for -1."""
    return a.logarithm(np.log, a.add(x, _sqrt(a, a.add(a.multiply(x, x), _like(x, addend)))))


def _atanh(a: Arithmetic, x: Data) -> Data:
    ratio = a.divide(a.add(_like(x, 1), x), a.subtract(_like(x, 1), x))
    return a.multiply(a.logarithm(np.log, ratio), _like(x, 0.5))


def _other_side(a: Arithmetic, x: Data) -> Data:
    """Return the other side of a right triangle that has the side x and the hypotenuse 1."""
    return _sqrt(a, a.subtract(_like(x, 1), a.multiply(x, x)))


def _remainder(to_whole: Callable[[Data], Data], a: Arithmetic, x: Data, y: Data) -> Data:
    return a.subtract(x, a.multiply(y, to_whole(a.divide(x, y))))


def _mix(a: Arithmetic, x: Data, y: Data, share: Data) -> Data:
    return a.add(a.multiply(x, a.subtract(_like(x, 1), share)), a.multiply(y, share))


def _fma(a: Arithmetic, x: Data, y: Data, z: Data) -> Data:
    """Round twice, which GLSL's `fma` may, and the exact interpreter does not."""
    return a.add(a.multiply(x, y), z)


def _convert(a: Arithmetic, x: Data, like: Data) -> Data:
    x = a.flush(x)
    return a.rounded(x.astype(like.dtype), x.astype(np.float64), [x])


_sinh, _cosh = partial(_hyperbolic, Arithmetic.subtract), partial(_hyperbolic, Arithmetic.add)
_PRODUCTS = ("OpFMul", "OpVectorTimesScalar", "OpMatrixTimesScalar")

_BASIC: dict[str, Callable[..., Data]] = {
    "OpFAdd": Arithmetic.add,
    "OpFSub": Arithmetic.subtract,
    **dict.fromkeys(_PRODUCTS, Arithmetic.multiply),
    "OpFDiv": Arithmetic.divide,
    "OpFConvert": _convert,
    "OpConvertUToF": _convert,
    "OpConvertSToF": lambda a, x, like: _convert(a, signed(x), like),
    "GLSL.FMix": _mix,
}
"""How to compute each basic instruction. Each function takes the `Arithmetic` first."""

_REMAINDERS = {"OpFRem": partial(_remainder, np.trunc), "OpFMod": partial(_remainder, np.floor)}

_FUNCTIONS: dict[str, Callable[..., Data]] = {
    "GLSL.InverseSqrt": Arithmetic.inverse_sqrt,
    "GLSL.Sqrt": _sqrt,
    "GLSL.Exp": lambda a, x: a.exponential(np.exp, x),
    "GLSL.Exp2": lambda a, x: a.exponential(np.exp2, x),
    "GLSL.Log": lambda a, x: a.logarithm(np.log, x),
    "GLSL.Log2": lambda a, x: a.logarithm(np.log2, x),
    "GLSL.Pow": lambda a, x, y: a.exponential(np.exp2, a.multiply(y, a.logarithm(np.log2, x))),
    "GLSL.Sin": lambda a, x: a.sinusoid(np.sin, x),
    "GLSL.Cos": lambda a, x: a.sinusoid(np.cos, x),
    "GLSL.Tan": lambda a, x: a.divide(a.sinusoid(np.sin, x), a.sinusoid(np.cos, x)),
    "GLSL.Atan": lambda a, x: a.arctangent(np.arctan, x),
    "GLSL.Atan2": lambda a, y, x: a.arctangent(np.arctan2, y, x),
    "GLSL.Asin": lambda a, x: a.arctangent(np.arctan2, x, _other_side(a, x)),
    "GLSL.Acos": lambda a, x: a.arctangent(np.arctan2, _other_side(a, x), x),
    "GLSL.Sinh": _sinh,
    "GLSL.Cosh": _cosh,
    "GLSL.Tanh": lambda a, x: a.divide(_sinh(a, x), _cosh(a, x)),
    "GLSL.Asinh": partial(_inverse_hyperbolic, 1),
    "GLSL.Acosh": partial(_inverse_hyperbolic, -1),
    "GLSL.Atanh": _atanh,
}
"""How to compute each built-in function under the liberty `functions`."""

_BY_LIBERTY: dict[str, Mapping[str, Callable[..., Data]]] = {
    "division": _REMAINDERS,
    "functions": _FUNCTIONS,
    "fusing": {"GLSL.Fma": _fma},
}


class InexactOperations:
    """Lowers the instructions of `operations.OPERATIONS` for one `Emitter`, inexactly."""

    def __init__(self, code: Emitter, arithmetic: Arithmetic) -> None:
        self._code, self._arithmetic = code, arithmetic
        functions = dict(_BASIC)
        for liberty in arithmetic.liberties:
            functions |= _BY_LIBERTY.get(liberty, {})
        self._rules = {
            op: replace(RULES[op], compute=partial(function, arithmetic))
            for op, function in functions.items()
        }
        self._unrounded: dict[int, int] = {}
        """For the register of each product that may be fused, one that holds it unrounded."""

    def lower(self, op: str, result: Value, *operands: Any) -> Registers:
        code = self._code
        if op in ("GLSL.PackHalf2x16", "GLSL.UnpackHalf2x16"):
            convert = pack_half if op == "GLSL.PackHalf2x16" else unpack_half
            return convert(self._rules["OpFConvert"], code, result.type, *operands)
        types = {scalar_of(each.type) for each in (result, *operands) if isinstance(each, Operand)}
        is_arithmetic = (op in RULES and op != "OpSelect") or op in LINEAR
        if not is_arithmetic or types.isdisjoint((F16, F32)):
            return lower_operation(code, op, result, *operands)
        # A conversion that names its own rounding mode must keep to it.
        if op not in self._rules or "FPRoundingMode" in result.decorations:
            return self._flushing(op, result, operands)
        may_fuse = "fusing" in self._arithmetic.liberties
        may_fuse &= "NoContraction" not in result.decorations
        if may_fuse and op in ("OpFAdd", "OpFSub"):
            return self._fused_sum(op, *operands)
        registers = componentwise(self._rules[op], code, result.type, *operands)
        if may_fuse and op in _PRODUCTS:
            self._keep_unrounded(registers, *operands)
        return registers

    def _flushing(self, op: str, result: Value, operands: tuple[Any, ...]) -> Registers:
        """Lower an instruction exactly, but flush its operands and its result."""
        code, flushed = self._code, []
        for operand in operands:
            flushed.append(stand_in := Value(operand.type))
            code.values[stand_in] = self._flush(code.read(operand))
        return self._flush(lower_operation(code, op, result, *flushed))

    def _flush(self, registers: Registers) -> Registers:
        code, rule = self._code, Rule(self._arithmetic.flush)
        return [code.apply(rule, [register], code.dtypes[register]) for register in registers]

    def _keep_unrounded(self, products: Registers, left: Operand, right: Operand) -> None:
        """Compute a product a second time, unrounded. That is dropped unless a sum uses it."""
        code, rule = self._code, Rule(self._arithmetic.unrounded_product)
        lefts, rights = code.read(left), code.read(right)
        for at, product in enumerate(products):
            factors = [lefts[at], rights[at % len(rights)]]  # the right one may be a scalar
            self._unrounded[product] = code.apply(rule, factors, _DOUBLE)

    def _fused_sum(self, op: str, left: Operand, right: Operand) -> Registers:
        """Lower a sum or a difference, of which one operand, if it is a product, is unrounded."""
        code, sums = self._code, []
        for x, y in zip(code.read(left), code.read(right), strict=True):
            terms = (
                [self._unrounded[x], y] if x in self._unrounded else [x, self._unrounded.get(y, y)]
            )
            sums.append(code.apply(self._rules[op], terms, code.dtypes[x]))
        return sums
