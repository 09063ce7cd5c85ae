op: maximum
cases:
  - name: nan_propagates
    markers: smoke
    inputs:
      input1: {dtype: f32, values: [1, -2, nan, 3, -inf]}
      input2: {dtype: f32, values: [2, -3, 0, nan, 5]}
    expect:
      output: {dtype: f32, values: [2, -2, nan, nan, 5]}

  - use: builtin:binary

  - name: nan_is_ignored
    inputs:
      input1: {dtype: f32, values: [1, -2, nan, 3, -inf]}
      input2: {dtype: f32, values: [2, -3, 0, nan, 5]}
    attrs: {nan_mode: IGNORE}
    expect:
      output: {dtype: f32, values: [2, -2, 0, 3, 5]}

  - use: builtin:nan_ignored
    generate: {shapes: "{{ [SQUARE] * 2 }}"}

  # Compilers simplify an op whose operands are one tensor.
  - name: with_itself
    matrix: {dtype: "{{ modes }}"}
    inputs: {x: "{{ tensor(dtype.input1, [33], 'edges') }}"}
    graph: ["{{ step(op, 'y', dtype.input1, 'x', 'x') }}"]

  # Where NaNs are ignored, a NaN is the identity, and an infinity no longer is.
  - name: nan_ignored_constant
    matrix: {dtype: [f32], constant: [input1, input2], value: [nans, lowest, highest]}
    generate:
      shapes: [[33], [33]]
      data: "{{ [value, 'edges'] if constant == 'input1' else ['edges', value] }}"
      attrs: {nan_mode: IGNORE}

  - name: nan_ignored
    use: builtin:refused
    generate: {attrs: {nan_mode: IGNORE}}
    matrix: {fault: "{{ BAD_BROADCASTS }}"}

  - use: builtin:narrowed
