cases:
  - name: is_a_copy
    markers: smoke
    graph:
      - {op: variable, attrs: {name: v, var_shape: [2], type: f32, initial_value: [1, 2]}}
      - {op: variable_read, name: before, attrs: {name: v}}
      - {op: variable_write, inputs: {input1: {dtype: f32, values: [3, 4]}}, attrs: {name: v}}
      - {op: variable_read, name: after, attrs: {name: v}}
    expect:
      before: {dtype: f32, values: [1, 2]}
      after: {dtype: f32, values: [3, 4]}

  - name: read_change_write
    matrix: {dtype: [i8, f16, f32]}
    inputs: {x: "{{ tensor(dtype, [65]) }}"}
    graph:
      - {op: variable, attrs: {name: v, var_shape: [65], type: "{{ dtype }}", initial_value: {shape: [65], values: 3}}}
      - {op: variable_read, name: before, attrs: {name: v}}
      - "{{ step('bitwise_xor' if dtype == 'i8' else 'maximum', 'changed', dtype, 'before', 'x') }}"
      - {op: variable_write, inputs: {input1: changed}, attrs: {name: v}}
      - {op: variable_read, name: after, attrs: {name: v}}
