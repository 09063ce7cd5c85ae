op: erf
cases:
  - name: known_points
    markers: smoke
    inputs:
      input: {dtype: f32, values: [0, 0.5, 1, -2, inf]}
    expect:
      output: {dtype: f32, values: [0, 0.52049988, 0.84270079, -0.99532227, 1]}

  - use: builtin:unary
