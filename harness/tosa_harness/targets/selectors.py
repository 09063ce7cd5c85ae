"""The entries of a target's lists, and which test cases and operators each one selects.

An entry is a mapping such as `{test: add, dtype: f16, reason: ...}`. Its selectors (`test`, `case`,
`cases`, `op`, `dtype`, `device` and `where`) say which cases it is about, and its other keys depend
on the list that it is in. A test is one file of a suite, and a case is one graph with its data.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StringConstraints, field_validator, model_validator

from tosa_harness.case import BadInput, Case
from tosa_harness.cases.document import Map, Place
from tosa_harness.cases.schema import ToleranceSpec
from tosa_harness.cases.validation import Several, StrictModel, as_list
from tosa_harness.targets.patterns import CasePatterns, matches_patterns
from tosa_harness.targets.where import BadExpression, compile_where
from tosa_harness.tosa.errors import Unsupported
from tosa_harness.tosa.graph import Graph, Node

Patterns = Several[str]
Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Failure = Literal["mismatch", "error", "crash", "timeout", "unsupported", "unpredictable", "flaky"]
Stage = Literal["compile", "run", "diff"]


class Entry(StrictModel):
    """Selects the cases that match every key given.

    `op`, `dtype` and `where` must all match the same operator of the case's graph.
    """

    test: Patterns = []
    case: Patterns = []
    cases: dict[str, Annotated[Patterns, Field(min_length=1)]] = Field(
        {}, description="For each of several tests, by its name, some of its cases"
    )
    op: Patterns = []
    dtype: Patterns = []
    device: Patterns = []
    where: str | None = Field(None, description="An expression over attributes and shapes")

    @model_validator(mode="wrap")
    @classmethod
    def _read_from_file(cls, value: Any, validate: Callable[[Any], "Entry"]) -> "Entry":
        """Refuse an empty selector, and note the line of `where` for later messages."""
        if not isinstance(value, Map):
            return validate(value)
        if not isinstance(value.get("cases") or {}, dict):
            raise ValueError("`cases` maps tests to their cases; for a plain list, write `case`")
        for key in (*SELECTORS, "cause"):
            # Deleting the last name of a list must not widen the entry to everything.
            if key in value and not any(as_list(value[key])):
                raise ValueError(f"`{key}` is empty: give it a value, or delete it or the entry")
        entry = validate(value)
        if entry.where:
            vars(entry)["_where_place"] = value.places["where"]
        return entry

    @cached_property
    def _where_place(self) -> Place | None:
        """The line of `where`. It is no field, so that equal entries in two files are equal."""
        return None

    @field_validator("op", "dtype")
    @classmethod
    def _lower_case(cls, patterns: list[str]) -> list[str]:
        return [pattern.lower() for pattern in patterns]

    @field_validator("where")
    @classmethod
    def _compiles(cls, source: str | None) -> str | None:
        return compile_where(source).source if source else source

    @model_validator(mode="after")
    def _has_a_selector(self) -> "Entry":
        if not (self.test or self.device or self.needs_cases):
            raise ValueError("an entry needs one of test, case, cases, op, dtype, device and where")
        return self

    @property
    def needs_graph(self) -> bool:
        """Whether a case's graph must be built to tell if the entry selects the case."""
        return bool(self.op or self.dtype or self.where)

    @property
    def needs_cases(self) -> bool:
        """Whether a test's file must be read to tell if the entry selects anything in it."""
        return bool(self.case or self.cases) or self.needs_graph

    def selects(self, case: Case, device: str | None = None) -> bool:
        """Say whether the entry selects a case. With `device` None, that selector is ignored."""
        if not self.matches_names(case, device):
            return False
        if not self.needs_graph:
            return True
        graph = outline_of(case)
        try:
            return graph is not None and any(self.selects_node(*pair) for pair in graph.walk())
        except BadInput as error:
            raise BadInput(f"{error} (in the case {case.test}::{case.name})") from None

    def matches_test(self, test: str) -> bool:
        """Say whether the entry can select any case of a test."""
        return (not self.cases or test in self.cases) and matches_patterns(test, self.test)

    def matches_names(self, case: Case, device: str | None) -> bool:
        """Say whether `test`, `case`, `cases` and `device` match."""
        return (
            self.matches_test(case.test)
            and (not self.case or case.name in self._case_patterns)
            and (not self.cases or case.name in self._patterns_by_test[case.test])
            and (device is None or matches_patterns(device, self.device))
        )

    @cached_property
    def _case_patterns(self) -> CasePatterns:
        return CasePatterns(self.case)

    @cached_property
    def _patterns_by_test(self) -> dict[str, CasePatterns]:
        return {test: CasePatterns(patterns) for test, patterns in self.cases.items()}

    def selects_node(self, graph: Graph, node: Node) -> bool:
        """Say whether `op`, `dtype` and `where` match. Raise `BadInput` if `where` fails."""
        if not matches_patterns(node.op, self.op):
            return False
        names = (name for name in (*node.inputs, *node.outputs) if name in graph.types)
        if self.dtype and not any(
            matches_patterns(graph.types[name].dtype, self.dtype) for name in names
        ):
            return False
        try:
            return not self.where or compile_where(self.where).is_true_of(graph, node)
        except BadExpression as error:
            place = self._where_place
            raise (place.error(str(error)) if place else BadInput(str(error))) from None


SELECTORS = tuple(Entry.model_fields)


class Exclusion(Entry):
    """An entry of `exclude`: its cases are not run."""

    reason: Reason
    issue: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _is_more_than_a_name(cls, value: Any) -> Any:
        if isinstance(value, str):
            raise ValueError(f"this entry needs a reason: write {{test: {value}, reason: ...}}")
        return value


class ExpectedFailure(Exclusion):
    """An entry of `xfail`: its cases are run, and must fail in the way that it says.

    With `cause`, the selectors hold only at the target's seed. Other seeds make other data, with
    which the same bug shows in other cases, so there the entry excuses its cause in any case.
    """

    status: Failure = "mismatch"
    stage: Stage | None = None
    cause: Several[Reason] = Field([], description="The only causes of failure that it excuses")
    seed: int | None = Field(
        None, description="For a cause that the target's seed does not show, a seed that does"
    )

    @model_validator(mode="after")
    def _has_a_cause_for_its_seed(self) -> "ExpectedFailure":
        if self.seed is not None and not self.cause:
            raise ValueError(
                "an entry with `seed` needs `cause`; the lists' own is the target's key"
            )
        return self

    def applies_at_seed(self, target_seed: int) -> bool:
        """Say whether the entry's cases are to fail at the target's own seed."""
        return self.seed in (None, target_seed)

    def expects(self, status: str, stage: str, cause: str) -> bool:
        """Say whether a failure is of the entry's kind, in whichever case it is."""
        if self.stage not in (None, stage) or (self.cause and cause not in self.cause):
            return False
        return self.takes_any_status or status == self.status

    @property
    def takes_any_status(self) -> bool:
        """Whether `cause` stands with no `status`: one bug may give wrong values and errors."""
        return bool(self.cause) and "status" not in self.model_fields_set


class Toleration(Exclusion, ToleranceSpec):
    """An entry of `tolerate`: its operators may be less precise than the specification allows."""

    @model_validator(mode="after")
    def _has_an_op_and_an_amount(self) -> "Toleration":
        if not self.op or not (self.abs or self.rel or self.ulp):
            raise ValueError("a `tolerate` entry needs `op`, and one of `ulp`, `abs` and `rel`")
        return self


def _name_as_entry(value: Any) -> Any:
    return value if isinstance(value, dict | Entry) else {"test": str(value)}


Inclusion = Annotated[Entry, BeforeValidator(_name_as_entry, json_schema_input_type=str | Entry)]
"""An entry of `include`, which needs no reason and may be just a test's name."""


_last_outline: tuple[Case | None, Graph | None] = (None, None)


def outline_of(case: Case) -> Graph | None:
    """Return a case's graph without its data, or None if the graph cannot be read.

    Such a case is reported when it is run. The last answer is kept, since each entry of a list
    asks for the same graph in turn.
    """
    global _last_outline
    last, graph = _last_outline
    if case is not last:
        try:
            graph = case.outline()
        except (Unsupported, BadInput):
            graph = None
        _last_outline = case, graph
    return graph
