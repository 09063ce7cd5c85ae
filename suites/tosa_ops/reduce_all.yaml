op: reduce_all
cases:
  - name: rows
    markers: smoke
    inputs:
      input: {dtype: bool, values: [[true, true], [true, false], [false, false]]}
    attrs: {axis: 1}
    expect:
      output: {dtype: bool, values: [[true], [false], [false]]}

  - use: builtin:reduction

  - use: builtin:narrowed
    let: {shape: [67, 3], attributes: {axis: 1}}
