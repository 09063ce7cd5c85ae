op: pow
macros: ../shared/macros.j2
cases:
  - name: known_points
    markers: smoke
    inputs:
      input1: {dtype: f32, values: [2, 9, 4, 5, 0]}
      input2: {dtype: f32, values: [10, 0.5, -1.5, 0, 3]}
    expect:
      output: {dtype: f32, values: [1024, 3, 0.125, 1, 0]}

  - use: ../shared/binary.yaml.j2

  # Compilers turn these into roots, products and quotients.
  - name: simple_exponents
    use: ../shared/case.yaml.j2
    matrix: {dtype: "{{ modes }}", exponent: [0.5, -0.5, 2, 3, -2]}
    let: {shapes: [[33]], data: edges, constant: input2, stated: {input2: ["{{ exponent }}"]}}
