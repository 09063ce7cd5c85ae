op: abs
macros: ../shared/macros.j2
cases:
  - name: drops_the_sign
    markers: smoke
    inputs:
      input1: {dtype: i32, values: [-5, 0, 7, -2147483647]}
    expect:
      output: {dtype: i32, values: [5, 0, 7, 2147483647]}

  - use: ../shared/unary.yaml.j2
