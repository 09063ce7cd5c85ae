"""The functions and variables that a manifest's templates can use without defining them.

A manifest is a YAML file of tests, whose values may be jinja2 templates. A *sweep* is a shared file
of cases that many manifests use, and a *type mode* (or mode) is one row of an operator's table of
supported types.

The shipped sweeps use these functions to choose type modes and to share sizes out among them, and
manifests of several operators use them to write tensors and nodes briefly. A manifest's own macros
and variables of the same names take precedence. docs/reference/sweeps.md lists them for
users.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from tosa_harness.cases.attributes import operator_named
from tosa_harness.cases.budget import check_growth
from tosa_harness.cases.schema import element_type
from tosa_harness.cases.shipped import SHARED_FOLDER
from tosa_harness.cases.sketches.choices import operator_groups
from tosa_harness.cases.templates import Variables, read_macros
from tosa_harness.cases.type_modes import modes_of, new_modes_of
from tosa_harness.tosa.arguments import REQUIRED
from tosa_harness.tosa.lookup import operators_of
from tosa_harness.tosa.modes import BLOCK_SCALED
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import DType
from tosa_harness.tosa.versions import Version

Types = Mapping[str, Any]
"""A type mode: element types by the names of operands and results."""
Modes = Mapping[str, Types]
"""Type modes by label."""

_FUNCTIONS: dict[str, Callable[..., Any]] = {}
"""The functions marked `_offered`, by name. Templates call them, so Python code seldom does."""

_EXAMPLE_ATTRIBUTES = {"min_val": 0, "max_val": 6, "round": True, "axis": 1}
"""What `step` gives an attribute that has no default."""


class Scope(NamedTuple):
    """The part of the specification that a manifest sweeps, by its keys `spec` and `modes`."""

    version: Version
    only_new_modes: bool


@cache
def functions_of(version: Version) -> Mapping[str, Callable[..., Any]]:
    """Return the functions that the templates of a manifest of this version can call."""
    return _FUNCTIONS | {one.__name__: partial(one, version) for one in (step, about)}


@cache
def common_variables(version: Version) -> Variables:
    """Return the variables that every manifest of this version has."""
    records = operators_of(version)
    # An operand of one element, such as a zero point, does not count.
    unary = [
        name
        for name, record in records.items()
        if sum(not operand.single for operand in record.operands) == 1
    ]
    floats = [dtype for dtype in DType if dtype.is_float and not dtype.is_packed]
    elementwise = [name for name, record in records.items() if record.is_elementwise]
    lists = {"FLOATS": floats, "UNARY": unary, "ELEMENTWISE": elementwise}
    lists["BLOCK_SCALED"] = list(BLOCK_SCALED)
    computing = operator_groups()["any"]
    lists["OPERATORS"] = [record.name for record in computing]
    lists["FAMILIES"] = list(dict.fromkeys(record.family for record in computing))
    return {**read_macros(SHARED_FOLDER / "macros.j2"), **lists, "spec": version}


@cache
def operator_variables(record: Operator, only_new_modes: bool) -> Variables:
    """Return the variables that describe an operator, so that one sweep can serve many."""
    return {
        "op": record.name,
        "operands": [operand.name for operand in record.operands],
        "modes": new_modes_of(record) if only_new_modes else modes_of(record),
        "all_modes": modes_of(record),
        "record": {
            "attributes": list(record.attributes),
            "is_elementwise": record.is_elementwise,
            "strength_reduced_by": list(record.strength_reduced_by),
        },
    }


def _offered(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function available to templates."""
    _FUNCTIONS[function.__name__] = function
    return function


@_offered
def first(mode: Types) -> Any:
    """Return the type of a mode's first operand."""
    return next(iter(mode.values()))


@_offered
def only(modes: Modes, types: Sequence[str]) -> Modes:
    """Keep the modes whose first operand has one of these types."""
    wanted = [element_type(name) for name in ([types] if isinstance(types, str) else types)]
    return {label: mode for label, mode in modes.items() if first(mode) in wanted}


@_offered
def one(modes: Modes) -> Modes:
    """Keep a single mode, of a widely supported type, for cases that are not about types."""
    preferred = only(modes, ["f32"]) or only(modes, ["i32"]) or modes
    return dict(list(preferred.items())[:1])


@_offered
def share(items: Any, modes: Modes, mode: Types, least: int) -> Any:
    """Return one mode's part of a list or mapping that is dealt out among all the modes.

    Each mode gets at least `least` items, and each item goes to some mode. That covers every mode
    and every item with far fewer cases than their product.
    """
    pool = list(items.items() if isinstance(items, Mapping) else items)
    # `-(-a // b)` divides and rounds up.
    count = min(len(pool), max(least, -(-len(pool) // len(modes))))
    start = list(modes.values()).index(mode) * count % len(pool)
    # Each mode starts where the one before it stopped, and wraps around the end of the list.
    dealt = (pool + pool)[start : start + count]
    return dict(dealt) if isinstance(items, Mapping) else dealt


@_offered
def kinds(mode: Types) -> list[str]:
    """List the kinds of data that are worth giving to an elementwise operator in this mode."""
    dtype = element_type(first(mode))
    found = ["random", "edges"]
    # A bool or an i4 has too few values for these kinds to add anything.
    if dtype.bits >= 8:
        found += ["magnitudes", "powers", "ties"]
    # Only an integer of several bytes has carries from one part to the next.
    if dtype.bits > 8 and not dtype.is_float:
        found.append("carries")
    return found


@_offered
def tensor(dtype: str, shape: Any, data: str = "random", const: bool | None = None) -> Any:
    """Write a tensor whose data is generated."""
    return {"dtype": dtype, "shape": shape, "data": data, "const": const}


@_offered
def several(dtype: str, shapes: Sequence[Any]) -> list[Any]:
    """Write a list of random tensors."""
    return [tensor(dtype, shape) for shape in shapes]


@_offered
def scalar(dtype: str, value: Any = 0) -> Any:
    """Write a tensor of one element, such as a zero point, a shift or a padding value."""
    return {"dtype": dtype, "values": [value]}


def step(version: Version, op: str, name: str, dtype: str, x: Any, y: Any = None) -> Any:
    """Write a node that applies `op` to `x`, and to `y` if it takes two tensors.

    Zero points and shifts are 0, and the attributes suit tensors of rank 2.
    """
    record = operator_named(op, (), version)
    # A mode compares equal to the type of its data, so this finds the first mode for `dtype`.
    mode = next((mode for mode in modes_of(record).values() if mode == dtype), None)
    # Operands of one element (`single`) get a 0 of their type, and the others take `x`, then `y`.
    tensors = iter((x, y))
    inputs = {
        operand.name: scalar(mode[operand.name] if mode else dtype)
        if operand.single
        else next(tensors, None)
        for operand in record.operands
    }
    return {"op": op, "name": name, "inputs": inputs, "attrs": _example_attributes(record)}


def _example_attributes(record: Operator) -> dict[str, Any]:
    required = (key for key, one in record.attributes.items() if one.default is REQUIRED)
    return {key: _EXAMPLE_ATTRIBUTES[key] for key in required if key in _EXAMPLE_ATTRIBUTES}


def about(version: Version, op: str) -> Any:
    """Describe an operator, for an entry whose `op` is an axis of its matrix.

    `tensors` counts its operands but those of one element, and `attrs` are example attributes.
    """
    record = operator_named(op, (), version)
    tensors = sum(not operand.single for operand in record.operands)
    return {"modes": modes_of(record), "tensors": tensors, "attrs": _example_attributes(record)}


@_offered
def integer_edges(dtype: str) -> list[int]:
    """List twelve integers: the ends of the signed and unsigned ranges, and values either side
    of a carry from the low half of the bits to the high half."""
    bits = element_type(dtype).bits
    top, half = 1 << (bits - 1), 1 << (bits // 2)
    return [-top, 1 - top, -half, -2, -1, 0, 1, half // 2, half - 1, half, top - 2, top - 1]


@_offered
def float_edges(dtype: str, special: bool) -> list[Any]:
    """List twelve floats: the largest and smallest normals, neighbours of 1 whose sums and products
    tie, and then either infinities, zeros and NaN (with `special`) or five plain numbers."""
    traits = element_type(dtype)
    ulp = 2.0**-traits.fraction_bits
    ordinary = [-traits.max, -1.5, -traits.normal_min, ulp / 2, 1, 1 + ulp, traits.max]
    return [
        *ordinary,
        *(["-inf", -0.0, 0.0, "inf", "nan"] if special else [-7, -0.375, 0.3, 3, 100]),
    ]


@_offered
def repeated(values: Sequence[Any]) -> list[Any]:
    """Repeat each of n values n times. Beside `values * n`, that gives every pair."""
    check_growth("*", list(values), len(values))
    return [value for value in values for _ in values]
