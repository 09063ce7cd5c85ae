# IREE 3.14 for Vulkan: reads a word while other invocations update its other bytes.
cases:
  - name: smallest
    op: argmax
    inputs: {input: {dtype: bf16, shape: [2, 2], values: 1}}
    attrs: {axis: 0}
