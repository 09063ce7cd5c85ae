"""The executor that runs a `Program` on a Vulkan driver, with its SPIR-V unchanged.

A `Program` is a list of compute dispatches over buffers. The backends `vulkan` and `iree` pass
theirs to `Vulkan.run`, which lays the buffers out in one allocation, an `Arena`, and leaves the
Vulkan calls to `device`.
"""

import functools

from tosa_backends.arena import Arena
from tosa_backends.driver import ADVICE, prepare_driver, quiet
from tosa_backends.program import DeviceLost, Program, join_stages
from tosa_backends.spirv.passes import stages
from tosa_backends.vulkan.device import Device
from tosa_backends.vulkan.validation import raising_reports
from tosa_harness import Unavailable
from tosa_harness.toolkit.graphs import Tensor


class Vulkan:
    """An `Executor` for SPIR-V, with every integer and float width that the driver has.

    `ieee_modes` lists the execution modes by which a shader can ask this device for IEEE 754
    behaviour. With `validate`, whatever Khronos' validation layer reports is a `ValidationError`.
    """

    def __init__(self, validate: bool = False) -> None:
        self.validate = validate
        physical = _shared_device(validate).physical
        self.device = f"{physical.name}, validated" if validate else physical.name
        self.ieee_modes = physical.ieee_modes()

    def run(self, program: Program) -> dict[str, Tensor]:
        """Run a program, and return the bytes of each output buffer.

        `Arena.run` may execute it twice, on differently filled memory, to find unwritten output.
        """
        gpu = _shared_device(self.validate)
        arena = Arena.of(program, gpu.physical.limits)
        try:
            with raising_reports():
                pipelines = [
                    gpu.pipeline(each.binary, each.entry_point, each.specialization)
                    for each in program.dispatches
                ]
                return arena.run(functools.partial(gpu.execute, arena, pipelines))
        except gpu.lost_error:
            _shared_device.cache_clear()  # so that the next program gets a new device
            raise DeviceLost from None

    def code(self, program: Program) -> dict[str, str]:
        """Return the shaders' disassembly under the key `spirv`. The list of passes is empty."""
        binaries = dict.fromkeys(each.binary for each in program.dispatches)
        return join_stages(stages(binary, ()) for binary in binaries)


@functools.cache
def _shared_device(validate: bool) -> Device:
    """Return the process's one device. It is opened on the first call, and after a loss."""
    prepare_driver()
    try:
        import vulkan
    except OSError as error:
        raise Unavailable(f"no Vulkan loader was found. {ADVICE}") from error
    try:
        with quiet():
            return Device(vulkan, validate)
    except vulkan.VkError as error:
        raise Unavailable(f"Vulkan does not start ({error!r}). {ADVICE}") from error
