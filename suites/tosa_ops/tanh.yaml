op: tanh
cases:
  - name: known_points
    markers: smoke
    inputs:
      input: {dtype: f32, values: [-0.0, 0.5, -1, inf]}
    expect:
      output: {dtype: f32, values: [-0.0, 0.46211716, -0.76159416, 1]}

  - use: builtin:unary
