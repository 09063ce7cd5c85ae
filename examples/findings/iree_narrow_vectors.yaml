# IREE 3.14 for Vulkan: reads and writes vectors of i16 as if each element had 32 bits.
cases:
  - name: smallest
    op: negate
    inputs:
      input1: {dtype: i16, shape: [1024], values: 1}
      input1_zp: {dtype: i16, values: [0]}
      output_zp: {dtype: i16, values: [0]}
