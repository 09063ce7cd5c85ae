# MLIR 22.1.8: multiplies an i48 by an i32, which makes invalid IR.
cases:
  - name: smallest
    op: resize
    inputs:
      input: {dtype: i16, values: [[[[1]]]]}
      scale: [2, 1, 2, 1]
      offset: [0, 0]
      border: [0, 0]
    attrs: {mode: BILINEAR}
    outputs: {output: {dtype: i48, shape: [1, 1, 1, 1]}}
