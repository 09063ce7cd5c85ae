# MLIR 22.1.8: drops the op, and gives 1.
cases:
  - name: smallest
    op: clamp
    inputs: {input: {dtype: f32, values: [1]}}
    attrs: {min_val: -.inf, max_val: -.inf}
    expect: {output: {values: [-.inf]}}
