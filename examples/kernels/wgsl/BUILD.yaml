# Run from this folder: tosa-harness run
targets:
  my_add:
    suite: builtin:tosa_ops/add.yaml
    backend: wgsl
    options:
      kernels:
        add:
          file: add.wgsl.j2
          types: [i32, f32]
          bindings: [input1, input2, output]
          groups: (output.size + 63) // 64
    include: [add]
    exclude:
      - {dtype: [f16, bf16], reason: the kernel is for 32-bit types}
