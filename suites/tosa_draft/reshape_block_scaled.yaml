spec: "1.1"
op: reshape_block_scaled
cases:
  - name: scales_follow_their_blocks
    markers: smoke
    inputs:
      input: {dtype: fp4e2m1, values: "{{ [1] * 32 + [-6] * 32 }}"}
      input_scale: {dtype: fp8ue8m0, values: [0x00, nan]}
      new_value_shape: [2, 32]
    attrs: &blocks {block_size: BLOCK_SIZE_32}
    expect:
      output: {dtype: fp4e2m1, values: "{{ [[1] * 32, [-6] * 32] }}"}
      output_scale: {dtype: fp8ue8m0, values: [[0x00], [nan]]}

  - name: values
    matrix: {dtype: "{{ modes }}"}
    generate: {shapes: [[4, 64], [4, 2], [2, 1, 128]], data: mixed, attrs: *blocks}

  - name: without_scales
    matrix: {input: [bool, i8, i16, i32, i64, fp8e4m3, fp8e5m2, f16, bf16, f32]}
    inputs:
      input: "{{ tensor(input, [6, 11], 'mixed') }}"
      new_value_shape: [3, 1, 22]
    attrs: {block_size: BLOCK_SIZE_1}

  - name: refused
    matrix:
      dtype: [fp6e3m2-fp8ue8m0]
      fault:
        splits_a_block: {shapes: [[2, 32], [2, 1], [4, 16]]}
        part_of_a_block: {shapes: [[4, 16], [4, 1], [2, 32]]}
        too_many_scales: {shapes: [[2, 32], [2, 2], [64]]}
        sizes_differ: {shapes: [[2, 32], [2, 1], [96]]}
    generate: {attrs: *blocks}
    expect: error

  - name: sizes_differ_without_scales
    inputs:
      input: "{{ tensor('f32', [2, 3]) }}"
      new_value_shape: [5]
    attrs: {block_size: BLOCK_SIZE_1}
    expect: error
