op: cos
cases:
  - name: known_angles
    markers: smoke
    inputs:
      input1: {dtype: f32, values: [0, 1.04719755, 3.14159265, inf]}
    expect:
      output: {dtype: f32, values: [1, 0.5, -1, nan]}

  - use: builtin:unary
