spec: "1.1"
op: conv2d_block_scaled
cases:
  # The first output meets the padding and then the first pixel: 32 * (1 * 2) * (-3 * 4) + 10.
  # The second is 32 * (1 * 2) * (0.5 * 1) + 32 * (1.5 * 0.5) * (-3 * 4) + 10.
  - name: each_pixel_has_its_own_scale
    markers: smoke
    inputs:
      input_data: {dtype: fp6e2m3, values: "{{ [[[[1] * 32, [1.5] * 32]]] }}"}
      input_scale: {dtype: fp8ue8m0, values: [[[[2], [0.5]]]]}
      weight_data: {dtype: fp6e2m3, values: "{{ [[[[0.5] * 32, [-3] * 32]]] }}"}
      weight_scale: {dtype: fp8ue8m0, values: [[[[1], [4]]]]}
      bias: {dtype: f32, values: [10]}
      pad: [0, 0, 1, 0]
      stride: [1, 1]
      dilation: [1, 1]
    attrs: &blocks {block_size: BLOCK_SIZE_32}
    expect:
      output: {dtype: f32, values: [[[[-758], [-246]]]]}

  - name: values
    matrix:
      dtype: "{{ modes }}"
      layout:
        padded: {shapes: [[2, 2, 3, 32], [2, 2, 3, 1], [3, 2, 1, 32], [3, 2, 1, 1], [3], [1, 0, 0, 1], [1, 1], [1, 1]]}
        strided: {shapes: [[1, 3, 5, 64], [1, 3, 5, 2], [2, 1, 2, 64], [2, 1, 2, 2], [1], [0, 0, 0, 0], [2, 1], [1, 3]]}
    generate: {attrs: *blocks}

  - name: test_set
    matrix: {dtype: [fp8e4m3-f32], data: [set1, set3]}
    generate:
      shapes: [[1, 8, 8, 32], [1, 8, 8, 1], [16, 1, 1, 32], [16, 1, 1, 1], [16], [0, 0, 0, 0], [1, 1], [1, 1]]
      attrs: *blocks

  - name: refused
    matrix:
      dtype: [fp4e2m1-f32]
      fault:
        part_of_a_block: {shapes: [[1, 2, 2, 16], [1, 2, 2, 1], [2, 1, 1, 16], [2, 1, 1, 1], [2], [0, 0, 0, 0], [1, 1], [1, 1]]}
        too_many_scales: {stated: {weight_scale: {shape: [2, 1, 1, 2], values: 1}}}
        bias_length: {stated: {bias: [1, 2, 3]}}
        negative_pad: {stated: {pad: [-1, 1, 0, 0]}}
        stride_0: {stated: {stride: [0, 1]}}
        dilation_0: {stated: {dilation: [1, 0]}}
        stride_leaves_a_remainder: {stated: {stride: [2, 1]}}
        result_shape: {result: [1, 2, 1, 2]}
        block_size_1: {attrs: {block_size: BLOCK_SIZE_1}}
    generate:
      shapes: [[1, 2, 2, 32], [1, 2, 2, 1], [2, 1, 1, 32], [2, 1, 1, 1], [2], [0, 0, 0, 0], [1, 1], [1, 1]]
      result: [1, 2, 2, 2]
      attrs: *blocks
    expect: error
