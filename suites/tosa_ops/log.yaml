op: log
cases:
  - name: known_points
    markers: smoke
    inputs:
      input1: {dtype: f32, values: [1, 2, 0.1, 0, inf, -1]}
    expect:
      output: {dtype: f32, values: [0, 0.69314718, -2.30258509, -inf, inf, nan]}

  - use: builtin:unary
