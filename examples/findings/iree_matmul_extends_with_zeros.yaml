# IREE 3.14 for Vulkan: gives 4080, and not -16.
cases:
  - name: smallest
    op: matmul
    inputs:
      A: {dtype: i8, shape: [1, 16, 16], values: -1}
      B: {dtype: i8, shape: [1, 16, 16], values: 1}
      A_zp: {dtype: i8, values: [0]}
      B_zp: {dtype: i8, values: [0]}
