"""Writing a trial, which is a graph with its data, as a program for upstream MLIR's `mlir-runner`.

The file is meant for a bug report to LLVM, so it needs no dialect of IREE's, and explains itself.
The graph is a function of plain TOSA. `main` calls it and prints each result, below a comment with
the expected values. The commands that run the file come first.
"""

import sys
from dataclasses import dataclass, field

import numpy as np

from tosa_harness.case import Trial
from tosa_harness.export.allowed import Allowed, outputs_to_check
from tosa_harness.export.statements import Statements
from tosa_harness.formats.mlir.lowering import lowering_pipeline
from tosa_harness.formats.mlir.spelling import ELEMENT_TYPES, LLVM, tensor_type
from tosa_harness.formats.mlir.writer import Function, function_text, type_in
from tosa_harness.tosa.graph import Axes, Graph
from tosa_harness.tosa.types import DType, Tensor, TensorType

_GRAPH = "graph"
"""The name of the function under test. It is private, so the file read back is one case."""
_ONLY_READ = '{bufferization.access = "read"}'
"""Without this, bufferization fails where a tensor is used again after it is printed."""
_COMMANDS = """\
To run this with MLIR {llvm}, where LLVM is the folder that has its bin and lib:

  LLVM=/usr/lib/llvm-{llvm}
  $LLVM/bin/mlir-opt {file} --pass-pipeline='builtin.module({passes})' |
    $LLVM/bin/mlir-runner -entry-point-result=void \\
      $(printf -- '-shared-libs=%s ' $LLVM/lib/libmlir_{libraries}.*)
"""


def write_runner_test(trial: Trial, file_name: str, llvm: int = LLVM) -> str:
    """Return the text of a file whose `main` runs the graph and prints the results.

    `file_name` must need no quotes in a shell, and `llvm` is the major version of the tools. Raises
    `Unsupported` for a trial that has no right result to show.
    """
    graph, outputs = trial.graph, outputs_to_check(trial)
    main = _Main(Function("main", llvm))
    results = main.call(graph, [main.input(graph, n, trial.inputs[n]) for n in graph.inputs])
    for name, value in zip(graph.outputs, results, strict=True):
        main.show(graph, name, value, outputs[name])
    header = Statements(main.function)
    header.comment(_commands(graph, file_name, llvm))
    printers = "".join(
        f"func.func private {_printer(dtype)}(tensor<*x{ELEMENT_TYPES[dtype]}> {_ONLY_READ})\n"
        for dtype in sorted(main.printed_types)
    )
    functions = (
        function_text(graph, Function(_GRAPH, llvm, is_private=True)),
        main.function.text("()", [*main.lines, "return"], graph),
    )
    return "\n".join(["\n".join([*header.lines, ""]), *functions, printers])


def _commands(graph: Graph, file_name: str, llvm: int) -> str:
    # The first pass is for the `arith` operations with which `main` examines the results.
    passes = f"convert-elementwise-to-linalg,{lowering_pipeline(graph, llvm)}"
    libraries = "{runner_utils,c_runner_utils" + ",apfloat_wrappers" * ("apfloat" in passes) + "}"
    return _COMMANDS.format(llvm=llvm, file=file_name, passes=passes, libraries=libraries)


def _printer(dtype: DType) -> str:
    return f"@printMemref{dtype.upper()}"


def _printable(dtype: DType) -> DType:
    """Return a type that holds every value of this one, and that MLIR can print as numbers."""
    return DType.F32 if dtype.is_float else DType.I64 if dtype.bits > 32 else DType.I32


@dataclass
class _Main(Statements):
    """The body of `main`."""

    printed_types: set[DType] = field(default_factory=set)

    def input(self, graph: Graph, name: str, values: Tensor) -> str:
        """Define the value that the graph is given for an input."""
        value = self.constant(name, graph.types[name].dtype, values)
        if not graph.dynamic_axes(name):
            return value
        types = f"{tensor_type(graph.types[name])} to {type_in(graph, name)}"
        return self.define(f"{name}_dynamic", f"tensor.cast {value} : {types}")

    def call(self, graph: Graph, arguments: list[str]) -> list[str]:
        """Call the graph's function, and return the values of its results."""
        results = [self.function.fresh(name) for name in graph.outputs]
        taken, given = (
            ", ".join(type_in(graph, name) for name in names)
            for names in (graph.inputs, graph.outputs)
        )
        call = f"func.call @{_GRAPH}({', '.join(arguments)}) : ({taken}) -> ({given})"
        self.lines.append(f"{', '.join(results)} = {call}")
        return results

    def show(self, graph: Graph, name: str, value: str, allowed: Allowed) -> None:
        """Print one result, and where the digits may not tell, which of its elements are right."""
        result_type = graph.types[name]
        self.comment(f"Expected:\n{_listed(allowed)}")
        self._print(value, result_type, graph.dynamic_axes(name), allowed.unsigned)
        if result_type.dtype.is_float or not allowed.is_one_pattern:
            self.comment("Expected: all 1. A 0 marks an element that TOSA does not allow.")
            mask = self.within_range(self.static(value, graph, name), allowed)
            self._print(mask, TensorType(DType.BOOL, result_type.shape), (), is_unsigned=True)

    def _print(self, value: str, held: TensorType, dynamic: Axes, is_unsigned: bool) -> None:
        dtype = _printable(held.dtype)
        wide = tensor_type(TensorType(dtype, held.shape), dynamic)
        if dtype != held.dtype:
            widen = "extf" if dtype.is_float else "extui" if is_unsigned else "extsi"
            types = f"{tensor_type(held, dynamic)} to {wide}"
            value = self.define("wide", f"arith.{widen} {value} : {types}")
        unranked = f"tensor<*x{ELEMENT_TYPES[dtype]}>"
        value = self.define("printed", f"tensor.cast {value} : {wide} to {unranked}")
        self.lines.append(f"func.call {_printer(dtype)}({value}) : ({unranked}) -> ()")
        self.printed_types.add(dtype)


def _listed(allowed: Allowed) -> str:
    """Spell the expected values as nested lists, each as the type in which it is printed."""
    values = allowed.expected
    if allowed.unsigned:
        values = values.view(f"u{values.itemsize}")
    with np.errstate(invalid="ignore"):  # a signalling NaN
        values = values.astype(_printable(allowed.dtype).numpy)
    return np.array2string(
        values, 96, separator=", ", formatter={"all": str}, threshold=sys.maxsize
    )
