"""The cause of wrong values: what marks the wrong elements out, and how they are wrong.

A small case fits many explanations, and one fault should get one name in all its cases. So the
explanations are tried in a fixed order, and the first with enough evidence names the cause.
Whatever else was found goes into the sentence only.
"""

import numpy as np

from tosa_harness.causes import symptoms
from tosa_harness.causes.cause import Cause, cause_in, circumstances
from tosa_harness.causes.marks import Mark, special_marks, where_wrong
from tosa_harness.causes.places import is_tail
from tosa_harness.causes.rivals.fitting import Fit, best_fit
from tosa_harness.causes.rivals.graphs import DROPS_BOTH, control_flow_rival, dropped_ops
from tosa_harness.causes.rivals.order import attribute_rivals, float_rounding_rivals, rivals_of
from tosa_harness.causes.sample import Sample, index_in, number_text
from tosa_harness.causes.symptoms import UNEXPLAINED, Pattern
from tosa_harness.judge.describe import group_label, output_label
from tosa_harness.judge.verdict import Difference
from tosa_harness.tosa.graph import Node
from tosa_harness.tosa.precision import Ordering

_SHOWN_INPUTS = 6
_MOST_OPS_IN_A_NAME = 4


def cause_in_op(difference: Difference) -> Cause:
    """Explain a tensor that its own op got wrong."""
    if difference.group:
        return _cause_in_group(difference)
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
        if node and source.op == node.op and dropped_ops(sample, source, node) == DROPS_BOTH:
            return cause_in(graph, [source, node], "fused", f"{DROPS_BOTH}; {finding}")
    return cause_in(graph, nodes, kind, finding)


def _cause_in_group(difference: Difference) -> Cause:
    """Explain a tensor that some ops got wrong between them. The name has each of them once."""
    distinct = list({node.op: node for node in difference.group}.values())
    nodes = distinct if len(distinct) <= _MOST_OPS_IN_A_NAME else []
    kind, finding = _explain(Sample.of(difference, blames_node=False), nodes)
    name = cause_in(difference.graph, nodes, kind, finding).name
    return Cause(name, f"{group_label(difference)}: {finding}")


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
    finding = f"each op keeps its own rule, but in {output_label(difference)}, {finding}"
    return cause_in(difference.graph, [], kind, finding)


def _explain(sample: Sample, nodes: list[Node]) -> tuple[str, str]:
    """Return the part of the name after the slash, and the sentence from after the colon."""
    with np.errstate(all="ignore"):
        special = next((mark for mark in special_marks(sample) if _names_cause(mark)), None)
        how = _how_wrong(sample, special)
        facts = [_example(sample), *(circumstances(sample.difference.graph, n) for n in nodes)]
        finding = "; ".join(filter(None, [where_wrong(sample, special), how.text]))
    if sample.wrong_count == 1:
        finding = finding.replace("they are", "it is").replace("they should", "it should")
        finding = (
            finding.replace("they have", "it has")
            .replace("they hold", "it holds")
            .replace("zeros of", "a zero of")
        )
    return how.kind, f"{finding} ({'; '.join(filter(None, facts))})"


def _names_cause(mark: Mark) -> bool:
    """Say whether a special operand, such as a NaN, sets the wrong elements apart well enough."""
    return mark.is_significant or not mark.share_of_right


def _how_wrong(sample: Sample, special: Mark | None) -> Pattern:
    """Choose the cause's kind, with the clauses that say how the values are wrong.

    `special` is the NaN, infinity or subnormal that marks the wrong elements, if one does.
    docs/reference/causes.md gives the order of the choices, which is what keeps names stable.
    """
    constant = symptoms.one_value(sample)
    return (
        _not_computed(sample, constant)
        or control_flow_rival(sample)
        or _by_special_results(sample, special, constant)
        or _by_ordinary_results(sample, special, constant)
    )


def _not_computed(sample: Sample, constant: Pattern | None) -> Pattern | None:
    """Find that the wrong elements hold one value, which has nothing to do with the operands."""
    if constant is None or constant.kind == UNEXPLAINED:
        return None
    if constant.kind == "not-0-or-1":
        return constant
    if is_tail(sample):
        return Pattern(constant.kind, f"{constant.text}, as if never written")
    # A maximum that drops a NaN also gives one value, but that is its other operand.
    is_start_value = _copies_an_input(sample) and not np.isnan(sample.expected[0])
    return constant if constant.kind == "stuck-value" and is_start_value else None


def _by_special_results(
    sample: Sample, special: Mark | None, constant: Pattern | None
) -> Pattern | None:
    """Explain wrong elements that all gain or lose a NaN, an infinity or the sign of a zero."""
    pattern = symptoms.special_result(sample)
    if pattern is None:
        return None
    # Most rivals give ordinary numbers, so they can only explain a special value that was lost.
    is_lost = pattern.kind.startswith("loses")
    fit = best_fit(sample, rivals_of if is_lost else attribute_rivals)
    kind = "subnormal" if special and special.kind == "subnormal" else pattern.kind
    # An elementwise op's special values fit many rivals by chance, as inf - 1 equals inf + 1.
    if not sample.is_elementwise:
        kind = _kind_of(fit) or kind
    return _joined(kind, constant if is_lost and constant else pattern, fit)


def _by_ordinary_results(sample: Sample, special: Mark | None, constant: Pattern | None) -> Pattern:
    """Explain wrong elements by a rival if one fits, and otherwise by their symptom."""
    is_zero = constant is not None and constant.kind == "gives-zero"
    # A float that became zero has vanished, however small it was. An integer may be 1 off.
    is_far = _copies_an_input(sample) or (is_zero and sample.dtype.is_float)
    near = None if is_far else symptoms.near_miss(sample)
    is_rounding = near is not None and sample.dtype.is_float and not special
    fit = best_fit(sample, float_rounding_rivals if is_rounding else rivals_of)

    pattern = near or constant
    # An imprecise float may turn out to be scaled. "1 too low" or "all zero" cannot be bettered.
    may_say_more = is_rounding or pattern is None or pattern.kind == UNEXPLAINED
    if may_say_more and not (fit and fit.is_convincing):
        pattern = (
            symptoms.error_by_channel(sample)
            or (None if near else symptoms.misread(sample))
            or symptoms.simple_relation(sample)
            or pattern
            or symptoms.misplaced(sample)
            or (None if fit else symptoms.mixture(sample))
        )

    kind = pattern.kind if pattern else UNEXPLAINED
    if is_zero and not near and not (special and special.kind == "subnormal"):
        kind = "gives-zero"
    elif steadier := special or near:  # these hold in more cases than a scale or an offset does
        kind = steadier.kind
    return _joined(_kind_of(fit) or kind, pattern, fit)


def _kind_of(fit: Fit | None) -> str:
    """Return the kind that a rival gives to a cause, or "" if it gives none.

    A wrong `nan_mode` gives none. A fault that concerns only some NaNs fits that rival in some of
    its cases and not in others, while its symptom stays the same.
    """
    is_named = fit is not None and fit.can_name_a_cause and fit.rival.kind != "wrong-nan_mode"
    return fit.rival.kind if fit and is_named else ""


def _joined(kind: str, pattern: Pattern | None, fit: Fit | None) -> Pattern:
    return Pattern(kind, "; ".join(one.text for one in (pattern, fit) if one and one.text))


def _copies_an_input(sample: Sample) -> bool:
    """Say whether the op only copies or compares values, so that a near miss is by chance."""
    op = sample.call.op if sample.call else None
    return op is not None and (op.only_moves or isinstance(op.precision.rule, Ordering))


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
