"""The entries of a target's lists, and which cases and operators they select."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from types import SimpleNamespace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, StringConstraints, field_validator, model_validator

from tosa_harness.case import BadInput, Case
from tosa_harness.cases.document import Map, Place
from tosa_harness.cases.models import Model, Several, ToleranceSpec, as_list
from tosa_harness.cases.sandbox import OverLimit
from tosa_harness.cases.templates import cause_of, expression
from tosa_harness.tosa.errors import Unsupported
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.wording import brief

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
    if not patterns or name in patterns:
        return True
    return any(_compiled(pattern).fullmatch(name) for pattern in patterns if "*" in pattern)


class Entry(Model):
    """All the keys given must hold, and `op`, `dtype` and `where` for the same operator."""

    test: Patterns = []
    case: Patterns = []
    op: Patterns = []
    dtype: Patterns = []
    device: Patterns = []
    where: str | None = Field(None, description="An expression over attributes and shapes")

    @model_validator(mode="wrap")
    @classmethod
    def _is_written_whole(cls, value: Any, validate: Callable[[Any], "Entry"]) -> "Entry":
        """Deleting the last name of a list must not widen the entry to everything."""
        if not isinstance(value, Map):
            return validate(value)
        for key in SELECTORS:
            if key in value and not any(as_list(value[key])):
                raise ValueError(f"`{key}` is empty: give it a value, or delete it or the entry")
        entry = validate(value)
        if entry.where:
            vars(entry)["_where_at"] = value.places["where"]
        return entry

    @cached_property
    def _where_at(self) -> Place | None:
        return None

    @field_validator("op", "dtype")
    @classmethod
    def _lower(cls, patterns: list[str]) -> list[str]:
        return [pattern.lower() for pattern in patterns]

    @field_validator("where")
    @classmethod
    def _compiles(cls, source: str | None) -> str | None:
        try:
            expression(source or "true")
        except Exception as error:
            raise ValueError(f"bad expression {brief(source)}: {cause_of(error)}") from None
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
            return not self.where or bool(
                expression(self.where)(_variables(graph, node, self.where))
            )
        except OverLimit as error:
            cause = f"in {brief(self.where)}: {error}"
            raise (self._where_at.error(cause) if self._where_at else BadInput(cause)) from None
        except Exception:
            return False  # it is about another operator; if about none, the entry is stale


SELECTORS = tuple(Entry.model_fields)


class Index:
    """A list's entries by test, so that a long list costs no more for each case than a short."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self.indices: dict[str, list[int]] = defaultdict(list)
        self.known: dict[str, list[tuple[int, Entry]]] = {}
        for index, entry in enumerate(entries):
            for pattern in entry.test or ["*"]:
                self.indices["*" if "*" in pattern else pattern].append(index)

    def about(self, test: str) -> Sequence[tuple[int, Entry]]:
        if test not in self.known:
            indices = sorted({*self.indices["*"], *self.indices.get(test, ())})
            pairs = ((index, self.entries[index]) for index in indices)
            self.known[test] = [pair for pair in pairs if fits(test, pair[1].test)]
        return self.known[test]


_last_outline: tuple[Case | None, Graph | None] = (None, None)


def outline_of(case: Case) -> Graph | None:
    """Return a case's graph. One that cannot be read fails when it runs, not when it is listed."""
    global _last_outline  # each entry of a list asks for it in turn
    last, graph = _last_outline
    if case is not last:
        try:
            graph = case.outline()
        except (Unsupported, BadInput):
            graph = None
        _last_outline = case, graph
    return graph


def _variables(graph: Graph, node: Node, source: str) -> dict[str, Any]:
    """Describe only the tensors that an expression may name."""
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
    variables = {name: describe(tensor) for name, tensor in tensors.items() if name in source}
    variables |= {name: _attribute(value) for name, value in node.attrs.items()}
    if node.outputs:
        first = graph.types[node.outputs[0]]
        variables |= {"shape": list(first.shape), "rank": len(first.shape), "size": first.size}
    if "tensors" in source:
        variables["tensors"] = describe([*node.inputs, *node.outputs])
    return variables | {"op": node.op}


def _attribute(value: Any) -> Any:
    """Give only plain values, since the methods of an array or a region have no limits."""
    if isinstance(value, np.ndarray):
        return value.ravel().tolist() if value.size <= _SHOWN_VALUES else []
    if isinstance(value, Graph):
        return value.ops
    return list(value) if isinstance(value, tuple) else value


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
