# IREE 3.14 for Vulkan: has no lowering for `vector.bitcast`.
cases:
  - name: smallest
    op: matmul
    inputs:
      A: {dtype: bf16, shape: [1, 16, 16], values: 1}
      B: {dtype: bf16, shape: [1, 16, 16], values: 1}
      A_zp: {dtype: bf16, values: [0]}
      B_zp: {dtype: bf16, values: [0]}
