"""Lowers the SPIR-V instructions that touch neither memory nor other invocations.

`lowering` calls `lower_operation` for each, and `code` is the `Emitter` that collects the
interpreter's register code. Every value is a flat list of registers, one for each scalar in it.
Arithmetic becomes one call of a `Rule` for each component. An instruction that only rearranges
components, such as a shuffle or an extract, emits nothing: it returns a new list of the same
registers.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from itertools import islice
from typing import Any

import numpy as np

from tosa_backends.spirv.interpreter.code import Emitter, Registers
from tosa_backends.spirv.interpreter.glsl import GLSL
from tosa_backends.spirv.interpreter.linear import INTEGER_DOTS, LINEAR
from tosa_backends.spirv.interpreter.rules import Hazard, Rule
from tosa_backends.spirv.interpreter.scalar import CORE, REINTERPRET, wrap_hazards
from tosa_backends.spirv.interpreter.values import BOOLEAN, UNSIGNED, dtypes_of
from tosa_backends.spirv.layout import Place, scalar_count
from tosa_backends.spirv.module import Operand, Value
from tosa_backends.spirv.types import Matrix, Struct, Type, part_count
from tosa_harness import Unsupported

RULES = CORE | GLSL
_HALF, _SINGLE = np.dtype(np.float16), np.dtype(np.float32)


def componentwise(rule: Rule, code: Emitter, type_: Type, *operands: Operand) -> Registers:
    """Apply a rule to each component. A scalar operand is repeated for every component.

    A result that is a struct is taken to be two results, as OpIAddCarry's is, unless the rule is
    OpSelect, which can choose between any structs.
    """
    inputs, dtypes = [code.read(operand) for operand in operands], code.dtypes_of(type_)
    if len(dtypes) == 1:
        return [code.apply(rule, [registers[0] for registers in inputs], dtypes[0])]
    has_two_results = isinstance(type_, Struct) and rule is not CORE["OpSelect"]
    count = len(dtypes) // 2 if has_two_results else len(dtypes)
    rows = [[registers[i % len(registers)] for registers in inputs] for i in range(count)]
    if not has_two_results:
        return list(map(partial(code.apply, rule), rows, dtypes))
    pairs = [code.apply_many(rule, row, (dtypes[0], dtypes[-1])) for row in rows]
    return [pair[half] for half in (0, 1) for pair in pairs]


def _linear(
    function: Callable[..., Any], code: Emitter, type_: Type, *operands: Operand
) -> Registers:
    """Emit one call of a function from `linear`, which takes whole vectors and matrices."""
    inputs = [code.read(operand) for operand in operands]
    # A `Rule` takes a flat list of scalars, so `compute` must group them into operands again. For
    # that, each operand has its number of scalars, and of columns, which is 0 but for a matrix.
    shapes = [
        (len(registers), operand.type.length if isinstance(operand.type, Matrix) else 0)
        for operand, registers in zip(operands, inputs, strict=True)
    ]

    def compute(*scalars: Any) -> tuple[Any, ...]:
        source = iter(scalars)
        grouped = [
            [list(islice(source, count // columns)) for _ in range(columns)]
            if columns
            else list(islice(source, count))
            for count, columns in shapes
        ]
        return tuple(function(*grouped))

    flat = [register for registers in inputs for register in registers]
    return code.apply_many(Rule(compute), flat, dtypes_of(type_))


def _integer_dot(
    function: Callable[..., Any], code: Emitter, type_: Type, *operands: Any
) -> Registers:
    # A string operand only names the packed format, of which there is one.
    values = (operand for operand in operands if not isinstance(operand, str))
    return _linear(partial(function, dtypes_of(type_)[0].type(0)), code, type_, *values)


def _span(composite: Operand, indices: tuple[int, ...]) -> slice:
    """Return where the part at these indices lies among a composite's registers."""
    place = reduce(Place.part, indices, Place(composite.type, 1))
    return slice(place.offset, place.offset + scalar_count(place.type))


def _extract(code: Emitter, _: Type, composite: Operand, *indices: int) -> Registers:
    return code.read(composite)[_span(composite, indices)]


def _insert(code: Emitter, _: Type, part: Operand, composite: Operand, *indices: int) -> Registers:
    registers = list(code.read(composite))
    # Copying the list counts towards the limit on size, with 16 registers as one operation.
    code.charge(len(registers) // 16)
    registers[_span(composite, indices)] = code.read(part)
    return registers


def _construct(code: Emitter, type_: Type, *parts: Operand) -> Registers:
    code.charge(scalar_count(type_))
    return [register for part in parts for register in code.read(part)]


def _shuffle(code: Emitter, type_: Type, a: Operand, b: Operand, *indices: int) -> Registers:
    both, why = [*code.read(a), *code.read(b)], "a shuffle left the component out"
    return [both[i] if i < len(both) else code.undefined(dtypes_of(type_)[0], why) for i in indices]


def _transpose(code: Emitter, type_: Type, matrix: Operand) -> Registers:
    registers, rows = code.read(matrix), part_count(type_) or 0
    return [register for row in range(rows) for register in registers[row::rows]]


def _component_index(code: Emitter, vector: Operand, index: Operand) -> int:
    """Return the register of a dynamic index, made undefined where it is out of range."""
    length = len(code.read(vector))
    outside = Hazard(lambda i: i >= length, f"component {{0}} of a vector of {length} is chosen")
    (register,) = code.read(index)
    return code.apply(Rule(lambda i: i, (outside,)), [register], code.dtypes[register])


def _choose(code: Emitter, index: int, number: int, yes: int, no: int) -> int:
    """Emit `yes if index == number else no`. All but `number` are registers."""
    hit = code.apply(CORE["OpIEqual"], [index, code.constant(code.dtypes[index], number)], BOOLEAN)
    return code.apply(CORE["OpSelect"], [hit, yes, no], code.dtypes[yes])


def _extract_dynamic(code: Emitter, _: Type, vector: Operand, index: Operand) -> Registers:
    position, (result, *others) = _component_index(code, vector, index), code.read(vector)
    for number, component in enumerate(others, 1):
        result = _choose(code, position, number, component, result)
    return [result]


def _insert_dynamic(
    code: Emitter, _: Type, vector: Operand, part: Operand, index: Operand
) -> Registers:
    position, (new,) = _component_index(code, vector, index), code.read(part)
    return [_choose(code, position, i, new, old) for i, old in enumerate(code.read(vector))]


def _any_or_all(op: str, code: Emitter, _: Type, vector: Operand) -> Registers:
    return [code.reduce(CORE[op], code.read(vector))]


def _reinterpret(code: Emitter, register: int, dtype: Any) -> int:
    return (
        register if code.dtypes[register] == dtype else code.apply(REINTERPRET, [register], dtype)
    )


def _regroup_bits(code: Emitter, sources: Registers, dtype: Any) -> Registers:
    """Cut the same bits into scalars of another type, the lowest bits first."""
    size, old_size = dtype.itemsize, code.dtypes[sources[0]].itemsize
    if size == old_size:
        return [_reinterpret(code, source, dtype) for source in sources]
    old, new = UNSIGNED[old_size], UNSIGNED[size]
    words = [_reinterpret(code, source, old) for source in sources]

    def shift(op: str, word: int, places: int) -> int:
        like = code.dtypes[word]
        return (
            code.apply(CORE[op], [word, code.constant(like, 8 * places)], like) if places else word
        )

    def resize(word: int) -> int:
        return code.apply(CORE["OpUConvert"], [word], new)

    if size < old_size:
        places = range(0, old_size, size)
        cut = [resize(shift("OpShiftRightLogical", w, place)) for w in words for place in places]
    else:
        cut = []
        # Several narrow words make each wide one. A word at byte 0 starts a new result, and each
        # later one is shifted into place and ORed in.
        for i, word in enumerate(words):
            byte = i * old_size % size
            part = shift("OpShiftLeftLogical", resize(word), byte)
            cut.append(code.apply(CORE["OpBitwiseOr"], [cut.pop(), part], new) if byte else part)
    return [_reinterpret(code, word, dtype) for word in cut]


def _bitcast(code: Emitter, type_: Type, operand: Operand) -> Registers:
    return _regroup_bits(code, code.read(operand), code.dtypes_of(type_)[0])


def pack_half(convert: Rule, code: Emitter, _: Type, vector: Operand) -> Registers:
    halves = [code.apply(convert, [part], _HALF) for part in code.read(vector)]
    return _regroup_bits(code, halves, UNSIGNED[4])


def unpack_half(convert: Rule, code: Emitter, _: Type, word: Operand) -> Registers:
    return [code.apply(convert, [h], _SINGLE) for h in _regroup_bits(code, code.read(word), _HALF)]


OPERATIONS: dict[str, Callable[..., Registers]] = {
    **{op: partial(componentwise, rule) for op, rule in RULES.items()},
    **{op: partial(_linear, function) for op, function in LINEAR.items()},
    **{op: partial(_integer_dot, function) for op, function in INTEGER_DOTS.items()},
    **dict.fromkeys(["OpCopyObject", "OpCopyLogical", "OpCompositeConstruct"], _construct),
    **dict.fromkeys(["OpBitcast", "GLSL.PackDouble2x32", "GLSL.UnpackDouble2x32"], _bitcast),
    "OpExpectKHR": lambda code, _, value, expected: code.read(value),
    "OpCompositeExtract": _extract,
    "OpCompositeInsert": _insert,
    "OpVectorShuffle": _shuffle,
    "OpTranspose": _transpose,
    "OpVectorExtractDynamic": _extract_dynamic,
    "OpVectorInsertDynamic": _insert_dynamic,
    "OpAny": partial(_any_or_all, "OpLogicalOr"),
    "OpAll": partial(_any_or_all, "OpLogicalAnd"),
    "GLSL.PackHalf2x16": partial(pack_half, CORE["OpFConvert"]),
    "GLSL.UnpackHalf2x16": partial(unpack_half, CORE["OpFConvert"]),
}
"""The function that lowers each opcode.

It takes the emitter, the result's type and the operands, and returns the result's registers.
"""


def lower_operation(code: Emitter, op: str, result: Value, *operands: Any) -> Registers:
    """Lower one of `OPERATIONS`, as its result's decorations ask."""
    if result.decorations.get("FPRoundingMode", ("RTE",)) != ("RTE",):
        raise Unsupported(f"{code.instruction}: only the FPRoundingMode RTE is supported")
    if hazards := wrap_hazards(op, result.decorations):
        rule = replace(RULES[op], hazards=RULES[op].hazards + hazards)
        return componentwise(rule, code, result.type, *operands)
    return OPERATIONS[op](code, result.type, *operands)
