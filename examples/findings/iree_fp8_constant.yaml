# IREE 3.14 for Vulkan: leaves an `unrealized_conversion_cast` of the constant.
cases:
  - name: smallest
    op: reverse
    inputs: {input1: {dtype: fp8e4m3, values: [1, 2, 3, 4], const: true}}
    attrs: {axis: 0}
