# IREE 3.14 for Vulkan: leaves a vector of rank 2, which SPIR-V lacks.
cases:
  - name: smallest
    op: rescale
    inputs:
      input: {dtype: i8, shape: [64], values: 1}
      multiplier: {dtype: i32, values: [1073741824]}
      shift: {dtype: i8, values: [31]}
      input_zp: {dtype: i8, values: [-128]}
      output_zp: {dtype: i32, values: [0]}
    attrs: {scale32: true, rounding_mode: SINGLE_ROUND, per_channel: false,
      input_unsigned: false, output_unsigned: false}
    outputs: {output: {dtype: i32}}
