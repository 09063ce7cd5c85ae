# error on iree_cpu (llvm-cpu, IREE 3.14.0rc20261115): compiling failed: 'linalg.yield' op expected number of yield values (2) to match the number of inits / outs operands of the enclosing LinalgOp (1)
cases:
- name: reduced
  inputs:
    input_real_0: {dtype: f32, values: [[[-0.33023292, -1.6401489], [3.9746737, 1.4371824]]]}
  graph:
  - op: rfft2d
    name: [output_real_0, output_imag_0]
    inputs: {input_real: input_real_0}
    attrs: {local_bound: false}
    outputs:
      output_real: {dtype: f32, shape: [1, 2, 2]}
      output_imag: {dtype: f32, shape: [1, 2, 2]}
  - op: transpose
    name: [output_1]
    inputs: {input1: output_imag_0}
    attrs:
      perms: [0, 2, 1]
    outputs:
      output: {dtype: f32, shape: [1, 2, 2]}
  results: [output_real_0, output_1]
