# The reductions on i64, and ARGMAX with an index of i64.
spec: "1.1"
modes: new
cases:
  - name: stated
    markers: smoke
    op: "{{ op }}"
    matrix: {op: [reduce_sum, reduce_max, reduce_min, argmax]}
    let:
      gives:
        reduce_sum: [[18014402804449280], [-12884901889]]
        reduce_max: [[9007199254740993], [-4294967295]]
        reduce_min: [[4294967295], [-4294967298]]
        argmax: [2, 1]
    inputs:
      input: {dtype: i64, values: [[9007199254740992, 4294967295, 9007199254740993], [-4294967296, -4294967295, -4294967298]]}
    attrs: {axis: 1}
    expect:
      output: {dtype: i64, values: "{{ gives[op] }}"}

  - name: argmax_of_nans
    op: argmax
    matrix: {nan_mode: [PROPAGATE, IGNORE]}
    inputs:
      input: {dtype: f32, values: [[1, nan, 9, nan], [7, 2, 7, -inf]]}
    attrs: {axis: 1, nan_mode: "{{ nan_mode }}"}
    outputs: {output: {dtype: i64}}
    expect:
      output: {dtype: i64, values: "{{ [1, 0] if nan_mode == 'PROPAGATE' else [2, 0] }}"}

  - name: values
    op: "{{ op }}"
    matrix: {op: [reduce_sum, reduce_max, reduce_min], data: [random, edges, carries, lowest]}
    generate: {dtype: i64, shapes: [[9, 5, 7]], attrs: {axis: 1}}

  - name: argmax
    op: argmax
    matrix: {dtype: "{{ modes }}", data: [repeats, specials]}
    generate: {shapes: [[9, 5, 7]], attrs: {axis: 1}}

  - name: argmax_axis
    op: argmax
    generate: {dtype: i64, shapes: [[2, 3]], attrs: {axis: 2}, result: [2]}
    expect: error
