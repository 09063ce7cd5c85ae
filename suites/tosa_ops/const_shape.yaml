op: const_shape
macros: ../shared/macros.j2
cases:
  - name: shapes_a_tensor
    markers: smoke
    inputs: {x: {dtype: i32, values: [1, 2, 3, 4, 5, 6]}}
    graph:
      - {op: const_shape, name: shape, attrs: {values: [3, 2]}}
      - {op: reshape, name: y, inputs: {input1: x, shape: shape}}
    expect:
      y: {dtype: i32, values: [[1, 2], [3, 4], [5, 6]]}

  - name: holds_its_values
    attrs: {values: [3, 0, -1, 4294967296]}
    expect:
      output: [3, 0, -1, 4294967296]

  - name: ranks
    matrix: {dtype: [i32], shape: [[], [1], [1, 1, 1, 1, 1, 1]]}
    inputs: {x: "{{ tensor(dtype, [1, 1]) }}"}
    graph:
      - {op: const_shape, name: shape, attrs: {values: "{{ shape }}"}}
      - {op: reshape, name: y, inputs: {input1: x, shape: shape}}
