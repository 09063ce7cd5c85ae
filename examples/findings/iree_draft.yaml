# IREE 3.14.0 on the CPU, against the 1.1 draft. Each case is one fault.
spec: "1.1"
cases:
  - name: argmin_starts_finite
    op: argmin
    inputs: {input: {dtype: f32, values: [.inf, 3.4028235e+38]}}
    attrs: {axis: 0}
    expect: {output: {dtype: i32, values: 1}}

  - name: unsigned_cast
    op: cast
    inputs: {input: {dtype: i8, values: [255]}}
    attrs: {input_unsigned: true}
    expect: {output: {dtype: i32, values: [255]}}

  - name: bias_is_widened
    op: conv2d
    generate: {dtype: f16-f16-f16-bf16, shapes: [[1, 1, 1, 1], [1, 1, 1, 1], [1]]}
    attrs: &plain {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1]}

  - name: f16_product_in_bf16
    op: matmul_t
    generate: {dtype: f16-bf16-bf16, shapes: [[1, 2, 2], [1, 2, 2]]}

  - name: block_scaled_type
    op: reshape
    inputs: {input1: {dtype: bs32_fp8ue8m0_fp8e4m3, shape: [32], data: random}, shape: [1, 32]}

  - name: cast_to_blocks
    op: cast
    inputs: {input: {dtype: f32, shape: [32], values: 1}}
    outputs: {output: {dtype: bs32_fp8ue8m0_fp8e4m3}}

  - name: block_scaled_operator
    op: cast_from_block_scaled
    generate: {dtype: fp8e4m3-f32, shapes: [[32], [1]]}
    attrs: {block_size: BLOCK_SIZE_32}

  - name: microscaling_constant
    op: const
    attrs: {values: {dtype: mxint8, values: [1, 0.5]}}

  - name: assert_equal_shape
    inputs: {x: {dtype: i8, values: [1]}}
    graph:
      - {op: assert_equal_shape, inputs: {input1: [1], input2: [1]}, attrs: {allow_broadcast: false}}
      - {op: bitwise_not, name: y, inputs: {input1: x}}

  - name: no_such_mode
    op: conv2d
    inputs:
      input: {dtype: f32, values: [[[[1]]]]}
      weight: {dtype: f16, values: [[[[1]]]]}
      bias: {dtype: f16, values: [0]}
      input_zp: {dtype: f32, values: [0]}
      weight_zp: {dtype: f16, values: [0]}
    attrs: {<<: *plain, acc_type: FP32}
    outputs: {output: {dtype: f16, shape: [1, 1, 1, 1]}}
    expect: error
