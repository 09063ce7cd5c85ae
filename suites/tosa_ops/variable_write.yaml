cases:
  - name: the_last_write_wins
    markers: smoke
    graph:
      - {op: variable, attrs: {name: v, var_shape: [2], type: f32, initial_value: [1, 2]}}
      - {op: variable_write, inputs: {input1: {dtype: f32, values: [3, 4]}}, attrs: {name: v}}
      - {op: variable_write, inputs: {input1: {dtype: f32, values: [5, 6]}}, attrs: {name: v}}
      - {op: variable_read, name: y, attrs: {name: v}}
    expect:
      y: {dtype: f32, values: [5, 6]}

  - name: values
    matrix: {dtype: [i8, f16, f32], constant: [false, true]}
    graph:
      - {op: variable, attrs: {name: v, var_shape: [3, 11], type: "{{ dtype }}"}}
      - {op: variable_write, inputs: {input1: "{{ tensor(dtype, [3, 11], 'edges', constant) }}"}, attrs: {name: v}}
      - {op: variable_read, name: y, attrs: {name: v}}

  # A write in a branch lasts beyond it.
  - name: in_a_branch
    matrix: {dtype: [f32], taken: [true, false]}
    inputs: {x: "{{ tensor(dtype, [2]) }}"}
    graph:
      - {op: variable, attrs: {name: v, var_shape: [2], type: f32, initial_value: [1, 2]}}
      - op: cond_if
        name: same
        inputs: {condition: {dtype: bool, values: "{{ taken }}"}, input_list: [x]}
        attrs:
          then_graph: {inputs: [a], graph: [{op: variable_write, inputs: {input1: a}, attrs: {name: v}}], results: a}
          else_graph: {inputs: [a], results: a}
      - {op: variable_read, name: y, attrs: {name: v}}
