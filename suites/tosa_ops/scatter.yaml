op: scatter
cases:
  - name: other_rows_stay
    markers: smoke
    inputs:
      values_in: {dtype: i32, values: [[[1, 2], [3, 4], [5, 6]]]}
      indices: {dtype: i32, values: [[2, 0]]}
      input: {dtype: i32, values: [[[7, 8], [9, 10]]]}
    expect:
      values_out: {dtype: i32, values: [[[9, 10], [3, 4], [7, 8]]]}

  - use: builtin:movement
    generate: {shapes: [[2, 11, 5], [2, 7], [2, 7, 5]]}

  - name: one_constant
    matrix: {dtype: "{{ only(modes, ['i8', 'f32']) }}", constant: "{{ operands }}"}
    generate: {shapes: [[2, 11, 5], [2, 7], [2, 7, 5]]}

  - name: layouts
    matrix:
      dtype: "{{ only(modes, ['i8', 'f16', 'i32']) }}"
      layout:
        one_element: {shapes: [[1, 1, 1], [1, 1], [1, 1, 1]]}
        one_channel: {shapes: [[3, 300, 1], [3, 67], [3, 67, 1]]}
        every_row: {shapes: [[2, 33, 64], [2, 33], [2, 33, 64]]}
        beyond_16_bits: {shapes: [[1, 70000, 1], [1, 65], [1, 65, 1]]}
    generate: {}

  - use: builtin:refused_in_each_mode
    matrix:
      fault:
        batches_differ: {shapes: [[2, 5, 4], [1, 3], [2, 3, 4]], result: [2, 5, 4]}
        channels_differ: {shapes: [[2, 5, 4], [2, 3], [2, 3, 2]], result: [2, 5, 4]}
        result_shape: {shapes: [[2, 5, 4], [2, 3], [2, 3, 4]], result: [2, 6, 4]}
