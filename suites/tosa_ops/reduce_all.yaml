op: reduce_all
macros: ../shared/macros.j2
cases:
  - name: rows
    markers: smoke
    inputs:
      input: {dtype: bool, values: [[true, true], [true, false], [false, false]]}
    attrs: {axis: 1}
    expect:
      output: {dtype: bool, values: [[true], [false], [false]]}

  - use: ../shared/reduction.yaml.j2
