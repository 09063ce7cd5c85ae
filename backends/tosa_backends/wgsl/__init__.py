"""Translates SPIR-V to WGSL, and runs programs through WebGPU.

A program is a list of compute dispatches over buffers (see `tosa_backends.program`). Its SPIR-V
first goes through *passes*, the rewrites in `spirv.passes` that remove what WGSL lacks. To
translate, start with `writer`, which prepares a module and writes its declarations. `control_flow`
writes each function's body, `statements` each instruction, and `syntax` the names, types and
literals; `operations` has the tables of WGSL text, and `fences` refuses memory ordering that WGSL
cannot express. To run, start with `executor`; `device` holds the calls to wgpu. Within
`tosa_backends`, this package imports only its sibling `spirv` and the top-level modules.
"""

from collections.abc import Iterable
from contextlib import suppress

from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.passes import each_stage
from tosa_backends.spirv.passes import stages as spirv_stages
from tosa_backends.spirv.specialization import Specialization, describe_unset
from tosa_backends.wgsl.writer import PUSH_CONSTANT_BINDING, write_wgsl
from tosa_harness import Unsupported

__all__ = ["PUSH_CONSTANT_BINDING", "stages", "translate", "write_wgsl"]


def translate(
    binary: bytes,
    passes: Iterable[str],
    entry_point: str | None = None,
    specialization: Specialization | None = None,
) -> str:
    """Run the passes and write the result as WGSL, in which the entry point is `main`.

    `specialization` gives the values of specialization constants by SpecId, and the text has them
    built in. One that is left out keeps its default, unless the workgroup size depends on it: that
    raises `Unsupported`.
    """
    *_, (_, module) = each_stage(binary, passes, specialization)
    if defaults := module.entry_point(entry_point).size_defaults:
        raise Unsupported(describe_unset("the workgroup size", defaults))
    return write_wgsl(module, entry_point)


def stages(
    binary: bytes,
    passes: tuple[str, ...],
    entry_point: str | None = None,
    specialization: Specialization | None = None,
) -> dict[str, str]:
    """Return the text of each stage by name: `spirv`, each pass, and `wgsl`.

    If a stage refuses the module, it and the later ones are left out.
    """
    texts = spirv_stages(binary, passes, specialization)
    with suppress(Unsupported, InvalidModule):
        *_, (_, module) = each_stage(binary, passes, specialization)
        texts["wgsl"] = write_wgsl(module, entry_point)
    return texts
