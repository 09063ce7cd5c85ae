op: reduce_sum
cases:
  - name: columns
    markers: smoke
    inputs:
      input: {dtype: i32, values: [[1, -2, 2147483640], [10, -20, 7]]}
    attrs: {axis: 0}
    expect:
      output: {dtype: i32, values: [[11, -22, 2147483647]]}

  # In bf16, the sum would stop at 256.
  - name: bf16_adds_up_in_f32
    inputs:
      input: {dtype: bf16, shape: [1, 512], values: 1}
    attrs: {axis: 1}
    expect:
      output: {dtype: bf16, values: [[512]]}

  - use: builtin:reduction

  - use: builtin:test_sets
    generate: {shapes: [[32, 20, 32]], attrs: {axis: 1}}

  # Some drivers end a loop after 65,535 iterations.
  - name: beyond_16_bits
    matrix: {dtype: "{{ only(modes, ['i32']) }}"}
    generate: {shapes: [[2, 66000, 2]], attrs: {axis: 1}}

  - use: builtin:narrowed
    let: {shape: [67, 19], attributes: {axis: 1}}
