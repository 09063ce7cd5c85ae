"""The MLIR statements with which an exported test examines a graph's results.

Tests for IREE and for `mlir-runner` both use them. They are of the dialects `arith` and `tensor`,
so that a fault in TOSA's own operators cannot hide itself.
"""

from dataclasses import dataclass, field

import numpy as np

from tosa_harness.export.allowed import Allowed
from tosa_harness.formats.mlir.spelling import dense, tensor_type
from tosa_harness.formats.mlir.writer import Function, type_in
from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import DType, Tensor, TensorType, round_to


def mask_type(allowed: Allowed) -> str:
    """Spell the type that has a bool for each element of an output."""
    return tensor_type(TensorType(DType.BOOL, allowed.expected.shape))


@dataclass
class Statements:
    """Lines of a function's body. A method that defines a value returns that value's `%name`."""

    function: Function
    lines: list[str] = field(default_factory=list)

    def comment(self, text: str) -> None:
        self.lines += [f"// {line}".rstrip() for line in text.splitlines()]

    def define(self, name: str, operation: str) -> str:
        self.lines.append(f"{(fresh := self.function.fresh(name))} = {operation}")
        return fresh

    def constant(self, name: str, dtype: DType, values: Tensor) -> str:
        return self.define(name, f"arith.constant {dense(dtype, values)}")

    def static(self, value: str, graph: Graph, name: str) -> str:
        """Give the value of one of a graph's tensors a type that states all its sizes."""
        if not graph.dynamic_axes(name):
            return value
        types = f"{type_in(graph, name)} to {tensor_type(graph.types[name])}"
        return self.define(f"{name}_static", f"tensor.cast {value} : {types}")

    def within_range(self, actual: str, allowed: Allowed) -> str:
        """Define a mask that is true where an element lies between its own lowest and highest.

        Without their types, the lines are these. The two about NaN are there only if one is
        allowed.

            %above_low = arith.cmpf oge, %actual, %low
            %below_high = arith.cmpf ole, %actual, %high
            %in_range = arith.andi %above_low, %below_high
            %is_nan = arith.cmpf uno, %actual, %actual
            %right = arith.select %is_nan, %may_be_nan, %in_range
        """
        dtype, is_empty = allowed.dtype, allowed.low > allowed.high
        held, mask = tensor_type(TensorType(dtype, allowed.expected.shape)), mask_type(allowed)
        # Where only NaN will do, the range from 1 to 0 admits no number.
        ends = np.where(is_empty, 1, allowed.low), np.where(is_empty, 0, allowed.high)
        low, high = (
            self.constant(
                n, dtype, round_to(dtype, end if dtype.is_float else end.astype(np.int64))
            )
            for n, end in zip(("low", "high"), ends, strict=True)
        )
        # `ge` or `le` completes the predicate, as in `cmpf oge` and `cmpi sle`.
        compare = "cmpf o" if dtype.is_float else "cmpi u" if allowed.unsigned else "cmpi s"
        above = self.define("above_low", f"arith.{compare}ge, {actual}, {low} : {held}")
        below = self.define("below_high", f"arith.{compare}le, {actual}, {high} : {held}")
        in_range = self.define("in_range", f"arith.andi {above}, {below} : {mask}")
        if not allowed.nan.any():
            return in_range
        may_be_nan = self.constant("may_be_nan", DType.BOOL, allowed.nan)
        is_nan = self.define("is_nan", f"arith.cmpf uno, {actual}, {actual} : {held}")
        choice = f"arith.select {is_nan}, {may_be_nan}, {in_range} : {mask}, {mask}"
        return self.define("right", choice)
