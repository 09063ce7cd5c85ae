"""The records of the comparisons, and of SELECT, the one ternary operator.

Each decorated function is an operator's *record*: its body computes the operator in numpy, and the
decorator registers it with its types, shape rule and precision rule. Other code reaches it through
that registry. `tosa/record.py` explains the keywords, and `tosa/modes.py` the notation for types.
"""

from tosa_harness.tosa.arguments import Condition
from tosa_harness.tosa.data_constraints.elementwise import sometimes_equal
from tosa_harness.tosa.modes import FLOATS, INTEGERS, modes
from tosa_harness.tosa.precision import exact, ordering
from tosa_harness.tosa.record import elementwise
from tosa_harness.tosa.shapes import broadcast
from tosa_harness.tosa.types import Tensor, unsigned

_COMPARED = modes("T, T -> bool", "i32", *FLOATS, "bool@none").in_draft("i64")


@elementwise(
    modes=_COMPARED,
    shape=broadcast,
    precision=ordering.propagating("unknown"),
    is_discontinuous=True,
    data_constraints=sometimes_equal,
)
def equal(input1: Tensor, input2: Tensor) -> Tensor:
    return input1 == input2


@elementwise(
    modes=_COMPARED,
    shape=broadcast,
    precision=ordering,
    is_discontinuous=True,
    data_constraints=sometimes_equal,
)
def greater(input1: Tensor, input2: Tensor) -> Tensor:
    return input1 > input2


@elementwise(
    modes=_COMPARED,
    shape=broadcast,
    precision=ordering,
    is_discontinuous=True,
    data_constraints=sometimes_equal,
)
def greater_equal(input1: Tensor, input2: Tensor) -> Tensor:
    return input1 >= input2


@elementwise(
    modes=modes("bool, T, T -> T", "bool@both", *INTEGERS, *FLOATS, "i48@none").in_draft("i64"),
    shape=broadcast,
    precision=exact,
    only_moves=True,
)
def select(input1: Condition, input2: Tensor, input3: Tensor) -> Tensor:
    # This works on the bits, because `np.where` branches at each element and is far slower.
    chosen, other = unsigned(input2), unsigned(input3)
    # Where the condition is 1 the two `other`s cancel, and where it is 0 only `other` is left.
    return ((chosen ^ other) * input1 ^ other).view(input2.dtype)
