# IREE 3.14 for Vulkan: has no lowering for the constant, in which 0xfc01 is a signalling NaN.
cases:
  - name: smallest
    op: concat
    inputs:
      input1:
        - {dtype: f16, values: [[0], [0]]}
        - {dtype: f16, values: [[0xfc01], [0]], const: true}
    attrs: {axis: 1}
