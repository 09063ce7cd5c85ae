"""The backend `iree`: IREE's compiler under test, with its own runtime or with our executors.

Start with `backend`, which reads the options and joins the parts. To compile, `modules` makes one
module of a batch of graphs, and `compiler` runs `iree-compile`; `tosa_backends.compiling` chooses
the batches and caches the results. To run, `runtime` calls IREE's own runtime, or else `shaders`
interprets a module's host code and sends its SPIR-V to one of our executors. An executor is the
SPIR-V interpreter, WebGPU or Vulkan (see `tosa_backends.program`). Within `tosa_backends`, this
package imports `compiling`, `kernels`, `spirv`, `wgsl`, `vulkan` and the top-level modules, and
none of those imports it.
"""

from tosa_backends.iree.backend import IreeBackend

__all__ = ["IreeBackend"]
