spec: "1.1"
op: cast_from_block_scaled
cases:
  - name: each_block_has_its_own_scale
    markers: smoke
    inputs:
      input_data: {dtype: fp4e2m1, values: "{{ [0.5, -6] * 32 }}"}
      input_scale: {dtype: fp8ue8m0, values: [8, 0.25]}
    attrs: &blocks {block_size: BLOCK_SIZE_32}
    expect:
      output_data: {dtype: f32, values: "{{ [4, -48] * 16 + [0.125, -1.5] * 16 }}"}

  # -2 times the largest scale overflows, and a NaN scale spoils even a zero.
  - name: extreme_scales
    inputs:
      input_data: {dtype: mxint8, values: "{{ [[-2, 0.015625] * 16, [0, 1] * 16] }}"}
      input_scale: {dtype: fp8ue8m0, values: [[0xFE], [nan]]}
    attrs: *blocks
    expect:
      output_data: {dtype: bf16, values: "{{ [['-inf', 2.0 ** 121] * 16, ['nan'] * 32] }}"}

  - name: values
    matrix: {dtype: "{{ modes }}", data: [random, edges]}
    generate: {shapes: [[4, 64], [4, 2]], attrs: *blocks}

  - name: refused
    matrix:
      dtype: [fp6e2m3-f32]
      fault:
        part_of_a_block: {shapes: [[2, 48], [2, 1]]}
        too_few_scales: {shapes: [[2, 64], [2, 1]]}
        scales_of_another_rank: {shapes: [[1, 64], [2]]}
        scales_do_not_broadcast: {shapes: [[2, 64], [1, 2]]}
        block_size_1: {shapes: [[2, 32], [2, 32]], attrs: {block_size: BLOCK_SIZE_1}}
    generate: {attrs: *blocks}
    expect: error
