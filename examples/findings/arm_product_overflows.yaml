# mismatch on arm (tosa-tools 2026.11.0): reduce_product f16: 1 of 1 elements differ; the rule is the error bound of REDUCE_PRODUCT
cases:
- name: reduced
  inputs:
    output_2: {dtype: f16, values: [4.0, 17.0, 1.0, -10.0, -8.0, 16.0, 0.0]}
  graph:
  - op: reduce_product
    name: [output_3]
    inputs: {input: output_2}
    attrs: {axis: 0}
    outputs:
      output: {dtype: f16, shape: [1]}
  results: [output_3]
