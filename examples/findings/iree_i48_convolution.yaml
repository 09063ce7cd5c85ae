# IREE 3.14 on the CPU: multiplies an i48 by an i32, which makes invalid IR.
cases:
  - name: smallest
    op: conv2d
    inputs:
      input: {dtype: i16, shape: [1, 1, 1, 1], values: 1}
      weight: {dtype: i8, shape: [1, 1, 1, 1], values: 1}
      bias: {dtype: i48, shape: [1], values: 0}
      input_zp: {dtype: i16, values: [0]}
      weight_zp: {dtype: i8, values: [2]}
    attrs: {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1], acc_type: INT48}
