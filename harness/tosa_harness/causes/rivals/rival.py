"""What a rival is, and the means of making one from a call of an operator.

A call is an operator with its operands and attributes. Most rivals are the same call with some of
these replaced.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tosa_harness.tosa.errors import Unpredictable
from tosa_harness.tosa.record import Call
from tosa_harness.tosa.types import DType, Tensor


@dataclass(frozen=True)
class Rival:
    """One guess at what a backend computed."""

    kind: str
    """The part of the cause's name after the slash."""
    text: str
    """Completes the words "the results are those"."""
    results: Callable[[], Sequence[Tensor]]
    is_likely: bool = True
    """False for a guess that may fit by chance, and so needs more evidence."""
    moves_windows: bool = False
    """True if it changes a list such as `pad`. Some of its results then fit for other reasons."""
    call: Call | None = None
    """The changed call, if the rival is no more than that."""


def changed_call(
    call: Call,
    kind: str,
    text: str,
    operands: Mapping[int, Tensor],
    attrs: Mapping[str, Any] | None = None,
    is_likely: bool = True,
) -> Rival:
    """Make the rival that is the same op with some operands, by position, or attributes changed."""

    changed = [operands.get(at, tensor) for at, tensor in enumerate(call.operands)]
    rival = replace(call, operands=changed, attrs={**call.attrs, **(attrs or {})})

    def results() -> list[Tensor]:
        try:
            return rival.evaluate()
        except Unpredictable:  # an overflow, most likely, on which a backend would just wrap
            return with_wide_result(rival).evaluate()

    changes_a_list = any(isinstance(value, tuple) for value in (attrs or {}).values())
    changes_a_list |= any(call.op.operand_at(at).is_shape for at in operands)
    return Rival(kind, text, results, is_likely, moves_windows=changes_a_list, call=rival)


def with_wide_result(call: Call) -> Call:
    """Give an integer op the widest result, so that it neither saturates nor overflows."""
    return replace(call, types=replace(call.types, outputs=(DType.I64,)))


def results_through(call: Call, narrow: Callable[[Tensor], Tensor]) -> list[Tensor]:
    """Evaluate a call, and pass each of its results through a function."""
    return [narrow(result) for result in call.evaluate()]


def data_operands(call: Call) -> dict[int, str]:
    """Name, by position, the operands that hold the data: no parameter, index or condition."""
    first = int(call.op.has_condition)
    return {
        at: operand.name
        for at in range(first, len(call.operands))
        if not (operand := call.op.operand_at(at)).constant
        and not (call.op.only_moves and operand.name == "indices")
    }
