# IREE 3.14 for Vulkan: gives -87.337, the logarithm of the smallest normal number.
cases:
  - name: smallest
    op: log
    inputs: {input1: {dtype: f32, values: [1.0e-45]}}
