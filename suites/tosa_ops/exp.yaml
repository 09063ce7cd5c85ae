op: exp
cases:
  - name: known_points
    markers: smoke
    inputs:
      input1: {dtype: f32, values: [0, 1, -1, -inf, inf]}
    expect:
      output: {dtype: f32, values: [1, 2.71828183, 0.36787944, 0, inf]}

  - use: builtin:unary
