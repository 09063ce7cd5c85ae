op: const_shape
cases:
  - name: shapes_a_tensor
    markers: smoke
    inputs: {x: {dtype: i32, values: [1, 2, 3, 4, 5, 6]}}
    graph:
      - {op: const_shape, name: shape, attrs: {values: [3, 2]}}
      - {op: reshape, name: y, inputs: {input1: x, shape: shape}}
    expect:
      y: {dtype: i32, values: [[1, 2], [3, 4], [5, 6]]}

  # A graph cannot return a shape, so the values show in what PAD does with each of them.
  - name: holds_its_values
    inputs: {x: {dtype: i32, values: [[7]]}}
    graph:
      - {op: const_shape, name: padding, attrs: {values: [1, 0, 2, 3]}}
      - {op: pad, name: y, inputs: {input1: x, padding: padding, pad_const: {dtype: i32, values: [0]}}}
    expect:
      y: {dtype: i32, values: [[0, 0, 0, 0, 0, 0], [0, 0, 7, 0, 0, 0]]}

  - name: ranks
    matrix: {dtype: [i32], shape: [[], [1], [1, 1, 1, 1, 1, 1]]}
    inputs: {x: "{{ tensor(dtype, [1, 1]) }}"}
    graph:
      - {op: const_shape, name: shape, attrs: {values: "{{ shape }}"}}
      - {op: reshape, name: y, inputs: {input1: x, shape: shape}}
