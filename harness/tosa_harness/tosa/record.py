"""The operator record: one object that holds all that is particular to an operator.

An operator is written as a numpy function that computes it, under the `operator` decorator. The
function's positional parameters are the operands and its keyword-only ones the attributes, with the
specification's names and the annotations of `arguments.py`. A keyword named `types` is no
attribute: it receives the *type mode*, which is the row of the operator's table of supported types
that is in use. The decorator's keywords are the other fields of `Operator`.

The specification has two kinds of check. An ERROR_IF makes a graph invalid, and a backend must
refuse it: an operator's shape rule makes these checks with `error_if`. A REQUIRE is a condition on
the data, without which any result is allowed: the function makes these with `require`.

One definition gives a record for each version of the specification. What the draft changes is
marked where it stands: `since=DRAFT` on a new operator, `.in_draft(...)` on the table of types,
`revised(old, in_draft=new)` for a keyword or in an annotation, and `call.in_draft` in a rule.

The *oracle* (`oracle.py`) runs these functions to get the results that a backend is compared with.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal, Protocol, Self, TypeVar

import numpy as np

from tosa_harness.tosa.arguments import (
    Attribute,
    Operand,
    attribute_from,
    operand_from,
    parameter_in,
)
from tosa_harness.tosa.bounds import Bound
from tosa_harness.tosa.errors import InvalidGraph, Unpredictable
from tosa_harness.tosa.examples import Example, Given, same_shapes
from tosa_harness.tosa.modes import Mode, ModeTable
from tosa_harness.tosa.types import Shape, Tensor, TensorType
from tosa_harness.tosa.versions import DEFAULT_VERSION, DRAFT, VERSIONS, Version, in_version


@dataclass(frozen=True, eq=False)
class Call:
    """An operator applied to operands and attributes, in one type mode.

    The functions in a record all take a call. They can read each operand and attribute by its
    name, as in `call.weight` or `call.stride`. While a graph is only being validated, an operand
    whose values are not known is a placeholder: zeros of the right type and shape.
    """

    op: Operator
    types: Mode
    operand_types: Sequence[TensorType]
    operands: Sequence[Tensor]
    attrs: Mapping[str, Any]
    declared: Sequence[TensorType] = ()
    """The results' types, where the graph states them."""

    @cached_property
    def arguments(self) -> dict[str, Any]:
        """The operands and the attributes, by name."""
        return {**self.op.by_operand(self.operands), **self.op.later_defaults, **self.attrs}

    @property
    def in_draft(self) -> bool:
        """Whether the call is validated and judged by the draft."""
        return self.op.version == DRAFT

    def __getattr__(self, name: str) -> Any:
        try:
            return self.arguments[name]
        except KeyError:
            raise AttributeError(name) from None

    def on(self, operands: Sequence[Any]) -> Call:
        """Return the same call with other values for its operands."""
        return replace(self, operands=operands)

    def evaluate(self) -> list[Tensor]:
        """Run the operator's function on the operands in their present numpy types, unrounded."""
        extra = {"types": self.types} if self.op.takes_types else {}
        with np.errstate(all="ignore"):
            results = self.op.semantics(**self.arguments, **extra)
        return [np.asarray(one) for one in (results if isinstance(results, list) else [results])]


class PrecisionRule(Protocol):
    """An operator's "Precision Requirements", as data. `precision.py` has the kinds of rule."""

    def bounds(self, call: Call, results: list[Tensor]) -> list[Bound]:
        """Give the values that are allowed around each exact or fp64 result."""

    def is_exact(self, call: Call) -> bool:
        """Say whether each element has one right value, apart from the sign of a zero."""


Propagation = Literal[
    "monotonic", "narrowing", "indexed", "pole", "lipschitz", "multilinear", "unknown"
]
"""How an error in an operand reaches the results, for judging a graph of several operators.

- `monotonic`: each result only rises, or only falls, as any one operand rises.
- `narrowing`: monotonic, but a value may wrap or saturate in a narrower type.
- `indexed`: monotonic in the data, provided that the indices are exact.
- `pole`: monotonic on either side of zero, where the result is infinite.
- `lipschitz`: the result moves no further than the operand does.
- `multilinear`: linear in each factor, as a dot product is.
- `unknown`: the result may jump anywhere.
"""


@dataclass(frozen=True)
class Precision:
    """An operator's precision rule, with what the oracle and the judge need in order to use it."""

    rule: PrecisionRule
    propagation: Propagation = "monotonic"
    operand_dtype: Any = np.float64
    """The numpy type in which the operator's function gets float operands, or None for theirs."""
    magnitude: Callable[[Call], list[Tensor]] | None = None
    """For a multilinear operator on positive operands, its results with every term positive."""
    length: Callable[[Call], int] | None = None
    """For a dot product, the number of terms in one sum."""

    @property
    def bounds(self) -> Callable[[Call, list[Tensor]], list[Bound]]:
        return self.rule.bounds

    def propagating(self, propagation: Propagation) -> Self:
        """Return the same rule for an operator that passes errors on in another way."""
        return replace(self, propagation=propagation)


ShapeRule = Callable[[Call], Shape | list[TensorType]]
"""Makes the ERROR_IF checks, and gives the results' shape.

It gives their whole types instead where the type mode does not fix them, as for control flow.
"""

LevelLimit = Literal["MAX_KERNEL", "MAX_STRIDE", "MAX_SCALE", "MAX_RANK", "MAX_SHAPE_LEN"]
LevelValues = Mapping[LevelLimit, Iterable[int]]
"""For each limit of a level (see `levels.py`), the operator's values that must not exceed it."""

Role = Literal[
    "compute",
    "constant",
    "branch",
    "loop",
    "declare_variable",
    "read_variable",
    "write_variable",
    "custom",
]
"""What kind of thing an operator does. Most `compute` their results from their operands."""


def cost_by_size(sizes: Sequence[int]) -> int:
    """Estimate the work of an operator that visits each element about once."""
    # Costs only balance shards and limit the oracle's work, so rough factors will do.
    return 2 * max(sizes, default=0)


def cost_by_weight(sizes: Sequence[int]) -> int:
    """Estimate the work of a contraction, whose sums grow with its second operand.

    The square root of that operand's size stands in for the length of one sum.
    """
    return max(sizes, default=0) * int(abs(max(sizes[1:2], default=1) ** 0.5) + 1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Operator:
    """The record of one operator. `lookup.py` finds the record for a node of a graph.

    The validator, the oracle, the data generator, the manifest reader, the file formats and the
    fuzzer all work from it.
    """

    # What the operator takes and gives.
    name: str
    domain: str = ""
    """The `domain_name` of a CUSTOM operator, whose `operator_name` is then `name`."""
    version: Version = DEFAULT_VERSION
    """The version of the specification that this record is for."""
    since: Version = DEFAULT_VERSION
    """The first version that has the operator."""
    when: Mapping[str, Any] = field(default_factory=dict)
    """For a further *form* of an operator, with other operands: the attributes that choose it."""
    further_forms: list[Operator] = field(default_factory=list)
    operands: tuple[Operand, ...]
    attributes: Mapping[str, Attribute]
    later_defaults: Mapping[str, Any] = field(default_factory=dict)
    """The attributes that only later versions have, each with the value that holds in this one."""
    results: tuple[str, ...]
    unsigned_if: Mapping[str, str] = field(default_factory=dict)
    """For each operand or result that can be unsigned, the attribute that makes it so."""

    # When a use of it is valid.
    table: ModeTable
    """The supported combinations of element types."""
    admits: Callable[[Mode, Mapping[str, Any]], bool] = lambda *_: True
    """Says whether a type mode of the table goes with the given attributes."""
    shape: ShapeRule
    level_checks: Callable[[Call], LevelValues] | None = None
    """The LEVEL_CHECKs, but for those on ranks, sizes and lists, which every operator has."""
    extensions_by_attribute: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)
    """For an attribute, the extension that each of some of its values requires."""

    # What it computes.
    semantics: Callable[..., Any]
    takes_types: bool
    """Whether `semantics` has the keyword `types`."""
    precision: Precision
    requires: Callable[[Call], None] | None = None
    """Makes the REQUIREs that flushing a subnormal operand to zero can break.

    The oracle also evaluates each call with its subnormals flushed, and skips these checks then. So
    `precision` must allow any result for such elements.
    """

    # How it is tested.
    data_constraints: Callable[[Call], None] | None = None
    """Draws generated operands that meet the REQUIREs; see the package `data_constraints`."""
    example: Callable[[Given], Example] = same_shapes
    """Given one operand's type, chooses the rest of a valid use; see `examples.py`."""
    strength_reduced_by: tuple[int, ...] = ()
    """Constant second operands for which compilers replace the operator by cheaper ones.

    The shipped tests try each of them as a constant.
    """
    refit_shape: Callable[[TensorType, Tensor], Tensor] | None = None
    """Given a new type for the first operand, mends the shape operand that must agree with it.

    It is used where a graph's tensors are resized, as when a failing graph is shrunk.
    """
    inferred_sizes: Callable[..., Tensor] | None = None
    """For an operator whose last operand may hold -1 in MLIR, puts in the sizes that -1 stands for.

    It takes the first operand's type, and then the values of the others.
    """
    cost: Callable[[Sequence[int]], int] = cost_by_size
    """Estimates a node's work, in element operations, from its operands' and results' sizes."""

    # What kind of operator it is.
    role: Role = "compute"
    is_elementwise: bool = False
    """Whether each result element depends only on the operand elements at the same index."""
    only_moves: bool = False
    """Whether every result element is a copy of an operand's element, so nothing is rounded."""
    is_discontinuous: bool = False
    """Whether the smallest change of a float operand can move a result by a whole step."""
    may_trap: bool = False
    """Whether breaking a REQUIRE can crash an implementation, by a division or a wild store."""

    @property
    def qualified_name(self) -> str:
        """The name, with its domain in front for a CUSTOM operator: `spirv.FAdd`."""
        return f"{self.domain}.{self.name}" if self.domain else self.name

    @property
    def forms(self) -> list[Operator]:
        """This record, and those of the operator's further forms."""
        return [self, *self.further_forms]

    @property
    def family(self) -> str:
        """The name of the module that defines the operator, such as `binary` or `layout`."""
        return self.semantics.__module__.rpartition(".")[2]

    @property
    def is_constant(self) -> bool:
        """Whether the operator's result is its `values` attribute."""
        return self.role == "constant"

    @property
    def gives_shape(self) -> bool:
        """Whether the result is a `shape_t` value, and not a tensor."""
        return self.modes[0].outputs == ("shape",)

    @property
    def computes_shape(self) -> bool:
        """Whether the result is a shape that follows from constants and from tensors' sizes."""
        return self.gives_shape and not self.is_constant

    @property
    def is_control_flow(self) -> bool:
        return self.role in ("branch", "loop")

    @property
    def is_variable(self) -> bool:
        """Whether the operator declares, reads or writes the variable in its `name` attribute."""
        return self.role in ("declare_variable", "read_variable", "write_variable")

    @property
    def runs_on_host(self) -> bool:
        """Whether `execute.Walker` runs the operator itself, so that it needs no kernel."""
        return self.is_control_flow or self.is_variable

    @property
    def is_custom(self) -> bool:
        """Whether this is CUSTOM itself, or one of the CUSTOM operators that have a record."""
        return self.role == "custom" or bool(self.domain)

    @property
    def has_oracle(self) -> bool:
        """Whether we know what the operator computes. Only an unknown CUSTOM has no oracle."""
        return self.role != "custom"

    @property
    def has_condition(self) -> bool:
        """Whether the first operand only chooses, so that the data starts at the second."""
        return bool(self.operands) and self.operands[0].is_condition

    @property
    def has_list(self) -> bool:
        """Whether the last operand stands for any number of tensors."""
        return bool(self.operands) and self.operands[-1].is_list

    @property
    def has_result_list(self) -> bool:
        """Whether the operator has any number of results."""
        return self.results == ("output_list",)

    @cached_property
    def modes(self) -> tuple[Mode, ...]:
        return self.table.expand()

    def by_operand(self, values: Sequence[Any]) -> dict[str, Any]:
        """Key one value for each of a node's inputs by operand name. A list takes all the rest."""
        return {
            operand.name: list(values[index:]) if operand.is_list else values[index]
            for index, operand in enumerate(self.operands)
        }

    def operand_at(self, index: int) -> Operand:
        """Return the operand that a node's input at this index belongs to."""
        return self.operands[min(index, len(self.operands) - 1)]

    def is_unsigned(self, name: str, attrs: Mapping[str, Any]) -> bool:
        """Say whether the bits of the operand or result of this name are read as unsigned."""
        return name in self.unsigned_if and bool(attrs.get(self.unsigned_if[name]))


OPERATORS_BY_VERSION: dict[Version, dict[str, Operator]] = {version: {} for version in VERSIONS}
OPERATORS = OPERATORS_BY_VERSION[DEFAULT_VERSION]
"""The records of the default version, by name. Importing `tosa.operators` fills it."""
CUSTOM_OPERATORS: dict[tuple[str, str], Operator] = {}
"""The CUSTOM operators that have an oracle, by `domain_name` and `operator_name`."""

Semantics = TypeVar("Semantics", bound=Callable[..., Any])


def operator(
    *,
    modes: ModeTable,
    shape: ShapeRule,
    precision: Precision,
    results: tuple[str, ...] = ("output",),
    name: str = "",
    since: Version = DEFAULT_VERSION,
    **other_fields: Any,
) -> Callable[[Semantics], Semantics]:
    """Register a function as an operator, or with `domain`, as a CUSTOM one.

    The operator is named after the function, less the underscore of a name such as `abs_`. It
    gets a record for each version from `since` on. Any keyword but `modes` may be `revised`.
    """

    def register(semantics: Semantics) -> Semantics:
        parameters = inspect.signature(semantics).parameters
        stated = {"shape": shape, "precision": precision, "results": results, **other_fields}
        for version in VERSIONS[VERSIONS.index(since) :]:
            fields = {key: in_version(value, version) for key, value in stated.items()}
            fields |= _arguments_in(version, parameters)
            record = Operator(
                name=name or semantics.__name__.rstrip("_"),
                version=version,
                since=since,
                table=_table_in(version, modes, fields["operands"], fields["results"]),
                semantics=semantics,
                takes_types="types" in parameters,
                **fields,
            )
            if record.domain:  # its own domain defines it, whatever the version of TOSA
                CUSTOM_OPERATORS[record.domain, record.name] = record
                break
            if record.when:
                OPERATORS_BY_VERSION[version][record.name].further_forms.append(record)
            else:
                OPERATORS_BY_VERSION[version][record.name] = record
        return semantics

    return register


def _arguments_in(version: Version, parameters: Mapping[str, inspect.Parameter]) -> dict[str, Any]:
    """Make the fields of one version's record that come from the function's parameters."""
    by_name = {name: parameter_in(p, version) for name, p in parameters.items() if name != "types"}
    present = [p for p in by_name.values() if p]
    return {
        "operands": tuple(operand_from(p) for p in present if p.kind != p.KEYWORD_ONLY),
        "attributes": {p.name: attribute_from(p) for p in present if p.kind == p.KEYWORD_ONLY},
        "later_defaults": {name: parameters[name].default for name, p in by_name.items() if not p},
    }


def _table_in(
    version: Version, modes: ModeTable, operands: Sequence[Operand], results: Sequence[str]
) -> ModeTable:
    # A table made by `same_type` has no signature. It gets one, such as `T, T -> T`, in which every
    # tensor has the same type.
    inputs = ", ".join("shape" if operand.is_shape else "T" for operand in operands)
    signature = modes.signature or f"{inputs} -> {'T ' * len(results)}"
    return replace(modes.of_version(version), signature=signature)


elementwise = partial(operator, is_elementwise=True)
"""Registers an operator whose result elements depend on the operands at the same index alone."""


def error_if(condition: Any, cause: str) -> None:
    """Make an ERROR_IF check."""
    if condition:
        raise InvalidGraph(cause)


def require(holds: Any, otherwise: str) -> None:
    """Make a REQUIRE check. `holds` is one truth value, or an array of them.

    `otherwise` is the message of the `Unpredictable` that is raised if it does not hold.
    """
    if np.all(holds):
        return
    index = [int(i) for i in np.unravel_index(np.argmin(holds), np.shape(holds))]
    raise Unpredictable(f"{otherwise} at index {index}" if index else otherwise, holds)


def require_within(values: Tensor, low: int, high: int, otherwise: str) -> None:
    """Require every value to lie from `low` to `high`, with no temporary array if all do."""
    if values.min() < low or values.max() > high:
        require((low <= values) & (values <= high), otherwise)
