op: bitwise_xor
cases:
  - name: truth_table
    markers: smoke
    inputs:
      input1: {dtype: i32, values: [12, -1, 0x80000001]}
      input2: {dtype: i32, values: [10, 5, 0x80000000]}
    expect:
      output: {dtype: i32, values: [6, -6, 1]}

  - use: builtin:binary

  # Compilers simplify an op whose operands are one tensor.
  - name: with_itself
    matrix: {dtype: "{{ modes }}"}
    inputs: {x: "{{ tensor(dtype.input1, [33], 'edges') }}"}
    graph: ["{{ step(op, 'y', dtype.input1, 'x', 'x') }}"]
