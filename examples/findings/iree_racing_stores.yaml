# IREE 3.14 for Vulkan: several invocations store to the same element.
cases:
  - name: smallest
    op: matmul
    inputs:
      A: {dtype: f32, shape: [2, 23, 2], values: 1}
      B: {dtype: f32, shape: [2, 2, 25], values: 1}
      A_zp: {dtype: f32, values: [0]}
      B_zp: {dtype: f32, values: [0]}
