"""Writing a trial, which is a graph with its data, as a test for IREE's `iree-check-module`.

The test is one MLIR function. Its inputs are constants that the compiler may not fold, and it ends
in a check of each output against the values that `allowed.py` works out.
"""

from tosa_harness.case import Trial
from tosa_harness.export.allowed import Allowed, outputs_to_check
from tosa_harness.export.statements import Statements, mask_type
from tosa_harness.formats.mlir.spelling import LLVM, dense, number, tensor_type
from tosa_harness.formats.mlir.writer import Function, Scope
from tosa_harness.tosa.types import DType, Tensor


def write_check_test(trial: Trial, name: str, llvm: int = LLVM) -> str:
    """Return an MLIR function that checks each output by its precision rule.

    Declarations of the graph's variables come before it. The text is a file by itself, and several
    can follow each other in one. Raises `Unsupported` for a trial that no such function can stand
    for.
    """
    outputs = outputs_to_check(trial)
    graph, function = trial.graph, Function(name, llvm)
    scope = Scope(function, graph)
    body = [_input(scope, one, trial.inputs[one]) for one in graph.inputs]
    body += scope.statements()
    for output, allowed in outputs.items():
        body += _check(scope, output, allowed)
    return function.text("()", [*body, "return"], graph)


def _input(scope: Scope, name: str, values: Tensor) -> str:
    """Write an input as a constant whose values and dynamic sizes the compiler may not see."""
    start, stated = f"{scope.define(name)} =", dense(scope.graph.types[name].dtype, values)
    if scope.graph.dynamic_axes(name):
        return f"{start} flow.tensor.dynamic_constant {stated} -> {scope.type(name)}"
    return f"{start} util.unfoldable_constant {stated}"


def _check(scope: Scope, output: str, allowed: Allowed) -> list[str]:
    """Write the plainest check that allows what the rule does."""
    output_type, lines = scope.graph.types[output], Statements(scope.function)
    value, static = (
        lines.static(scope.define(output), scope.graph, output),
        tensor_type(output_type),
    )
    expected = dense(output_type.dtype, allowed.expected)
    if allowed.is_one_pattern:
        return [*lines.lines, f"check.expect_eq_const({value}, {expected}) : {static}"]
    if output_type.dtype.is_float and (atol := allowed.as_tolerance()) is not None:
        arguments = f"{value}, {expected}, atol {number(DType.F32, atol)}"
        return [*lines.lines, f"check.expect_almost_eq_const({arguments}) : {static}"]
    # IREE's checks have one tolerance for a whole tensor, so the elements are compared first.
    lines.comment(f"Each element of {value} must lie in the range that its precision rule allows.")
    # Without the barrier, the comparisons would be fused with the operator under test.
    if output not in scope.graph.known_values():
        value = lines.define("actual", f"util.optimization_barrier {value} : {static}")
    right, mask = lines.within_range(value, allowed), mask_type(allowed)
    return [*lines.lines, f"check.expect_eq_const({right}, dense<true> : {mask}) : {mask}"]
