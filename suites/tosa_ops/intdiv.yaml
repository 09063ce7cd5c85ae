op: intdiv
cases:
  - name: rounds_towards_zero
    markers: smoke
    inputs:
      input1: {dtype: i32, values: [7, -7, 7, -7, -2147483648]}
      input2: {dtype: i32, values: [2, 2, -2, -2, 2]}
    expect:
      output: {dtype: i32, values: [3, -3, -3, 3, -1073741824]}

  - use: builtin:binary

  # Compilers simplify an op whose operands are one tensor.
  - name: with_itself
    matrix: {dtype: "{{ modes }}"}
    inputs: {x: "{{ tensor(dtype.input1, [33], 'edges') }}"}
    graph: ["{{ step(op, 'y', dtype.input1, 'x', 'x') }}"]

  - use: builtin:narrowed
    let:
      widened: [input1]
      given: {input2: {dtype: i32, shape: [1, 67], data: random, range: [2000, 9000], const: true}}
