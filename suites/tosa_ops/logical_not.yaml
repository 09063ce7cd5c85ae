op: logical_not
cases:
  - name: truth_table
    markers: smoke
    inputs:
      input1: {dtype: bool, values: [false, true]}
    expect:
      output: {dtype: bool, values: [true, false]}

  - use: builtin:unary

  - use: builtin:narrowed
