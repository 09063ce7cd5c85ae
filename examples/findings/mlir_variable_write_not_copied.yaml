# MLIR 22.1.8: gives what the memory held, as bufferisation stores a new buffer that it never fills.
cases:
  - name: smallest
    graph:
      - {op: variable, attrs: {name: v, type: FP32, var_shape: [1], initial_value: [1]}}
      - {op: variable_write, inputs: {input1: {dtype: f32, values: [2], const: true}}, attrs: {name: v}}
      - {op: variable_read, name: after, attrs: {name: v}}
    expect: {after: {values: [2]}}
