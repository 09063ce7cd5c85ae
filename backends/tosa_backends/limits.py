"""The limits of a GPU, and the checks that keep a program within them.

A driver need not check these limits, and may crash or compute wrong results beyond them. So the
WebGPU and Vulkan executors check first, and report a program that is too large as `Unsupported`.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from tosa_backends.program import Dispatch
from tosa_backends.spirv.interface import used_variables
from tosa_backends.spirv.layout import packed_size
from tosa_backends.spirv.module import Module, pointee, storage_of
from tosa_harness import Unsupported


@dataclass(frozen=True)
class BindingLimits:
    """The limits on storage buffers, or on uniform buffers, for which real GPUs allow far less."""

    count: int
    size: int
    alignment: int


@dataclass(frozen=True)
class Limits:
    """What a device can take. Sizes are in bytes."""

    memory: int
    """The size of the largest allocation."""
    storage: BindingLimits
    uniform: BindingLimits
    groups: tuple[int, int, int]
    """The most workgroups in a dispatch, in x, y and z."""
    workgroup_size: tuple[int, int, int]
    invocations: int
    """The most invocations in one workgroup."""
    workgroup_memory: int

    def of_kind(self, kind: str) -> BindingLimits:
        """Return the limits for a kind of buffer: `uniform`, or anything else for storage."""
        return self.uniform if kind == "uniform" else self.storage

    def check_bindings(self, kinds: Mapping[int, str]) -> None:
        """Check the number of buffers that a shader binds.

        `kinds` gives each one's kind by binding number.
        """
        uniform = list(kinds.values()).count("uniform")
        for kind, count in (("uniform", uniform), ("storage", len(kinds) - uniform)):
            if count > (most := self.of_kind(kind).count):
                raise Unsupported(f"{count} {kind} bindings exceed the device's {most}")

    def check_module(self, module: Module, entry_point: str) -> None:
        """Check the size and the shared memory of an entry point's workgroups."""
        entry = module.entry_point(entry_point)
        shape = entry.local_size
        if math.prod(shape) > self.invocations or _exceeds(shape, self.workgroup_size):
            raise Unsupported(
                f"the workgroup size {shape} exceeds the device's {self.workgroup_size}, "
                f"or its {self.invocations} invocations in all"
            )
        shared = (one for one in used_variables(module, entry) if storage_of(one) == "Workgroup")
        size = sum(packed_size(pointee(variable)) for variable in shared)
        if size > self.workgroup_memory:
            raise Unsupported(
                f"{size} bytes of workgroup memory exceed the device's {self.workgroup_memory}"
            )

    def check_groups(self, dispatch: Dispatch) -> None:
        if _exceeds(dispatch.groups, self.groups):
            raise Unsupported(f"{dispatch.groups} workgroups exceed the device's {self.groups}")


def _exceeds(counts: Iterable[int], limits: Iterable[int]) -> bool:
    return any(count > most for count, most in zip(counts, limits, strict=True))
