# Arm's model, tosa-tools 2026.11: runs a SCATTER whose result is larger than `values_in`.
cases:
  - name: smallest
    op: scatter
    inputs:
      values_in: {dtype: f32, values: [[[0]]]}
      indices: {dtype: i32, values: [[0]]}
      input: {dtype: f32, values: [[[1]]]}
    outputs: {values_out: {dtype: f32, shape: [1, 2, 1]}}
    expect: error
