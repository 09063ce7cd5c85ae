op: sigmoid
cases:
  - name: known_points
    markers: smoke
    inputs:
      input: {dtype: f32, values: [0, 1, -2, -inf, inf]}
    expect:
      output: {dtype: f32, values: [0.5, 0.73105858, 0.11920292, 0, 1]}

  - use: builtin:unary
