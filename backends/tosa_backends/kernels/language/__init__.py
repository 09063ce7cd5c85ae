"""The language of our kernels: a small, statically typed subset of Python that compiles to SPIR-V.

A kernel is parsed with `ast`, and never run as Python. It declares its buffers and parameters at
the top level, and defines `main`:

  count: Parameter[u32]
  source: Input[i32]
  target: Output[i32]
  def main(invocation: u32) -> None:
      if invocation < count:
          target[invocation] = source[invocation] + 1

Start with `emit.compile_kernel`. `link` first appends the library functions that a kernel calls.
`lower` checks types and inlines calls, giving a list of instructions in SSA form; `arithmetic` does
its expressions, and `values` has its data types. `emit` turns the list into a SPIR-V module. The
package may import `spirv`. docs/kernels.md lists the types, operators and built-in functions.
"""
