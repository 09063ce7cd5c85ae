# MLIR 22.1.8: tosa-reduce-transposes leaves a NEGATE whose zero point the verifier refuses.
cases:
  - name: smallest
    inputs: {x: {dtype: i8, values: [[1, 2, 3], [4, 5, 6]]}}
    graph:
      - {op: transpose, name: turned, inputs: {input1: x}, attrs: {perms: [1, 0]}}
      - {op: negate, name: negated, inputs: {input1: turned, input1_zp: &one {dtype: i8, values: [1]}, output_zp: *one}}
      - {op: transpose, name: back, inputs: {input1: negated}, attrs: {perms: [1, 0]}}
