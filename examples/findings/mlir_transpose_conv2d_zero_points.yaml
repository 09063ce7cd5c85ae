# MLIR 22.1.8: tosa-optional-decompositions fails with no diagnostic.
cases:
  - name: smallest
    op: transpose_conv2d
    inputs:
      input: {dtype: f32, values: [[[[1]]]]}
      weight: {dtype: f32, values: [[[[1]]]]}
      bias: {dtype: f32, values: [0]}
      input_zp: {dtype: f32, values: [0], const: false}
      weight_zp: {dtype: f32, values: [0]}
    attrs: {out_pad: [0, 0, 0, 0], stride: [1, 2], acc_type: FP32}
