# Layout operators in a row, which compilers merge by arithmetic on their attributes.
cases:
  # The shape comes back, and the order of the elements does not.
  - name: channel_shuffle
    matrix: {dtype: [i8, f32]}
    inputs: {x: "{{ tensor(dtype, [2, 12]) }}"}
    graph:
      - {op: reshape, name: groups, inputs: {input1: x, shape: [2, 3, 4]}}
      - {op: transpose, name: turned, inputs: {input1: groups}, attrs: {perms: [0, 2, 1]}}
      - {op: reshape, name: y, inputs: {input1: turned, shape: [2, 12]}}
