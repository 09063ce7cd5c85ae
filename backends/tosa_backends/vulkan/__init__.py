"""Runs programs on a Vulkan driver, with their SPIR-V unchanged.

A program is a list of compute dispatches over buffers (see `tosa_backends.program`). The backends
`vulkan` and `iree` make them. Start with `executor`, whose `Vulkan` is the `Executor`. `physical`
chooses a GPU and knows what it can take, and `device` holds the calls that compile and run on it.
`validation` puts Khronos' validation layer between those calls and the driver.
Within `tosa_backends`, this package imports only its sibling `spirv` and the top-level modules.
"""

from tosa_backends.vulkan.executor import Vulkan

__all__ = ["Vulkan"]
