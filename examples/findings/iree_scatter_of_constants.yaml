# IREE 3.14 on the CPU: "maximum iteration count exceeded in fixed point pipeline".
cases:
  - name: smallest
    graph:
      - op: scatter
        name: scattered
        inputs:
          values_in: {dtype: f32, values: [[[0]], [[0]]], const: true}
          indices: {dtype: i32, values: [[0], [0]], const: true}
          input: {dtype: f32, values: [[[0]], [[0]]], const: true}
      - {op: floor, name: y, inputs: {input1: scattered}}
