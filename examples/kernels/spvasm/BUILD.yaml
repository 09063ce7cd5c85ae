# Run from this folder: tosa-harness run
targets:
  my_bitwise_not:
    suite: builtin:tosa_ops/bitwise_not.yaml
    backend: spirv
    options:
      kernels:
        bitwise_not:
          file: bitwise_not.spvasm.j2
          bindings: [input1, output]
          groups: (output.size + 63) // 64
    include: [bitwise_not]
