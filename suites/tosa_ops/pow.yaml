op: pow
cases:
  - name: known_points
    markers: smoke
    inputs:
      input1: {dtype: f32, values: [2, 9, 4, 5, 0]}
      input2: {dtype: f32, values: [10, 0.5, -1.5, 0, 3]}
    expect:
      output: {dtype: f32, values: [1024, 3, 0.125, 1, 0]}

  - use: builtin:binary
    let:  # these would repeat `zeros`, `lowest` and `highest`
      undefined_splats:
        input1: [minus_ones, minus_zeros, nans, lowest_finite, highest_finite]
        input2: [nans, lowest_finite, highest_finite]

  # Compilers turn these into roots, products and quotients.
  - name: simple_exponents
    matrix: {dtype: "{{ modes }}", exponent: [0.5, -0.5, 2, 3, -2]}
    generate: {shapes: [[33]], data: edges, constant: input2, stated: {input2: ["{{ exponent }}"]}}
