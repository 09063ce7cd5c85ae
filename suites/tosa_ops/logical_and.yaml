op: logical_and
cases:
  - name: truth_table
    markers: smoke
    inputs:
      input1: {dtype: bool, values: [false, false, true, true]}
      input2: {dtype: bool, values: [false, true, false, true]}
    expect:
      output: {dtype: bool, values: [false, false, false, true]}

  - use: builtin:binary

  # Compilers simplify an op whose operands are one tensor.
  - name: with_itself
    matrix: {dtype: "{{ modes }}"}
    inputs: {x: "{{ tensor(dtype.input1, [33], 'edges') }}"}
    graph: ["{{ step(op, 'y', dtype.input1, 'x', 'x') }}"]

  - use: builtin:narrowed
