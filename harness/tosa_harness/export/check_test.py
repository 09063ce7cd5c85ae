"""Writing a trial, which is a graph with its data, as a test for IREE's `iree-check-module`.

The test is one MLIR function. Its inputs are constants that the compiler may not fold, and it ends
in a check of each output against the values that `allowed.py` works out.
"""

import numpy as np

from tosa_harness.case import Trial
from tosa_harness.export.allowed import Allowed, allowed_outputs
from tosa_harness.formats.mlir.spelling import dense, number, tensor_type
from tosa_harness.formats.mlir.writer import Function, Scope
from tosa_harness.tosa.errors import InvalidGraph, Unpredictable, Unsupported
from tosa_harness.tosa.types import DType, Tensor, TensorType, round_to


def write_check_test(trial: Trial, name: str) -> str:
    """Return an MLIR function that checks each output by its precision rule.

    Declarations of the graph's variables come before it. The text is a file by itself, and several
    can follow each other in one. Raises `Unsupported` for a trial that no such function can stand
    for.
    """
    if trial.invalid:
        raise Unsupported("a check test cannot expect a refusal")
    try:
        outputs = allowed_outputs(trial)
    except (InvalidGraph, Unpredictable) as error:
        raise Unsupported(f"no result is right: {error}") from None
    if all(allowed.is_anything for allowed in outputs.values()):
        raise Unsupported("the rules allow any result, so the test would check nothing")
    graph, function = trial.graph, Function(name)
    scope = Scope(function, graph)
    body = [
        f"{scope.define(one)} = util.unfoldable_constant "
        + dense(graph.types[one].dtype, trial.inputs[one])
        for one in graph.inputs
    ]
    body += scope.statements()
    for output, allowed in outputs.items():
        body += _check(scope, output, allowed)
    return function.text("()", [*body, "return"])


def _check(scope: Scope, output: str, allowed: Allowed) -> list[str]:
    """Write the plainest check that allows what the rule does."""
    value, output_type = scope.define(output), scope.graph.types[output]
    if allowed.is_one_pattern:
        kind, tolerance = "eq", ""
    elif output_type.dtype.is_float and (atol := allowed.as_tolerance()) is not None:
        kind, tolerance = "almost_eq", f", atol {number(DType.F32, atol)}"
    else:
        return _range_check(scope, output, allowed)
    expected = dense(output_type.dtype, allowed.expected)
    return [
        f"check.expect_{kind}_const({value}, {expected}{tolerance}) : {tensor_type(output_type)}"
    ]


def _range_check(scope: Scope, output: str, allowed: Allowed) -> list[str]:
    """Write comparisons of each element with its own lowest and highest value.

    IREE's checks cannot do that, as they have one tolerance for a whole tensor.

    Without their types, the lines are these. The two about NaN are there only if one is allowed.

        %above_low = arith.cmpf oge, %actual, %low
        %below_high = arith.cmpf ole, %actual, %high
        %in_range = arith.andi %above_low, %below_high
        %is_nan = arith.cmpf uno, %actual, %actual
        %right = arith.select %is_nan, %may_be_nan, %in_range
        check.expect_eq_const(%right, dense<true>)
    """
    actual, output_type = scope.define(output), scope.graph.types[output]
    type_text, mask_type = (
        tensor_type(output_type),
        tensor_type(TensorType(DType.BOOL, output_type.shape)),
    )
    lines = [f"// Each element of {actual} must lie in the range that its precision rule allows."]

    def define(name: str, text: str) -> str:
        lines.append(f"{(fresh := scope.function.fresh(name))} = {text}")
        return fresh

    def constant(name: str, dtype: DType, values: Tensor) -> str:
        return define(name, f"arith.constant {dense(dtype, values)}")

    # Without the barrier, the comparisons would be fused with the operator under test.
    if output not in scope.graph.known_values():
        actual = define("actual", f"util.optimization_barrier {actual} : {type_text}")
    dtype, is_empty = output_type.dtype, allowed.low > allowed.high
    # Where only NaN will do, the range from 1 to 0 admits no number.
    ends = np.where(is_empty, 1, allowed.low), np.where(is_empty, 0, allowed.high)
    low, high = (
        constant(n, dtype, round_to(dtype, end if dtype.is_float else end.astype(np.int64)))
        for n, end in zip(("low", "high"), ends, strict=True)
    )
    # `ge` or `le` completes the predicate, as in `cmpf oge` and `cmpi sle`.
    compare = "cmpf o" if dtype.is_float else "cmpi u" if allowed.unsigned else "cmpi s"
    above = define("above_low", f"arith.{compare}ge, {actual}, {low} : {type_text}")
    below = define("below_high", f"arith.{compare}le, {actual}, {high} : {type_text}")
    right = define("in_range", f"arith.andi {above}, {below} : {mask_type}")
    if allowed.nan.any():
        may_be_nan = constant("may_be_nan", DType.BOOL, allowed.nan)
        is_nan = define("is_nan", f"arith.cmpf uno, {actual}, {actual} : {type_text}")
        right = define(
            "right", f"arith.select {is_nan}, {may_be_nan}, {right} : {mask_type}, {mask_type}"
        )
    return [*lines, f"check.expect_eq_const({right}, dense<true> : {mask_type}) : {mask_type}"]
