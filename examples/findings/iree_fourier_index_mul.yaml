# IREE 3.14 for Vulkan: has no lowering for `index.mul`.
cases:
  - name: smallest
    op: rfft2d
    inputs: {input_real: {dtype: f32, values: [[[0, 1, 0, 0]]]}}
