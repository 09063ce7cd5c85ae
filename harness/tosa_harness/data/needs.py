"""What an op needs of its data: to meet its REQUIREs, and to give results that show something.

An op with no such need has no entry. Operands that an entry leaves open are drawn afterwards.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from tosa_harness.tosa.record import Call

Need = Callable[[Any], None]
"""Takes a `Call` whose operands are `Draft`s."""
NEEDS: dict[str, Need] = {}

Registered = TypeVar("Registered", bound=Callable[[Call], None])


def need(*ops: str) -> Callable[[Registered], Registered]:
    def register(function: Registered) -> Registered:
        NEEDS.update(dict.fromkeys(ops, function))
        return function

    return register
