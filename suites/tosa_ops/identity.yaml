op: identity
cases:
  - name: keeps_every_value
    markers: smoke
    inputs:
      input1: {dtype: i32, values: [[1, -2], [2147483647, -2147483648]]}
    expect:
      output: {dtype: i32, values: [[1, -2], [2147483647, -2147483648]]}

  - use: builtin:unary
