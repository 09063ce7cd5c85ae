op: equal
cases:
  - name: zeros_and_nans
    markers: smoke
    inputs:
      input1: {dtype: f32, values: [1, 2, 1, 0, nan, inf]}
      input2: {dtype: f32, values: [1, 1, 2, -0.0, nan, inf]}
    expect:
      output: {dtype: bool, values: [true, false, false, true, false, true]}

  - use: builtin:binary

  # Compilers simplify an op whose operands are one tensor.
  - name: with_itself
    matrix: {dtype: "{{ modes }}"}
    inputs: {x: "{{ tensor(dtype.input1, [33], 'edges') }}"}
    graph: ["{{ step(op, 'y', dtype.input1, 'x', 'x') }}"]

  - use: builtin:narrowed
    let: {span: [-12, 12]}
