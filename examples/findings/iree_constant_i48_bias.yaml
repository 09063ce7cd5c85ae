# IREE 3.14 for Vulkan: its emulation of 64-bit integers leaves an unresolved materialization.
cases:
  - name: smallest
    inputs:
      x: {dtype: i16, shape: [1, 1, 2, 2], values: 1}
      weight: {dtype: i8, shape: [2, 1, 1, 2], values: 1}
    graph:
      - op: conv2d
        name: sums
        inputs:
          input: x
          weight: weight
          bias: {dtype: i48, values: [5, 6], const: true}
          input_zp: {dtype: i16, values: [0]}
          weight_zp: {dtype: i8, values: [0]}
        attrs: {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1], acc_type: INT48}
      - op: rescale
        name: y
        inputs:
          input: sums
          multiplier: {dtype: i16, values: [16385]}
          shift: {dtype: i8, values: [15]}
          input_zp: {dtype: i48, values: [0]}
          output_zp: {dtype: i32, values: [0]}
        attrs: {scale32: false, rounding_mode: SINGLE_ROUND, per_channel: false,
          input_unsigned: false, output_unsigned: false}
