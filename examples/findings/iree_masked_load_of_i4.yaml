# IREE 3.14 on the CPU: has no lowering for `vector.maskedload` of i4.
cases:
  - name: smallest
    op: conv2d
    inputs:
      input: {dtype: i8, shape: [1, 4, 4, 3], values: 1}
      weight: {dtype: i4, shape: [4, 3, 3, 3], values: 1}
      bias: {dtype: i32, shape: [4], values: 0}
      input_zp: {dtype: i8, values: [2]}
      weight_zp: {dtype: i4, values: [0]}
    attrs: {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1], acc_type: INT32}
