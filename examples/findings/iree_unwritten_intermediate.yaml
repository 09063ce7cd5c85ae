# IREE 3.14 for Vulkan: reads parts of an intermediate that nothing wrote.
cases:
  - name: smallest
    op: transpose_conv2d
    inputs:
      input: {dtype: i8, shape: [1, 2, 2, 8], values: 1}
      weight: {dtype: i8, shape: [16, 4, 4, 8], values: 1}
      bias: {dtype: i32, shape: [16], values: 0}
      input_zp: {dtype: i8, values: [3]}
      weight_zp: {dtype: i8, values: [2]}
    attrs: {out_pad: [-1, -1, -1, -1], stride: [2, 2], acc_type: INT32}
