"""What the backends `command` and `transform` share about the commands that users give them.

A command is a list of arguments, in which a *placeholder* such as `{graph}` stands for a path.
"""

import re
import shutil
from collections.abc import Mapping, Sequence
from itertools import dropwhile
from pathlib import Path
from typing import Any

from tosa_backends.processes import describe_exit
from tosa_harness import Unavailable

REFUSED, UNSUPPORTED = 65, 69
"""The exit codes by which a command says that a graph is invalid, or that it is unsupported.

They are `EX_DATAERR` and `EX_UNAVAILABLE` of sysexits.h.
"""

PLACEHOLDER = re.compile(r"\{(graph|inputs|outputs?|signature|pack|work|python)\}")
_PYTHON = re.compile(r"\{python\}|(.*/)?python[\d.]*")
_PYTHON_SWITCHES = re.compile(r"-[bBdEIOPqsSuv]+")
"""Python's options that take no value, and so may be all that stands before a script."""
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
    owner = option if option == "command" else f"{option} command"
    if arguments and not PLACEHOLDER.search(arguments[0]) and not shutil.which(arguments[0]):
        raise Unavailable(f"the program {arguments[0]} of its {owner} is missing or not executable")
    if (script := _python_script(arguments)) and not Path(script).exists():
        raise Unavailable(f"the script {script} of its {owner} is missing")
    return arguments


def _python_script(arguments: Sequence[str]) -> str:
    """Return the script that a command has Python run, if it names one that must exist by now."""
    if not arguments or not _PYTHON.fullmatch(arguments[0]):
        return ""
    script = next(dropwhile(_PYTHON_SWITCHES.fullmatch, arguments[1:]), "")
    return "" if script.startswith("-") or PLACEHOLDER.search(script) else script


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
