"""The backend `vgf`: Arm's ML SDK for Vulkan, which is how a TOSA graph reaches a Vulkan driver.

The SDK's *model converter* turns a graph into a VGF file, which holds it as SPIR-V. Its *scenario
runner* runs that file as a JSON *scenario* directs. Its *emulation layers* stand between the runner
and the driver, and turn each operator into a compute shader.

Start with `backend`. It has `converter` make the VGF file, `scenario` write the runner's files and
read its results, and `runner` run them. `installed` finds the SDK's parts.
"""

from tosa_backends.vgf.backend import VgfBackend

__all__ = ["VgfBackend"]
