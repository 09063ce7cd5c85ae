"""The option `kernels`, by which a user's own shaders take the place of the shipped kernels.

The backends `spirv`, `wgsl` and `vulkan` ship a compute shader, or *kernel*, for each TOSA
operator, and all take this option. Each entry of the option names a file, says which tensors to
bind to it, and gives expressions for its parameters and its number of workgroups. The file and the
expressions are jinja2, rendered in a sandbox for each node. docs/kernels.md describes the keys.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import jinja2
import numpy as np
import pydantic

from tosa_backends.kernels.compilers import COMPILERS
from tosa_backends.kernels.operand import Operand
from tosa_backends.kernels.plan import Plan
from tosa_backends.kernels.shipped import Launch
from tosa_backends.program import Dispatch
from tosa_harness import CompileError, Unavailable, Unsupported
from tosa_harness.toolkit.graphs import DType, Graph, Node, Shape, Tensor
from tosa_harness.toolkit.operators import CUSTOM_OPERATORS, OPERATORS, Operator, record_for
from tosa_harness.toolkit.templates import Template, compile_expression, compile_text, line_of

PARAMETERS = "parameters"
"""In an entry's `bindings`, the name of the buffer that holds its `parameters`."""

_TEMPLATE_PART = "its template"
"""What an error message calls the user's file, as opposed to a key of its entry."""

Expression = int | str


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


_ONE_OR_LIST = pydantic.BeforeValidator(_as_list)


class Entry(pydantic.BaseModel, extra="forbid", frozen=True):
    """One kernel in the option `kernels`."""

    file: Path
    bindings: Annotated[list[str], _ONE_OR_LIST]
    groups: Annotated[list[Expression], _ONE_OR_LIST, pydantic.Field(min_length=1, max_length=3)]
    parameters: Annotated[list[Expression], _ONE_OR_LIST] = []
    types: Annotated[list[DType], _ONE_OR_LIST] | None = None
    entry_point: str = "main"


_OPTION = pydantic.TypeAdapter(
    dict[str, Annotated[list[Entry], _ONE_OR_LIST, pydantic.Field(min_length=1)]]
)


class TensorView(NamedTuple):
    """What a user's template knows of an operand or a result."""

    dtype: DType
    shape: Shape
    size: int
    strides: list[int]
    values: list[Any] | None
    """The elements, if the specification calls the operand a compile-time constant."""


class UserKernels:
    """The kernels of the option `kernels`, by operator.

    A shipped kernel never stands in for an operator that is listed, so that a pass is always a pass
    of the user's code.
    """

    def __init__(self, option: Mapping[str, Any]) -> None:
        try:
            entries = _OPTION.validate_python(option)
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            where = ".".join(part for part in ("kernels", *first["loc"]) if isinstance(part, str))
            raise Unavailable(f"{where}: {first['msg']}") from None
        if not entries:
            raise Unavailable("kernels: it is empty, so only the shipped kernels would run")
        self.kernels = {op: [_Kernel(op, entry) for entry in entries[op]] for op in entries}

    def __str__(self) -> str:
        return ", ".join(kernel.name for listed in self.kernels.values() for kernel in listed)

    def replaces(self, graph: Graph, node: Node) -> bool:
        return record_for(graph, node).qualified_name in self.kernels

    def check_used(self, graph: Graph, nodes: Sequence[Node]) -> None:
        """Raise `Unsupported` if none of the nodes that ran used a kernel of the user's.

        The message speaks of the test as a *case*, and of the configured backend as a *target*.
        """
        if not any(self.replaces(graph, node) for node in nodes):
            raise Unsupported(
                f"this case runs no {' or '.join(self.kernels)}, so it tests none of the target's "
                "own kernels: exclude it"
            )

    def launch(self, graph: Graph, node: Node, operands: Sequence[Tensor]) -> Launch:
        """Return the program of a node, from the first kernel that takes its element type."""
        record = record_for(graph, node)
        # The element type is that of the first operand, or of the second if the first is a
        # condition, as in SELECT. An operator with no operands goes by its result.
        name, first_data = record.qualified_name, 1 if record.has_condition else 0
        dtype = graph.types[(*node.inputs, *node.outputs)[first_data]].dtype
        for kernel in self.kernels[name]:
            if kernel.entry.types is None or dtype in kernel.entry.types:
                return kernel.launch(graph, node, operands)
        raise Unsupported(f"the target has no {name} kernel for {dtype}: exclude that dtype")


def _record(op: str) -> Operator:
    """Return the harness's description of an operator, which must be one that runs as a kernel.

    `op` is a key of the option: an operator's name, or `domain.name` for a custom one.
    """
    domain, _, name = op.rpartition(".")
    record = CUSTOM_OPERATORS.get((domain, name)) if domain else OPERATORS.get(op)
    if record is None:
        raise Unavailable(f"kernels.{op}: there is no such operator")
    # Control flow and variables run on the host, and an operator with no oracle is a CUSTOM whose
    # results the harness does not know.
    if record.runs_on_host or not record.has_oracle:
        raise Unavailable(f"kernels.{op}: it has no kernel to replace")
    return record


class _Kernel:
    """One `Entry`, with its file read and its bindings checked against the operator's tensors."""

    def __init__(self, op: str, entry: Entry) -> None:
        self.entry, self.name = entry, entry.file.name
        self.language = Path(self.name.removesuffix(".j2")).suffix
        record = _record(op)
        try:
            self._check(record)
            if self.language == ".spv":
                self.binary = entry.file.read_bytes()
            else:
                self.template = compile_text(entry.file.read_text("utf-8-sig"))
        except jinja2.TemplateSyntaxError as error:
            raise Unavailable(f"{entry.file}:{error.lineno}: {error.message}") from None
        except Exception as error:  # also a template that is over the sandbox's limits
            raise Unavailable(f"kernels.{op}: {error}") from None

    def _check(self, record: Operator) -> None:
        entry = self.entry
        if self.language not in (".spv", *COMPILERS):
            raise ValueError(f"{self.name} does not end in .spv, {', '.join(COMPILERS)}")
        names = [*(operand.name for operand in record.operands), *record.results, PARAMETERS]
        for name in entry.bindings:
            if name.partition("[")[0] not in names:
                raise ValueError(f"the binding {name} is not one of {', '.join(names)}")
        for name in record.results:
            if name not in entry.bindings:
                raise ValueError(f"the result {name} is not among the bindings")
        if bool(entry.parameters) != (PARAMETERS in entry.bindings):
            raise ValueError("`parameters` and a binding of that name need each other")

    def launch(self, graph: Graph, node: Node, operands: Sequence[Tensor]) -> Launch:
        """Return the program that runs this kernel on one node.

        Two tables are keyed by the specification's names for the operands and results. `context` is
        what the user's template and expressions see: attributes, and a `TensorView` of each tensor.
        `tensors` has the buffers that `bindings` can name, where an item of a list operand is
        written as in `input1[0]`. `record` describes the operator, and its `by_operand` gives a
        node's operands those names.
        """
        record, entry, plan = record_for(graph, node), self.entry, Plan()
        inputs, outputs = plan.tensors_of(graph, node, operands)
        views = [_view(each, record.operand_at(at).constant) for at, each in enumerate(inputs)]
        context = {**node.attrs, **record.by_operand(views)}
        context |= {name: _view(each) for name, each in zip(record.results, outputs, strict=True)}
        tensors = dict(zip(record.results, outputs, strict=True))
        for name, given in record.by_operand(inputs).items():
            if isinstance(given, list):
                tensors |= {f"{name}[{at}]": item for at, item in enumerate(given)}
            else:
                tensors[name] = given
        with self._reporting(PARAMETERS):
            words = [word for text in entry.parameters for word in _words(text, context)]
            tensors[PARAMETERS] = plan.words(words)
        with self._reporting("groups"):
            # An axis that the entry leaves out has one workgroup.
            x, y, z = (*(_workgroup_count(text, context) for text in entry.groups), 1, 1)[:3]
        if missing := [name for name in entry.bindings if name not in tensors]:
            raise Unsupported(f"{self.name} binds {missing[0]}, which this case lacks")
        if self.language == ".spv":
            shader: bytes | str = self.binary
        else:
            with self._reporting(_TEMPLATE_PART):
                plan.sources.append(self.template(context))
            shader = COMPILERS[self.language](self.name, plan.sources[0])
        bindings = {at: plan.bind(tensors[name]) for at, name in enumerate(entry.bindings)}
        plan.dispatches.append(Dispatch(shader, bindings, (x, y, z), entry.entry_point))
        return Launch(plan.program(outputs), plan.sources)

    @contextmanager
    def _reporting(self, part: str) -> Iterator[None]:
        """Turn an error in the template, or in the expressions of a key, into a `CompileError`."""
        try:
            yield
        except Exception as error:  # a user's expression can raise anything
            line = line_of(error) if part == _TEMPLATE_PART else None
            where = f":{line}" if line else f", in {part}"
            raise CompileError(f"{self.name}{where}: {error}") from None


def _view(operand: Operand, constant: bool = False) -> TensorView:
    values = operand.numbers if constant else None
    return TensorView(operand.dtype, operand.shape, operand.size, operand.strides, values)


@cache
def _expression(text: str) -> Template:
    return compile_expression(text)


def _workgroup_count(text: Expression, context: Mapping[str, Any]) -> int:
    count = _expression(str(text))(context)
    if not isinstance(count, int) or count < 1:
        raise ValueError(f"{text} is {count}, not a whole number above zero")
    return count


def _words(text: Expression, context: Mapping[str, Any]) -> list[int]:
    """Evaluate a parameter to 32-bit words. A float gives its f32 bits."""
    # Adding 0 raises for an item of a list that is undefined, or no number.
    numbers = [number + 0 for number in _as_list(_expression(str(text))(context))]
    return [n if isinstance(n, int) else int(np.float32(n).view(np.uint32)) for n in numbers]
