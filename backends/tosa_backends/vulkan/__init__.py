"""Runs programs on a Vulkan driver, with their SPIR-V unchanged.

Start with `executor`, whose `Vulkan` is the `Executor`. `physical` chooses a GPU and knows what it
can take, and `device` holds the calls that compile and run on it. The package may import `spirv`
and the modules directly under `tosa_backends`.
"""

from tosa_backends.vulkan.executor import Vulkan

__all__ = ["Vulkan"]
