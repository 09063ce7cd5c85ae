"""Our own GPU kernels for every TOSA operator, and the backends `spirv`, `wgsl` and `vulkan`.

Each operator has a jinja2 template in `templates/operators`. Rendering it for one node gives a
`Program` of dispatches, whose kernels are written in a small language that `language` compiles to
SPIR-V. Start with `backend`, then `shipped`, which renders a template; `plan` and `operand` are
what the template works with. `user_kernels` and `compilers` put a user's shaders in place of ours.
The package may import `spirv`, `wgsl`, `vulkan` and the modules directly under `tosa_backends`.
"""
