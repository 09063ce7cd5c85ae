# IREE 3.14 for Vulkan: makes an invalid `spirv.FConvert`.
cases:
  - name: smallest
    op: cast
    inputs: {input: {dtype: fp8e5m2, shape: [64], values: 1}}
    outputs: {output: {dtype: bf16}}
