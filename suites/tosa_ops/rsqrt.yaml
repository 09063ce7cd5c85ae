op: rsqrt
cases:
  - name: known_points
    markers: smoke
    inputs:
      input1: {dtype: f32, values: [4, 0.0625, 2, 0, inf, -1]}
    expect:
      output: {dtype: f32, values: [0.5, 4, 0.70710678, inf, 0, nan]}

  - use: builtin:unary
