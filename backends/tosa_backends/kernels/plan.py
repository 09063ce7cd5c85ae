"""The functions that a kernel template calls to lay out its buffers and dispatches.

A template is a jinja2 file that writes the compute shaders, or *kernels*, for one TOSA operator.
`shipped` renders it with a `Plan`'s methods as its functions. It encloses each kernel in `{% call
dispatch(results, arguments) %}`. The enclosed text defines a function `element`, and may call
`parameters`, `read` and `write` to declare more inputs. `Plan.dispatch` adds those declarations and
a `main` that calls `element` once per invocation, compiles the whole, and records the dispatch.
Methods that templates call for their effect return an empty string, so that they add nothing to the
text.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tosa_backends.kernels.operand import Operand
from tosa_backends.program import Binding, Buffer, Dispatch, Program
from tosa_harness.toolkit.graphs import DType, Graph, Node, Shape, Tensor

WORKGROUP_SIZE = 64
WINDOW = 2**22 - 256
"""The most elements in one dispatch. A larger tensor is processed in windows of this size.

A window fits in 65,535 workgroups, and starts at an offset that is aligned for a binding.
"""

INDEX = "index"
"""As an argument of `dispatch`, this stands for the element's position in row-major order."""


def input_buffer(position: int) -> str:
    """Name the buffer of a node's operand."""
    return f"input{position}"


@dataclass
class _KernelInterface:
    """The declarations of the kernel being written, with the values and buffers to pass."""

    lines: list[str] = field(default_factory=list)
    words: list[int] = field(default_factory=list)
    buffers: list[Operand] = field(default_factory=list)

    def bind(self, role: str, name: str, operand: Operand) -> None:
        self.lines.append(f"{name}: {role}[{operand.codec.stored}]")
        self.buffers.append(operand)


@dataclass
class Plan:
    """Collects a node's program while its template renders."""

    writes_whole_elements: bool = False
    """Whether the kernels always write all the bytes of an element together, as ours do.

    An executor can then look for unwritten output by element, which is quicker than by byte.
    """
    buffers: dict[str, Buffer] = field(default_factory=dict)
    dispatches: list[Dispatch] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    """The text of each kernel, for `Backend.code`."""
    _operands: dict[str, Operand] = field(default_factory=dict)
    _kernel: _KernelInterface = field(default_factory=_KernelInterface)

    def tensor(
        self, dtype: str, shape: Shape, contents: Tensor | None = None, name: str = ""
    ) -> Operand:
        """Make a buffer. With no contents, dispatches must fill it."""
        name = name or f"scratch{len(self._operands)}"
        self._operands[name] = Operand(name, DType(dtype), tuple(shape), contents)
        return self._operands[name]

    def tensors_of(
        self, graph: Graph, node: Node, operands: Sequence[Tensor | None]
    ) -> tuple[list[Operand], list[Operand]]:
        """Make the buffers of a node's operands, and those of its results."""
        types = graph.types
        inputs = [
            self.tensor(types[name].dtype, types[name].shape, array, input_buffer(position))
            for position, (name, array) in enumerate(zip(node.inputs, operands, strict=True))
        ]
        outputs = [
            self.tensor(types[name].dtype, types[name].shape, name=f"output{position}")
            for position, name in enumerate(node.outputs)
        ]
        return inputs, outputs

    def words(self, numbers: Sequence[Any]) -> Operand:
        """Make a buffer of u32 from a list, or a list of rows. Negative numbers wrap."""
        contents = np.array(numbers, np.int64).astype(np.int32)
        return self.tensor("i32", contents.shape, contents).seen_as("bits")

    def parameters(self, type_: str = "u32", /, **values: int) -> str:
        """Declare u32 or i32 parameters of the kernel being written, with this node's values."""
        self._kernel.lines += [f"{name}: Parameter[{type_}]" for name in values]
        self._kernel.words += values.values()
        return ""

    def read(self, **operands: Operand) -> str:
        """Declare buffers that the kernel indexes for itself. Their elements are not decoded."""
        for name, operand in operands.items():
            self._kernel.bind("Input", name, operand)
        return ""

    def write(self, **operands: Operand) -> str:
        """Declare buffers that the kernel stores to for itself. Their elements are not encoded."""
        for name, operand in operands.items():
            self._kernel.bind("Output", name, operand)
        return ""

    def dispatch(
        self,
        compile_kernel: Callable[[str, str], tuple[str, bytes]],
        results: Sequence[Operand],
        arguments: Sequence[Operand | str],
        count: int | None = None,
        *,
        name: str = "",
        caller: Callable[[], str],
    ) -> str:
        """Run the enclosed kernel's `element` once for each element of the results.

        `element` receives that element of each argument, decoded, and returns one value for each
        result. A kernel with no results stores to buffers that it declared with `write`, and runs
        `count` times. A kernel that many operators share has a `name`, so that it is compiled once;
        any other goes by its operator's. `caller` is how jinja2 passes the enclosed text.
        `compile_kernel` takes that name and a kernel's text, and returns the text with its library
        functions, and its SPIR-V.
        """
        # Rendering the enclosed text runs its calls of `parameters`, `read` and `write`, which add
        # to the new interface. `_main` then adds the arguments and results after those.
        self._kernel = kernel = _KernelInterface()
        body = caller()
        count = results[0].size if count is None else count
        whole_buffers = len(kernel.buffers)  # those from `read` and `write` are never windowed
        main = _main(kernel, results, arguments, split=count > WINDOW)
        source, shader = compile_kernel(name, "\n".join([*kernel.lines, body, main]))
        self.sources.append(source)
        for first in range(0, count, WINDOW):
            length = min(WINDOW, count - first)
            # Binding 0 holds the parameters: the template's, then `count` and `first` of `_main`.
            bindings = {0: self.bind(self.words([*kernel.words, length, first]))}
            for position, operand in enumerate(kernel.buffers):
                is_windowed = position >= whole_buffers and count > WINDOW
                window = range(first, first + length) if is_windowed else None
                bindings[position + 1] = self.bind(operand, window)
            self.dispatches.append(Dispatch(shader, bindings, (-(-length // WORKGROUP_SIZE), 1, 1)))
        return ""

    def bind(self, operand: Operand, window: range | None = None) -> Binding:
        """Add a tensor's buffer to the program, and return a binding of all or part of it."""
        width = operand.dtype.numpy.itemsize
        if operand.buffer not in self.buffers:
            contents = None if operand.contents is None else np.ascontiguousarray(operand.contents)
            self.buffers[operand.buffer] = Buffer(
                operand.size * width, contents, width if self.writes_whole_elements else 1
            )
        if window is None:
            return Binding(operand.buffer)
        return Binding(operand.buffer, window.start * width, len(window) * width)

    def program(self, outputs: Sequence[Operand]) -> Program:
        """Return the finished program, which reads back these tensors."""
        names = tuple(self.bind(output).buffer for output in outputs)
        return Program(self.buffers, tuple(self.dispatches), names)


def _main(
    kernel: _KernelInterface,
    results: Sequence[Operand],
    arguments: Sequence[Operand | str],
    split: bool,
) -> str:
    """Declare the arguments and results, and return a `main` that calls `element` on them.

    `split` says that the tensors are bound a window at a time, so that an index needs the window's
    start.
    """
    kernel.lines.append("count: Parameter[u32]")
    if split:
        kernel.lines.append("first: Parameter[u32]")
    element_arguments = []
    for number, argument in enumerate(arguments):
        # The only string is `INDEX`, which asks for the element's position.
        if isinstance(argument, str):
            element_arguments.append("first + invocation" if split else "invocation")
        else:
            kernel.bind("Input", f"argument{number}", argument)
            element_arguments.append(
                _call_if_any(argument.codec.decode, f"argument{number}[invocation]")
            )
    values = ", ".join(f"value{number}" for number in range(len(results)))
    statements = [f"{values}{' = ' if results else ''}element({', '.join(element_arguments)})"]
    for number, result in enumerate(results):
        kernel.bind("Output", f"result{number}", result)
        encoded = _call_if_any(result.codec.encode, f"value{number}")
        statements.append(f"result{number}[invocation] = {encoded}")
    header = "def main(invocation: u32) -> None:\n    if invocation < count:"
    return "\n        ".join([header, *statements])


def _call_if_any(function: str, value: str) -> str:
    return f"{function}({value})" if function else value
