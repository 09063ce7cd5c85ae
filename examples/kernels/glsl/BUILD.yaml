# Run from this folder: tosa-harness run
targets:
  my_reduce_sum:
    suite: builtin:tosa_ops/reduce_sum.yaml
    backend: spirv
    options:
      kernels:
        reduce_sum:
          file: reduce_sum.comp.j2
          types: [i32, f32]
          bindings: [input, output, parameters]
          parameters: ["input.shape[axis]", "input.shape[axis + 1:] | product"]
          groups: output.size
    include: [reduce_sum]
    exclude:
      - {dtype: [f16, bf16], reason: the kernel is for 32-bit types}
