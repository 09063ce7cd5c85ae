op: gather
cases:
  - name: rows_by_batch
    markers: smoke
    inputs:
      values: {dtype: i32, values: [[[1, 2], [3, 4], [5, 6]], [[7, 8], [9, 10], [11, 12]]]}
      indices: {dtype: i32, values: [[2, 2], [1, 0]]}
    expect:
      output: {dtype: i32, values: [[[5, 6], [5, 6]], [[9, 10], [7, 8]]]}

  - use: builtin:movement
    generate: {shapes: [[2, 7, 5], [2, 11]]}

  - name: one_constant
    matrix: {dtype: "{{ only(modes, ['i8', 'f32']) }}", constant: "{{ operands }}"}
    generate: {shapes: [[2, 7, 5], [2, 11]]}

  - name: layouts
    matrix:
      dtype: "{{ only(modes, ['i8', 'f16', 'i32']) }}"
      layout:
        one_element: {shapes: [[1, 1, 1], [1, 1]]}
        one_channel: {shapes: [[3, 300, 1], [3, 67]]}
        embedding: {shapes: [[1, 100, 64], [1, 33]]}
        beyond_16_bits: {shapes: [[1, 70000, 1], [1, 65]]}
    generate: {}

  - use: builtin:refused_in_each_mode
    matrix:
      fault:
        batches_differ: {shapes: [[2, 3, 4], [1, 5]], result: [2, 5, 4]}
        result_shape: {shapes: [[2, 3, 4], [2, 5]], result: [2, 3, 4]}
