"""Comparisons, and SELECT, the one ternary operator."""

from tosa_harness.tosa.modes import FLOATS, INTEGERS, modes
from tosa_harness.tosa.precision import exact, ordering
from tosa_harness.tosa.record import Condition, elementwise
from tosa_harness.tosa.shapes import broadcast
from tosa_harness.tosa.types import Tensor, unsigned

_COMPARED = modes("T, T -> bool", "i32", *FLOATS, "bool@none")


@elementwise(
    modes=_COMPARED, shape=broadcast, precision=ordering.carried("unknown"), is_discontinuous=True
)
def equal(input1: Tensor, input2: Tensor) -> Tensor:
    return input1 == input2


@elementwise(modes=_COMPARED, shape=broadcast, precision=ordering, is_discontinuous=True)
def greater(input1: Tensor, input2: Tensor) -> Tensor:
    return input1 > input2


@elementwise(modes=_COMPARED, shape=broadcast, precision=ordering, is_discontinuous=True)
def greater_equal(input1: Tensor, input2: Tensor) -> Tensor:
    return input1 >= input2


@elementwise(
    modes=modes("bool, T, T -> T", "bool@both", *INTEGERS, *FLOATS, "i48@none"),
    shape=broadcast,
    precision=exact,
    only_moves=True,
)
def select(input1: Condition, input2: Tensor, input3: Tensor) -> Tensor:
    # On the bits, as `np.where` branches at each element, and is several times slower.
    chosen, other = unsigned(input2), unsigned(input3)
    return ((chosen ^ other) * input1 ^ other).view(input2.dtype)
