"""The backends that ship with the harness: our own GPU kernels, and adapters for other tools.

A backend runs a TOSA graph, and the harness judges its outputs. The harness finds these backends by
their package entry points, and never imports them by name. From the harness they import only the
names that `tosa_harness` and `tosa_harness.toolkit` export, as a user's backend would.

`reference`, `arm`, `command`, `iree`, `mlir` and `transform` each adapt an implementation of TOSA,
and `reference` is the shortest place to start. Those for compilers share `compiling`. The rest is a
small GPU stack whose parts meet in `program`: `kernels` and `iree` produce a `Program` of buffers
and dispatches, and `spirv`, `wgsl` and `vulkan` each have an executor that runs one. `kernels`
holds a compute shader for each TOSA operator, and `mutation` plants faults in those to measure how
many the test suites catch. The remaining modules are helpers that these share.
"""
