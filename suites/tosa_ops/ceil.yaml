op: ceil
cases:
  - name: rounds_up
    markers: smoke
    inputs:
      input1: {dtype: f32, values: [1.25, -1.75, 3, -0.0, 8388607.5]}
    expect:
      output: {dtype: f32, values: [2, -1, 3, -0.0, 8388608]}

  - use: builtin:unary
