spec: "1.1"
op: max_pool2d_adaptive
cases:
  - name: padding_never_wins
    markers: smoke
    inputs:
      input: {dtype: f32, values: [[[[-2], [-4], [-3]], [[-inf], [-1], [-5]]]]}
      kernel: [1, 2]
      stride: [1, 2]
      pad: [0, 0, 1, 0]
    expect:
      output: {dtype: f32, values: [[[[-2], [-3]], [[-inf], [-1]]]]}

  - name: nan_mode
    matrix: {nan_mode: [PROPAGATE, IGNORE]}
    inputs:
      input: {dtype: f32, values: [[[[3], [nan], [nan]]]]}
      kernel: [1, 2]
      stride: [1, 1]
      pad: [0, 0, 0, 0]
    attrs: {nan_mode: "{{ nan_mode }}"}
    expect:
      output: {dtype: f32, values: [[[["{{ 3 if nan_mode == 'IGNORE' else 'nan' }}"], [nan]]]]}

  - name: each_mode
    matrix: {dtype: "{{ modes }}", data: [random, specials]}
    generate:
      shapes: [[2, 7, 6, 9]]
      attrs: {kernel: [3, 2], stride: [3, 2], pad: [1, 1, 1, 1]}

  - use: builtin:nan_ignored
    matrix: {dtype: [f32]}
    generate:
      shapes: [[2, 7, 6, 9]]
      attrs: {kernel: [3, 2], stride: [3, 2], pad: [1, 1, 1, 1]}

  - use: builtin:pool
    matrix: {dtype: [f32]}

  - name: length
    use: builtin:refused
    generate:
      shapes: [[1, 4, 4, 1]]
      attrs: {kernel: [2, 2], stride: [1, 1], pad: [0, 0, 0, 0]}
    matrix:
      fault:
        kernel: {attrs: {kernel: [2]}, result: [1, 3, 3, 1]}
        stride: {attrs: {stride: [1, 1, 1]}, result: [1, 3, 3, 1]}
        pad: {attrs: {pad: [0, 0]}, result: [1, 3, 3, 1]}
