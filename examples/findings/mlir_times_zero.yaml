# MLIR 22.1.8: folds the product to 0.
cases:
  - name: smallest
    op: mul
    inputs:
      input1: {dtype: f32, values: [.inf]}
      input2: {dtype: f32, values: [0], const: true}
      shift: {dtype: i8, values: [0]}
    expect: {output: {values: [.nan]}}
