"""WGSL made from SPIR-V, and a WebGPU device to run it."""

from collections.abc import Iterable
from contextlib import suppress

from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.passes import each_stage
from tosa_backends.spirv.passes import stages as spirv_stages
from tosa_backends.wgsl.writer import PUSH_CONSTANT_BINDING, write_wgsl
from tosa_harness import Unsupported

__all__ = ["PUSH_CONSTANT_BINDING", "stages", "translate", "write_wgsl"]


def translate(binary: bytes, passes: Iterable[str], entry_point: str | None = None) -> str:
    """Run the passes and write the result as WGSL, in which the entry point is `main`."""
    *_, (_, module) = each_stage(binary, passes)
    return write_wgsl(module, entry_point)


def stages(
    binary: bytes, passes: tuple[str, ...], entry_point: str | None = None
) -> dict[str, str]:
    """Return the text under `spirv`, after each pass and under `wgsl`, as far as it gets."""
    texts = spirv_stages(binary, passes)
    with suppress(Unsupported, InvalidModule):
        texts["wgsl"] = translate(binary, passes, entry_point)
    return texts
