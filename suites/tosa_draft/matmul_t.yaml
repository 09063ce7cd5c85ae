spec: "1.1"
op: matmul_t
cases:
  # With the zero points subtracted, the rows of A are [0, 1] and [2, -129], and those of B are
  # [0, 1] and [2, 3].
  - name: rows_times_rows
    markers: smoke
    inputs:
      A: {dtype: i8, values: [[[1, 2], [3, -128]]]}
      B: {dtype: i8, values: [[[5, 6], [7, 8]]]}
      A_zp: {dtype: i8, values: [1]}
      B_zp: {dtype: i8, values: [5]}
    expect:
      output: {dtype: i32, values: [[[1, 3], [-129, -383]]]}

  - name: one_weight_serves_each_batch
    inputs:
      A: {dtype: f32, values: [[[1, 2]], [[3, 4]]]}
      B: {dtype: f16, values: [[[10, 1], [0, -1], [0.5, 0]]]}
      A_zp: {dtype: f32, values: [0]}
      B_zp: {dtype: f16, values: [0]}
    expect:
      output: {dtype: f32, values: [[[12, -2, 0.5]], [[34, -4, 1.5]]]}

  - name: i48_holds_the_sum
    inputs:
      A: {dtype: i16, shape: [1, 1, 5], values: -32768}
      B: {dtype: i16, shape: [1, 1, 5], values: -32768}
      A_zp: {dtype: i16, values: [0]}
      B_zp: {dtype: i16, values: [0]}
    expect:
      output: {dtype: i48, values: [[[5368709120]]]}

  # The modes with a block-scaled factor need whole blocks, and have a manifest of their own.
  - name: each_mode
    matrix: {dtype: "{{ modes }}", data: [edges]}
    where: "'bs32' not in dtype | string"
    generate: {shapes: [[2, 7, 5], [2, 9, 5]]}

  - use: builtin:dot_product
    matrix: {dtype: [i8-i8-i32, f32-f32-f32]}
    generate: {shapes: [[2, 23, 19], [2, 25, 19]]}

  - name: special_values
    matrix: {dtype: [fp8e4m3-fp8e5m2-bf16, fp8e5m2-f16-f32, bf16-fp8e4m3-f32], data: [specials]}
    generate: {shapes: [[2, 23, 3], [2, 25, 3]]}

  - name: shared_float_weight
    matrix: {dtype: [f32-f32-f32]}
    generate: {shapes: [[3, 2, 5, 7], [2, 4, 7]]}

  - name: narrow_test_set
    matrix: {dtype: [f16-f16-f16, bf16-bf16-bf16, fp8e4m3-fp8e5m2-f32], data: [set1, set5]}
    generate: {shapes: [[2, 23, 19], [2, 25, 19]]}

  # The last four have the batch axes that Arm's tools allow, and the specification's text does not.
  - name: layouts
    matrix:
      dtype: [i8-i8-i32]
      layout:
        one_element: {shapes: [[1, 1, 1], [1, 1, 1]]}
        shared_weight: {shapes: [[3, 5, 7], [1, 4, 7]]}
        square: {shapes: [[2, 16, 16], [2, 16, 16]]}
        tails: {shapes: [[1, 7, 71], [1, 7, 71]]}
        no_batch: {shapes: [[5, 7], [4, 7]]}
        shared_input: {shapes: [[1, 5, 7], [3, 4, 7]]}
        two_batch_axes: {shapes: [[2, 1, 5, 7], [3, 4, 7]]}
        three_batch_axes: {shapes: [[2, 3, 2, 3, 5], [2, 1, 2, 4, 5]]}
    generate: {}

  - use: builtin:refused
    matrix:
      dtype: [i8-i8-i32, f32-f32-f32]
      fault:
        batches_differ: {shapes: [[2, 3, 4], [3, 5, 4]], result: [2, 3, 5]}
        not_transposed: {shapes: [[1, 3, 4], [1, 4, 5]], result: [1, 3, 5]}
        result_shape: {shapes: [[1, 3, 4], [1, 5, 4]], result: [1, 5, 3]}
        vector: {shapes: [[1, 3, 4], [4]], result: [1, 3, 1]}
