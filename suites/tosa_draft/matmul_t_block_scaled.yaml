spec: "1.1"
op: matmul_t_block_scaled
cases:
  # 32 * 1.5 * 2 * (2 * 4) + 32 * -0.5 * 6 * (8 * 0.25)
  - name: each_block_has_its_own_scales
    markers: smoke
    inputs:
      A_data: {dtype: fp4e2m1, values: "{{ [[[1.5] * 32 + [-0.5] * 32]] }}"}
      A_scale: {dtype: fp8ue8m0, values: [[[2, 8]]]}
      B_data: {dtype: fp4e2m1, values: "{{ [[[2] * 32 + [6] * 32]] }}"}
      B_scale: {dtype: fp8ue8m0, values: [[[4, 0.25]]]}
    attrs: &blocks {block_size: BLOCK_SIZE_32}
    expect:
      output_data: {dtype: f32, values: [[[576]]]}

  # Either factor alone is out of f32's normal range. A NaN scale spoils only its own sums.
  - name: extreme_scales_cancel
    inputs:
      A_data: {dtype: mxint8, shape: [1, 1, 32], values: -2}
      A_scale: {dtype: fp8ue8m0, values: [[[0xFE]]]}
      B_data: {dtype: mxint8, shape: [1, 2, 32], values: 0.015625}
      B_scale: {dtype: fp8ue8m0, values: [[[0x00], [nan]]]}
    attrs: *blocks
    expect:
      output_data: {dtype: f32, values: [[[-1, nan]]]}

  - name: values
    matrix:
      dtype: "{{ modes }}"
      layout:
        batches: {shapes: [[2, 3, 64], [2, 3, 2], [2, 5, 64], [2, 5, 2]]}
        broadcast: {shapes: [[3, 2, 32], [3, 2, 1], [1, 3, 32], [1, 3, 1]]}
    generate: {attrs: *blocks}

  - name: test_set
    matrix:
      dtype: "{{ modes }}"
      data: "{{ share(['set0', 'set1', 'set2', 'set3', 'set4', 'set5'], modes, dtype, 1) }}"
    generate: {shapes: [[1, 32, 32], [1, 32, 1], [1, 32, 32], [1, 32, 1]], attrs: *blocks}

  - name: refused
    matrix:
      dtype: [fp8e4m3-f32]
      fault:
        part_of_a_block: {shapes: [[1, 2, 16], [1, 2, 1], [1, 2, 16], [1, 2, 1]]}
        depths_differ: {shapes: [[1, 2, 32], [1, 2, 1], [1, 2, 64], [1, 2, 2]]}
        too_few_scales: {shapes: [[1, 2, 64], [1, 2, 2], [1, 2, 64], [1, 2, 1]]}
        only_b_broadcasts: {shapes: [[1, 2, 32], [1, 2, 1], [2, 2, 32], [2, 2, 1]]}
        block_size_1: {attrs: {block_size: BLOCK_SIZE_1}}
    generate: {shapes: [[1, 2, 32], [1, 2, 1], [1, 2, 32], [1, 2, 1]], result: [1, 2, 2], attrs: *blocks}
    expect: error
