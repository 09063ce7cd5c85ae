op: clz
cases:
  - name: counts_from_the_top
    markers: smoke
    inputs:
      input1: {dtype: i32, values: [0, 1, 255, 0x00010000, 0x7fffffff, -1]}
    expect:
      output: {dtype: i32, values: [32, 31, 24, 15, 1, 0]}

  - use: builtin:unary

  - use: builtin:narrowed
    let: {result_zp: -64}
