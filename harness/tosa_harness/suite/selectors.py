"""The entries of a target's lists, and which cases and operators they select."""

import re
from collections.abc import Sequence
from functools import cache
from types import SimpleNamespace
from typing import Annotated, Any, Literal

import jinja2
from pydantic import BeforeValidator, Field, StringConstraints, field_validator, model_validator

from tosa_harness.case import BadInput, Case
from tosa_harness.suite.document import Map
from tosa_harness.suite.models import Model, Several, ToleranceSpec
from tosa_harness.suite.templates import expression
from tosa_harness.tosa.errors import Unsupported
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.operators import OPERATORS

Patterns = Several[str]
Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Failure = Literal["mismatch", "error", "crash", "timeout", "unsupported", "unpredictable", "flaky"]
Stage = Literal["compile", "run", "diff"]
_SHOWN_VALUES = 64


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    first, *middle = map(re.escape, pattern.split("*"))
    # Atomic groups keep a pattern with many stars from backtracking.
    rest = "".join(f"(?>.*?{part})" for part in middle[:-1]) + f".*{middle[-1]}" if middle else ""
    return re.compile(first + rest, re.DOTALL)


def fits(name: str, patterns: Sequence[str]) -> bool:
    """Match a name against patterns in which only `*` is special. No patterns match anything."""
    return not patterns or any(_compiled(pattern).fullmatch(name) for pattern in patterns)


class Entry(Model):
    """All the keys given must hold, and `op`, `dtype` and `where` for the same operator."""

    test: Patterns = []
    case: Patterns = []
    op: Patterns = []
    dtype: Patterns = []
    device: Patterns = []
    where: str | None = Field(None, description="An expression over attributes and shapes")

    @model_validator(mode="before")
    @classmethod
    def _has_no_blank(cls, value: Any) -> Any:
        """Deleting the last name of a list must not widen the entry to everything."""
        for key in Entry.model_fields if isinstance(value, Map) else ():
            if key in value and not value[key]:
                raise ValueError(f"`{key}` is empty: give it a value, or delete it or the entry")
        return value

    @field_validator("op", "dtype")
    @classmethod
    def _lower(cls, patterns: list[str]) -> list[str]:
        return [pattern.lower() for pattern in patterns]

    @field_validator("where")
    @classmethod
    def _compiles(cls, source: str | None) -> str | None:
        try:
            expression(source or "true")
        except jinja2.TemplateSyntaxError as error:
            raise ValueError(f"bad expression {source!r}: {error}") from None
        return source

    @model_validator(mode="after")
    def _selects_something(self) -> "Entry":
        if not (self.test or self.device or self.needs_cases):
            raise ValueError("an entry needs one of test, case, op, dtype, device and where")
        return self

    @property
    def needs_graph(self) -> bool:
        return bool(self.op or self.dtype or self.where)

    @property
    def needs_cases(self) -> bool:
        return bool(self.case) or self.needs_graph

    def selects(self, case: Case, device: str | None = None) -> bool:
        """Say whether the entry selects a case. With no `device`, any will do."""
        if not self.names(case, device):
            return False
        if not self.needs_graph:
            return True
        graph = outline_of(case)
        return graph is not None and any(self.selects_node(*pair) for pair in graph.walk())

    def names(self, case: Case, device: str | None) -> bool:
        return (
            fits(case.test, self.test)
            and (fits(case.name, self.case) or case.name.partition("[")[0] in self.case)
            and (device is None or fits(device, self.device))
        )

    def selects_node(self, graph: Graph, node: Node) -> bool:
        if not fits(node.op, self.op):
            return False
        names = (name for name in (*node.inputs, *node.outputs) if name in graph.types)
        if self.dtype and not any(fits(graph.types[name].dtype, self.dtype) for name in names):
            return False
        try:
            return not self.where or bool(expression(self.where)(_variables(graph, node)))
        except (jinja2.TemplateError, LookupError, TypeError, ArithmeticError):
            return False  # it is about another operator; if about none, the entry is stale


def outline_of(case: Case) -> Graph | None:
    """Return a case's graph. One that cannot be read fails when it runs, not when it is listed."""
    try:
        return case.outline()
    except (Unsupported, BadInput):
        return None


def _variables(graph: Graph, node: Node) -> dict[str, Any]:
    known = graph.known_values()

    def describe(name: str | list[str]) -> Any:
        if isinstance(name, list):
            return [describe(item) for item in name]
        held, shown = graph.types[name], name in known and known[name].size <= _SHOWN_VALUES
        return SimpleNamespace(
            dtype=held.dtype,
            shape=list(held.shape),
            rank=len(held.shape),
            size=held.size,
            bytes=held.size * held.dtype.numpy.itemsize,
            const=name in known,
            values=known[name].ravel().tolist() if shown else [],
        )

    record = OPERATORS[node.op]
    tensors = record.by_operand(node.inputs) | dict(zip(record.results, node.outputs, strict=False))
    variables = {name: describe(tensor) for name, tensor in tensors.items()}
    variables |= {name: list(v) if isinstance(v, tuple) else v for name, v in node.attrs.items()}
    if node.outputs:
        first = describe(node.outputs[0])
        variables |= {"shape": first.shape, "rank": first.rank, "size": first.size}
    return variables | {"op": node.op, "tensors": describe([*node.inputs, *node.outputs])}


def _named_test(value: Any) -> Any:
    return value if isinstance(value, dict | Entry) else {"test": str(value)}


class Exclusion(Entry):
    reason: Reason
    issue: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _is_more_than_a_name(cls, value: Any) -> Any:
        if isinstance(value, str):
            raise ValueError(f"this entry needs a reason: write {{test: {value}, reason: ...}}")
        return value


class ExpectedFailure(Exclusion):
    status: Failure = "mismatch"
    stage: Stage | None = None


class Toleration(Exclusion, ToleranceSpec):
    @model_validator(mode="after")
    def _widens_one_op(self) -> "Toleration":
        if not self.op or not (self.abs or self.rel or self.ulp):
            raise ValueError("a `tolerate` entry needs `op`, and one of `ulp`, `abs` and `rel`")
        return self


Inclusion = Annotated[Entry, BeforeValidator(_named_test, json_schema_input_type=str | Entry)]
