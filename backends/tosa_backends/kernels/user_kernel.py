"""One of a user's kernels: its file and its entry's expressions, turned into a node's program.

The file and the expressions are jinja2, rendered in a sandbox for each node. They see a *context*:
the node's attributes, and a `TensorView` of each operand and result, by the specification's names.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any, NamedTuple

import jinja2
import numpy as np

from tosa_backends.kernels.entry import PARAMETERS, Entry, Expression, as_list
from tosa_backends.kernels.glsl import compile_glsl
from tosa_backends.kernels.operand import Operand
from tosa_backends.kernels.plan import Plan
from tosa_backends.kernels.shipped import Launch
from tosa_backends.kernels.supply import check_supplied
from tosa_backends.program import Constants, Dispatch
from tosa_backends.spirv.text import assemble
from tosa_harness import CompileError, Unsupported
from tosa_harness.toolkit.graphs import DType, Graph, Node, Shape, Tensor
from tosa_harness.toolkit.operators import record_for
from tosa_harness.toolkit.templates import Template, compile_expression, compile_text, line_of

Context = Mapping[str, Any]

_TEMPLATE_PART = "its template"
"""What an error message calls the user's file, as opposed to a key of its entry."""

_assemble = lru_cache(maxsize=1024)(assemble)
_expression = cache(compile_expression)
_text = cache(compile_text)


class TensorView(NamedTuple):
    """What a user's template knows of an operand or a result."""

    dtype: DType
    shape: Shape
    size: int
    strides: list[int]
    values: list[Any] | None
    """The elements, if the specification calls the operand a compile-time constant."""


class UserKernel:
    """An `Entry` that has passed its checks, with its file read."""

    def __init__(self, entry: Entry) -> None:
        self.entry, self.name = entry, entry.file.name
        self._path = entry.file.parent.resolve() / self.name
        self._source = _read_source(entry)

    def launch(self, graph: Graph, node: Node, operands: Sequence[Tensor]) -> Launch | None:
        """Return the program that runs this kernel on a node, or None if `where` rules it out."""
        record, entry, plan = record_for(graph, node), self.entry, Plan()
        inputs, outputs = plan.tensors_of(graph, node, operands)
        results = dict(zip(record.results, outputs, strict=True))
        views = [_view(each, record.operand_at(at).constant) for at, each in enumerate(inputs)]
        context = {**node.attrs, **record.by_operand(views)}
        context |= {name: _view(result) for name, result in results.items()}
        with self._reporting("where"):
            if not _evaluate(entry.where, context):
                return None
        tensors = _binding_names(record.by_operand(inputs)) | results
        with self._reporting(PARAMETERS):
            tensors[PARAMETERS] = plan.words(_words(entry.parameters, context))
        for name in filter(None, [*entry.bindings, entry.in_place]):
            if name not in tensors:
                raise Unsupported(f"{self.name} binds {name}, which this case lacks")
        if entry.in_place:
            tensors[record.results[0]] = self._holding(plan, outputs[0], tensors[entry.in_place])
        try:
            dispatch = self._dispatch(plan, tensors, context)
            if entry.language != "WGSL":
                check_supplied(entry, dispatch, 4 * tensors[PARAMETERS].size)
        except ValueError as error:  # an invalid module, or a value that its constant cannot hold
            raise CompileError(f"{self.name}: {error}") from None
        plan.dispatches.append(dispatch)
        return Launch(plan.program(outputs), plan.sources)

    def _holding(self, plan: Plan, result: Operand, operand: Operand) -> Operand:
        """Return a result whose buffer starts with an operand's contents."""
        if (operand.size, operand.dtype.numpy.itemsize) != (
            result.size,
            result.dtype.numpy.itemsize,
        ):
            raise Unsupported(
                f"{self.name} works in place, and {self.entry.in_place} is not of the result's size"
            )
        return plan.tensor(result.dtype, result.shape, operand.contents, result.buffer)

    def _dispatch(self, plan: Plan, tensors: Mapping[str, Operand], context: Context) -> Dispatch:
        entry = self.entry
        with self._reporting("groups"):
            groups = _axes(entry.groups, context)
        with self._reporting("push_constants"):
            pushed = np.array(_words(entry.push_constants, context), np.int64).astype(np.int32)
        with self._reporting("specialization"):
            constants = _constants(entry.specialization, context)
        shader = self._shader(plan, context)
        bindings = {at: plan.bind(tensors[name]) for at, name in enumerate(entry.bindings)}
        return Dispatch(shader, bindings, groups, entry.entry_point, pushed.tobytes(), constants)

    def _shader(self, plan: Plan, context: Context) -> bytes | str:
        """Return a SPIR-V binary, or WGSL text. The rendered source is added to the plan."""
        entry, source = self.entry, self._source
        if isinstance(source, bytes):
            return source
        with self._reporting(_TEMPLATE_PART):
            text = source if isinstance(source, str) else source(context)
        plan.sources.append(text)
        if entry.language != "GLSL":
            return text if entry.language == "WGSL" else _assemble(text)
        with self._reporting("defines"):
            defines = {name: _text(value)(context) for name, value in entry.defines.items()}
        with self._reporting("workgroup_size"):
            size = _axes(entry.workgroup_size, context) if entry.workgroup_size else None
        return compile_glsl(self._path, text, defines, entry.include_dirs, size)

    @contextmanager
    def _reporting(self, part: str) -> Iterator[None]:
        """Turn an error in the template, or in the expressions of a key, into a `CompileError`."""
        try:
            yield
        except Exception as error:  # a user's expression can raise anything
            line = line_of(error) if part == _TEMPLATE_PART else None
            where = f":{line}" if line else f", in {part}"
            raise CompileError(f"{self.name}{where}: {error}") from None


def _read_source(entry: Entry) -> bytes | str | Template:
    """Return a kernel's binary, its template, or its text if that is no template.

    A shader's own braces can look like jinja2's, as in `{{1, 2}, {3, 4}}` and `{{0}}`. So a file
    without the ending `.j2` is a template only if it is valid jinja2 with a statement or a name.
    """
    if entry.language == "SPIR-V":
        return entry.file.read_bytes()
    # A byte that is not UTF-8 can only be in a comment, as the languages are ASCII outside those.
    text = entry.file.read_text("utf-8-sig", errors="replace")
    if entry.file.suffix == ".j2":
        return compile_text(text)
    try:
        template = compile_text(text)
    except jinja2.TemplateSyntaxError:
        return text
    return template if template.names or "{%" in text else text


def _view(operand: Operand, constant: bool = False) -> TensorView:
    values = operand.numbers if constant else None
    return TensorView(operand.dtype, operand.shape, operand.size, operand.strides, values)


def _binding_names(operands: Mapping[str, Any]) -> dict[str, Operand]:
    """Name each operand as `bindings` does, where an item of a list is written as `input1[0]`."""
    tensors: dict[str, Operand] = {}
    for name, given in operands.items():
        if isinstance(given, list):
            tensors |= {f"{name}[{at}]": item for at, item in enumerate(given)}
        else:
            tensors[name] = given
    return tensors


def _evaluate(expression: Expression, context: Context) -> Any:
    return _expression(expression)(context) if isinstance(expression, str) else expression


def _number(value: Any) -> float:
    # The sign makes an integer of a bool, and raises for an undefined value or for text.
    return +value


def _axes(expressions: Sequence[Expression], context: Context) -> tuple[int, int, int]:
    """Evaluate the counts in x, y and z. An axis that is left out has the count 1."""
    counts = [1, 1, 1]
    for axis, expression in enumerate(expressions):
        counts[axis] = count = _evaluate(expression, context)
        if not isinstance(count, int) or count < 1:
            raise ValueError(f"{expression} is {count}, not a whole number above zero")
    x, y, z = counts
    return x, y, z


def _words(expressions: Sequence[Expression], context: Context) -> list[int]:
    """Evaluate to 32-bit words. A list gives several, and a float its f32 bits."""
    values = (value for each in expressions for value in as_list(_evaluate(each, context)))
    return [_word(_number(value)) for value in values]


def _word(number: float) -> int:
    if not isinstance(number, int):
        return int(np.float32(number).view(np.uint32))
    if not -(2**31) <= number < 2**32:
        raise ValueError(f"{number} does not fit in a word of 32 bits")
    return number


def _constants(expressions: Mapping[int | str, Expression], context: Context) -> Constants:
    return Constants((key, _number(_evaluate(each, context))) for key, each in expressions.items())
