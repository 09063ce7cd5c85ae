op: floor
cases:
  - name: rounds_down
    markers: smoke
    inputs:
      input1: {dtype: f32, values: [1.75, -1.25, 3, -0.0, -8388607.5]}
    expect:
      output: {dtype: f32, values: [1, -2, 3, -0.0, -8388608]}

  - use: builtin:unary
