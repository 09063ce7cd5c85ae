# MLIR 22.1.8, against the 1.1 draft. Each case is one fault.
spec: "1.1"
cases:
  - name: shapes_are_not_folded
    inputs: {x: {dtype: i8, values: [1, 2]}}
    graph:
      - {op: add_shape, name: size, inputs: {input1: [1, 1], input2: [0, 1]}}
      - {op: reshape, name: y, inputs: {input1: x, shape: size}}

  - name: computed_padding
    inputs: {x: {dtype: i8, values: [1]}}
    graph:
      - {op: concat_shape, name: padding, inputs: {input: [[0], [1]]}}
      - {op: pad, name: y, inputs: {input1: x, padding: padding, pad_const: {dtype: i8, values: [0]}}}

  - name: dim_of_bf16
    inputs: {x: {dtype: bf16, values: [[1, 2]]}}
    graph:
      - {op: dim, name: size, inputs: {input1: x}, attrs: {axis: 1}}
      - {op: reshape, name: y, inputs: {input1: x, shape: size}}

  - name: batches_are_not_broadcast
    op: matmul
    generate: {dtype: f32-f32, shapes: [[1, 1, 1], [2, 1, 1]]}

  - name: empty_shape_is_joined
    inputs: {x: {dtype: i8, values: [1]}}
    graph:
      - {op: concat_shape, name: size, inputs: {input: [[1], []]}, outputs: {output: {dtype: shape, shape: [1]}}}
      - {op: bitwise_not, name: y, inputs: {input1: x}}
    expect: error
