spec: "1.1"
op: row_gather
cases:
  - name: runs_by_batch
    markers: smoke
    inputs:
      values: {dtype: i32, values: [[[1, 2], [3, 4], [5, 6]], [[7, 8], [9, 10], [11, 12]]]}
      indices: {dtype: i32, values: [[1, 0], [0, 0]]}
      row_count: {dtype: i32, values: [2]}
    expect:
      output:
        dtype: i32
        values: [[[3, 4], [5, 6], [1, 2], [3, 4]], [[7, 8], [9, 10], [7, 8], [9, 10]]]

  # The modes of block-scaled values need whole blocks, and have a manifest of their own.
  - name: each_mode
    matrix: {dtype: "{{ modes }}"}
    where: "'bs32' not in dtype | string"
    generate: {shapes: [[2, 7, 5], [2, 11]], data: [edges, random], stated: {row_count: [3]}}

  - name: constants
    matrix: {dtype: [i8-i32, f32-i64], constant: [values, indices, all]}
    generate: {shapes: [[2, 7, 5], [2, 11]], stated: {row_count: [2]}}

  - name: layouts
    matrix:
      dtype: [i8-i32]
      layout:
        one_element: {shapes: [[1, 1, 1], [1, 1]], stated: {row_count: [1]}}
        single_rows: {shapes: [[3, 300, 1], [3, 67]], stated: {row_count: [1]}}
        all_rows: {shapes: [[2, 5, 3], [2, 2]], stated: {row_count: [5]}}
        embedding: {shapes: [[1, 100, 64], [1, 9]], stated: {row_count: [4]}}
        beyond_16_bits: {shapes: [[1, 70000, 1], [1, 65]], stated: {row_count: [2]}}
    generate: {}

  - use: builtin:refused
    matrix:
      dtype: [i8-i32, f32-i64]
      fault:
        no_rows: {shapes: [[2, 3, 4], [2, 5]], stated: {row_count: [0]}, result: [2, 5, 4]}
        negative_rows: {shapes: [[2, 3, 4], [2, 5]], stated: {row_count: [-1]}, result: [2, 5, 4]}
        batches_differ: {shapes: [[2, 3, 4], [1, 5]], stated: {row_count: [2]}, result: [2, 10, 4]}
        result_shape: {shapes: [[2, 3, 4], [2, 5]], stated: {row_count: [2]}, result: [2, 5, 4]}
