# IREE 3.14 on the CPU: decomposes it into i4 operators that TOSA's validation rejects.
cases:
  - name: smallest
    op: transpose_conv2d
    inputs:
      input: {dtype: i8, shape: [1, 1, 1, 1], values: 1}
      weight: {dtype: i4, shape: [2, 1, 1, 1], values: 1}
      bias: {dtype: i32, shape: [2], values: 0}
      input_zp: {dtype: i8, values: [0]}
      weight_zp: {dtype: i4, values: [0]}
    attrs: {out_pad: [0, 0, 0, 0], stride: [1, 2], acc_type: INT32}
