"""The instructions that mix the components of vectors and matrices, such as dot products.

`operations` lowers these instructions to calls of the functions in `LINEAR` and `INTEGER_DOTS`,
which the interpreter then runs. Each of those takes its operands as lists of components, and
returns its result as one flat list. A scalar is a list of one, and a matrix is a list of columns. A
component is a numpy scalar or array, with an element for each invocation.
"""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from tosa_backends.spirv.interpreter.values import UNSIGNED, Data, select, signed, unsigned

Vector = list[Data]
Matrix = list[Vector]


def _dot(a: Vector, b: Vector) -> Data:
    return reduce(operator.add, map(operator.mul, a, b))


def _length(a: Vector) -> Data:
    return np.sqrt(_dot(a, a)) if len(a) > 1 else abs(a[0])


def _rows(matrix: Matrix) -> Matrix:
    return [list(row) for row in zip(*matrix, strict=True)]


def _matrix_times_vector(matrix: Matrix, vector: Vector) -> Vector:
    return [_dot(row, vector) for row in _rows(matrix)]


def _cofactor(matrix: Matrix, column: int, row: int) -> Data:
    minor = [c[:row] + c[row + 1 :] for c in matrix[:column] + matrix[column + 1 :]]
    return -_determinant(minor) if (row + column) % 2 else _determinant(minor)


def _determinant(matrix: Matrix) -> Data:
    if len(matrix) == 1:
        return matrix[0][0]
    return _dot(matrix[0], [_cofactor(matrix, 0, row) for row in range(len(matrix))])


def _inverse(matrix: Matrix) -> Vector:
    determinant, span = _determinant(matrix), range(len(matrix))
    return [_cofactor(matrix, row, column) / determinant for column in span for row in span]


def _refract(incident: Vector, normal: Vector, ratio: Vector) -> Vector:
    cosine = _dot(normal, incident)
    eta = ratio[0].astype(cosine.dtype)
    k = 1 - eta * eta * (1 - cosine * cosine)
    bent = (
        eta * i - (eta * cosine + np.sqrt(k)) * n for i, n in zip(incident, normal, strict=True)
    )
    return [select(k < 0, k.dtype.type(0), part) for part in bent]


def _join(parts: Vector) -> Data:
    """Concatenate integers into one wider integer, the first in the lowest bits."""
    whole, bits = UNSIGNED[len(parts) * parts[0].itemsize], 8 * parts[0].itemsize
    return reduce(
        operator.or_, (unsigned(p).astype(whole) << bits * i for i, p in enumerate(parts))
    )


def _split(whole: Data, dtype: Any) -> Vector:
    """Cut an integer into narrower ones of the given type, the lowest bits first."""
    size = np.dtype(dtype).itemsize
    shifts = range(0, 8 * whole.itemsize, 8 * size)
    return [(unsigned(whole) >> shift).astype(UNSIGNED[size]).view(dtype) for shift in shifts]


def _pack_norm(dtype: Any, vector: Vector) -> Vector:
    limits = np.iinfo(dtype)
    low = -1 if limits.min else 0
    return [_join([np.rint(np.clip(x, low, 1) * limits.max).astype(dtype) for x in vector])]


def _unpack_norm(dtype: Any, word: Vector) -> Vector:
    top = np.iinfo(dtype).max
    return [np.maximum(part.astype(np.float32) / top, -1) for part in _split(word[0], dtype)]


def _integer_dot(signs: str, saturating: bool, like: Data, *operands: Vector) -> Vector:
    """Compute OpSDot or one of its relatives, in Python integers so that the sum is exact.

    `signs` is `S`, `U` or `SU`, as in the opcode. `like` is a zero of the result's type. An operand
    of one component holds four packed bytes.
    """

    def exact(part: Data, sign: str) -> Data:
        return np.atleast_1d(signed(part) if sign == "S" else part).astype(object)

    a, b = (
        [exact(part, sign) for part in (vector if len(vector) > 1 else _split(vector[0], np.uint8))]
        for vector, sign in zip(operands, (signs[0], signs[-1]), strict=False)
    )
    total = _dot(a, b)
    # The AccSat forms add a third operand, the accumulator, and clamp the sum.
    if saturating:
        limits = np.iinfo(signed(like).dtype if signs[0] == "S" else like.dtype)
        total = np.clip(total + exact(operands[2][0], signs[0]), limits.min, limits.max)
    wrapped = (total % (1 << 8 * like.itemsize)).astype(like.dtype)
    # `exact` made arrays of scalars. If all invocations agree, return a scalar again.
    return [wrapped if wrapped.size > 1 else wrapped[0]]


_NORMS = {"Snorm4x8": np.int8, "Unorm4x8": np.uint8, "Snorm2x16": np.int16, "Unorm2x16": np.uint16}

INTEGER_DOTS: dict[str, Callable[..., Vector]] = {
    f"Op{signs}Dot{suffix}": partial(_integer_dot, signs, bool(suffix))
    for signs in ("S", "U", "SU")
    for suffix in ("", "AccSat")
}
"""The integer dot products. Each takes a zero of the result's type before its operands."""

LINEAR: dict[str, Callable[..., Vector]] = {
    "OpDot": lambda a, b: [_dot(a, b)],
    "OpMatrixTimesVector": _matrix_times_vector,
    "OpVectorTimesMatrix": lambda vector, matrix: [_dot(vector, column) for column in matrix],
    "OpMatrixTimesMatrix": lambda a, b: [x for c in b for x in _matrix_times_vector(a, c)],
    "OpOuterProduct": lambda a, b: [x * y for y in b for x in a],
    "GLSL.Determinant": lambda matrix: [_determinant(matrix)],
    "GLSL.MatrixInverse": _inverse,
    "GLSL.Length": lambda a: [_length(a)],
    "GLSL.Distance": lambda a, b: [_length(list(map(operator.sub, a, b)))],
    "GLSL.Normalize": lambda a: [x / _length(a) for x in a],
    "GLSL.Cross": lambda a, b: [a[i - 2] * b[i - 1] - b[i - 2] * a[i - 1] for i in range(3)],
    "GLSL.FaceForward": lambda n, i, other: [select(_dot(other, i) < 0, x, -x) for x in n],
    "GLSL.Reflect": lambda i, n: [x - 2 * _dot(n, i) * y for x, y in zip(i, n, strict=True)],
    "GLSL.Refract": _refract,
    **{f"GLSL.Pack{name}": partial(_pack_norm, dtype) for name, dtype in _NORMS.items()},
    **{f"GLSL.Unpack{name}": partial(_unpack_norm, dtype) for name, dtype in _NORMS.items()},
}
