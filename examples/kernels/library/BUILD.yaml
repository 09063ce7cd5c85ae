# Run from this folder: tosa-harness run
targets:
  my_reciprocal:
    suite: builtin:tosa_ops/reciprocal.yaml
    backend: spirv
    options:
      kernels:
        reciprocal:
          file: unary.comp
          types: f32
          defines: {OP: reciprocal}
          specialization: {0: 128}
          push_constants: [output.size]
          bindings: [input1, output]
          groups: (output.size + 127) // 128
    include: [reciprocal]
    exclude:
      - {dtype: [f16, bf16], reason: the kernel is for f32}
