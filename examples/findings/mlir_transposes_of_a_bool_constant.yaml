# MLIR 22.1.8: tosa-reduce-transposes dies of a segmentation fault. Constants of i16 and fp8 pass.
cases:
  - name: smallest
    inputs: {x: {dtype: bool, values: [[true, false], [false, false]], const: true}}
    graph:
      - {op: transpose, name: turned, inputs: {input1: x}, attrs: {perms: [1, 0]}}
      - {op: transpose, name: back, inputs: {input1: turned}, attrs: {perms: [1, 0]}}
