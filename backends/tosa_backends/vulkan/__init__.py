"""Runs programs on a Vulkan driver, with their SPIR-V as it is."""

import functools

from tosa_backends.arena import Arena
from tosa_backends.driver import ADVICE, prepare_driver, quiet
from tosa_backends.program import Program, join_stages
from tosa_backends.spirv.passes import stages
from tosa_backends.vulkan.device import Device, DeviceLost
from tosa_harness import Unavailable
from tosa_harness.tosa.types import Tensor


class Vulkan:
    """An `Executor` for SPIR-V at every width that the driver has."""

    def __init__(self) -> None:
        physical = _open_device().physical
        self.device, self.ieee_modes = physical.name, physical.ieee_modes()

    def run(self, program: Program) -> dict[str, Tensor]:
        gpu = _open_device()
        arena = Arena.of(program, gpu.physical.limits)
        pipelines = [gpu.pipeline(each.binary, each.entry_point) for each in program.dispatches]
        try:
            return arena.run(functools.partial(gpu.execute, arena, pipelines))
        except DeviceLost:
            _open_device.cache_clear()  # or every later case would fail for this one's fault
            raise

    def code(self, program: Program) -> dict[str, str]:
        binaries = dict.fromkeys(each.binary for each in program.dispatches)
        return join_stages(stages(binary, ()) for binary in binaries)


@functools.cache
def _open_device() -> Device:
    prepare_driver()
    try:
        import vulkan
    except OSError as error:
        raise Unavailable(f"no Vulkan loader was found. {ADVICE}") from error
    try:
        with quiet():
            return Device(vulkan)
    except vulkan.VkError as error:
        raise Unavailable(f"Vulkan does not start ({error!r}). {ADVICE}") from error
