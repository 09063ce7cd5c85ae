# MLIR 22.1.8: the second imaginary part is not 0, as sin(pi) is computed in f32.
cases:
  - name: smallest
    op: rfft2d
    inputs: {input_real: {dtype: f32, values: [[[0, 1]]]}}
