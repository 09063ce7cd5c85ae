op: transpose
cases:
  - name: perms_name_the_source_axes
    markers: smoke
    inputs:
      input1: {dtype: i32, values: [[[1, 2, 3], [4, 5, 6]]]}
    attrs: {perms: [2, 0, 1]}
    expect:
      output: {dtype: i32, values: [[[1, 4]], [[2, 5]], [[3, 6]]]}

  - use: builtin:movement
    generate: {shapes: [[3, 5, 7]], attrs: {perms: [1, 2, 0]}}

  - name: layouts
    matrix:
      dtype: "{{ only(modes, ['bool', 'i8', 'f16', 'i32']) }}"
      layout:
        unchanged: {shapes: [[3, 4]], attrs: {perms: [0, 1]}}
        rank_1: {shapes: [[5]], attrs: {perms: [0]}}
        cube: {shapes: [[4, 4, 4]], attrs: {perms: [2, 0, 1]}}
        channels_last: {shapes: [[2, 3, 5, 4]], attrs: {perms: [0, 2, 3, 1]}}
        rank_6: {shapes: [[2, 3, 1, 2, 3, 2]], attrs: {perms: [4, 2, 5, 0, 3, 1]}}
        tiles: {shapes: [[64, 96]], attrs: {perms: [1, 0]}}
        ragged_tiles: {shapes: [[67, 33]], attrs: {perms: [1, 0]}}
    generate: {}

  - use: builtin:refused_in_each_mode
    generate: {shapes: [[2, 3]], attrs: {perms: [1, 0]}}
    matrix:
      fault:
        axis_negative: {attrs: {perms: [-1, 0]}, result: [3, 2]}
        axis_too_large: {attrs: {perms: [2, 0]}, result: [3, 2]}
        axis_repeated: {shapes: [[2, 2]], attrs: {perms: [0, 0]}, result: [2, 2]}
        result_rank: {result: [3, 2, 1]}
        result_size: {result: [3, 3]}
        result_shape: {result: [2, 3]}
