# MLIR 22.1.8: gives 20 for element 0, which is 40.
cases:
  - name: smallest
    op: resize
    inputs:
      input: {dtype: i8, values: [[[[10], [30]]]]}
      scale: [1, 1, 4, 1]
      offset: [0, -1]
      border: [0, -3]
    attrs: {mode: BILINEAR}
    outputs: {output: {dtype: i32, shape: [1, 1, 3, 1]}}
