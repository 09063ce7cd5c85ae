"""An operand whose values are still to be generated.

An operator's *data constraints* are the function that steers its generated data, and to *draw* an
operand is to fill it with values. The constraints see their operands through the interface
`GeneratedOperand`, which documents the methods; see `tosa/data_constraints/operand.py`.
`PendingOperand` is its implementation: it joins the test's recipe to the limits that the operator
sets, and has the recipe's kind of data fill the tensor.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tosa_harness.data.kinds import PLAIN_KINDS, random
from tosa_harness.data.recipe import Combinations, Recipe, Request, round_towards, widened
from tosa_harness.tosa.data_constraints.operand import GeneratedOperand, Span
from tosa_harness.tosa.types import DType, Shape, Tensor, round_to, unsigned

_USUAL_FLOATS = (-4.0, 4.0)
"""Where random floats lie, unless the test or the operator gives a range."""


@dataclass(eq=False)
class PendingOperand(GeneratedOperand):
    """One operand of a node, from before its values are drawn until they are final."""

    dtype: DType
    shape: Shape
    rng: np.random.Generator
    recipe: Recipe | None = None
    """None for a tensor that is final: one that is stated, computed, or drawn for another node."""
    array: Tensor | None = None
    """The values in the element type, once there are any."""
    is_unsigned: bool = False
    milder_range: Span | None = None
    """A narrower range, for another attempt at a graph whose data a later node could not take."""
    window: tuple[int, ...] = ()
    """The axes along which the operator combines elements."""
    combinations: Combinations = field(default_factory=Combinations)

    @property
    def kind(self) -> str:
        """The recipe's kind of data, such as `random`, or empty for a final tensor."""
        return self.recipe.kind if self.recipe else ""

    @property
    def is_extreme(self) -> bool:
        """Whether every element is to be one end of the range. A forbidden NaN becomes one."""
        return self.kind in ("lowest", "highest", "lowest_finite", "highest_finite", "nans")

    @property
    def is_drawn(self) -> bool:
        return self.array is not None

    @property
    def has_fixed_range(self) -> bool:
        """Whether its values or its range are given, so that the other operands must adapt."""
        return self.recipe is None or self.recipe.range is not None

    @property
    def value_range(self) -> Span:
        """The range that the recipe states, or else that of the element type."""
        dtype = self.dtype
        # Values are drawn in int64, whose signed range has every pattern of 64 bits already.
        whole = dtype.limits(self.is_unsigned and dtype.kind == "integer" and dtype.bits < 64)
        stated = self.recipe.range if self.recipe else None
        return self._inside(whole, stated) if stated else whole

    @property
    def values(self) -> Tensor:
        """The values in int64 or fp64. Asking for them draws the operand."""
        array = self.draw()
        return widened(unsigned(array) if self.is_unsigned else array)

    def max_distance(self, centre: float = 0) -> float:
        """Return how far from `centre` its finite values lie, or before it is drawn, could lie."""
        values = np.array(self.values if self.is_drawn else self.value_range, np.float64)
        return float(np.abs(values[np.isfinite(values)] - centre).max(initial=0))

    def draw(
        self,
        limits: Span | None = None,
        usual: Span | None = None,
        *,
        infinities: bool = True,
        nans: bool = True,
    ) -> Tensor:
        """Fill the operand once: within `limits`, and for plain random values within `usual`."""
        if self.array is not None:
            return self.array
        dtype, within = self.dtype, self.value_range
        for span in (limits, self.milder_range):
            within = self._inside(within, span) if span else within
        # A range that the test states, or that a further attempt narrows to, is meant to be used
        # whole, and admits no infinity or NaN.
        if self.has_fixed_range or self.milder_range:
            usual = within
        low, high = (np.clip(end, *within) for end in usual or self._usual(within))
        allows_specials = dtype.is_float and not (self.has_fixed_range or self.milder_range)
        request = Request(
            dtype,
            self.shape,
            within,
            (low, high) if dtype.is_float else (low.astype(np.int64), high.astype(np.int64)),
            infinities and allows_specials and dtype.has_infinity,
            nans and allows_specials and dtype.has_nan,
            self.window,
            self.combinations,
            self.rng,
        )
        fill = PLAIN_KINDS.get(self.kind, random)  # a test set is random outside a dot product
        self.array = np.array(round_to(dtype, fill(request)), order="C")
        return self.array

    def _usual(self, within: Span) -> Span:
        return _USUAL_FLOATS if self.dtype.is_float else within

    def _inside(self, outer: Span, inner: Span) -> Span:
        """Return the part of `inner` that lies in `outer`, with ends that the type holds."""
        low, high = (min(max(end, outer[0]), outer[1]) for end in inner)
        if self.dtype.is_float:
            ends = round_towards(self.dtype, low, 1), round_towards(self.dtype, high, -1)
        else:
            # Round both ends inwards.
            ends = -int(-low // 1), int(high // 1)
        return min(ends), max(ends)

    def overwrite(self, values: Any, where: Any = True) -> None:
        """Replace the elements that `where` marks, unless the operand is final."""
        if self.recipe is None:
            return
        new = round_to(self.dtype, np.clip(values, *self.value_range))
        self.array = np.where(self._over_broadcast_axes(where, np.max), new, self.draw())

    def confine(self, low: Any, high: Any) -> None:
        """Bring each integer into its own interval, unless the operand is final."""
        if self.recipe is None:
            return
        ends = self._over_broadcast_axes(low, np.max), self._over_broadcast_axes(high, np.min)
        low, high = (np.clip(end, *self.value_range).astype(np.int64) for end in ends)
        # Where the intervals along a broadcast axis have nothing in common, the low end wins.
        values, high = self.values, np.maximum(low, high)
        inside = np.clip(values, low, high)
        if (outside := inside != values).any():
            anywhere = self.rng.integers(low, high, self.shape, endpoint=True)
            # Clipping random values would pile them up at the ends, so those are drawn again.
            self.overwrite(anywhere if self.kind == "random" else inside, outside)

    def _over_broadcast_axes(self, values: Any, combine: Any) -> Tensor:
        """Combine values of a result's shape over the axes along which this operand broadcasts."""
        values = np.asarray(values)
        # The operand broadcasts along each axis that it lacks, or on which its size is 1.
        axes = [axis for axis in range(-values.ndim, 0) if self.shape[axis:][:1] in ((1,), ())]
        combined = combine(values, tuple(axes), keepdims=True)
        return np.asarray(combined).reshape(combined.shape if self.shape else ())
