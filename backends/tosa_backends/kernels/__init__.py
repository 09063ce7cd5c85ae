"""Our own GPU implementation of TOSA: the backends `spirv`, `wgsl` and `vulkan`.

A *kernel* is a compute shader that does the work of one TOSA operator. Each operator has a jinja2
template in `templates/operators`. Rendering it for one node of a graph gives a `Program` of
dispatches, whose kernels are written in a small language that `language` compiles to SPIR-V.

Start with `backend`, then `shipped`, which renders a template; `plan`, `operand` and `geometry` are
what the template works with. `user_kernels` puts a user's shaders in place of ours, with `entry`,
`user_kernel`, `glsl` and `supply`.
Within `tosa_backends`, this package imports its siblings `spirv`, `wgsl` and `vulkan`, which run
the programs, and the top-level modules. None of those imports it.
"""
