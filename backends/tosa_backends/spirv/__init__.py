"""SPIR-V: modules, their binary and text forms, passes, and an interpreter that sanitizes."""

from typing import TYPE_CHECKING, Any

from tosa_backends.spirv.errors import InvalidModule, StepLimit, UndefinedBehavior

if TYPE_CHECKING:
    from tosa_backends.spirv.arrays import interpret
    from tosa_backends.spirv.text import assemble, disassemble

__all__ = [
    "InvalidModule",
    "StepLimit",
    "UndefinedBehavior",
    "assemble",
    "disassemble",
    "interpret",
]


def __getattr__(name: str) -> Any:
    """Import the functions on first use, so that a GPU backend does not load the interpreter."""
    if name == "interpret":
        from tosa_backends.spirv.arrays import interpret

        return interpret
    if name in ("assemble", "disassemble"):
        from tosa_backends.spirv.text import assemble, disassemble

        return assemble if name == "assemble" else disassemble
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
