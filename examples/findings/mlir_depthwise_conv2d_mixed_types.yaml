# MLIR 22.1.8: casts the input to i32, and pads it with an i8, which makes invalid IR.
cases:
  - name: smallest
    op: depthwise_conv2d
    inputs:
      input: {dtype: i8, values: [[[[1]]]]}
      weight: {dtype: i8, values: [[[[1]]]]}
      bias: {dtype: i32, values: [0]}
      input_zp: {dtype: i8, values: [0]}
      weight_zp: {dtype: i8, values: [0]}
    attrs: {pad: [1, 0, 0, 0], stride: [1, 1], dilation: [1, 1], acc_type: INT32}
