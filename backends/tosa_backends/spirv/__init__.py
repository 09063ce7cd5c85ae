"""SPIR-V for compute shaders: reading, writing, checking, transforming and interpreting modules.

A module has two forms. A `Listing` is the flat list of instructions in a binary, which `binary` and
`text` convert to and from bytes and assembly. A `Module` is a graph of objects with no ids, which
everything else works on; `reader` and `writer` convert between the two. Start with `module` and
`types`. `verifier` checks a module, `passes` rewrite one, and `interpreter` runs one, on numpy
arrays through `arrays` or as an `Executor` through `executor`.

From the rest of `tosa_backends`, this package imports only the modules `program` and `poison`. The
packages `kernels`, `wgsl`, `vulkan`, `iree` and `mutation` are built on it.
"""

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
