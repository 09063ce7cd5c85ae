op: abs
cases:
  - name: drops_the_sign
    markers: smoke
    inputs:
      input1: {dtype: i32, values: [-5, 0, 7, -2147483647]}
    expect:
      output: {dtype: i32, values: [5, 0, 7, 2147483647]}

  - use: builtin:unary

  - use: builtin:narrowed
    let: {result_zp: -64}
