# MLIR 22.1.8: bufferisation fails with "global op must have a value".
cases:
  - name: smallest
    inputs: {x: {dtype: f32, values: [2]}}
    graph:
      - {op: variable, attrs: {name: v, type: FP32, var_shape: [1]}}
      - {op: variable_write, inputs: {input1: x}, attrs: {name: v}}
      - {op: variable_read, name: after, attrs: {name: v}}
    expect: {after: {values: [2]}}
