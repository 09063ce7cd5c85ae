# IREE 3.14 on the CPU: gives 268435455, as the constant is widened with zeros.
cases:
  - name: smallest
    op: rescale
    inputs:
      input: {dtype: i48, values: [-1048576, 1048576], const: true}
      multiplier: {dtype: i16, values: [1]}
      shift: {dtype: i8, values: [20]}
      input_zp: {dtype: i48, values: [0]}
      output_zp: {dtype: i32, values: [0]}
    attrs: {scale32: false, rounding_mode: SINGLE_ROUND, per_channel: false,
      input_unsigned: false, output_unsigned: false}
    expect: {output: {dtype: i32, values: [-1, 1]}}
