# IREE 3.14 for Vulkan: uses a whole word of a binding that has three bytes.
cases:
  - name: smallest
    op: bitwise_not
    inputs: {input1: {dtype: i8, values: [1, 2, 3]}}
