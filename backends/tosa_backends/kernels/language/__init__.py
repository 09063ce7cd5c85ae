"""The kernel language: a small, statically typed subset of Python that compiles to SPIR-V.

A *kernel* is a compute shader. The templates in `kernels/templates` write one or more in this
language for each TOSA operator, and the backends `spirv`, `wgsl` and `vulkan` run them. A kernel is
parsed with `ast`, and never run as Python. It declares its buffers and parameters at the top level,
and defines `main`, which runs once for each invocation and is given its number:

  count: Parameter[u32]
  source: Input[i32]
  target: Output[i32]
  def main(invocation: u32) -> None:
      if invocation < count:
          target[invocation] = source[invocation] + 1

Start with `emit.compile_kernel`. Its caller first uses `link` to append the source of the shared
functions, from `kernels/templates/library`, that a kernel calls. `lower` checks types and inlines
calls, giving a list of instructions in SSA form; `arithmetic` does its expressions, and `values`
has its data types. `emit` turns the list into a SPIR-V module. Of the rest of `tosa_backends`, this
package imports only `tosa_backends.spirv`, our own library for building SPIR-V modules.
docs/design/shipped-kernels.md lists the types, operators and built-in functions.
"""
