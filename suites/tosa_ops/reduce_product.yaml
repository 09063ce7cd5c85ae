op: reduce_product
cases:
  - name: columns
    markers: smoke
    inputs:
      input: {dtype: f32, values: [[2, -1, 0], [3, 0.5, inf], [4, 8, 1]]}
    attrs: {axis: 0}
    expect:
      output: {dtype: f32, values: [[24, -4, nan]]}

  - use: builtin:reduction
