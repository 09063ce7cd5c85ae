# MLIR 22.1.8: canonicalize drops this RESIZE, whose numerator is above 2048.
cases:
  - name: smallest
    op: resize
    inputs:
      input: {dtype: f32, values: [[[[1]]]]}
      scale: [2049, 2049, 1, 1]
      offset: [0, 0]
      border: [0, 0]
    attrs: {mode: NEAREST_NEIGHBOR}
    outputs: {output: {dtype: f32, shape: [1, 1, 1, 1]}}
    expect: error
