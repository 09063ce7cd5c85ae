# MLIR 22.1.8: pads the weights with a zero of the input's type, which makes invalid IR.
cases:
  - name: smallest
    op: transpose_conv2d
    inputs:
      input: {dtype: i16, values: [[[[1]]]]}
      weight: {dtype: i8, values: [[[[1]]]]}
      bias: {dtype: i48, values: [0]}
      input_zp: {dtype: i16, values: [0]}
      weight_zp: {dtype: i8, values: [0]}
    attrs: {out_pad: [0, 0, 0, 0], stride: [1, 2], acc_type: INT48}
