# IREE 3.14 on the CPU: constant evaluation leaves a hoisted global with no value.
cases:
  - name: smallest
    op: conv2d
    inputs:
      input: {dtype: i8, shape: [1, 1, 1, 2], values: [1, 2], const: true}
      weight: {dtype: i4, shape: [2, 1, 1, 2], values: [1, 2, 3, 4], const: true}
      bias: {dtype: i32, shape: [2], values: 0, const: true}
      input_zp: {dtype: i8, values: [2]}
      weight_zp: {dtype: i4, values: [0]}
    attrs: {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1], acc_type: INT32}
