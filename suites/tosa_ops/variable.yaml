cases:
  - name: starts_at_its_initial_value
    markers: smoke
    graph:
      - {op: variable, attrs: {name: v, var_shape: [3], type: f32, initial_value: [1.5, -2, 0]}}
      - {op: variable_read, name: y, attrs: {name: v}}
    expect:
      y: {dtype: f32, values: [1.5, -2, 0]}

  - name: two_are_apart
    matrix: {dtype: [i8, f16, f32], shape: [[], [3, 5]]}
    inputs: {x: "{{ tensor(dtype, shape) }}"}
    graph:
      - {op: variable, attrs: {name: v, var_shape: "{{ shape }}", type: "{{ dtype }}", initial_value: {shape: "{{ shape }}", values: -7}}}
      - {op: variable, attrs: {name: w, var_shape: "{{ shape }}", type: "{{ dtype }}"}}
      - {op: variable_write, inputs: {input1: x}, attrs: {name: w}}
      - {op: variable_read, name: initial, attrs: {name: v}}
      - {op: variable_read, name: written, attrs: {name: w}}

  - name: extreme_initial_values
    matrix: {dtype: [i8, f16, f32]}
    let: {edges: "{{ integer_edges(dtype) if dtype == 'i8' else float_edges(dtype, true) }}"}
    graph:
      - {op: variable, attrs: {name: v, var_shape: [12], type: "{{ dtype }}", initial_value: "{{ edges }}"}}
      - {op: variable_read, name: y, attrs: {name: v}}
