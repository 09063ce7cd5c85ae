"""f16 in words, and conversions between floats and emulated integers."""

import random
from fractions import Fraction

import numpy as np
import pytest

from tosa_backends.spirv.executor import Interpreter
from tosa_backends.spirv.passes import PASSES
from tosa_backends.spirv.types import BOOL, F16, F32, F64, Int

from .elementwise import Batch, Column
from .test_integers import as_number, operand_rows

EVERY_F16 = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
EDGES = [0, 1, 0x3FF, 0x400, 0x3BFF, 0x3C00, 0x3C01, 0x4200, 0x7BFF, 0x7C00, 0x7E00]


def bits(array):
    return array.view(f"u{array.itemsize}").tolist()


def float_column(op, result, *arrays):
    types = tuple(F16 if array.dtype == np.float16 else F32 for array in arrays)
    return Column(op, types, result, list(zip(*map(bits, arrays), strict=True)))


def check(after_passes, *cases):
    """Each case is a column and an array. A NaN may be any NaN, and all else must be identical."""
    results = after_passes(Batch([column for column, _ in cases]))
    for (column, want), got in zip(cases, results, strict=True):
        got = np.array(got, f"u{want.itemsize}")
        same = (got == want.view(got.dtype)) | (np.isnan(got.view(want.dtype)) & np.isnan(want))
        assert same.all(), (column.op, column.rows[same.argmin()], got[same.argmin()])


@pytest.fixture(autouse=True)
def _ieee_exceptions():
    with np.errstate(all="ignore"):
        yield


def test_every_f16_widens_exactly(after_passes):
    check(after_passes, (float_column("OpFConvert", F32, EVERY_F16), EVERY_F16.astype("f4")))


def test_f32_rounds_to_f16_on_both_sides_of_every_tie(after_passes):
    ladder = np.append(EVERY_F16[:0x7C00].astype("f4"), np.float32(65536))
    ties = ((ladder[:-1] + ladder[1:]) / 2).view("u4")
    extremes = np.array([0, 1, 0x7F7FFFFF, 0x7F800000, 0x7F800001, 0x7FFFFFFF], "u4")
    values = np.concatenate([ties - 1, ties, ties + 1, extremes]).view("f4")
    values[::2] *= -1
    check(after_passes, (float_column("OpFConvert", F16, values), values.astype("f2")))


def test_f64_rounds_to_f16_once():
    ladder = EVERY_F16[:0x7C00].astype("f8")
    ties = ((ladder[:-1] + ladder[1:]) / 2).view("u8")
    values = np.concatenate([ties - 1, ties, ties + 1]).view("f8")
    column = Column("OpFConvert", (F64,), F16, [(each,) for each in bits(values)])
    check(lambda batch: batch.run(Interpreter(passes=PASSES)), (column, values.astype("f2")))


def test_f16_arithmetic(after_passes):
    edges = np.array(EDGES + [edge | 0x8000 for edge in EDGES], "u2")
    drawn = np.random.default_rng(16).integers(0, 1 << 16, (2, 2000), "u2")
    a = np.append(edges.repeat(edges.size), drawn[0]).view("f2")
    b = np.append(np.tile(edges, edges.size), drawn[1]).view("f2")
    exact = {"OpFAdd": np.add, "OpFSub": np.subtract, "OpFMul": np.multiply, "OpFDiv": np.divide}
    tests = {
        "OpFOrdLessThan": a < b,
        "OpFOrdEqual": a == b,
        "OpFOrdNotEqual": (a < b) | (a > b),
        "OpFUnordNotEqual": a != b,
        "OpFUnordGreaterThanEqual": ~(a < b),
    }
    x, y = (each[np.isfinite(a) & np.isfinite(b) & (b != 0)] for each in (a, b))
    check(
        after_passes,
        *(
            (float_column(op, F16, a, b), f(a, b, dtype="f8").astype("f2"))
            for op, f in exact.items()
        ),
        *((float_column(op, BOOL, a, b), want.astype("u4")) for op, want in tests.items()),
        (float_column("OpFRem", F16, x, y), np.fmod(x, y)),
        (float_column("OpFNegate", F16, a), -a),
        (float_column("GLSL.FAbs", F16, a), abs(a)),
        (float_column("GLSL.Floor", F16, a), np.floor(a)),
        (float_column("OpIsNan", BOOL, a), np.isnan(a).astype("u4")),
        (float_column("OpIsInf", BOOL, a), np.isinf(a).astype("u4")),
    )


def nearest(number, digits):
    """Round an integer to so many significant bits, with ties to even."""
    unit = 1 << max(abs(number).bit_length() - digits, 0)
    return float(round(Fraction(number, unit)) * unit)


@pytest.mark.parametrize("width", [8, 16, 64])
def test_integers_convert_to_and_from_floats(after_passes, width):
    rng, cases = random.Random(width), []
    ties = [(rng.getrandbits(24) << 1 | 1) << rng.randrange(40) for _ in range(200)]
    rows = operand_rows(width, 1) + [((t + d) % (1 << width),) for t in ties for d in (-1, 0, 1)]
    for sign in "US":
        type_ = Int(width, sign == "S")
        numbers = [as_number(x, width, type_.signed) for (x,) in rows]
        low, high = (-(2 ** (width - 1)), 2 ** (width - 1)) if type_.signed else (0, 2**width)
        for float_, dtype, digits in ((F16, "f2", 11), (F32, "f4", 24)):
            rounded = np.array([nearest(number, digits) for number in numbers]).astype(dtype)
            cases.append((Column(f"OpConvert{sign}ToF", (type_,), float_, rows), rounded))
            values = np.append(rounded, rounded * np.dtype(dtype).type(0.37))
            values = values[[low <= value < high for value in values.tolist()]]
            truncated = [int(value) % (1 << width) for value in values.tolist()]
            column = float_column(f"OpConvertFTo{sign}", type_, values)
            cases.append((column, np.array(truncated, f"u{width // 8}")))
    check(after_passes, *cases)
