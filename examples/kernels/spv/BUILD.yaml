# Run from this folder: tosa-harness run
# clz.spv is made by: glslang -V -g clz.comp -o clz.spv
targets:
  my_clz:
    suite: builtin:tosa_ops/clz.yaml
    backend: spirv
    options:
      kernels:
        clz:
          file: clz.spv
          bindings: [input1, output, parameters]
          parameters: output.size
          groups: (output.size + 63) // 64
    include: [clz]
