# Arm's model, tosa-tools 2026.11: runs a MATMUL whose batches differ.
cases:
  - name: smallest
    op: matmul
    inputs:
      A: {dtype: f32, shape: [2, 1, 1], values: 1}
      B: {dtype: f32, shape: [1, 1, 1], values: 1}
      A_zp: {dtype: f32, values: [0]}
      B_zp: {dtype: f32, values: [0]}
    outputs: {output: {dtype: f32, shape: [2, 1, 1]}}
    expect: error
