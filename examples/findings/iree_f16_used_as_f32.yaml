# IREE 3.14 for Vulkan: takes the two elements for one f32, and gives [-1, 2].
cases:
  - name: smallest
    op: abs
    inputs: {input1: {dtype: f16, values: [-1, -2]}}
