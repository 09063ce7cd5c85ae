# Arm's model, tosa-tools 2026.11, against the 1.1 draft. Each case is one fault.
spec: "1.1"
cases:
  # The scales, 2^127 and 2^-127, cancel. The model gives -inf.
  - name: scale_overflows
    op: matmul_t_block_scaled
    inputs:
      A_data: {dtype: mxint8, shape: [1, 1, 32], values: -2}
      A_scale: {dtype: fp8ue8m0, values: [[[0xFE]]]}
      B_data: {dtype: mxint8, shape: [1, 1, 32], values: 0.015625}
      B_scale: {dtype: fp8ue8m0, values: [[[0x00]]]}
    attrs: {block_size: BLOCK_SIZE_32}
    expect: {output_data: {dtype: f32, values: [[[-1]]]}}

  # Level 8K does not allow this exponent, and with no level the model allows none.
  - name: no_exponent_without_a_level
    inputs: {x: {dtype: i8, values: [1, 2]}}
    graph:
      - {op: exp2_shape, name: large, inputs: {input: [32]}}
      - {op: min_shape, name: size, inputs: {input1: large, input2: [2]}}
      - {op: reshape, name: y, inputs: {input1: x, shape: size}}

  - name: f16_result_of_bf16
    op: conv2d
    generate: {dtype: bf16-bf16-f16-f32, shapes: [[1, 1, 1, 1], [1, 1, 1, 1], [1]]}
    attrs: {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1]}

  - name: part_of_a_block
    op: cast
    inputs: {input: {dtype: f32, values: [1]}}
    outputs: {output: {dtype: bs32_fp8ue8m0_fp4e2m1, shape: [1]}}
    expect: error

  - name: row_gather_result_shape
    op: row_gather
    inputs:
      values: {dtype: f32, shape: [2, 3, 4], values: 0}
      indices: {dtype: i32, shape: [2, 5], values: 0}
      row_count: {dtype: i32, values: [2]}
    outputs: {output: {dtype: f32, shape: [2, 5, 4]}}
    expect: error

  - name: number_of_scales
    op: cast_to_block_scaled
    inputs: {input_data: {dtype: f32, shape: [32], values: 1}}
    attrs: {block_size: BLOCK_SIZE_32}
    outputs: {output_data: {dtype: fp4e2m1, shape: [32]}, output_scale: {dtype: fp8ue8m0, shape: [2]}}
    expect: error

  - name: dim_result_length
    inputs: {x: {dtype: i8, values: [1]}}
    graph:
      - {op: dim, name: size, inputs: {input1: x}, attrs: {axis: 0}, outputs: {output: {dtype: shape, shape: [2]}}}
      - {op: identity, name: y, inputs: {input1: x}}
    expect: error

  - name: lengths_differ
    inputs: {x: {dtype: i8, values: [1]}}
    graph:
      - {op: assert_equal_shape, inputs: {input1: [1], input2: [1, 1]}, attrs: {allow_broadcast: true}}
      - {op: identity, name: y, inputs: {input1: x}}
    expect: error
