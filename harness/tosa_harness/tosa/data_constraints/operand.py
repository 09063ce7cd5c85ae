"""The interface through which an operator's data constraints steer the data generator.

A *data constraint* is a function that an operator's definition names, so that generated data is
valid for it. The function is given its operands as `GeneratedOperand`s, and *draws* them, which
fills them with values. `data/pending.py` implements the interface.
"""

from typing import Any, Protocol, TypeAlias

import numpy as np

from tosa_harness.tosa.types import DType, Shape, Tensor

Span: TypeAlias = tuple[Any, Any]
"""The lowest and the highest value: numbers, or arrays that broadcast to the tensor."""


class GeneratedOperand(Protocol):
    """An operand while the data for its operator is being generated.

    A test may state an operand's values itself, or an earlier operator may have computed them.
    Such an operand counts as drawn and never changes: `draw`, `overwrite` and `confine` do nothing
    to it. So a constraint need not ask where an operand comes from.
    """

    dtype: DType
    shape: Shape
    is_unsigned: bool
    rng: np.random.Generator
    """The test's seeded source of random numbers."""

    @property
    def kind(self) -> str:
        """The kind of data that the test asks for, such as `random`. Empty for stated values."""

    @property
    def is_extreme(self) -> bool:
        """Whether all elements are to be the range's lowest value, or all its highest."""

    @property
    def is_drawn(self) -> bool:
        """Whether the operand has values yet."""

    @property
    def has_fixed_range(self) -> bool:
        """Whether its values or its range are given, so that the other operands must adapt."""

    @property
    def value_range(self) -> Span:
        """The range that the test states, or else that of the element type."""

    @property
    def values(self) -> Tensor:
        """The values in int64 or fp64. Asking for them draws the operand."""

    def max_distance(self, centre: float = 0) -> float:
        """Return how far from `centre` its finite values lie, or before it is drawn, could lie."""

    def draw(
        self,
        limits: Span | None = None,
        usual: Span | None = None,
        *,
        infinities: bool = True,
        nans: bool = True,
    ) -> Tensor:
        """Give the operand values of its kind, unless it has some, and return them.

        No finite value lies outside `limits`, and `random` data lies within `usual`. A range
        that the test states replaces `usual`, and wins where it lies wholly outside `limits`.
        `infinities` and `nans` say whether those may be among the values.
        """

    def overwrite(self, values: Any, where: Any = True) -> None:
        """Replace the elements that `where` marks, clipped to the range that the test states."""

    def confine(self, low: Any, high: Any) -> None:
        """Move the integers that lie outside `low` to `high`, which may differ by element, inside.

        Each goes to the nearer end. Data of the kind `random` is drawn again instead.
        """
