"""The near misses of a formula: the graphs that differ from it in one respect.

A compiler's pattern for an idiom has a guard for each thing that the rewrite relies on. A wrong
rewrite is most often a pattern that lacks one guard, and so it fires on the graph that breaks that
guard alone. Each function here breaks one kind of guard, at each place in turn, and gives every
result a label. A near miss need not be a valid graph, as `formulas.py` drops those that are not.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from tosa_harness.cases.sketches.notation import COMMUTATIVE, COPY, Formula, Term
from tosa_harness.cases.sketches.twins import other_lists, other_values
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.types import TensorType

Types = Mapping[str, TensorType]
NearMisses = Iterator[tuple[str, Formula]]
"""Where several have one label, the first that is valid counts."""

_NUDGE = 2.0**-11
"""A loose comparison of constants overlooks so small a change, and a rounding of f32 does not."""


def _with_term(formula: Formula, name: str, term: Term) -> Formula:
    return formula._replace(terms={**formula.terms, name: term})


def _with_operand(formula: Formula, name: str, at: int, operand: Any) -> Formula:
    term = formula.terms[name]
    return _with_term(formula, name, term._replace(of=(*term.of[:at], operand, *term.of[at + 1 :])))


def _with_new_operand(formula: Formula, name: str, at: int, keys: Mapping[str, Any]) -> Formula:
    changed = _with_operand(formula, name, at, "other")
    return changed._replace(tensors={**formula.tensors, "other": keys})


def _elementwise_operands(formula: Formula) -> Iterator[tuple[str, int, Any]]:
    for name, term in formula.terms.items():
        if OPERATORS[term.ops[0]].is_elementwise:
            yield from ((name, at, operand) for at, operand in enumerate(term.of))


def _like(tensor_type: TensorType) -> dict[str, Any]:
    return {"dtype": tensor_type.dtype, "shape": list(tensor_type.shape)}


def _along(axis: int, shape: tuple[int, ...]) -> list[int]:
    return [size if at == axis else 1 for at, size in enumerate(shape)]


def _constants(formula: Formula, types: Types) -> NearMisses:
    """Each number a little larger, of the other sign, and with another in its last channel."""
    for name, at, number in _elementwise_operands(formula):
        if not isinstance(number, int | float) or not math.isfinite(number):
            continue
        typed = (types[one] for one in reversed(formula.terms[name].of) if isinstance(one, str))
        dtype, shape = next(typed, types[name]).dtype, types[name].shape
        nudged = number + (_NUDGE * (number or 1) if dtype.is_float else 1)
        yield f"{name}_nudged{at}", _with_operand(formula, name, at, nudged)
        yield f"{name}_negated{at}", _with_operand(formula, name, at, -number or -1)
        if shape and shape[-1] > 1:
            uneven = {"values": number, "last": number + 1, "shape": _along(len(shape) - 1, shape)}
            yield f"{name}_uneven{at}", _with_operand(formula, name, at, uneven | {"const": True})


def _broadcasts(formula: Formula, types: Types) -> NearMisses:
    """Each `const` or `input` that broadcasts lies along another axis, or along them all."""
    for name, at, operand in _elementwise_operands(formula):
        if isinstance(operand, str) and (keys := formula.tensors.get(operand)):
            own, shape = list(types[operand].shape), types[name].shape
            moved = [_along(axis, shape) for axis in reversed(range(len(shape))) if shape[axis] > 1]
            for label, others in (("moved", moved), ("whole", [list(shape)])):
                for other in (one for one in others if own not in (one, list(shape))):
                    changed = _with_new_operand(formula, name, at, {**keys, "shape": other})
                    yield f"{name}_{label}{at}", changed


def _orders(formula: Formula, types: Types) -> NearMisses:
    """The last two operands of each node change places. Where they commute, all do so at once."""
    swapped = {
        name: term._replace(of=(*term.of[:-2], term.of[-1], term.of[-2]))
        for name, term in formula.terms.items()
        if len(term.of) > 1 and term.of[-1] != term.of[-2]
    }
    commuted = {name: term for name, term in swapped.items() if term.ops[0] in COMMUTATIVE}
    if commuted:
        yield "commuted", formula._replace(terms={**formula.terms, **commuted})
    for name in (name for name in swapped if name not in commuted):
        yield f"{name}_swapped", _with_term(formula, name, swapped[name])


def _sharing(formula: Formula, types: Types) -> NearMisses:
    """Each reader of a tensor but its first reads a new input instead."""
    seen = set()
    for name, term in formula.terms.items():
        for at, operand in enumerate(term.of):
            if isinstance(operand, str):
                if operand in seen:
                    keys = _like(types[operand])
                    yield f"{name}_unshared{at}", _with_new_operand(formula, name, at, keys)
                seen.add(operand)


def _attributes(formula: Formula, types: Types) -> NearMisses:
    """Each attribute and compile-time constant that the formula states has a value near by."""
    for name, term in formula.terms.items():
        attributes = OPERATORS[term.ops[0]].attributes
        for key, value in term.args.items():
            others: list[Any] = []
            if key in attributes:
                others = other_values(attributes[key], value)
            elif isinstance(value, int | float):
                others = [value + 1, value - 1]
            elif isinstance(value, list) and all(isinstance(one, int) for one in value):
                others = list(other_lists(value))
            for other in (other for other in others if other != value):
                changed = term._replace(args={**term.args, key: other})
                yield f"{name}_other_{key}", _with_term(formula, name, changed)


def _alternate_intermediates(formula: Formula) -> dict[str, list[str]]:
    inner = [name for name in formula.terms if name not in formula.outputs]
    return {"even": inner[::2], "odd": inner[1::2]}


def _outputs(formula: Formula, types: Types) -> NearMisses:
    """Every other intermediate is an output too. The judge's first run has them all as outputs."""
    halves = _alternate_intermediates(formula)
    for label, names in halves.items() if halves["odd"] else ():
        yield f"{label}_returned", formula._replace(outputs=(*formula.outputs, *names))


def _readers(formula: Formula, types: Types) -> NearMisses:
    """Every other intermediate has a second reader, while its neighbours keep their one."""
    for label, names in _alternate_intermediates(formula).items():
        if copies := {f"{name}_copy": Term(COPY, (name,)) for name in names}:
            terms, outputs = {**formula.terms, **copies}, (*formula.outputs, *copies)
            yield f"{label}_read_twice", formula._replace(terms=terms, outputs=outputs)


def _copies(formula: Formula, types: Types) -> NearMisses:
    """Each operand in turn comes through a copy, which another rewrite removes at the same time."""
    for name, term in formula.terms.items():
        for at, operand in enumerate(term.of):
            if isinstance(operand, str):
                terms = [*_with_operand(formula, name, at, "copy").terms.items()]
                terms.insert([*formula.terms].index(name), ("copy", Term(COPY, (operand,))))
                yield f"{name}_copied{at}", formula._replace(terms=dict(terms))


def _siblings(formula: Formula, types: Types) -> NearMisses:
    """Each node with a `const` has a sibling that applies the same constants to new inputs.

    What is folded into such a constant must not reach the sibling.
    """
    constants = {name for name, keys in formula.tensors.items() if keys.get("const")}
    terms, tensors = dict(formula.terms), dict(formula.tensors)
    for name, term in formula.terms.items():
        named = [one for one in term.of if isinstance(one, str)]
        if not constants.isdisjoint(named):
            new = {one: f"{name}_other_{one}" for one in named if one not in constants}
            tensors |= {other: _like(types[one]) for one, other in new.items()}
            of = (new.get(one, one) if isinstance(one, str) else one for one in term.of)
            terms[f"{name}_sibling"] = term._replace(of=tuple(of))
    if siblings := [name for name in terms if name not in formula.terms]:
        yield "siblings", Formula(terms, tensors, (*formula.outputs, *siblings))


NEAR_MISSES: dict[str, Callable[[Formula, Types], NearMisses]] = {
    "constants": _constants,
    "broadcasts": _broadcasts,
    "orders": _orders,
    "sharing": _sharing,
    "attributes": _attributes,
    "readers": _readers,
    "outputs": _outputs,
    "copies": _copies,
    "siblings": _siblings,
}
"""By the values of the key `vary`. Each function is given the types of the formula's tensors."""
