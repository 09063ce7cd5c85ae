# MLIR 22.1.8: drops the op, and gives NaN.
cases:
  - name: smallest
    op: clamp
    inputs: {input: {dtype: f32, values: [.nan]}}
    attrs: {min_val: -.inf, max_val: .inf, nan_mode: IGNORE}
    expect: {output: {values: [-.inf]}}
