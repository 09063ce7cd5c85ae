op: slice
cases:
  - name: a_corner
    markers: smoke
    inputs:
      input1: {dtype: i32, values: [[1, 2, 3], [4, 5, 6]]}
      start: [1, 1]
      size: [1, 2]
    expect:
      output: {dtype: i32, values: [[5, 6]]}

  - use: builtin:movement
    generate: {shapes: [[4, 7, 9], [1, 2, 1], [3, 4, 7]]}

  - name: layouts
    matrix:
      dtype: "{{ only(modes, ['bool', 'i8', 'f16', 'i32']) }}"
      layout:
        whole: {shapes: [[3, 4], [0, 0], [3, 4]]}
        last_element: {shapes: [[3, 5], [2, 4], [1, 1]]}
        odd_offset: {shapes: [[70], [3], [65]]}
        rank_6: {shapes: [[2, 3, 2, 3, 2, 3], [1, 0, 0, 1, 0, 1], [1, 2, 2, 2, 1, 2]]}
        large: {shapes: [[66, 130], [1, 2], [64, 128]]}
    generate: {}

  - use: builtin:refused_in_each_mode
    matrix:
      fault:
        start_negative: {shapes: [[4, 4], [-1, 0], [2, 2]], result: [2, 2]}
        size_zero: {shapes: [[4, 4], [0, 0], [0, 2]], result: [1, 2]}
        past_the_end: {shapes: [[4, 4], [0, 3], [2, 2]], result: [2, 2]}
        too_few_starts: {shapes: [[4, 4], [0], [2, 2]], result: [2, 2]}
        too_few_sizes: {shapes: [[4, 4], [0, 0], [2]], result: [2, 4]}
        result_rank: {shapes: [[4, 4], [0, 0], [2, 2]], result: [2, 2, 1]}
        result_shape: {shapes: [[4, 4], [0, 0], [2, 2]], result: [2, 3]}

  # A folder looks one element of a constant up by its index.
  - name: one_element_of_a_constant
    matrix: {dtype: [i32, f32]}
    generate: {shapes: [[3, 4, 5], [2, 1, 3], [1, 1, 1]], constant: all}
