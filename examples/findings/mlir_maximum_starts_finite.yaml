# MLIR 22.1.8: gives -3.4028235e38, the value that the lowering starts from.
cases:
  - name: smallest
    op: reduce_max
    inputs: {input: {dtype: f32, values: [-.inf, -.inf]}}
    attrs: {axis: 0}
    expect: {output: {values: [-.inf]}}
