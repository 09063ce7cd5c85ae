op: sin
cases:
  - name: known_angles
    markers: smoke
    inputs:
      input1: {dtype: f32, values: [-0.0, 0.52359878, -1.57079633, inf]}
    expect:
      output: {dtype: f32, values: [-0.0, 0.5, -1, nan]}

  - use: builtin:unary
