# Valid graphs that Arm's ML SDK for Vulkan 0.11.0 does not run: see docs/findings.md.
cases:
  - name: branch
    op: cond_if
    inputs:
      condition: {dtype: bool, values: true}
      input_list: [{dtype: i32, values: [1]}]
    attrs:
      then_graph: {inputs: [a], graph: [{op: abs, name: b, inputs: {input1: a}}], results: b}
      else_graph: {inputs: [a], graph: [{op: clz, name: b, inputs: {input1: a}}], results: b}

  - name: variable
    graph:
      - {op: variable, attrs: {name: v, var_shape: [1], type: f32, initial_value: [1]}}
      - {op: variable_read, name: y, attrs: {name: v}}

  - name: zero_point_is_an_input
    op: negate
    inputs:
      input1: {dtype: i8, values: [1]}
      input1_zp: {dtype: i8, values: [0], const: false}
      output_zp: {dtype: i8, values: [0]}
