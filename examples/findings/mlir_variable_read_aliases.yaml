# MLIR 22.1.8: gives 2, since the read makes no copy.
cases:
  - name: smallest
    inputs: {x: {dtype: f32, values: [2]}}
    graph:
      - {op: variable, attrs: {name: v, type: FP32, var_shape: [1], initial_value: [1]}}
      - {op: variable_read, name: before, attrs: {name: v}}
      - {op: variable_write, inputs: {input1: x}, attrs: {name: v}}
    expect: {before: {values: [1]}}
