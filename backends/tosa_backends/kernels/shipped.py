"""Finds the template that ships for an operator, and renders it to the `Program` of one node.

Each TOSA operator has a jinja2 template that writes its compute shaders, or *kernels*. They are
*shipped* with this package, as opposed to supplied by a user. Rendering has two effects. The
template's calls of `dispatch`, `read` and the like lay out buffers and dispatches in a `Plan`. The
text inside each `dispatch` block is a kernel, which is joined with the functions that it calls from
`templates/library`, and compiled to SPIR-V. docs/design/shipped-kernels.md describes what a
template may use.
"""

import hashlib
import math
from collections.abc import Hashable, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import NamedTuple, NoReturn

import jinja2
import numpy as np

from tosa_backends.disk_cache import cached_on_disk
from tosa_backends.kernels import geometry
from tosa_backends.kernels.language.emit import Modes, compile_kernel
from tosa_backends.kernels.language.link import functions_of, link
from tosa_backends.kernels.plan import INDEX, WORKGROUP_SIZE, Plan, input_buffer
from tosa_backends.program import Buffer, Program
from tosa_harness import Unsupported
from tosa_harness.toolkit.cache import cache_folder, sweep
from tosa_harness.toolkit.graphs import Graph, Node, Tensor
from tosa_harness.toolkit.operators import fingerprint, record_for
from tosa_harness.toolkit.templates import FlatGlobalsEnvironment

TEMPLATES = Path(__file__).with_name("templates")
_MOST_RENDERED = 4096
_MOST_STATED_BYTES = 1 << 14
"""That many renderings are kept, if the buffers that their templates fill are this small."""


class Launch(NamedTuple):
    """The work that computes one node."""

    program: Program
    """The program's outputs are the node's results, in order."""
    sources: Sequence[str]
    """The source text of the program's kernels."""


_rendered: dict[Hashable, Launch] = {}


def shipped_launch(
    graph: Graph, node: Node, operands: Sequence[Tensor], modes: Modes = ()
) -> Launch:
    """Return the program that computes a valid node from these operands.

    `modes` are the SPIR-V execution modes for floats that each kernel is to declare. A CUSTOM node
    has one template for its whole domain, and any other operator has its own.
    """
    # A template may read only the values of scalars and shapes, so one rendering serves every node
    # that differs from this one in its other operands alone.
    record = record_for(graph, node)
    kinds = (record.operand_at(position) for position in range(len(operands)))
    readable = {at: operands[at] for at, kind in enumerate(kinds) if kind.single or kind.is_shape}
    key = fingerprint(graph, node, list(readable.values()))
    if (launch := _rendered.get((key, modes))) is None:
        launch = _render(graph, node, [readable.get(at) for at in range(len(operands))], modes)
        if key and sum(map(_stated_bytes, launch.program.buffers.values())) < _MOST_STATED_BYTES:
            if len(_rendered) >= _MOST_RENDERED:
                _rendered.clear()
            _rendered[key, modes] = launch
    buffers = dict(launch.program.buffers)
    for position, operand in enumerate(operands):
        if (name := input_buffer(position)) in buffers:
            empty = buffers[name]
            buffers[name] = Buffer(empty.size, np.ascontiguousarray(operand), empty.element_size)
    program = Program(buffers, launch.program.dispatches, launch.program.outputs)
    return Launch(program, launch.sources)


def _stated_bytes(buffer: Buffer) -> int:
    return 0 if buffer.contents is None else buffer.size


def _render(graph: Graph, node: Node, operands: Sequence[Tensor | None], modes: Modes) -> Launch:
    """Render a node's template. The buffer of an operand that is None has no contents yet."""
    is_custom = record_for(graph, node).is_custom
    name = f"custom/{node.attrs['domain_name']}" if is_custom else f"operators/{node.op}"
    template = _template(name)
    plan = Plan(writes_whole_elements=True)
    inputs, outputs = plan.tensors_of(graph, node, operands)

    def compile_named(kernel_name: str, text: str) -> tuple[str, bytes]:
        return _compile(f"{kernel_name or node.op}.kernel", modes, text)

    template.render(
        inputs=inputs,
        outputs=outputs,
        input=inputs[0] if inputs else None,
        output=outputs[0] if outputs else None,
        attrs=node.attrs,
        tensor=plan.tensor,
        words=plan.words,
        parameters=plan.parameters,
        read=plan.read,
        write=plan.write,
        dispatch=partial(plan.dispatch, compile_named),
    )
    return Launch(plan.program(outputs), plan.sources)


def _unsupported(cause: str) -> NoReturn:
    """Raise `Unsupported` for a template, since jinja2 has no statement that raises."""
    raise Unsupported(cause)


def _template(name: str) -> jinja2.Template:
    try:
        return _environment().get_template(f"{name}.j2")
    except jinja2.TemplateNotFound:
        raise Unsupported(f"there is no kernel template {name}.j2") from None


@cache
def _environment() -> jinja2.Environment:
    environment = FlatGlobalsEnvironment(
        loader=jinja2.FileSystemLoader([TEMPLATES, TEMPLATES / "families"]),
        bytecode_cache=_bytecode_cache(),
        extensions=["jinja2.ext.do"],
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(
        INDEX=INDEX,
        collapse=geometry.collapse,
        dot=geometry.dot,
        pieces=geometry.pieces,
        product=math.prod,
        unsupported=_unsupported,
    )
    return environment


def _bytecode_cache() -> jinja2.BytecodeCache:
    """Cache compiled templates on disk.

    jinja2 notices a changed template by itself. The file names also cover what it does not notice:
    the settings in this module, and its own version.
    """
    settings = hashlib.sha256(Path(__file__).read_bytes() + jinja2.__version__.encode())
    sweep(folder := cache_folder("templates"))
    return jinja2.FileSystemBytecodeCache(str(folder), pattern=f"{settings.hexdigest()[:8]}%s")


@cache
def _library() -> dict[str, str]:
    """Return the source of each function in `templates/library`, by name."""
    functions: dict[str, str] = {}
    for path in sorted((TEMPLATES / "library").glob("*.j2")):
        functions |= functions_of(_template(f"library/{path.stem}").render(), path.name)
    return functions


@lru_cache(maxsize=4096)
def _compile(file: str, modes: Modes, text: str) -> tuple[str, bytes]:
    """Return a kernel's whole source, with the library functions that it calls, and its SPIR-V."""
    source = link(text, _library())
    inputs = source, file, WORKGROUP_SIZE, modes
    return source, cached_on_disk("kernels", inputs, partial(compile_kernel, *inputs))
