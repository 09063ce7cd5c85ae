"""The cause of wrong values: what marks the wrong elements out, and how they are wrong.

A small case fits many explanations, and one fault should get one name in all its cases. So the
explanations are tried in a fixed order, and the first with enough evidence names the cause.
Whatever else was found goes into the sentence only.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from tosa_harness.causes import symptoms
from tosa_harness.causes.cause import Cause, cause_in, circumstances
from tosa_harness.causes.graph_rivals import control_flow_rival, dropped_ops
from tosa_harness.causes.marks import Mark, is_tail, special_marks, where_wrong
from tosa_harness.causes.rivals import (
    Rival,
    attribute_rivals,
    fits,
    float_rounding_rivals,
    rivals_of,
)
from tosa_harness.causes.sample import Sample, index_in, number_text
from tosa_harness.judge.verdict import Difference
from tosa_harness.tosa.graph import Node
from tosa_harness.tosa.precision import Ordering

_BITS_TO_CONVINCE = 16
"""How much evidence, by `_evidence`, it takes to name a cause after an unlikely rival, or after
one that gives only the wrong elements."""
_BITS_TO_MENTION = 8
"""How much it takes for the sentence to mention an unlikely rival that gives all the elements."""
_SHOWN_INPUTS = 6


def cause_in_op(difference: Difference) -> Cause:
    """Explain a tensor that its own op got wrong."""
    graph, node = difference.graph, difference.node
    nodes = [node] if node else []
    if difference.statistic:
        finding = f"each element is within its bound, but {difference.statistic}"
        return cause_in(graph, nodes, "imprecise", finding)
    sample = Sample.of(difference, blames_node=True)
    kind, finding = _explain(sample, nodes)
    # A compiler may fold two ops into nothing even though the first one's result is an output.
    operands = node.inputs[:1] if node and sample.call else ()
    for source in (one for one in graph.nodes if set(operands) & set(one.outputs)):
        if node and source.op == node.op and "both" in (text := dropped_ops(sample, source, node)):
            return cause_in(graph, [source, node], "fused", f"{text}; {finding}")
    return cause_in(graph, nodes, kind, finding)


def cause_in_pair(difference: Difference, source: Node, reader: Node | None) -> Cause:
    """Explain a graph's output that is wrong only while the result of `source` is no output."""
    nodes = [source, reader] if reader else [source]
    sample = Sample.of(difference, blames_node=False)
    clauses = [
        "each op is right by itself, and wrong only when they are fused",
        dropped_ops(sample, source, reader) if reader else "",
        _explain(sample, nodes)[1],
    ]
    return cause_in(difference.graph, nodes, "fused", "; ".join(filter(None, clauses)))


def cause_in_graph(difference: Difference) -> Cause:
    """Explain a graph's output that is wrong though no op, and no pair, could be blamed."""
    if difference.statistic:
        return cause_in_op(difference)
    kind, finding = _explain(Sample.of(difference, blames_node=False), [])
    finding = f"each op keeps its own rule, but in the output {difference.name}, {finding}"
    return cause_in(difference.graph, [], kind, finding)


def _explain(sample: Sample, nodes: list[Node]) -> tuple[str, str]:
    """Return the part of the name after the slash, and the sentence from after the colon."""
    with np.errstate(all="ignore"):
        special = next((mark for mark in special_marks(sample) if _names_cause(mark)), None)
        kind, clauses = _how_wrong(sample, special)
        facts = [_example(sample), *(circumstances(sample.difference.graph, n) for n in nodes)]
        finding = "; ".join(filter(None, [where_wrong(sample, special), *clauses]))
    if sample.wrong_count == 1:
        finding = finding.replace("they are", "it is").replace("they should", "it should")
        finding = finding.replace("they have", "it has").replace("zeros of", "a zero of")
    return kind, f"{finding} ({'; '.join(filter(None, facts))})"


def _names_cause(mark: Mark) -> bool:
    return mark.is_significant or not mark.share_of_right


def _how_wrong(sample: Sample, special: Mark | None) -> tuple[str, list[str]]:
    """Choose the cause's kind, and return it with the clauses that say how the values are wrong.

    docs/causes.md gives the order of the choices, which is what keeps names stable.
    """
    constant, is_nan = symptoms.one_value(sample), np.isnan(sample.expected[0])
    if constant and constant.kind == "not-0-or-1":
        return constant.kind, [constant.text]
    if constant and is_tail(sample) and constant.kind != symptoms.UNEXPLAINED:
        return constant.kind, [f"{constant.text}, as if never written"]
    if pattern := control_flow_rival(sample):
        return pattern.kind, [pattern.text]
    if constant and constant.kind == "stuck-value" and _copies_an_input(sample) and not is_nan:
        return constant.kind, [constant.text]
    is_subnormal = special is not None and special.kind == "subnormal"
    if pattern := symptoms.special_result(sample):
        is_lost = pattern.kind.startswith("loses")
        fit = _best_fit(sample, rivals_of if is_lost else attribute_rivals)
        kind = "subnormal" if is_subnormal else pattern.kind
        if fit and fit.names_cause_alone and not (sample.is_elementwise or "nan" in fit.rival.kind):
            kind = fit.rival.kind
        return kind, [(constant if is_lost and constant else pattern).text, _clause(fit)]
    is_zero = constant is not None and constant.kind == "gives-zero"
    # A float that became zero has vanished, however small it was. An integer may be 1 off.
    is_far = _copies_an_input(sample) or (is_zero and sample.dtype.is_float)
    near = None if is_far else symptoms.near_miss(sample)
    is_rounding = near is not None and sample.dtype.is_float and not special
    fit = _best_fit(sample, float_rounding_rivals if is_rounding else rivals_of)
    pattern = near or constant
    if not (fit and fit.is_convincing) and (
        is_rounding or not (near or is_zero or _is_stuck(constant))
    ):
        pattern = (
            symptoms.error_by_channel(sample)
            or (None if near else symptoms.misread(sample))
            or symptoms.simple_relation(sample)
            or pattern
            or symptoms.misplaced(sample)
        )
    clauses = [pattern.text if pattern else "", _clause(fit)]
    if not pattern and not fit:
        pattern = symptoms.mixture(sample)
        clauses = [pattern.text]
    if fit and fit.names_cause_alone and "nan" not in fit.rival.kind:
        return fit.rival.kind, clauses
    if is_zero and not is_subnormal and not near:
        return "gives-zero", clauses
    if robust := special or near:
        return robust.kind, clauses
    return pattern.kind if pattern else symptoms.UNEXPLAINED, clauses


def _is_stuck(constant: symptoms.Pattern | None) -> bool:
    return constant is not None and constant.kind != symptoms.UNEXPLAINED


def _copies_an_input(sample: Sample) -> bool:
    """Say whether the op only copies or compares values, so that a near miss is by chance."""
    op = sample.call.op if sample.call else None
    return op is not None and (op.only_moves or isinstance(op.precision.rule, Ordering))


@dataclass(frozen=True)
class _Weighed:
    """A rival that fits, and whether the evidence is enough to name a cause after it."""

    rival: Rival
    is_whole: bool
    is_convincing: bool

    @property
    def names_cause_alone(self) -> bool:
        """Whether the rival goes before any symptom, because it gives all the elements."""
        return self.is_convincing and self.is_whole


def _best_fit(sample: Sample, rivals: Callable[[Sample], Iterator[Rival]]) -> _Weighed | None:
    """Return the first rival that convincingly gives all the elements, or else the next best."""
    found = []
    for rival, is_whole in fits(sample, rivals(sample)) if sample.call else ():
        bits = _evidence(sample)
        fit = _Weighed(rival, is_whole, (is_whole and rival.is_likely) or bits >= _BITS_TO_CONVINCE)
        if fit.names_cause_alone:
            return fit
        # Part of a changed window's results are often right for quite another reason.
        is_mentioned = (
            bits >= _BITS_TO_MENTION if is_whole else fit.is_convincing and "=[" not in rival.text
        )
        if is_mentioned:
            found.append(fit)
    return max(found, key=lambda fit: fit.is_convincing, default=None)


def _evidence(sample: Sample) -> float:
    """Estimate, in bits, how hard it is to hit the wrong values by chance."""
    actual = sample.actual[: sample.wrong_count]
    if sample.dtype == "bool":
        return len(actual) if len(actual) < len(sample.actual) else len(actual) / 2
    values = set(actual[np.isfinite(actual)].tolist())
    if sample.dtype.is_float:
        return sum(1 + value.as_integer_ratio()[0].bit_length() / 2 for value in values)
    # A value near the right one is easy to hit, however long it is. So is a limit of the type.
    limits, errors = sample.dtype.limits(), actual - sample.expected[: sample.wrong_count]
    by_value = sum(2 if value in limits else 1 + int(value).bit_length() for value in values)
    return min(by_value, sum(1 + int(error).bit_length() for error in set(errors.tolist())))


def _clause(fit: _Weighed | None) -> str:
    if fit is None:
        return ""
    verb = "are" if fit.is_convincing else "may be"
    return f"{'the' if fit.is_whole else 'the wrong'} results {verb} those {fit.rival.text}"


def _example(sample: Sample) -> str:
    """Give the first wrong element, with the operand values behind it."""
    inputs = []
    for operand in sample.operands:
        values = (
            operand.values[:1] if operand.owners is None else operand.values[operand.owners == 0]
        )
        if len(values) <= _SHOWN_INPUTS:
            text = ", ".join(number_text(value, operand.dtype) for value in values)
            inputs.append(f"{operand.name}={text if operand.owners is None else f'[{text}]'}")
    index = list(index_in(sample.difference.actual.shape, int(sample.indices[0])))
    source = f"for {', '.join(inputs)} it gives" if inputs else f"element {index} is"
    return f"{source} {sample.text(sample.actual[0])}, not {sample.text(sample.expected[0])}"
