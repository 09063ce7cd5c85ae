"""One record per operator: arguments, type modes, shape rule, semantics and precision rule.

An operator is a function. Its positional parameters are the operands and its keyword-only ones the
attributes, under the specification's names; their annotations say what each must be. A keyword
named `types` receives the type mode.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias, TypeVar, get_args, get_origin

import numpy as np

from tosa_harness.tosa.errors import InvalidGraph, Unpredictable
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.modes import Mode, ModeTable
from tosa_harness.tosa.types import Shape, Tensor, TensorType
from tosa_harness.tosa.versions import DEFAULT_VERSION, VERSIONS, Version

if TYPE_CHECKING:
    from tosa_harness.tosa.precision import Precision


@dataclass(frozen=True)
class Operand:
    name: str = ""
    ranks: range = range(33)
    constant: bool = False
    """Whether the specification calls it a compile-time constant."""
    single: bool = False
    is_shape: bool = False
    is_list: bool = False
    is_condition: bool = False


Ranked: TypeAlias = Annotated[Tensor, Operand(ranks=range(1, 33))]
Rank1: TypeAlias = Annotated[Tensor, Operand(ranks=range(1, 2))]
Rank2: TypeAlias = Annotated[Tensor, Operand(ranks=range(2, 3))]
Rank3: TypeAlias = Annotated[Tensor, Operand(ranks=range(3, 4))]
Rank4: TypeAlias = Annotated[Tensor, Operand(ranks=range(4, 5))]
Rank5: TypeAlias = Annotated[Tensor, Operand(ranks=range(5, 6))]
ConstVector: TypeAlias = Annotated[Tensor, Operand(ranks=range(1, 2), constant=True)]
ConstScalar: TypeAlias = Annotated[Tensor, Operand(ranks=range(1, 2), constant=True, single=True)]
ConstShape: TypeAlias = Annotated[Tensor, Operand(ranks=range(1, 2), constant=True, is_shape=True)]
Condition: TypeAlias = Annotated[Tensor, Operand(is_condition=True)]
TensorList: TypeAlias = Annotated[list[Tensor], Operand(is_list=True)]

Pair: TypeAlias = tuple[int, int]
Triple: TypeAlias = tuple[int, int, int]
Pad2d: TypeAlias = tuple[int, int, int, int]
Pad3d: TypeAlias = tuple[int, int, int, int, int, int]
NanMode: TypeAlias = Literal["PROPAGATE", "IGNORE"]
AccType: TypeAlias = Literal["INT32", "FP16", "FP32", "INT48"]

AttributeKind = Literal["bool", "int", "ints", "str", "enum", "element", "tensor", "graph"]
REQUIRED: Any = inspect.Parameter.empty
_KINDS: dict[Any, AttributeKind] = {
    bool: "bool",
    int: "int",
    str: "str",
    float: "element",
    Graph: "graph",
}


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: AttributeKind
    """`element` is a number of the first operand's type."""
    default: Any = REQUIRED
    choices: tuple[str, ...] = ()
    length: int | None = None


@dataclass(frozen=True, eq=False)
class Call:
    """An operator applied to operands. Operands and attributes are also there by name."""

    op: Operator
    types: Mode
    operand_types: Sequence[TensorType]
    operands: Sequence[Tensor]
    attrs: Mapping[str, Any]
    declared: Sequence[TensorType] = ()
    """The results' types, where the graph states them."""

    @cached_property
    def arguments(self) -> dict[str, Any]:
        return {**self.op.by_operand(self.operands), **self.attrs}

    def __getattr__(self, name: str) -> Any:
        try:
            return self.arguments[name]
        except KeyError:
            raise AttributeError(name) from None

    def on(self, operands: Sequence[Tensor]) -> Call:
        return replace(self, operands=operands)

    def evaluate(self) -> list[Tensor]:
        """Apply the semantics to the operands as they are held."""
        extra = {"types": self.types} if self.op.takes_types else {}
        with np.errstate(all="ignore"):
            results = self.op.semantics(**self.arguments, **extra)
        return [np.asarray(one) for one in (results if isinstance(results, list) else [results])]


ShapeRule = Callable[[Call], Shape | list[TensorType]]
"""Makes the ERROR_IF checks, and gives the results' shape, or their types where those are free."""


Role = Literal[
    "compute", "constant", "branch", "loop", "declare_variable", "read_variable", "write_variable",
    "custom",
]  # fmt: skip
"""What kind of thing an operator does. Most `compute` their results from their operands."""


def cost_by_size(sizes: Sequence[int]) -> int:
    """Estimate the work of an operator that visits each element about once."""
    return 2 * max(sizes, default=0)


def cost_by_weight(sizes: Sequence[int]) -> int:
    """Estimate the work of a contraction, whose sums grow with its second operand."""
    return max(sizes, default=0) * int(abs(max(sizes[1:2], default=1) ** 0.5) + 1)


@dataclass(frozen=True, eq=False)
class Operator:
    name: str
    operands: tuple[Operand, ...]
    attributes: Mapping[str, Attribute]
    results: tuple[str, ...]
    table: ModeTable
    shape: ShapeRule
    semantics: Callable[..., Any]
    takes_types: bool
    precision: Precision
    admits: Callable[[Mode, Mapping[str, Any]], bool] = lambda *_: True
    """Narrows the type modes by the attributes."""
    requires: Callable[[Call], None] | None = None
    """The REQUIREs that flushing can break. There the precision rule must leave the result free."""
    unsigned_if: Mapping[str, str] = field(default_factory=dict)
    """For operands and results that can be unsigned, the attribute that makes them so."""
    domain: str = field(default="", kw_only=True)
    versions: tuple[Version, ...] = VERSIONS
    """The versions of the specification that define the operator in this way."""
    role: Role = "compute"
    is_elementwise: bool = False
    """Whether each result element depends only on the operand elements at the same index."""
    only_moves: bool = False
    """Whether every result element is a copy of an operand's element, so nothing is rounded."""
    is_discontinuous: bool = False
    """Whether the smallest change of a float operand can move a result by a whole step."""
    may_trap: bool = False
    """Whether breaking a REQUIRE can crash an implementation, by a division or a stray store."""
    cost: Callable[[Sequence[int]], int] = cost_by_size
    """Estimates a node's work, in element operations, from its operands' and results' sizes."""
    refit_shape: Callable[[TensorType, Tensor], Tensor] | None = None
    """Given a new type for the first operand, mends the shape operand that must agree with it."""

    @property
    def qualified_name(self) -> str:
        """The name, with its domain in front for a CUSTOM operator: `spirv.FAdd`."""
        return f"{self.domain}.{self.name}" if self.domain else self.name

    @property
    def is_constant(self) -> bool:
        """Whether the operator's result is its `values` attribute."""
        return self.role == "constant"

    @property
    def gives_shape(self) -> bool:
        """Whether the result is a `shape_t` value, and not a tensor."""
        return self.modes[0].outputs == ("shape",)

    @property
    def is_control_flow(self) -> bool:
        return self.role in ("branch", "loop")

    @property
    def is_variable(self) -> bool:
        """Whether the operator declares, reads or writes the variable in its `name` attribute."""
        return self.role in ("declare_variable", "read_variable", "write_variable")

    @property
    def runs_on_host(self) -> bool:
        """Whether `execute.Walker` runs the operator itself, and never asks for its results."""
        return self.is_control_flow or self.is_variable

    @property
    def is_custom(self) -> bool:
        """Whether the node is a CUSTOM, with or without a record for its own operator."""
        return self.role == "custom" or bool(self.domain)

    @property
    def has_oracle(self) -> bool:
        """Whether we know what the operator computes. Only an unknown CUSTOM has no oracle."""
        return self.role != "custom"

    @property
    def has_condition(self) -> bool:
        """Whether the first operand only chooses, so that the data starts at the second."""
        return bool(self.operands) and self.operands[0].is_condition

    @cached_property
    def modes(self) -> tuple[Mode, ...]:
        return self.table.expand()

    @property
    def has_list(self) -> bool:
        return bool(self.operands) and self.operands[-1].is_list

    def by_operand(self, values: Sequence[Any]) -> dict[str, Any]:
        """Name one value for each of a node's inputs. A list operand takes all that remain."""
        return {
            operand.name: list(values[index:]) if operand.is_list else values[index]
            for index, operand in enumerate(self.operands)
        }

    def operand_at(self, index: int) -> Operand:
        return self.operands[min(index, len(self.operands) - 1)]

    def is_unsigned(self, name: str, attrs: Mapping[str, Any]) -> bool:
        """Say whether the operand or result of this name stands for its bits as unsigned."""
        return name in self.unsigned_if and bool(attrs[self.unsigned_if[name]])


OPERATORS_BY_VERSION: dict[Version, dict[str, Operator]] = {version: {} for version in VERSIONS}
OPERATORS = OPERATORS_BY_VERSION[DEFAULT_VERSION]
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
    domain: str = "",
    **more: Any,
) -> Callable[[Semantics], Semantics]:
    """Register a function as an operator, or with `domain`, as a CUSTOM one."""

    def register(semantics: Semantics) -> Semantics:
        parameters = inspect.signature(semantics).parameters
        operands = tuple(_operand(p) for p in parameters.values() if p.kind != p.KEYWORD_ONLY)
        attributes = {
            p.name: _attribute(p)
            for p in parameters.values()
            if p.kind == p.KEYWORD_ONLY and p.name != "types"
        }
        inputs = ", ".join("shape" if operand.is_shape else "T" for operand in operands)
        record = Operator(
            name or semantics.__name__.rstrip("_"),
            operands,
            attributes,
            results,
            replace(modes, signature=modes.signature or f"{inputs} -> {'T ' * len(results)}"),
            shape,
            semantics,
            "types" in parameters,
            precision,
            domain=domain,
            **more,
        )
        if domain:
            CUSTOM_OPERATORS[domain, record.name] = record
        else:
            for version in record.versions:
                OPERATORS_BY_VERSION[version][record.name] = record
        return semantics

    return register


elementwise = partial(operator, is_elementwise=True)
"""Registers an operator whose result elements depend on the operands at the same index alone."""


def _operand(parameter: inspect.Parameter) -> Operand:
    [described] = getattr(parameter.annotation, "__metadata__", [Operand()])
    return replace(described, name=parameter.name)


def _attribute(parameter: inspect.Parameter) -> Attribute:
    name, annotation, default = parameter.name, parameter.annotation, parameter.default
    arguments = get_args(annotation)
    if get_origin(annotation) is Literal:
        return Attribute(name, "enum", default, choices=arguments)
    if get_origin(annotation) is tuple:
        return Attribute(name, "ints", default, length=None if ... in arguments else len(arguments))
    return Attribute(name, _KINDS.get(annotation, "tensor"), default)


def error_if(condition: Any, cause: str) -> None:
    if condition:
        raise InvalidGraph(cause)


def require(holds: Any, otherwise: str) -> None:
    """Check a REQUIRE. `holds` is one truth value, or an array of them."""
    if np.all(holds):
        return
    index = [int(i) for i in np.unravel_index(np.argmin(holds), np.shape(holds))]
    raise Unpredictable(f"{otherwise} at index {index}" if index else otherwise)


def require_within(values: Tensor, low: int, high: int, otherwise: str) -> None:
    if values.min() < low or values.max() > high:
        require((low <= values) & (values <= high), otherwise)
