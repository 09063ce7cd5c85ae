# IREE 3.14 for Vulkan: tiles the padding into more workgroup memory than the target has.
cases:
  - name: smallest
    op: conv2d
    inputs:
      input: {dtype: i8, shape: [1, 2, 2, 1], values: 1}
      weight: {dtype: i8, shape: [1, 1, 2, 1], values: 1}
      bias: {dtype: i32, shape: [1], values: 0}
      input_zp: {dtype: i8, values: [2]}
      weight_zp: {dtype: i8, values: [3]}
    attrs: {pad: [0, 0, 0, 8192], stride: [1, 4096], dilation: [1, 1], acc_type: INT32}
