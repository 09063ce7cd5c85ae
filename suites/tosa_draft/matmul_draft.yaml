spec: "1.1"
modes: new
op: matmul
cases:
  # TOSA 1.0 refuses this: the one matrix of B serves both batches.
  - name: batches_broadcast
    markers: smoke
    inputs:
      A: {dtype: i8, values: [[[1, 2]], [[3, 4]]]}
      B: {dtype: i8, values: [[[5], [6]]]}
      A_zp: {dtype: i8, values: [0]}
      B_zp: {dtype: i8, values: [1]}
    expect:
      output: {dtype: i32, values: [[[14]], [[32]]]}

  # The batch axes [2, 1] and [3] are aligned at the last, and give [2, 3].
  - name: batch_axes_align_at_the_last
    inputs:
      A: {dtype: f32, shape: [2, 1, 1, 1], values: [1, 10]}
      B: {dtype: f32, shape: [3, 1, 1], values: [2, 3, 4]}
      A_zp: {dtype: f32, values: [0]}
      B_zp: {dtype: f32, values: [0]}
    expect:
      output: {dtype: f32, shape: [2, 3, 1, 1], values: [2, 3, 4, 20, 30, 40]}

  # The same bits, 0x44, are 3 in fp8e4m3 and 4 in fp8e5m2. The sum is too large for f16.
  - name: each_factor_has_its_own_format
    inputs:
      A: {dtype: fp8e4m3, values: [[[448, 0x44], [0x44, 0]]]}
      B: {dtype: fp8e5m2, values: [[[512, 0x44], [0x44, 0]]]}
      A_zp: {dtype: fp8e4m3, values: [0]}
      B_zp: {dtype: fp8e5m2, values: [0]}
    expect:
      output: {dtype: f32, values: [[[229388, 1792], [1536, 12]]]}

  - name: values
    matrix: {dtype: "{{ modes }}", data: [edges, set3, set5]}
    generate: {shapes: [[1, 32, 5], [1, 5, 33]]}

  - name: batches
    matrix:
      dtype: [i8, f32]
      layout:
        none: {shapes: [[3, 4], [4, 5]]}
        none_in_a: {shapes: [[3, 4], [2, 4, 5]]}
        none_in_b: {shapes: [[2, 3, 3, 4], [4, 5]]}
        one_in_a: {shapes: [[1, 3, 4], [3, 4, 5]]}
        two_axes: {shapes: [[2, 3, 3, 4], [2, 3, 4, 5]]}
        crossed: {shapes: [[2, 1, 3, 1, 3, 4], [3, 1, 2, 4, 5]]}
    generate: {}

  - name: refused
    matrix:
      fault:
        vector: {shapes: [[4], [4, 5]], result: [5]}
        batches_differ: {shapes: [[2, 3, 4], [3, 4, 5]], result: [3, 3, 5]}
        aligned_at_the_first: {shapes: [[2, 3, 3, 4], [2, 4, 5]], result: [2, 3, 3, 5]}
        depths_differ: {shapes: [[3, 4], [1, 5]], result: [3, 5]}
        result_is_not_broadcast: {shapes: [[1, 3, 4], [2, 4, 5]], result: [1, 3, 5]}
    generate: {dtype: f32}
    expect: error

  - name: zero_point
    matrix: {operand: [A_zp, B_zp]}
    generate: {dtype: fp8e4m3-fp8e5m2-f16, shapes: [[1, 3, 4], [1, 4, 5]], stated: "{{ {operand: [1]} }}"}
    expect: error
