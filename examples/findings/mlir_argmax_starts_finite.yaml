# MLIR 22.1.8: gives 0, as no element is above the value that the lowering starts from.
cases:
  - name: smallest
    op: argmax
    inputs: {input: {dtype: f32, values: [-.inf, -3.4028235e+38]}}
    attrs: {axis: 0}
    expect: {output: {values: 1}}
