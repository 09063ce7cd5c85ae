"""Generated input data."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tosa_harness.tosa.graph import Graph
from tosa_harness.tosa.types import Tensor, round_to

KINDS = ("random",)


@dataclass(frozen=True)
class Recipe:
    kind: str
    range: tuple[float, float] | None = None
    unsigned: bool = False
    """Whether the values are from the unsigned range, held as the signed type's bits."""


def generate(
    graph: Graph,
    recipes: Mapping[str, Recipe],
    given: Mapping[str, Tensor],
    rng: np.random.Generator,
) -> dict[str, Tensor]:
    """Make an array for each recipe. `given` holds the tensors that the case states itself."""
    made = {}
    for name, recipe in recipes.items():
        held = graph.types[name]
        if held.dtype.is_float:
            values = rng.uniform(*(recipe.range or (-4, 4)), held.shape)
        else:
            low, high = recipe.range or (held.dtype.min, held.dtype.max)
            values = rng.integers(int(low), int(high), held.shape, endpoint=True)
        made[name] = round_to(held.dtype, values)
    return made


def test_set(recipes: Mapping[str, Recipe]) -> int | None:
    """Return the number of the dot-product test set that these recipes make, if they make one."""
    return None
