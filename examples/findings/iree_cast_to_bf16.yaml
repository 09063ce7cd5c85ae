# IREE 3.14 for Vulkan: keeps the low half of the f32, and gives 0.
cases:
  - name: smallest
    op: cast
    inputs: {input: {dtype: i32, values: [1, 1]}}
    outputs: {output: {dtype: bf16}}
