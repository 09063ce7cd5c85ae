"""Finding the strands of a sketch: one small graph for each choice that its steps leave open.

A *step* may name several operators, and `at: each` tries each operand position. A *strand* is the
graph for one choice of those in every step. Its input's element type and shape, and the type modes
of its operators, are the first with which all the steps fit together.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any, TypeVar, cast

from tosa_harness.cases.document import ErrorAtKey, KeyPath
from tosa_harness.cases.schema import SketchRegionSpec, SketchSpec, StepSpec
from tosa_harness.cases.sketches.choices import PREVIOUS, Choice, choices_of, operators_named
from tosa_harness.cases.sketches.omissions import Mistake, Omissions
from tosa_harness.cases.sketches.parts import Part, Strand, joined
from tosa_harness.cases.sketches.steps import Use, completions, input_part
from tosa_harness.cases.sketches.twins import twins_of
from tosa_harness.cases.validation import parse
from tosa_harness.tosa.execute import variable_type
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.lookup import record_for
from tosa_harness.tosa.types import TensorType
from tosa_harness.wording import unknown

USUAL_INPUTS = ("x", "y", "z")
MOST_STRANDS = 10_000
"""The limit on the combinations of one sketch's choices."""
_MOST_REMEMBERED = 50_000

_remembered: dict[Hashable, Any] = {}
Found = TypeVar("Found")


def remember(key: Hashable, find: Callable[[], Found]) -> Found:
    """Find a value only once. Thousands of strands share their inputs and steps with others."""
    if key not in _remembered:
        if len(_remembered) > _MOST_REMEMBERED:
            _remembered.clear()
        _remembered[key] = find()
    return cast("Found", _remembered[key])


@dataclass(frozen=True)
class _Growing:
    """A strand that has some of its steps."""

    parts: tuple[Part, ...]
    types: Mapping[str, TensorType]
    previous: str
    labels: tuple[str, ...] = ()
    variables: Mapping[str, TensorType] = field(default_factory=dict)

    def after(self, parts: Sequence[Part], label: str) -> "_Growing":
        """Return the strand with one more step, whose own node is in the first of the `parts`."""
        graph = parts[0].graph
        [node] = graph.nodes
        variables = self.variables
        if record_for(graph, node).role == "declare_variable":
            variables = {**variables, node.attrs["name"]: variable_type(node)}
        types = {**self.types, **graph.types}
        previous = (*node.outputs, self.previous)[0]
        return _Growing((*self.parts, *parts), types, previous, (*self.labels, label), variables)

    def finish(self, results: Sequence[str], at: KeyPath) -> Part:
        """Return the whole strand. With no `results`, its outputs are those that nothing takes."""
        whole = joined(self.parts)
        nodes, types = whole.graph.nodes, whole.graph.types
        taken = {name for node in nodes for name in node.inputs}
        outputs = [self.previous if name == PREVIOUS else name for name in results]
        for name in outputs:
            if name not in types:
                raise ErrorAtKey((*at, "results"), unknown("tensor", name, types))
        outputs = outputs or [name for node in nodes for name in node.outputs if name not in taken]
        return Part(replace(whole.graph, outputs=tuple(outputs)), whole.sources)


@dataclass
class _Search:
    """Finds the strands of one list of steps: a sketch's own, or those of a region."""

    steps: Sequence[StepSpec]
    at: KeyPath
    data: str
    in_region: bool = False
    found: dict[tuple[str, ...], _Growing] = field(default_factory=dict)
    errors: dict[tuple[str, ...], str] = field(default_factory=dict)
    """Why each choice of the first few steps did not fit, the first time that it was tried."""

    def __post_init__(self) -> None:
        self._choices = [
            remember(repr(step), partial(choices_of, step, self._path(index)))
            for index, step in enumerate(self.steps)
        ]
        self._count = math.prod(len(one) for one in self._labels())
        if math.prod(map(len, self._choices)) > MOST_STRANDS:
            raise ErrorAtKey(self.at, f"the steps give over the limit of {MOST_STRANDS:,} strands")

    @property
    def is_complete(self) -> bool:
        """Whether every choice has its strand."""
        return len(self.found) == self._count

    def _labels(self) -> list[list[str]]:
        """List the labels that each step can give a strand."""
        return [
            [""] if step.together else [choice.label for choice in choices]
            for step, choices in zip(self.steps, self._choices, strict=True)
        ]

    def _path(self, index: int) -> KeyPath:
        return (*self.at, "steps", index)

    def grow(self, strand: _Growing, usual_type: TensorType) -> None:
        """Add the remaining steps in every way that gives a strand not found yet."""
        index = len(strand.labels)
        if index == len(self.steps):
            self.found.setdefault(strand.labels, strand)
            return
        if self.steps[index].together:
            tried = (self._fitting(choice, strand, usual_type) for choice in self._choices[index])
            if parts := [part for ways in tried for way in ways[:1] for part in way]:
                self.grow(strand.after(parts, ""), usual_type)
            return
        for choice in self._choices[index]:
            if (*strand.labels, choice.label) not in self.found:
                for parts in self._fitting(choice, strand, usual_type):
                    self.grow(strand.after(parts, choice.label), usual_type)

    def require_every_choice(self) -> None:
        """Raise the reason for the first choice, or named operator, that is in no strand."""
        for index, (step, choices) in enumerate(zip(self.steps, self._choices, strict=True)):
            for op in set(operators_named(step)) - {choice.record.name for choice in choices}:
                raise ErrorAtKey((*self._path(index), "at"), f"{op} has no such operands")
        for labels in product(*self._labels()):
            if labels not in self.found:
                starts = (labels[:count] for count in range(len(labels), 0, -1))
                start = next(filter(self.errors.__contains__, starts))
                raise ErrorAtKey(self._path(len(start) - 1), self.errors[start])
        made = {n.op for one in self.found.values() for part in one.parts for n in part.graph.nodes}
        for index, step in enumerate(self.steps):
            for op in set(operators_named(step)) - made if step.together else ():
                raise ErrorAtKey(self._path(index), f"{op} does not fit beside the step's others")

    def _fitting(
        self, choice: Choice, strand: _Growing, usual_type: TensorType
    ) -> list[list[Part]]:
        """Return the next step's node, with any twins, in each type mode that fits."""
        index, types = len(strand.labels), {}
        for written in choice.tensors_named:
            name = strand.previous if written == PREVIOUS else written
            if name not in strand.types:
                raise ErrorAtKey(self._path(index), unknown("tensor", name, strand.types))
            types[name] = strand.types[name]

        def find() -> list[list[Part]] | str:
            try:
                return _ways(self._use(choice, strand, types, usual_type))
            except Mistake as mistake:
                raise ErrorAtKey(self._path(index), str(mistake)) from None

        for name in filter(strand.types.__contains__, choice.step.name):
            raise ErrorAtKey((*self._path(index), "name"), f"the name {name!r} is taken")

        if choice.record.runs_on_host:  # it depends on the strand's variables too
            ways = find()
        else:
            place = index, strand.previous, self.data, self.in_region
            # The example is fitted to the sketch's own type where `of` names no earlier tensor.
            is_free = not any(isinstance(one, str) for one in choice.operands.values())
            ways = remember((choice.key, *place, is_free and usual_type, *types.values()), find)
        if isinstance(ways, str):
            labels = (*strand.labels, "" if choice.step.together else choice.label)
            self.errors.setdefault(labels, ways)
            return []
        return ways

    def _use(
        self,
        choice: Choice,
        strand: _Growing,
        types: Mapping[str, TensorType],
        usual_type: TensorType,
    ) -> Use:
        step, record = choice.step, choice.record
        unnamed = f"t{len(strand.labels)}" + (f"_{choice.label}" if step.together else "")
        name = (*step.name, unnamed)[0]
        use = Use(choice, name, strand.previous, types, usual_type, self.data, self.in_region)
        if not record.runs_on_host:
            return use
        if not all(isinstance(one, str) for one in use.operands.values()):
            cause = f"{record.name} takes only names: state its tensors under `inputs`"
            raise ErrorAtKey(self._path(len(strand.labels)), cause)
        arguments = [types[one] for one in use.operands.values()][record.has_condition :]
        regions = {
            key: self._region(key, arguments, strand, usual_type)
            for key, attribute in record.attributes.items()
            if attribute.kind == "graph"
        }
        return replace(use, regions=regions, variables=strand.variables)

    def _region(
        self, key: str, arguments: Sequence[TensorType], outer: _Growing, usual_type: TensorType
    ) -> Graph:
        """Build the region that is the attribute `key` of the next step."""
        index = len(outer.labels)
        at = (*self._path(index), "args", key)
        spec = parse(SketchRegionSpec, self.steps[index].args.get(key), at)
        if len(spec.inputs) != len(arguments):
            raise ErrorAtKey((*at, "inputs"), f"the region is given {len(arguments)} tensors")
        types = dict(zip(spec.inputs, arguments, strict=True))
        start = Part(Graph((), types, tuple(spec.inputs), ()), {})
        inner = _Search(spec.steps, at, self.data, in_region=True)
        first = (*spec.inputs, "")[0]
        inner.grow(_Growing((start,), types, first, (), outer.variables), usual_type)
        inner.require_every_choice()
        if len(inner.found) != 1:
            raise ErrorAtKey(at, "a step in a region names one operator and one position")
        return next(iter(inner.found.values())).finish(spec.results, at).graph


def _ways(use: Use) -> list[list[Part]] | str:
    """Return a step's node, with any twins, in each type mode that fits, or else why none does."""
    try:
        parts = list(completions(use))
    except ErrorAtKey as error:
        return str(error)
    if use.step.twins:  # the other type modes are among the twins
        return [[parts[0], *twins_of(parts[0], use)]]
    return [[part] for part in parts]


def step_strands(spec: SketchSpec, omissions: Omissions) -> Iterator[Strand]:
    """Yield the strands of a sketch's `steps`, each with a label that names its choices."""
    at = ("sketch",)
    search = _Search(spec.steps, at, spec.data)
    stated_inputs = repr(spec.inputs)
    for dtype, shape in product(spec.dtype, spec.shape):
        usual_type = TensorType(dtype, tuple(shape))
        try:
            key = stated_inputs, usual_type, spec.data
            inputs = remember(key, partial(_inputs, spec, usual_type))
        except Mistake as mistake:
            raise ErrorAtKey((*at, "inputs"), str(mistake)) from None
        except ErrorAtKey as misfit:
            if not spec.skip_invalid:
                raise
            # A stated value may lie outside some of the types.
            omissions.left_out((), f"this sketch makes no case: {misfit}")
            continue
        search.grow(_Growing((inputs,), inputs.graph.types, "x"), usual_type)
        if search.is_complete:
            break
    if not spec.skip_invalid:
        search.require_every_choice()
    elif not search.found and search.errors:
        furthest = max(search.errors, key=len)
        omissions.left_out((), f"this sketch makes no case: {search.errors[furthest]}")
    for labels, strand in search.found.items():
        part = _without_unused_inputs(strand.finish(spec.results, at))
        yield Strand("_".join(filter(None, labels)), part, is_optional=spec.skip_invalid)


def _inputs(spec: SketchSpec, usual_type: TensorType) -> Part:
    """Read the tensors that steps can name from the start, as a part with no node."""
    names = dict.fromkeys((*USUAL_INPUTS, *spec.inputs))
    return joined([input_part(n, spec.inputs.get(n), usual_type, spec.data) for n in names])


def _without_unused_inputs(strand: Part) -> Part:
    graph = strand.graph
    used = {*graph.outputs, *(name for node in graph.nodes for name in node.inputs)}
    unused = strand.sources.keys() - used
    kept = replace(
        graph,
        inputs=tuple(name for name in graph.inputs if name not in unused),
        types={name: one for name, one in graph.types.items() if name not in unused},
    )
    return Part(kept, {name: one for name, one in strand.sources.items() if name not in unused})
