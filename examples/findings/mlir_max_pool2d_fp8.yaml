# MLIR 22.1.8: has no lowering.
cases:
  - name: smallest
    op: max_pool2d
    inputs: {input: {dtype: fp8e4m3, values: [[[[1], [2]]]]}}
    attrs: {kernel: [1, 2], stride: [1, 1], pad: [0, 0, 0, 0]}
