# mismatch on arm (tosa-tools 2026.11.0): avg_pool2d bf16: 1 of 1 elements differ; the rule is the dot-product bound
cases:
- name: reduced
  inputs:
    output_0: {dtype: bf16, values: [[[[0.0], [5.2753736e+36], [3.3762391e+38]]]]}
    input_zp_1: {dtype: bf16, values: [0.0]}
    output_zp_1: {dtype: bf16, values: [0.0]}
  graph:
  - op: avg_pool2d
    name: [output_1]
    inputs: {input: output_0, input_zp: input_zp_1, output_zp: output_zp_1}
    attrs:
      kernel: [3, 3]
      stride: [1, 1]
      pad: [1, 1, 0, 0]
      acc_type: FP32
    outputs:
      output: {dtype: bf16, shape: [1, 1, 1, 1]}
  results: [output_1]
