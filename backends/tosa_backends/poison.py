"""Finds output elements that no kernel wrote, on devices that cannot report it themselves.

Before a run, memory that starts undefined is filled with a known byte, the *poison*. An output
element that still holds the poison afterwards is suspect, but the poison may also be its right
value. So the run is repeated with another poison, and an element that follows the poison both times
was never written. Only a run with a suspect element pays for the second one.
"""

from collections.abc import Callable, Mapping

import numpy as np

from tosa_harness import Mismatch
from tosa_harness.toolkit.graphs import Tensor

POISONS = (0x7B, 0xD6)
"""Repeated, each byte is a large finite number in every float type. They differ in both nibbles."""

_SHOWN_RANGES = 4
"""The most ranges of unwritten bytes that a message lists."""


def holds_poison(data: Tensor, element_size: int, poison: int) -> Tensor:
    """Return a mask over the elements of a buffer's bytes: true where every byte is the poison."""
    return data.view(f"u{element_size}") == int.from_bytes(bytes([poison]) * element_size)


def run_checking_writes(
    run: Callable[[int], dict[str, Tensor]],
    find_poison: Callable[[dict[str, Tensor], int], dict[str, Tensor]],
) -> dict[str, Tensor]:
    """Return a graph's outputs, or raise `Mismatch` for an element that was never written.

    `run` takes the poison. `find_poison` gives masks of the output elements that hold it.
    """
    outputs = run(POISONS[0])
    suspects = find_poison(outputs, POISONS[0])
    if any(map(np.any, suspects.values())):
        again = find_poison(run(POISONS[1]), POISONS[1])
        check_written(outputs, {name: suspects[name] & again[name] for name in again})
    return outputs


def check_written(outputs: Mapping[str, Tensor], unwritten: Mapping[str, Tensor]) -> None:
    """Raise `Mismatch` if the mask of any output marks an element as never written."""
    for name, mask in unwritten.items():
        if mask.any():
            raise Mismatch(describe_unwritten(name, mask.repeat(outputs[name].itemsize)))


def describe_unwritten(name: str, is_unwritten: Tensor) -> str:
    """Say which bytes of an output were never written, given a mask over its bytes."""
    missing = np.flatnonzero(is_unwritten)
    # A range of consecutive bytes ends at each gap. After the last gap that is kept, the rest would
    # count as one range, so that one is shown as "...".
    gaps = np.flatnonzero(np.diff(missing) > 1)[:_SHOWN_RANGES]
    starts, ends = [missing[0], *missing[gaps + 1]], [*missing[gaps], missing[-1]]
    ranges = [f"{a} to {b}" if b > a else str(a) for a, b in zip(starts, ends, strict=True)]
    if len(ranges) > _SHOWN_RANGES:
        ranges[-1] = "..."
    return (
        f"{missing.size} of the {is_unwritten.size} bytes of output {name!r} were never written: "
        f"bytes {', '.join(ranges)}"
    )
