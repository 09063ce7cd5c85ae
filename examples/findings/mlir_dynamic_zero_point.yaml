# MLIR 22.1.8: has no lowering.
cases:
  - name: smallest
    op: matmul
    inputs:
      A: {dtype: i8, values: [[[1]]]}
      B: {dtype: i8, values: [[[1]]]}
      A_zp: {dtype: i8, values: [0], const: false}
      B_zp: {dtype: i8, values: [0]}
