"""Tables of the WGSL for each SPIR-V instruction on scalars, and of the helpers that it calls.

`statements` looks up each instruction here, and `writer` adds the `HELPERS` that the text calls.
Every integer is a `u32`, so a signed operation converts to `i32` and back. In a template, `{0}`,
`{1}` and `{2}` are the operands, and `{type}` is the result's type. Operands are always names,
literals or calls, so they never need parentheses.

In the helpers, 0x7f800000 is the bits of f32's infinity, 0xff000000 is the same with the sign
shifted out, and 0x7fc00000 is a NaN.
"""

_ORDERINGS = {"LessThan": "<", "LessThanEqual": "<=", "GreaterThan": ">", "GreaterThanEqual": ">="}
_FLOAT_TESTS = {"Equal": "==", "NotEqual": "!=", **_ORDERINGS}
_INFIX = {
    "+": "OpIAdd OpFAdd",
    "-": "OpISub OpFSub",
    "*": "OpIMul OpFMul OpMatrixTimesScalar OpMatrixTimesVector OpMatrixTimesMatrix "
    "OpVectorTimesMatrix",
    "/": "OpUDiv OpFDiv",
    "%": "OpUMod",
    "&": "OpBitwiseAnd OpLogicalAnd",
    "|": "OpBitwiseOr OpLogicalOr",
    "^": "OpBitwiseXor",
    "<<": "OpShiftLeftLogical",
    ">>": "OpShiftRightLogical",
    "==": "OpIEqual OpLogicalEqual",
    "!=": "OpINotEqual OpLogicalNotEqual",
    **{symbol: f"OpU{name}" for name, symbol in _ORDERINGS.items()},
}
_SAME_NAME = (
    "Round Trunc Floor Ceil Fract Radians Degrees Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh "
    "Asinh Acosh Atanh Atan2 Pow Exp Log Exp2 Log2 Sqrt Determinant Step SmoothStep Fma Length "
    "Distance Cross Normalize Reflect Refract"
)
"""The GLSL.std.450 instructions whose WGSL function has the same name in lower case."""

FUNCTIONS = {
    **{f"GLSL.{name}": name.lower() for name in _SAME_NAME.split()},
    **{
        f"GLSL.{verb}{kind}{shape}": f"{verb}{shape}{kind}".lower()
        for verb in ("Pack", "Unpack")
        for kind in ("Snorm", "Unorm")
        for shape in ("4x8", "2x16")
    },
    "GLSL.PackHalf2x16": "pack2x16float",
    "GLSL.UnpackHalf2x16": "unpack2x16float",
    "GLSL.RoundEven": "round",
    "GLSL.InverseSqrt": "inverseSqrt",
    "GLSL.FaceForward": "faceForward",
    "GLSL.FAbs": "abs",
    "GLSL.FSign": "sign",
    "GLSL.FMix": "mix",
    "GLSL.FMin": "min",
    "GLSL.FMax": "max",
    "GLSL.UMin": "min",
    "GLSL.UMax": "max",
    "GLSL.NMin": "number_min",
    "GLSL.NMax": "number_max",
    "GLSL.FindILsb": "firstTrailingBit",
    "GLSL.FindUMsb": "firstLeadingBit",
    "OpBitCount": "countOneBits",
    "OpBitReverse": "reverseBits",
    "OpBitFieldInsert": "insertBits",
    "OpBitFieldUExtract": "extractBits",
    "OpConvertUToF": "f32",
    "OpConvertFToU": "u32",
    "OpDot": "dot",
    "OpTranspose": "transpose",
    "OpIsNan": "is_nan",
    "OpFRem": "exact_rem",
    "OpFMod": "exact_mod",
    "OpSRem": "signed_rem",
    "OpSMod": "signed_mod",
}
"""The instructions that become a call with the same operands, and the function that each calls."""

VECTORS_ONLY = {"GLSL.Normalize": 1, "GLSL.Reflect": 2, "GLSL.Refract": 2, "GLSL.FaceForward": 3}
"""Functions that take no scalars in WGSL, and how many of their operands must be vectors."""

TEMPLATES = {
    **{op: f"{{0}} {symbol} {{1}}" for symbol, ops in _INFIX.items() for op in ops.split()},
    **{f"OpS{name}": f"i32({{0}}) {symbol} i32({{1}})" for name, symbol in _ORDERINGS.items()},
    # Drivers assume that no float is NaN, and turn `!(a < b)` into `a >= b`. So `unordered` tests
    # for NaN by the operands' bits.
    **{
        f"OpF{order}{name}": f"{guard} ({{0}} {symbol} {{1}})"
        for order, guard in (("Ord", "!unordered({0}, {1}) &"), ("Unord", "unordered({0}, {1}) |"))
        for name, symbol in _FLOAT_TESTS.items()
    },
    "OpSNegate": "0u - {0}",
    "OpFNegate": "-{0}",
    "OpNot": "~{0}",
    "OpLogicalNot": "!{0}",
    "OpSDiv": "u32(i32({0}) / i32({1}))",
    "OpShiftRightArithmetic": "u32(i32({0}) >> {1})",
    "OpBitFieldSExtract": "u32(extractBits(i32({0}), {1}, {2}))",
    "OpConvertSToF": "f32(i32({0}))",
    "OpConvertFToS": "u32(i32({0}))",
    "OpBitcast": "bitcast<{type}>({0})",
    "OpSelect": "select({2}, {1}, {0})",
    "OpIsInf": "(bitcast<u32>({0}) << 1u) == 0xff000000u",
    "GLSL.SAbs": "u32(abs(i32({0})))",
    "GLSL.SSign": "u32(sign(i32({0})))",
    "GLSL.SMin": "u32(min(i32({0}), i32({1})))",
    "GLSL.SMax": "u32(max(i32({0}), i32({1})))",
    # Not `clamp`, which may be a median, and which Tint refuses with constant bounds out of order.
    "GLSL.SClamp": "u32(min(max(i32({0}), i32({1})), i32({2})))",
    "GLSL.UClamp": "min(max({0}, {1}), {2})",
    "GLSL.FClamp": "min(max({0}, {1}), {2})",
    "GLSL.NClamp": "number_min(number_max({0}, {1}), {2})",
    "GLSL.FindSMsb": "u32(firstLeadingBit(i32({0})))",
    "GLSL.Ldexp": "ldexp({0}, i32({1}))",
    "GLSL.ModfStruct": "{type}(modf({0}).fract, modf({0}).whole)",
    "GLSL.FrexpStruct": "{type}(frexp({0}).fract, u32(frexp({0}).exp))",
}
"""The expression for each other instruction."""

CHECKED_CONSTANTS = {
    **dict.fromkeys(("OpUDiv", "OpUMod", "OpSDiv"), range(1, 2**31)),
    **dict.fromkeys(
        ("OpShiftLeftLogical", "OpShiftRightLogical", "OpShiftRightArithmetic"), range(32)
    ),
    **dict.fromkeys(("OpBitFieldInsert", "OpBitFieldSExtract", "OpBitFieldUExtract"), range(17)),
    **dict.fromkeys(("GLSL.Ldexp", "GLSL.SmoothStep"), range(0)),
    "OpFDiv": range(1, 2**31),
}
"""The instructions for which WGSL refuses some constant operands, even in code that never runs.

Each has the range of bit patterns that is always accepted. `statements` wraps any other constant in
a function call, so that WGSL takes it for a run-time value. For a bit field, an offset and a count
of up to 16 each always fit in 32 bits.
"""

ATOMICS = {
    "OpAtomicLoad": "atomicLoad({0})",
    "OpAtomicStore": "atomicStore({0}, {1})",
    "OpAtomicIIncrement": "atomicAdd({0}, 1u)",
    "OpAtomicIDecrement": "atomicSub({0}, 1u)",
    **{
        f"OpAtomic{name}": f"atomic{name.lstrip('IU')}({{0}}, {{1}})"
        for name in ("Exchange", "IAdd", "ISub", "UMin", "UMax", "And", "Or", "Xor")
    },
}
"""The atomics that WGSL has. `{0}` is the pointer."""

EXCHANGES = {
    "OpAtomicSMin": "u32(min(i32({old}), i32({0})))",
    "OpAtomicSMax": "u32(max(i32({old}), i32({0})))",
    "OpAtomicCompareExchange": "select({old}, {0}, {old} == {1})",
}
"""The atomics that need a compare-exchange loop, and the value that each stores over `{old}`."""

HELPERS = {
    "runtime_u32": "(x: u32) -> u32 { return x; }",
    "runtime_f32": "(x: f32) -> f32 { return x; }",
    "from_bits": "(x: u32) -> f32 { return bitcast<f32>(x); }",
    "is_nan": "(x: f32) -> bool { return (bitcast<u32>(x) << 1u) > 0xff000000u; }",
    "unordered": "(a: f32, b: f32) -> bool { return is_nan(a) | is_nan(b); }",
    **{
        f"number_{bound}": f"""(a: f32, b: f32) -> f32 {{
  return select(select({bound}(a, b), a, is_nan(b)), b, is_nan(a));
}}"""
        for bound in ("min", "max")
    },
    # `%` becomes OpSRem, which Vulkan leaves undefined for a negative operand.
    "signed_rem": "(a: u32, b: u32) -> u32 { return a - u32(i32(a) / i32(b)) * b; }",
    "signed_mod": """(a: u32, b: u32) -> u32 {
  let rest = signed_rem(a, b);
  return select(rest, rest + b, (rest != 0u) & ((rest ^ b) > 0x7fffffffu));
}""",
    # `%` on floats is x - y * trunc(x / y), which loses every bit once the quotient is large.
    # This takes the remainder of the integer significands instead. It works off the `gap` between
    # the exponents 8 bits at a time, as a 24-bit remainder has that much room in a u32. `lift`
    # then normalizes the result, as far as it can without going below the smallest exponent.
    "exact_rem": """(a: f32, b: f32) -> f32 {
  let x = bitcast<u32>(a) & 0x7fffffffu;
  let y = bitcast<u32>(b) & 0x7fffffffu;
  if (x >= 0x7f800000u) | (y > 0x7f800000u) | (y == 0u) { return from_bits(0x7fc00000u); }
  if x < y { return a; }
  let x_scale = max(x >> 23u, 1u) - 1u;
  let y_scale = max(y >> 23u, 1u) - 1u;
  let divisor = y - (y_scale << 23u);
  var rest = (x - (x_scale << 23u)) % divisor;
  for (var gap = x_scale - y_scale; gap > 0u; gap -= min(gap, 8u)) {
    rest = (rest << min(gap, 8u)) % divisor;
  }
  let lift = min(countLeadingZeros(rest) - 8u, y_scale);
  let bits = select((rest << lift) + ((y_scale - lift) << 23u), 0u, rest == 0u);
  return bitcast<f32>(bits | (bitcast<u32>(a) & 0x80000000u));
}""",
    "exact_mod": """(a: f32, b: f32) -> f32 {
  let rest = exact_rem(a, b);
  if (bitcast<u32>(rest) << 1u) == 0u { return bitcast<f32>(bitcast<u32>(b) & 0x80000000u); }
  return select(rest, rest + b, (bitcast<u32>(rest) ^ bitcast<u32>(b)) > 0x7fffffffu);
}""",
}
"""The functions that the text may call, by name. Each definition starts at its parameter list."""
