# IREE 3.14 for Vulkan: shifts in the ones above bit 15, and gives [-1, -1].
cases:
  - name: smallest
    op: logical_right_shift
    inputs:
      input1: {dtype: i16, values: [-1, -32768]}
      input2: {dtype: i16, values: [1, 15]}
    expect: {output: {values: [32767, 1]}}
