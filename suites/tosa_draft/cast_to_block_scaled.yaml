# A backend may choose another scale than the stated one, as far as the specification's rule allows.
spec: "1.1"
op: cast_to_block_scaled
cases:
  - name: each_block_gets_its_own_scale
    markers: smoke
    inputs:
      input_data: {dtype: f32, values: "{{ [-12, 1] * 16 + [0.875, 0.25] * 16 }}"}
    attrs: &blocks {block_size: BLOCK_SIZE_32}
    expect:
      output_data: {dtype: fp4e2m1, values: "{{ [-6, 0.5] * 16 + [4, 1] * 16 }}"}
      output_scale: {dtype: fp8ue8m0, values: [2, 0.25]}

  - name: zeros_and_nan
    inputs:
      input_data: {dtype: bf16, values: "{{ [[0] * 32, [1] * 31 + ['nan'], [-3] * 32] }}"}
    attrs: *blocks
    expect:
      output_data: {dtype: mxint8, values: "{{ [[0] * 32, [0] * 32, [-1.5] * 32] }}"}
      output_scale: {dtype: fp8ue8m0, values: [[0x00], [nan], [2]]}

  - name: values
    matrix: {dtype: "{{ modes }}", data: "{{ ['random'] + share(['ties', 'magnitudes', 'specials'], modes, dtype, 1) }}"}
    generate: {shapes: [[3, 2, 64]], attrs: *blocks}

  - name: refused
    matrix:
      dtype: [f32-fp4e2m1]
      fault:
        rank_0: {shapes: [[]]}
        part_of_a_block: {shapes: [[2, 48]]}
        block_size_1: {attrs: {block_size: BLOCK_SIZE_1}}
        a_scale_for_each_element: {result: [2, 64]}
    generate: {shapes: [[2, 64]], attrs: *blocks}
    expect: error
