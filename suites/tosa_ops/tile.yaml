op: tile
cases:
  - name: repeats_the_whole
    markers: smoke
    inputs:
      input1: {dtype: i32, values: [[1, 2], [3, 4]]}
      multiples: [2, 2]
    expect:
      output: {dtype: i32, values: [[1, 2, 1, 2], [3, 4, 3, 4], [1, 2, 1, 2], [3, 4, 3, 4]]}

  - use: builtin:movement
    generate: {shapes: [[3, 5, 3], [2, 1, 3]]}

  - name: layouts
    matrix:
      dtype: "{{ only(modes, ['bool', 'i8', 'f16', 'i32']) }}"
      layout:
        once: {shapes: [[3, 4], [1, 1]]}
        one_element: {shapes: [[1], [67]]}
        rank_6: {shapes: [[2, 1, 2, 1, 3, 2], [1, 2, 2, 1, 1, 3]]}
        large: {shapes: [[9, 16], [7, 8]]}
    generate: {}

  - use: builtin:refused_in_each_mode
    matrix:
      fault:
        too_few_multiples: {shapes: [[2, 3], [2]], result: [4, 3]}
        result_rank: {shapes: [[2, 3], [2, 1]], result: [4, 3, 1]}
        result_shape: {shapes: [[2, 3], [2, 1]], result: [4, 6]}
