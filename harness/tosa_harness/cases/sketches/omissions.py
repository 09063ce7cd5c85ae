"""Keeping what a user wrote in a sketch from being left out unnoticed.

With `skip_invalid`, a sketch leaves out the strands whose operators do not fit together. That must
not hide a slip of the pen. So a `Mistake` is an error whatever the sketch says, and so is a line of
formulas that is left out of every case of its entry.
"""

from dataclasses import dataclass, field

from tosa_harness.cases.document import ErrorAtKey, KeyPath


class Mistake(Exception):
    """A sketch is wrong whatever types and shapes are tried, as with a name that nothing defines.

    The search for strands takes an `ErrorAtKey` for a misfit, and goes on. It lets this through.
    """


@dataclass
class Omissions:
    """The parts of one entry's sketch that have given no strand in any of its cases so far."""

    _reasons: dict[KeyPath, str | None] = field(default_factory=dict)
    """By the place of a part, why it was first left out, or None once it has given a strand."""

    def made(self, at: KeyPath) -> None:
        self._reasons[at] = None

    def left_out(self, at: KeyPath, reason: str) -> None:
        self._reasons.setdefault(at, reason)

    def refuse_any(self) -> None:
        """Raise the reason for the first part that never gave a strand. Call it after all cases."""
        for at, reason in self._reasons.items():
            if reason is not None:
                raise ErrorAtKey(at, reason)
