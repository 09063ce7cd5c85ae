"""The backends that ship with the harness: our own GPU kernels, and adapters for other tools.

The harness finds these by entry point and never imports them. They import only the names that
`tosa_harness` and `tosa_harness.toolkit` export, as a user's backend would.

`reference`, `arm`, `command` and `iree` each adapt one implementation of TOSA, and `reference` is
the shortest place to start. The rest is a small GPU stack whose parts meet in `program`: `kernels`
and `iree` produce a `Program` of buffers and dispatches, and `spirv`, `wgsl` and `vulkan` each have
an executor that runs one. `mutation` plants faults in the kernels to measure the test suites.
"""
