# MLIR 22.1.8: tosa-optional-decompositions writes a CAST to i48, which TOSA lacks.
cases:
  - name: smallest
    op: depthwise_conv2d
    inputs:
      input: {dtype: i16, values: [[[[1]]]]}
      weight: {dtype: i8, values: [[[[1]]]]}
      bias: {dtype: i48, values: [0]}
      input_zp: {dtype: i16, values: [0]}
      weight_zp: {dtype: i8, values: [0]}
    attrs: {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1], acc_type: INT48}
