# IREE 3.14 for Vulkan: converts NaN to an integer.
cases:
  - name: smallest
    op: exp
    inputs: {input1: {dtype: f32, values: [.nan]}}
