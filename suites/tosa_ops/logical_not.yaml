op: logical_not
macros: ../shared/macros.j2
cases:
  - name: truth_table
    markers: smoke
    inputs:
      input1: {dtype: bool, values: [false, true]}
    expect:
      output: {dtype: bool, values: [true, false]}

  - use: ../shared/unary.yaml.j2
