"""The judge's findings as data, and the comparison of tensors with bounds that produces them.

The *judge* decides whether a backend's outputs are right. A `Bound` gives the values that each
element of a tensor may have, and to *hold* a tensor to a bound is to compare the two. A run is
*exposed* if every intermediate tensor was made an output of the graph.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import SupportsInt

import numpy as np

from tosa_harness.judge.groups import nodes_behind
from tosa_harness.tosa.bounds import Bound, failed_statistic, outside
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.types import DType, Tensor

Values = Mapping[str, Tensor]
"""Tensors by their names in a graph."""


@dataclass(frozen=True)
class Difference:
    """A tensor that a backend gave, and that its bound does not allow."""

    graph: Graph
    name: str
    bound: Bound
    actual: Tensor
    wrong: Tensor
    """Marks the elements that are outside the bound."""
    values: Values
    """All the tensors that are known. Reports look for the operands of `node` among them."""
    statistic: str = ""
    """What is wrong with the tensor as a whole, where no single element is."""
    group: tuple[Node, ...] = ()
    """If the values between several ops are not known, those ops, of which any may be at fault."""

    def blaming_group(self) -> "Difference":
        """Fill in `group`, if the tensor's node has an operand that is not among `values`."""
        nodes = nodes_behind(self.graph, self.name, self.values)
        return replace(self, group=nodes) if len(nodes) > 1 else self

    @property
    def node(self) -> Node | None:
        """The node that computes the tensor. An input or constant that is returned has none."""
        return next((node for node in self.graph.nodes if self.name in node.outputs), None)

    @property
    def dtype(self) -> DType:
        return self.graph.types[self.name].dtype


@dataclass(frozen=True)
class Witness:
    """A run with every intermediate exposed, in which each op was seen to keep its own rule.

    Its outputs are within the worst case. If no op erred more than rounding usually does, they are
    also explained by rounding, even where the noisy runs happened not to reach them. That matters
    for ill-conditioned elements, such as the reciprocal of a sum that nearly cancels.
    """

    outputs: Values
    suspect: Callable[[], Difference | None]
    """Finds the result that lies farthest beyond the usual error, if any. It is seldom needed."""
    vouches: bool = True
    """False if the run had `undecided` elements. Its outputs are then not known to be right."""


@dataclass
class Verdict:
    """What one check found in a backend's outputs. With no `difference`, they passed it."""

    elements: int = 0
    constrained: int = 0
    """How many of the elements had a bound narrow enough to show that they are right."""
    difference: Difference | None = None
    """The first tensor that was wrong."""
    unchecked: str = ""
    """The name of a tensor that no bound was narrow enough to check, if there is one."""
    undecided: int = 0
    """How many elements broke their op's rule on the operands as returned, and have no bound on
    the operands as they may have been before rounding. The end-to-end check must decide them."""
    is_end_to_end: bool = False
    """True if `difference` is in an output of the whole graph, so that any op may be its cause."""
    share_of_allowed: float = 0.0
    """End to end, the largest error of any element, divided by the error that it is allowed.

    Where the search for a suspect settled the verdict, it is that of any dot product's element.
    """
    witness: Witness | None = None
    """The exposed run, if it passed op by op. Placing an end-to-end fault starts from it."""

    def add(self, other: "Verdict") -> None:
        """Count in the verdict on more tensors."""
        self.elements += other.elements
        self.constrained += other.constrained
        self.undecided += other.undecided
        self.difference = self.difference or other.difference
        self.unchecked = self.unchecked or other.unchecked

    def leave_undecided(self, count: SupportsInt) -> None:
        """Count some elements as `undecided`, and no longer as constrained."""
        self.undecided += int(count)
        self.constrained = max(self.constrained - int(count), 0)


def hold_to_any(
    graph: Graph,
    names: Sequence[str],
    alternatives: Iterable[Sequence[Bound]],
    values: Values,
    test_set: int | None = None,
) -> Verdict:
    """Accept the first set of bounds that all the named tensors meet, or else report the closest.

    Each set has one bound for each name. Names that `values` lacks are passed over. `test_set` is
    the specification's dot-product test set that the data is, if any.
    """
    failures = []
    for bounds in alternatives:
        verdict = Verdict()
        joint = next((bound.joint for bound in bounds if bound.joint), None)
        if joint and all(name in values for name in names):
            chosen = joint.bounds_given([values[name] for name in names])
            bounds = [new if old.joint else old for old, new in zip(bounds, chosen, strict=True)]
        for name, bound in zip(names, bounds, strict=True):
            if name in values:
                verdict.add(hold(graph, name, bound, values, test_set))
        if verdict.difference is None:
            return verdict
        failures.append((np.count_nonzero(verdict.difference.wrong), verdict))
    # The closest set is the one whose first wrong tensor has the fewest wrong elements.
    return min(failures, key=lambda failure: failure[0])[1]


def hold(
    graph: Graph, name: str, bound: Bound, values: Values, test_set: int | None = None
) -> Verdict:
    """Compare one tensor with its bound."""
    actual = values[name]
    wrong = outside(bound, actual, graph.types[name].dtype)
    differs = bool(wrong.any())
    statistic = "" if differs else failed_statistic(bound, actual, test_set)
    verdict = Verdict(actual.size, bound.constrained())
    if differs or statistic:
        verdict.difference = Difference(graph, name, bound, actual, wrong, values, statistic)
    return verdict


def shares_of_allowed(bound: Bound, actual: Tensor, wrong: Tensor) -> Tensor:
    """Divide each element's error by the error that the bound allows it on that side.

    A `wrong` element whose error is no number, or is within the range, gets infinity. A right one
    beyond the range, such as a flushed zero, gets 0.
    """
    with np.errstate(all="ignore"):
        errors = bound.errors(actual)
        shares = np.abs(errors) / bound.allowed_for(errors)
    return np.where(wrong, np.where(shares > 1, shares, np.inf), np.where(shares <= 1, shares, 0))
