"""What the backends `command` and `transform` share about the commands that users give them.

A command is a list of arguments, in which a *placeholder* such as `{graph}` stands for a path.
"""

import re
import shutil
from collections.abc import Mapping, Sequence
from typing import Any

from tosa_backends.processes import describe_exit
from tosa_harness import Unavailable

REFUSED, UNSUPPORTED = 65, 69
"""The exit codes by which a command says that a graph is invalid, or that it is unsupported.

They are `EX_DATAERR` and `EX_UNAVAILABLE` of sysexits.h.
"""

PLACEHOLDER = re.compile(r"\{(graph|inputs|outputs?|signature|pack|work|python)\}")
_SHOWN_CHARACTERS = 4000
"""How much of a failed command's output goes into the error message."""


def checked_arguments(option: str, command: Any) -> list[str]:
    """Return the command in an option as texts, or raise `Unavailable` if it cannot be run."""
    if not isinstance(command, list | tuple):
        raise Unavailable(
            f"{option} is a list of arguments, such as [prog, '{{graph}}']: no shell is used"
        )
    for argument in command:
        if isinstance(argument, bool) or not isinstance(argument, str | int | float):
            raise Unavailable(
                f"{option} has the argument {argument}, which is not text: put it in quotes"
            )
    arguments = list(map(str, command))
    if arguments and not PLACEHOLDER.search(arguments[0]) and not shutil.which(arguments[0]):
        owner = option if option == "command" else f"{option} command"
        raise Unavailable(f"the program {arguments[0]} of its {owner} is missing or not executable")
    return arguments


def filled(arguments: Sequence[str], values: Mapping[str, str]) -> list[str]:
    """Put values in place of the placeholders that they are given for."""
    return [PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), w) for w in arguments]


def describe_failure(subject: str, exit_code: int, printed: str) -> str:
    """Say how a command ended, and what it printed.

    The line that names the error comes first, as the harness groups failures by their first line.
    """
    ending = f"{subject} {describe_exit(exit_code)}"
    if not printed:
        return ending
    if len(printed) > _SHOWN_CHARACTERS:
        half = _SHOWN_CHARACTERS // 2
        printed = f"{printed[:half]}\n...\n{printed[-half:]}"
    lines = printed.splitlines()
    error_line = next((line for line in lines if "error:" in line.lower()), lines[-1])
    first = "" if error_line == lines[0] else f"{error_line.strip()}\n"
    return f"{ending}: {first}{printed}"
