spec: "1.1"
op: row_gather_block_scaled
cases:
  - name: scales_follow_their_rows
    markers: smoke
    inputs:
      values: {dtype: mxint8, values: "{{ [[[0.25] * 32, [-2] * 32, [1] * 32]] }}"}
      values_scale: {dtype: fp8ue8m0, values: [[[2], [4], [8]]]}
      indices: {dtype: i32, values: [[1, 0]]}
      row_count: {dtype: i32, values: [2]}
    attrs: &blocks {block_size: BLOCK_SIZE_32}
    expect:
      output: {dtype: mxint8, values: "{{ [[[-2] * 32, [1] * 32, [0.25] * 32, [-2] * 32]] }}"}
      output_scale: {dtype: fp8ue8m0, values: [[[4], [8], [2], [4]]]}

  - name: values
    matrix: {dtype: "{{ modes }}"}
    generate: {shapes: [[2, 5, 64], [2, 5, 2], [2, 3]], stated: {row_count: [2]}, attrs: *blocks}

  - name: without_scales
    matrix:
      values: [bool, i8, i16, i32, i64, fp8e4m3, fp8e5m2, f16, bf16, f32]
      indices: [i32, i64]
    where: (values, indices) != ('i64', 'i32')
    inputs:
      values: "{{ tensor(values, [2, 7, 5], 'mixed') }}"
      indices: "{{ tensor(indices, [2, 3]) }}"
      row_count: "{{ scalar('i32', 3) }}"
    attrs: {block_size: BLOCK_SIZE_1}

  - name: refused
    matrix:
      dtype: [fp4e2m1-fp8ue8m0-i32]
      fault:
        part_of_a_block: {shapes: [[1, 3, 16], [1, 3, 1], [1, 2]]}
        too_few_scales: {shapes: [[1, 3, 32], [1, 2, 1], [1, 2]]}
        batches_differ: {shapes: [[1, 3, 32], [1, 3, 1], [2, 2]]}
        no_rows: {stated: {row_count: [0]}}
    generate: {shapes: [[1, 3, 32], [1, 3, 1], [1, 2]], stated: {row_count: [1]}, attrs: *blocks}
    expect: error
