# IREE 3.14 for Vulkan: has no lowering for the 64-bit division.
cases:
  - name: smallest
    op: avg_pool2d
    inputs:
      input: {dtype: i8, values: [[[[1], [2]]]]}
      input_zp: {dtype: i8, values: [0]}
      output_zp: {dtype: i8, values: [0]}
    attrs: {kernel: [1, 2], stride: [1, 1], pad: [0, 0, 1, 0], acc_type: INT32}
