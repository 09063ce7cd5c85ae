op: reciprocal
cases:
  - name: known_points
    markers: smoke
    inputs:
      input1: {dtype: f32, values: [2, -0.125, 3, 0, -0.0, -inf]}
    expect:
      output: {dtype: f32, values: [0.5, -8, 0.33333333, inf, -inf, -0.0]}

  - use: builtin:unary
