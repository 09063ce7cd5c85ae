"""Making the strands of a sketch that is written as `formulas`, one on each line.

A *strand* is a small graph with inputs of its own. Each reading of a formula (see `notation.py`)
gives one, and each of its near misses (see `near_misses.py`) another.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from tosa_harness.cases.document import ErrorAtKey
from tosa_harness.cases.schema import SketchSpec, StepSpec
from tosa_harness.cases.sketches.choices import Choice
from tosa_harness.cases.sketches.near_misses import NEAR_MISSES
from tosa_harness.cases.sketches.notation import Formula, Term, read_functions, readings
from tosa_harness.cases.sketches.omissions import Mistake, Omissions
from tosa_harness.cases.sketches.parts import Part, Strand, joined
from tosa_harness.cases.sketches.steps import Use, completions, input_part
from tosa_harness.cases.sketches.strands import MOST_STRANDS, USUAL_INPUTS, remember
from tosa_harness.tosa.operators import OPERATORS
from tosa_harness.tosa.types import TensorType
from tosa_harness.wording import unknown

_RESULT = "t"
"""What a remembered node calls its result. The names of its new operands start with it."""


def formula_strands(spec: SketchSpec, omissions: Omissions) -> Iterator[Strand]:
    """Yield the strands of every line. A label starts with the line's number, counting from 1."""
    try:
        functions = read_functions(spec.functions)
    except ErrorAtKey as error:
        raise ErrorAtKey(("sketch", "functions"), str(error)) from None
    tried = 0
    for number, line in enumerate(spec.formulas.splitlines(), 1):
        if not line.partition("#")[0].strip():
            continue
        at, in_line = ("sketch", "formulas", number), f"in `{line.strip()}`"
        try:
            for index, formula in enumerate(readings(line, functions)):
                found: list[Strand] = []
                try:
                    found += _strands(formula, f"line{number}_{index}", spec)
                    omissions.made(at)
                except ErrorAtKey as misfit:
                    if not spec.skip_invalid:
                        raise
                    omissions.left_out(at, f"{in_line}: {misfit}; the line gives no strand")
                if (tried := tried + max(len(found), 1)) > MOST_STRANDS:
                    raise ErrorAtKey((), f"it gives over the limit of {MOST_STRANDS:,} strands")
                yield from found
        except (ErrorAtKey, Mistake) as error:
            raise ErrorAtKey(at, f"{in_line}: {error}") from None


def _strands(formula: Formula, label: str, spec: SketchSpec) -> Iterator[Strand]:
    """Yield a formula's strand for the first type and shape that fit, and then its variations."""
    errors = []
    for dtype, shape in product(spec.dtype, spec.shape):
        usual_type = TensorType(dtype, tuple(shape))
        if not isinstance(plain := _built(formula, usual_type, spec), str):
            break
        errors.append(plain)
    else:
        raise ErrorAtKey((), errors[0])
    yield Strand(label, plain, is_optional=spec.skip_invalid)
    made = set()
    for change, varied, varied_type in _variations(formula, plain, usual_type, spec):
        if change not in made and not isinstance(part := _built(varied, varied_type, spec), str):
            made.add(change)
            yield Strand(f"{label}_{change}", part, is_optional=True)


def _variations(
    formula: Formula, plain: Part, usual_type: TensorType, spec: SketchSpec
) -> Iterator[tuple[str, Formula, TensorType]]:
    for kind in spec.vary:
        if kind == "types":
            for dtype in spec.dtype[spec.dtype.index(usual_type.dtype) + 1 :]:
                yield str(dtype), formula, TensorType(dtype, usual_type.shape)
        elif kind == "shapes":
            for at in range(spec.shape.index(list(usual_type.shape)) + 1, len(spec.shape)):
                yield f"shape{at}", formula, TensorType(usual_type.dtype, tuple(spec.shape[at]))
        else:
            for change, varied in NEAR_MISSES[kind](formula, plain.graph.types):
                yield change, varied, usual_type


def _built(formula: Formula, usual_type: TensorType, spec: SketchSpec) -> Part | str:
    """Return a formula's graph, or else why its nodes do not fit together."""
    parts: list[Part] = []
    types: dict[str, TensorType] = {}
    written = {**dict.fromkeys(USUAL_INPUTS), **spec.inputs, **formula.tensors}

    def add(part: Part) -> None:
        parts.append(part)
        types.update(part.graph.types)

    def declare(name: str) -> None:
        if name not in types:
            if name not in written:
                raise Mistake(unknown("tensor", name, written))
            keys = name, written[name], usual_type, spec.data
            add(remember(repr(keys), partial(input_part, *keys)))

    try:
        for name, term in formula.terms.items():
            for operand in term.of:
                if isinstance(operand, str):
                    declare(operand)
            if isinstance(node := _node(name, term, types, usual_type, spec.data), str):
                return node
            add(node)
        for name in formula.outputs:
            declare(name)
    except ErrorAtKey as error:
        return str(error)
    whole = joined(parts)
    return Part(replace(whole.graph, outputs=formula.outputs), whole.sources)


def _node(
    name: str, term: Term, types: Mapping[str, TensorType], usual_type: TensorType, data: str
) -> Part | str:
    """Return a term's node, or why there is none. Terms that differ only in names are made once."""
    taken = dict.fromkeys(one for one in term.of if isinstance(one, str))
    plain_names = {one: f"operand{at}" for at, one in enumerate(taken)}
    plain = term._replace(of=tuple(plain_names[o] if isinstance(o, str) else o for o in term.of))
    plain_types = {plain_name: types[one] for one, plain_name in plain_names.items()}
    key = repr(plain), usual_type, data, *plain_types.values()
    part = remember(key, partial(_completed, plain, plain_types, usual_type, data))
    if isinstance(part, str):
        return part
    own_names = {plain_name: one for one, plain_name in plain_names.items()}
    return part.renamed(lambda one: own_names.get(one) or name + one.removeprefix(_RESULT))


def _completed(
    term: Term, types: Mapping[str, TensorType], usual_type: TensorType, data: str
) -> Part | str:
    """Complete a term as a step is completed. The operands that it leaves out are constants."""
    shape = next(iter(types.values()), usual_type).shape
    args = _span_arguments(term, shape) if term.spans else dict(term.args)
    reasons = []
    for record in (OPERATORS[op] for op in term.ops):
        of = list(term.of)
        if record.is_elementwise:
            scalar = {"shape": [1] * len(shape), "const": True}
            of = [{**scalar, "values": o} if isinstance(o, int | float) else o for o in of]
        # A condition says nothing of the type of the two numbers that it chooses between.
        is_untyped = record.has_condition and not any(isinstance(one, str) for one in of[1:])
        to = term.to or (usual_type.dtype,) * is_untyped
        others = None if record.has_list else {"const": True}
        step = StepSpec.model_construct(op=[record.name], name=[], of=of, args=args, others=others)
        choice = Choice(step, record, dict(enumerate(of)), to, "")
        try:
            return next(completions(Use(choice, _RESULT, "", types, usual_type, data)))
        except ErrorAtKey as error:
            reasons.append(str(error))
    return reasons[0]


def _span_arguments(term: Term, shape: tuple[int, ...]) -> dict[str, Any]:
    """Give the start and the size that a subscript stands for. It keeps the later axes whole."""
    if len(term.spans) > len(shape):
        raise ErrorAtKey((), f"the subscript has more spans than the shape {list(shape)} has axes")
    spans = (*term.spans, *[slice(None)] * (len(shape) - len(term.spans)))
    kept = [range(size)[span] for size, span in zip(shape, spans, strict=True)]
    return {"start": [one.start for one in kept], "size": [len(one) for one in kept]}
