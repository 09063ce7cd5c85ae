"""Generated input data for a graph, which meets the REQUIREs and ERROR_IFs of its operators.

An ERROR_IF is the specification's condition for an invalid graph. A REQUIRE is the specification's
condition on an operator's data, without which any result is allowed.

A test gives each generated tensor a `Recipe`: a kind of data, and perhaps a range. The first
operator that takes the tensor narrows that by the data constraints in its definition
(`tosa/record.py`), so this package knows no operator by name. The same graph, recipes and seed
always give the same data.

It imports only from `tosa`. Start with `generator.py`; `kinds.py` has the kinds of data.
"""

from collections.abc import Mapping

from tosa_harness.data.generator import generate, generate_once
from tosa_harness.data.kinds import PLAIN_KINDS
from tosa_harness.data.recipe import Recipe
from tosa_harness.data.test_sets import TEST_SETS

__all__ = ["KINDS", "Recipe", "generate", "generate_once", "test_set"]

KINDS = (*PLAIN_KINDS, *TEST_SETS)
"""The names of all the kinds of data, against which test files are checked."""


def test_set(recipes: Mapping[str, Recipe]) -> int | None:
    """Return the number of the dot-product test set that these recipes make, if they make one.

    These are the specification's six sets of data; see `test_sets.py`. Operands of zeros may go
    with a set, but a range or any other kind of data makes it something else.
    """
    kinds = {recipe.kind for recipe in recipes.values()} - {"zeros"}
    unchanged = len(kinds) == 1 and not any(recipe.range for recipe in recipes.values())
    return TEST_SETS.get(kinds.pop()) if unchanged else None
