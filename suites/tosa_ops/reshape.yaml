op: reshape
cases:
  - name: keeps_row_major_order
    markers: smoke
    inputs:
      input1: {dtype: i32, values: [[1, 2, 3], [4, 5, 6]]}
      shape: [3, 2]
    expect:
      output: {dtype: i32, values: [[1, 2], [3, 4], [5, 6]]}

  - use: builtin:movement
    generate: {shapes: [[3, 5, 7], [7, 15]]}

  - name: layouts
    matrix:
      dtype: "{{ only(modes, ['bool', 'i8', 'f16', 'i32']) }}"
      layout:
        to_rank_0: {shapes: [[1, 1], []]}
        from_rank_0: {shapes: [[], [1, 1, 1]]}
        unchanged: {shapes: [[2, 3], [2, 3]]}
        rank_6: {shapes: [[6, 10], [1, 2, 3, 1, 5, 2]]}
        flatten: {shapes: [[4, 33, 65], [8580]]}
    generate: {}

  - use: builtin:refused_in_each_mode
    matrix:
      fault:
        size: {shapes: [[2, 3], [7]], result: [7]}
