op: concat
cases:
  - name: columns
    markers: smoke
    inputs:
      input1:
        - {dtype: i32, values: [[1], [2]]}
        - {dtype: i32, values: [[3, 4], [5, 6]]}
    attrs: {axis: 1}
    expect:
      output: {dtype: i32, values: [[1, 3, 4], [2, 5, 6]]}

  - name: values
    matrix: {dtype: "{{ modes }}", data: [random, edges], constants: [0, 1, 3]}
    where: data == 'edges' or not constants
    inputs:
      input1:
        - "{{ tensor(dtype.input1, [3, 5, 3], data, constants > 1) }}"
        - "{{ tensor(dtype.input1, [3, 1, 3], data, constants > 0) }}"
        - "{{ tensor(dtype.input1, [3, 4, 3], data, constants > 1) }}"
    attrs: {axis: 1}

  - name: layouts
    matrix:
      dtype: "{{ only(modes, ['bool', 'i8', 'f16', 'i32']) }}"
      layout:
        alone: {shapes: [[2, 3]], axis: 0}
        odd_lengths: {shapes: [[3], [1], [2], [65], [7]], axis: 0}
        last: {shapes: [[5, 3], [5, 2]], axis: 1}
        rank_6: {shapes: [[2, 1, 2, 3, 1, 2], [2, 1, 2, 1, 1, 2]], axis: 3}
        many: {shapes: "{{ [[2, 1]] * 17 }}", axis: 1}
        large: {shapes: [[33, 64], [31, 64]], axis: 0}
    inputs: {input1: "{{ several(dtype.input1, layout.shapes) }}"}
    attrs: {axis: "{{ layout.axis }}"}

  - name: highest_axis
    inputs: {input1: "{{ several('f32', [[2, 1, 3, 1, 2, 2], [2, 1, 3, 1, 2, 3]]) }}"}
    attrs: {axis: 5}

  # Splats join to a splat only if they have the same bits.
  - name: two_splats
    matrix: {data: [[ones, minus_ones], [zeros, minus_zeros]]}
    inputs: {input1: ["{{ tensor('f32', [2], data[0], true) }}", "{{ tensor('f32', [3], data[1], true) }}"]}
    attrs: {axis: 0}

  - name: refused
    matrix:
      dtype: "{{ modes }}"
      fault:
        no_input: {shapes: [], axis: 0, result: [2, 3]}
        axis_negative: {shapes: [[2, 3], [2, 3]], axis: -1, result: [2, 6]}
        axis_too_large: {shapes: [[2, 3], [2, 3]], axis: 2, result: [2, 3]}
        ranks_differ: {shapes: [[2, 3], [2, 3, 1]], axis: 0, result: [4, 3]}
        shapes_differ: {shapes: [[2, 3], [2, 4]], axis: 0, result: [4, 3]}
        result_shape: {shapes: [[2, 3], [2, 3]], axis: 0, result: [5, 3]}
    inputs: {input1: "{{ several(dtype.input1, fault.shapes) }}"}
    attrs: {axis: "{{ fault.axis }}"}
    outputs: {output: {dtype: "{{ dtype.output }}", shape: "{{ fault.result }}"}}
    expect: error
