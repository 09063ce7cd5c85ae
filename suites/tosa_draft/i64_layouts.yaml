# The operators that only move elements, on i64 and with indices of i64.
spec: "1.1"
modes: new
cases:
  - name: pad_const_has_two_words
    markers: smoke
    op: pad
    inputs:
      input1: {dtype: i64, values: [9007199254740993]}
      padding: [1, 2]
      pad_const: {dtype: i64, values: [-4294967297]}
    expect:
      output: {dtype: i64, values: [-4294967297, 9007199254740993, -4294967297, -4294967297]}

  - name: gathers_rows
    op: gather
    inputs:
      values: {dtype: i64, values: [[[1], [4294967296], [-9007199254740993]], [[4], [5], [6]]]}
      indices: {dtype: i64, values: [[2, 1], [1, 0]]}
    expect:
      output: {dtype: i64, values: [[[-9007199254740993], [4294967296]], [[5], [4]]]}

  - name: scatters_bools
    op: scatter
    inputs:
      values_in: {dtype: bool, values: [[[true], [true], [false], [false]]]}
      indices: {dtype: i64, values: [[3, 0]]}
      input: {dtype: bool, values: [[[true], [false]]]}
    expect:
      values_out: {dtype: bool, values: [[[false], [true], [false], [true]]]}

  - name: moves
    op: "{{ op }}"
    matrix: {op: [identity, pad, reshape, reverse, slice, tile, transpose], constant: [none, all]}
    let:
      layouts:
        identity: {shapes: [[3, 5, 7]]}
        pad: {shapes: [[3, 5, 7], [1, 0, 2, 1, 0, 3], [1]]}
        reshape: {shapes: [[3, 5, 7], [7, 15]]}
        reverse: {shapes: [[3, 5, 7]], attrs: {axis: 1}}
        slice: {shapes: [[4, 7, 9], [1, 2, 1], [3, 4, 7]]}
        tile: {shapes: [[3, 5, 3], [2, 1, 3]]}
        transpose: {shapes: [[3, 5, 7]], attrs: {perms: [1, 2, 0]}}
    generate: {dtype: i64, data: edges, layout: "{{ layouts[op] }}"}

  - name: concat
    op: concat
    inputs:
      input1: ["{{ tensor('i64', [3, 5, 3], 'edges') }}", "{{ tensor('i64', [3, 1, 3], 'random', true) }}"]
    attrs: {axis: 1}

  - name: const
    op: const
    matrix: {data: [edges, splat]}
    attrs: {values: "{{ tensor('i64', [3, 11], data) }}"}

  - name: gather
    op: gather
    matrix: {dtype: &plain "{{ only(modes, ['bool', 'i64'] + INTEGERS + FLOATS) }}"}
    generate: {shapes: [[2, 7, 5], [2, 11]], data: [edges, random]}

  - name: scatter
    op: scatter
    matrix: {dtype: *plain}
    generate: {shapes: [[2, 11, 5], [2, 7], [2, 7, 5]], data: [edges, random]}

  # A constant index reaches a compiler's folder as an attribute of 64 bits.
  - name: constant_indices
    op: "{{ op }}"
    matrix: {op: [gather, scatter]}
    generate: {dtype: f32-i64, shapes: "{{ [[2, 11, 5], [2, 7]] + [[2, 7, 5]] * (op == 'scatter') }}", constant: indices}

  - name: i64_values_need_i64_indices
    op: gather
    inputs:
      values: {dtype: i64, shape: [1, 2, 1], values: 1}
      indices: {dtype: i32, values: [[0]]}
    outputs: {output: {dtype: i64, shape: [1, 1, 1]}}
    expect: error
