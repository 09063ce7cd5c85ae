"""An operand while its op's data is being made. Only a generated one ever changes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tosa_harness.data.kinds import PLAIN_KINDS, random
from tosa_harness.data.recipe import Crossing, Recipe, Request, Span, towards, widened
from tosa_harness.tosa.types import DType, Shape, Tensor, round_to, unsigned

_USUAL_FLOATS = (-4.0, 4.0)


@dataclass(eq=False)
class Draft:
    dtype: DType
    shape: Shape
    rng: np.random.Generator
    recipe: Recipe | None = None
    """None for a tensor that is stated, computed, or settled by an earlier op."""
    held: Tensor | None = None
    is_unsigned: bool = False
    preferred: Span | None = None
    """A narrower range for a graph that broke a REQUIRE further on."""
    window: tuple[int, ...] = ()
    crossing: Crossing = field(default_factory=Crossing)

    @property
    def kind(self) -> str:
        return self.recipe.kind if self.recipe else ""

    @property
    def is_extreme(self) -> bool:
        """Whether it is one end of its range throughout, so that an overflow would spoil all."""
        return self.kind in ("lowest", "highest")

    @property
    def open(self) -> bool:
        """Whether it is yet to be drawn."""
        return self.held is None

    @property
    def chosen(self) -> bool:
        """Whether the case has a say in its magnitude, so that other operands must adapt."""
        return self.recipe is None or self.recipe.range is not None

    @property
    def bounds(self) -> tuple[Any, Any]:
        """The stated range, or else the type's."""
        dtype = self.dtype
        whole = dtype.limits(self.is_unsigned)
        stated = self.recipe.range if self.recipe else None
        return self._inside(whole, stated) if stated else whole

    @property
    def values(self) -> Tensor:
        """The values in int64 or fp64, drawn now if they have not been."""
        held = self.draw()
        return widened(unsigned(held) if self.is_unsigned else held)

    def reach(self, centre: float = 0) -> float:
        """Return how far from `centre` its finite values lie, or if it is open, could lie."""
        values = np.array(self.bounds, np.float64) if self.open else self.values.astype(np.float64)
        return float(np.abs(values[np.isfinite(values)] - centre).max(initial=0))

    def draw(
        self,
        limits: Span | None = None,
        usual: Span | None = None,
        *,
        infinities: bool = True,
        nans: bool = True,
    ) -> Tensor:
        """Fill it if it is open. A stated range beats `limits`, and both beat `usual`."""
        if self.held is not None:
            return self.held
        dtype, within = self.dtype, self.bounds
        for span in (limits, self.preferred):
            within = self._inside(within, span) if span else within
        if self.chosen or self.preferred:
            usual = within
        low, high = (np.clip(end, *within) for end in usual or self._usual(within))
        free = dtype.is_float and not (self.chosen or self.preferred)
        request = Request(
            dtype,
            self.shape,
            within,
            (low, high) if dtype.is_float else (low.astype(np.int64), high.astype(np.int64)),
            infinities and free and dtype.has_infinity,
            nans and free,
            self.window,
            self.crossing,
            self.rng,
        )
        self.held = np.array(
            round_to(dtype, PLAIN_KINDS.get(self.kind, random)(request)), order="C"
        )
        return self.held

    def _usual(self, within: Span) -> Span:
        return _USUAL_FLOATS if self.dtype.is_float else within

    def _inside(self, outer: Span, inner: Span) -> Span:
        """Return the part of `inner` that lies in `outer`, with ends that the type holds."""
        low, high = (min(max(end, outer[0]), outer[1]) for end in inner)
        if self.dtype.is_float:
            ends = towards(self.dtype, low, 1), towards(self.dtype, high, -1)
        else:
            ends = -int(-low // 1), int(high // 1)
        return min(ends), max(ends)

    def put(self, values: Any, where: Any = True) -> None:
        """Replace some values of a generated tensor, keeping to its stated range."""
        if self.recipe is None:
            return
        new = round_to(self.dtype, np.clip(values, *self.bounds))
        self.held = np.where(self._gathered(where, np.max), new, self.draw())

    def confine(self, low: Any, high: Any) -> None:
        """Bring each integer into its own interval: to its end, or if random, anywhere in it."""
        if self.recipe is None:
            return
        low, high = (
            np.clip(end, *self.bounds).astype(np.int64)
            for end in (self._gathered(low, np.max), self._gathered(high, np.min))
        )
        values, high = self.values, np.maximum(low, high)
        inside = np.clip(values, low, high)
        if (stray := inside != values).any():
            anywhere = self.rng.integers(low, high, self.shape, endpoint=True)
            self.put(anywhere if self.kind == "random" else inside, stray)

    def _gathered(self, values: Any, combine: Any) -> Tensor:
        """Combine values of a result's shape over the axes along which this operand broadcasts."""
        values = np.asarray(values)
        spread = [axis for axis in range(-values.ndim, 0) if self.shape[axis:][:1] in ((1,), ())]
        gathered = combine(values, tuple(spread), keepdims=True)
        return np.asarray(gathered).reshape(gathered.shape if self.shape else ())
