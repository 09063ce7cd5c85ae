"""The passes against Python's integers, at the edges and at random."""

import functools
import itertools
import operator
import random

import pytest

from tosa_backends.spirv.types import BOOL, Int

from .elementwise import Batch, Column

WIDTHS = (8, 16, 32, 64)
RANDOM_ROWS = 1000


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def clamp(x, low, high):
    return min(max(x, low), high) if low <= high else None


def rules(width):
    """Yield op, whether operands are signed, and the meaning, which is None where undefined."""
    lowest = -(1 << width - 1)
    yield from [
        ("OpIAdd", True, lambda a, b: a + b),
        ("OpISub", False, lambda a, b: a - b),
        ("OpIMul", True, lambda a, b: a * b),
        ("OpSNegate", True, lambda a: -a),
        ("OpNot", False, lambda a: ~a),
        ("OpBitwiseAnd", False, lambda a, b: a & b),
        ("OpBitwiseOr", True, lambda a, b: a | b),
        ("OpBitwiseXor", False, lambda a, b: a ^ b),
        ("OpUDiv", False, lambda a, b: a // b if b else None),
        ("OpUMod", False, lambda a, b: a % b if b else None),
        ("OpSDiv", True, lambda a, b: quotient(a, b) if b and (a, b) != (lowest, -1) else None),
        ("OpSRem", True, lambda a, b: a % b if a >= 0 and b > 0 else None),
        ("OpSMod", True, lambda a, b: a % b if a >= 0 and b > 0 else None),
        ("OpShiftLeftLogical", False, lambda a, b: a << b),
        ("OpShiftRightLogical", False, lambda a, b: a >> b),
        ("OpShiftRightArithmetic", True, lambda a, b: a >> b),
        ("OpIEqual", False, lambda a, b: a == b),
        ("OpINotEqual", True, lambda a, b: a != b),
        ("GLSL.SAbs", True, lambda a: abs(a)),
        ("GLSL.SSign", True, lambda a: (a > 0) - (a < 0)),
        ("OpIAddCarry", False, lambda a, b: a + b),
        ("OpISubBorrow", False, lambda a, b: (a - b) % (1 << width) | (a < b) << width),
        ("OpUMulExtended", False, lambda a, b: a * b),
        ("OpSMulExtended", True, lambda a, b: a * b),
        ("OpBitCount", False, lambda a: a.bit_count()),
        ("OpBitReverse", False, lambda a: int(f"{a:0{width}b}"[::-1], 2)),
        ("GLSL.FindILsb", False, lambda a: (a & -a).bit_length() - 1),
        ("GLSL.FindUMsb", False, lambda a: a.bit_length() - 1),
        ("GLSL.FindSMsb", True, lambda a: max(a, ~a).bit_length() - 1),
    ]
    orderings = {"LessThan": operator.lt, "GreaterThan": operator.gt}
    orderings |= {"LessThanEqual": operator.le, "GreaterThanEqual": operator.ge}
    for sign in "SU":
        for name, test in orderings.items():
            yield f"Op{sign}{name}", sign == "S", lambda a, b, test=test: test(a, b)
        yield f"GLSL.{sign}Min", sign == "S", lambda a, b: min(a, b)
        yield f"GLSL.{sign}Max", sign == "S", lambda a, b: max(a, b)
        yield f"GLSL.{sign}Clamp", sign == "S", clamp


def operand_rows(width, count):
    """Return every pair of edges, and random rows whose numbers have every length."""
    rng = random.Random(width * 10 + count)
    places = {0, 1, width // 4, width // 2 - 1, width // 2, width - 1}
    edges = sorted(
        {(s * (1 << p) + d) % (1 << width) for p in places for s in (1, -1) for d in (-1, 0, 1)}
    )

    def draw():
        number = rng.getrandbits(rng.choice([width, rng.randint(1, width)]))
        return rng.choice([number, -number % (1 << width)])

    pairs = itertools.product(edges, repeat=min(count, 2))
    rows = [(*pair, rng.choice(edges))[:count] for pair in pairs]
    return rows + [tuple(draw() for _ in range(count)) for _ in range(RANDOM_ROWS)]


def as_number(bits, width, signed):
    return bits - (bits >> width - 1 << width) if signed else bits


def columns(width):
    """Yield each column with what it should give."""
    for op, signed, meaning in rules(width):
        count = meaning.__code__.co_argcount - len(meaning.__defaults__ or ())
        rows = operand_rows(width, count)
        if "Shift" in op:
            rows = [(a, b % width) for a, b in rows]
        answers = {row: meaning(*(as_number(x, width, signed) for x in row)) for row in rows}
        answers = {row: answer for row, answer in answers.items() if answer is not None}
        # The opcode gives the sign, so the types carry the other one wherever SPIR-V lets them.
        only_unsigned = op in ("OpUDiv", "OpUMod", "OpIAddCarry", "OpISubBorrow", "OpUMulExtended")
        type_ = Int(width, not signed and not only_unsigned)
        result = BOOL if isinstance(next(iter(answers.values())), bool) else type_
        for member in (0, 1) if op.endswith(("Carry", "Borrow", "Extended")) else (None,):
            expected = [(x >> width * (member or 0)) % (1 << width) for x in answers.values()]
            yield Column(op, (type_,) * count, result, list(answers), member), expected
    rows = operand_rows(width, 1)
    for other, signed in itertools.product(set(WIDTHS) - {width}, (False, True)):
        column = Column(f"Op{'US'[signed]}Convert", (Int(width),), Int(other, signed), rows)
        yield column, [as_number(x, width, signed) % (1 << other) for (x,) in rows]


@functools.cache
def batch_and_answers(width, lanes):
    made, expected = zip(*columns(width), strict=True)
    return Batch(made, lanes), expected


@pytest.mark.parametrize("lanes", [1, 2])
@pytest.mark.parametrize("width", WIDTHS)
def test_integer_instructions(after_passes, width, lanes):
    check(after_passes, *batch_and_answers(width, lanes))


@pytest.mark.parametrize("width", WIDTHS)
def test_bit_fields(after_passes, width):
    rng, type_ = random.Random(width), Int(width)
    fields = [(offset, count) for offset in range(width) for count in range(width - offset + 1)]
    rows = [(rng.getrandbits(width), rng.getrandbits(width), *field) for field in fields]
    inserted = [a & ~(2**n - 1 << at) | b % 2**n << at for a, b, at, n in rows]
    unsigned = [(b >> at) % 2**n for _, b, at, n in rows]
    signed = [n and as_number((b >> at) % 2**n, n, True) % 2**width for _, b, at, n in rows]
    made = [Column("OpBitFieldInsert", (type_,) * 4, type_, rows)]
    for sign in "US":
        made.append(Column(f"OpBitField{sign}Extract", (type_,) * 3, type_, [r[1:] for r in rows]))
    check(after_passes, Batch(made), [inserted, unsigned, signed])


def check(after_passes, batch, expected):
    wrong = {}
    for column, got, want in zip(batch.columns, after_passes(batch), expected, strict=True):
        for row, a, b in zip(column.rows, got, want, strict=True):
            if a != b:
                wrong.setdefault(column.op, f"{row} gives {a}, not {b}")
    assert wrong == {}
