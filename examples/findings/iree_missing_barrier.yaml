# IREE 3.14 for Vulkan: reads workgroup memory with no barrier after the writes of other
# invocations.
cases:
  - name: smallest
    op: conv2d
    inputs:
      input: {dtype: i8, shape: [1, 2, 2, 1], values: 2}
      weight: {dtype: i8, shape: [2, 2, 2, 1], values: 3}
      bias: {dtype: i32, shape: [2], values: 0}
      input_zp: {dtype: i8, values: [1]}
      weight_zp: {dtype: i8, values: [2]}
    attrs: {pad: [3, 2, 2, 3], stride: [1, 1], dilation: [1, 1], acc_type: INT32}
