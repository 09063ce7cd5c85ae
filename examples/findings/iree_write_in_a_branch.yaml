# IREE 3.14 on the CPU: gives 1, as the write is lost.
cases:
  - name: smallest
    inputs:
      taken: {dtype: bool, values: true}
      x: {dtype: f32, values: [2]}
    graph:
      - {op: variable, attrs: {name: v, type: FP32, var_shape: [1], initial_value: [1]}}
      - op: cond_if
        name: same
        inputs: {condition: taken, input_list: [x]}
        attrs:
          then_graph:
            inputs: [a]
            graph: [{op: variable_write, inputs: {input1: a}, attrs: {name: v}}]
            results: a
          else_graph: {inputs: [a], results: a}
      - {op: variable_read, name: after, attrs: {name: v}}
    expect: {after: {values: [2]}}
