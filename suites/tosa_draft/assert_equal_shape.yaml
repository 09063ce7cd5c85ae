# The operator has no result. It must let a valid graph run, and have any other refused.
spec: "1.1"
op: assert_equal_shape
cases:
  - name: guards_a_reshape
    markers: smoke
    inputs: {x: {dtype: i32, values: [[1, 2], [3, 4], [5, 6]]}}
    graph:
      - {op: dim, name: rows, inputs: {input1: x}, attrs: {axis: 0}}
      - {op: assert_equal_shape, inputs: {input1: rows, input2: [3]}, attrs: {allow_broadcast: false}}
      - {op: concat_shape, name: shape, inputs: {input: [[2], rows]}}
      - {op: reshape, name: y, inputs: {input1: x, shape: shape}}
    expect:
      y: {dtype: i32, values: [[1, 2, 3], [4, 5, 6]]}

  - name: holds
    matrix:
      pair:
        equal: {first: [2, 3], second: [2, 3], broadcast: false}
        empty: {first: [], second: [], broadcast: false}
        longest: {first: "{{ range(1, 17) | list }}", second: "{{ range(1, 17) | list }}", broadcast: false}
        equal_where_ones_may_differ: {first: [2, 3], second: [2, 3], broadcast: true}
        ones_on_either_side: {first: [1, 3, 1], second: [2, 1, 1], broadcast: true}
    inputs: &inputs {x: {dtype: i32, values: [7]}}
    graph: &graph
      - op: assert_equal_shape
        inputs: {input1: "{{ pair.first }}", input2: "{{ pair.second }}"}
        attrs: {allow_broadcast: "{{ pair.broadcast }}"}
      - {op: reshape, name: y, inputs: {input1: x, shape: [1, 1]}}
    expect:
      y: {dtype: i32, values: [[7]]}

  - name: refused
    matrix:
      pair:
        first_differs: {first: [2, 3], second: [4, 3], broadcast: false}
        last_differs: {first: [2, 3], second: [2, 4], broadcast: false}
        one_without_broadcast: {first: [1, 3], second: [2, 3], broadcast: false}
        no_broadcast: {first: [1, 3], second: [2, 4], broadcast: true}
        lengths_differ: {first: [2, 3], second: [2], broadcast: false}
        lengths_differ_in_ones: {first: [1], second: [1, 1], broadcast: true}
    inputs: *inputs
    graph: *graph
    expect: error
