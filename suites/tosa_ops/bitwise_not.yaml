op: bitwise_not
cases:
  - name: flips_every_bit
    markers: smoke
    inputs:
      input1: {dtype: i32, values: [0, -1, 5, 0x80000000]}
    expect:
      output: {dtype: i32, values: [-1, 0, -6, 0x7fffffff]}

  - use: builtin:unary
