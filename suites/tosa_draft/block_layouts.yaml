# The operators that move the elements of block-scaled tensors, and constants of the new types.
spec: "1.1"
modes: new
cases:
  - name: scales_are_reversed_with_their_blocks
    markers: smoke
    op: reverse
    inputs:
      input1: {dtype: bs32_fp8ue8m0_fp4e2m1, values: "{{ [6] + [1] * 31 + [2] * 32 }}", scales: [0x00, nan]}
    attrs: {axis: 0}
    expect:
      output: {dtype: bs32_fp8ue8m0_fp4e2m1, values: "{{ [2] * 32 + [1] * 31 + [6] }}", scales: [nan, 0x00]}

  # Decoding the block and casting it again would give the values 4 at the scale 1.
  - name: a_block_keeps_its_scale
    op: slice
    inputs:
      input1: {dtype: bs32_fp8ue8m0_fp6e2m3, values: "{{ [1] * 32 + [0.125] * 32 }}", scales: [2, 32]}
      start: [32]
      size: [32]
    expect:
      output: {dtype: bs32_fp8ue8m0_fp6e2m3, shape: [32], values: 0.125, scales: 32}

  - name: moved
    op: "{{ use[0] }}"
    matrix:
      use:
        identity: [identity, [[4, 64]], {}]
        concat: [concat, [[4, 32], [4, 64], [4, 32]], {axis: 1}]
        reshape: [reshape, [[4, 64], [2, 4, 32]], {}]
        reverse: [reverse, [[4, 64]], {axis: 1}]
        slice: [slice, [[4, 96], [1, 32], [3, 64]], {}]
        tile: [tile, [[4, 64], [2, 2]], {}]
        transpose: [transpose, [[2, 3, 64]], {perms: [1, 0, 2]}]
      dtype: "{{ BLOCK_SCALED }}"
    generate: {shapes: "{{ use[1] }}", attrs: "{{ use[2] }}", data: mixed}

  - name: along_another_axis
    op: "{{ use[0] }}"
    matrix:
      use:
        concat: [concat, [[1, 64], [2, 64]]]
        reverse: [reverse, [[3, 64]]]
    generate: {dtype: bs32_fp8ue8m0_fp4e2m1, shapes: "{{ use[1] }}", attrs: {axis: 0}}

  - name: gather
    op: gather
    matrix: {dtype: &blocks "{{ only(modes, BLOCK_SCALED) }}"}
    generate: {shapes: [[2, 4, 64], [2, 3]]}

  - name: scatter
    op: scatter
    matrix: {dtype: *blocks}
    generate: {shapes: [[2, 4, 64], [2, 3], [2, 3, 64]]}

  - name: row_gather
    op: row_gather
    matrix: {dtype: *blocks}
    generate: {shapes: [[2, 5, 64], [2, 3]], stated: {row_count: [2]}}

  - name: resize
    op: resize
    matrix: {dtype: *blocks}
    generate: {shapes: [[1, 2, 3, 64], [4, 2, 2, 2], [-1, 0], [1, 0]], attrs: {mode: NEAREST_NEIGHBOR}}

  - name: const
    op: const
    matrix: {dtype: "{{ BLOCK_SCALED + ['fp4e2m1', 'fp6e2m3', 'fp6e3m2', 'mxint8', 'fp8ue8m0'] }}"}
    attrs:
      values: {dtype: "{{ dtype }}", shape: [4, 64], data: mixed}

  - name: refused
    op: "{{ use[0] }}"
    matrix:
      use:
        identity_of_rank_0: [identity, [[]], {}, []]
        identity_of_part_of_a_block: [identity, [[32, 2]], {}, [32, 2]]
        concat_of_halves: [concat, [[16], [16]], {axis: 0}, [32]]
        reshape_splits_a_block: [reshape, [[2, 32], [4, 16]], {}, [4, 16]]
        reverse_of_part_of_a_block: [reverse, [[48]], {axis: 0}, [48]]
        slice_starts_inside_a_block: [slice, [[64], [16], [32]], {}, [32]]
        slice_ends_inside_a_block: [slice, [[64], [0], [48]], {}, [48]]
        tile_of_half_a_block: [tile, [[16], [2]], {}, [32]]
        transpose_moves_the_blocks: [transpose, [[32, 32]], {perms: [1, 0]}, [32, 32]]
        bilinear: [resize, [[1, 2, 2, 32], [1, 1, 1, 1], [0, 0], [0, 0]], {mode: BILINEAR}, [1, 2, 2, 32]]
    generate:
      dtype: bs32_fp8ue8m0_fp4e2m1
      shapes: "{{ use[1] }}"
      attrs: "{{ use[2] }}"
      result: "{{ use[3] }}"
    expect: error
