op: reverse
cases:
  - name: rows
    markers: smoke
    inputs:
      input1: {dtype: i32, values: [[1, 2, 3], [4, 5, 6]]}
    attrs: {axis: 1}
    expect:
      output: {dtype: i32, values: [[3, 2, 1], [6, 5, 4]]}

  - use: builtin:movement
    generate: {shapes: [[3, 5, 7]], attrs: {axis: 1}}

  - name: layouts
    matrix:
      dtype: "{{ only(modes, ['bool', 'i8', 'f16', 'i32']) }}"
      layout:
        first: {shapes: [[4, 3]], attrs: {axis: 0}}
        last: {shapes: [[2, 67]], attrs: {axis: 1}}
        one_element: {shapes: [[3, 1, 2]], attrs: {axis: 1}}
        rank_6: {shapes: [[2, 1, 3, 2, 3, 2]], attrs: {axis: 4}}
        large: {shapes: [[65, 128]], attrs: {axis: 1}}
    generate: {}

  - use: builtin:refused_in_each_mode
    generate: {shapes: [[2, 3]]}
    matrix:
      fault:
        axis_negative: {attrs: {axis: -1}}
        axis_too_large: {attrs: {axis: 2}}
        result_shape: {attrs: {axis: 0}, result: [3, 2]}

  - name: highest_axis
    matrix: {dtype: [f32]}
    generate: {shapes: [[2, 1, 3, 1, 2, 5]], attrs: {axis: 5}}
