# MLIR 22.1.8: has no lowering.
cases:
  - name: smallest
    op: rescale
    inputs:
      input: {dtype: i32, values: [4]}
      multiplier: {dtype: i32, values: [1073741824]}
      shift: {dtype: i8, values: [31]}
      input_zp: {dtype: i32, values: [0]}
      output_zp: {dtype: i8, values: [0]}
    attrs: {scale32: true, rounding_mode: INEXACT_ROUND, per_channel: false,
      input_unsigned: false, output_unsigned: false}
    outputs: {output: {dtype: i8, shape: [1]}}
