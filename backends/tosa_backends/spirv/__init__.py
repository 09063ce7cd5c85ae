"""SPIR-V: modules, their binary and text forms, passes, and an interpreter that sanitizes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tosa_backends.spirv.errors import InvalidModule, StepLimit, UndefinedBehavior

if TYPE_CHECKING:
    from tosa_backends.spirv.interpreter.arrays import interpret
    from tosa_backends.spirv.text import assemble, disassemble

__all__ = [
    "InvalidModule",
    "StepLimit",
    "UndefinedBehavior",
    "assemble",
    "disassemble",
    "interpret",
]

_HOMES = {"assemble": "text", "disassemble": "text", "interpret": "interpreter.arrays"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
