op: max_pool2d
cases:
  - name: padding_never_wins
    markers: smoke
    inputs:
      input: {dtype: f32, values: [[[[-2], [-4]], [[-inf], [-1]]]]}
    attrs: {kernel: [1, 2], stride: [1, 1], pad: [0, 0, 1, 0]}
    expect:
      output: {dtype: f32, values: [[[[-2], [-2]], [[-inf], [-1]]]]}

  - use: builtin:pool

  - use: builtin:nan_ignored
    generate:
      shapes: [[33, 3, 3, 33]]
      attrs: {kernel: [2, 3], stride: [1, 2], pad: [1, 0, 0, 2]}

  - name: padded
    use: builtin:nan_ignored
    generate:
      shapes: [[2, 8, 5, 3]]
      attrs: {kernel: [4, 3], stride: [3, 2], pad: [3, 2, 2, 0]}
    where: data == 'specials'
