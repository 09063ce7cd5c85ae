# IREE 3.14 for Vulkan: has no lowering for `math.copysign` of f16.
cases:
  - name: smallest
    op: cast
    inputs: {input: {dtype: f16, values: [1, 2]}}
    outputs: {output: {dtype: i32}}
