"""The choices that one step of a sketch leaves open.

A *step* may name several operators, or a group of them. With `at: each` its operand goes to each
position in turn, and with `to: each` its result has each type in turn. Each combination of those
is a *choice*, for which `strands.py` makes a graph.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import Any

from tosa_harness.cases.attributes import operator_named
from tosa_harness.cases.document import ErrorAtKey, KeyPath
from tosa_harness.cases.schema import StepSpec
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import DType
from tosa_harness.wording import unknown

PREVIOUS = "_"
"""In a step, the name of the result of the step before it, or for the first step, of `x`."""
_TENSORS_IN_A_LIST = 2
"""How many tensors a list operand has, unless the step gives more."""


@dataclass(frozen=True, eq=False)
class Choice:
    """One way to read a step."""

    step: StepSpec
    record: Operator
    operands: Mapping[int, Any]
    """By position, the names and tensors that the step's `of` gives."""
    result_dtypes: tuple[DType, ...]
    label: str
    """Tells the choice from the step's others, as `sub1` does. It is empty if there are none."""

    @cached_property
    def key(self) -> str:
        """Is equal for choices that give the same node, whatever else their steps offer."""
        step = self.step
        stated = step.name, step.at, step.others, step.args, step.twins, len(step.of)
        label = step.together and f"_{self.label}"
        return repr((self.record.name, self.operands, self.result_dtypes, label, stated))

    @cached_property
    def tensors_named(self) -> list[str]:
        """The earlier tensors that the node takes."""
        by_name = (self.step.args.get(operand.name) for operand in self.record.operands)
        given = (*self.operands.values(), self.step.others, *by_name)
        return [name for name in given if isinstance(name, str)]


@cache
def operator_groups() -> dict[str, list[Operator]]:
    """Return the operators that compute tensors from others, by the groups that a step can name."""
    groups: dict[str, list[Operator]] = {}
    for record in OPERATORS.values():
        if record.role == "compute":
            for group in ("any", record.family, *["elementwise"] * record.is_elementwise):
                groups.setdefault(group, []).append(record)
    return groups


def operators_named(step: StepSpec) -> list[str]:
    """List the operators that a step asks for by their own names, and not through a group."""
    return [operator_named(name, ()).name for name in step.op if name not in operator_groups()]


def data_positions(record: Operator) -> list[int]:
    """List where an operator can take a computed tensor, which a compile-time constant is not."""
    count = len(record.operands) + record.has_list * (_TENSORS_IN_A_LIST - 1)
    return [position for position in range(count) if not record.operand_at(position).constant]


def check_argument_names(names: Iterable[str], records: Sequence[Operator], at: KeyPath) -> None:
    """Refuse an argument that none of the operators has, so that no choice could ever fit."""
    for name in names:
        known = [n for r in records for n in (*(one.name for one in r.operands), *r.attributes)]
        if name not in known:
            owner = f" of {records[0].name}:" if len(records) == 1 else ""
            raise ErrorAtKey((*at, name), unknown(f"argument{owner}", name, dict.fromkeys(known)))


def choices_of(step: StepSpec, at: KeyPath) -> list[Choice]:
    """List a step's choices. `at` is the step's place in the manifest."""
    groups = operator_groups()
    named = (groups.get(name) or [operator_named(name, (*at, "op"))] for name in step.op)
    records = list(dict.fromkeys(record for group in named for record in group))
    names_several = len(records) > 1 or step.op[0] in groups
    check_argument_names(step.args, records, (*at, "args"))
    found = []
    for record in records:
        placings, results = _placings(step, record, at), _result_dtypes(step, record)
        for (position, operands), (dtype, dtypes) in product(placings.items(), results.items()):
            label = "".join([record.name if names_several else "", position, dtype])
            found.append(Choice(step, record, operands, dtypes, label))
    return found


def _placings(step: StepSpec, record: Operator, at: KeyPath) -> dict[str, dict[int, Any]]:
    """Give the ways to place what `of` lists, each under its part of a choice's label."""
    if len(step.of) > 1:
        if step.at is not None:
            raise ErrorAtKey((*at, "at"), "`at` places one operand, and `of` lists several")
        return {"": dict(enumerate(step.of))}
    [given] = step.of or [PREVIOUS]
    positions, names = data_positions(record), [operand.name for operand in record.operands]
    without_condition = positions[record.has_condition :]
    match step.at:
        case None:
            return {"": dict.fromkeys(without_condition[:1], given)}
        case "each":
            return {str(position): {position: given} for position in positions}
        case "both":
            return (
                {"": dict.fromkeys(without_condition[:2], given)} if without_condition[1:] else {}
            )
        case int():
            return {"": {step.at: given}}
    if step.at not in names:
        raise ErrorAtKey((*at, "at"), unknown(f"operand of {record.name}:", step.at, names))
    return {"": {names.index(step.at): given}}


def _result_dtypes(step: StepSpec, record: Operator) -> dict[str, tuple[DType, ...]]:
    """Give the lists of result types to try, each under its part of a choice's label."""
    if step.to == "each" and record.role == "compute":
        return {mode.output: (mode.output,) for mode in record.modes}
    return {"": () if step.to == "each" else tuple(step.to)}
