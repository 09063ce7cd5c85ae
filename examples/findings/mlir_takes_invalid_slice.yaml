# MLIR 22.1.8: the verifier takes a slice past the end, and a later pass fails on it.
cases:
  - name: smallest
    op: slice
    inputs: {input1: {dtype: f32, values: [1, 2]}, start: [2], size: [1]}
    outputs: {output: {dtype: f32, shape: [1]}}
    expect: error
