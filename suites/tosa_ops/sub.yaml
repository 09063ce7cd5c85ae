op: sub
cases:
  - name: broadcasts
    markers: smoke
    inputs:
      input1: {dtype: i32, values: [[1, -2, -2147483647], [0, 5, 2147483647]]}
      input2: {dtype: i32, values: [[10, -2, 1]]}
    expect:
      output: {dtype: i32, values: [[-9, 0, -2147483648], [-10, 7, 2147483646]]}

  - use: builtin:binary

  # Compilers simplify an op whose operands are one tensor.
  - name: with_itself
    matrix: {dtype: "{{ modes }}"}
    inputs: {x: "{{ tensor(dtype.input1, [33], 'edges') }}"}
    graph: ["{{ step(op, 'y', dtype.input1, 'x', 'x') }}"]

  - use: builtin:narrowed
