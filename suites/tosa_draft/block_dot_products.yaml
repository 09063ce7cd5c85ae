# MATMUL_T and the convolutions, where a factor is block-scaled. Their zero points are then f32.
spec: "1.1"
modes: new
cases:
  # 32 * (1.5 * 2) * 0.25 + 32 * (-0.5 * 16) * 3
  - name: each_block_has_its_own_scale
    markers: smoke
    op: matmul_t
    inputs:
      A: {dtype: bs32_fp8ue8m0_fp4e2m1, values: "{{ [[[1.5] * 32 + [-0.5] * 32]] }}", scales: [2, 16]}
      B: {dtype: bf16, values: "{{ [[[0.25] * 32 + [3] * 32]] }}"}
      A_zp: {dtype: f32, values: [0]}
      B_zp: {dtype: bf16, values: [0]}
    expect:
      output: {dtype: f32, values: [[[-744]]]}

  # 32 * (-2 * 2^100) * (448 * 2^-100) + 1000. The NaN scale spoils only its own output channel.
  - name: scales_far_apart
    op: conv2d
    inputs:
      input: {dtype: bs32_fp8ue8m0_mxint8, shape: [1, 1, 1, 32], values: -2, scales: "{{ 2.0 ** 100 }}"}
      weight: {dtype: bs32_fp8ue8m0_fp8e4m3, shape: [2, 1, 1, 32], values: 448, scales: "{{ [2.0 ** -100, 'nan'] }}"}
      bias: {dtype: f32, values: [1000]}
      input_zp: {dtype: f32, values: [0]}
      weight_zp: {dtype: f32, values: [0]}
    attrs: {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1], acc_type: FP32}
    expect:
      output: {dtype: f32, values: [[[[-27672, nan]]]]}

  # Windows that span several pixels and several blocks, with padding.
  - name: windows
    op: "{{ use[0] }}"
    matrix:
      use:
        conv2d: [conv2d, [[2, 3, 4, 64], [3, 2, 2, 64], [3]], {pad: [1, 0, 0, 1], stride: [1, 2], dilation: [1, 2]}]
        conv3d: [conv3d, [[1, 3, 2, 3, 64], [2, 2, 1, 2, 64], [1]], {pad: [1, 0, 0, 0, 0, 1], stride: [2, 1, 1], dilation: [1, 1, 1]}]
        transpose_conv2d: [transpose_conv2d, [[1, 2, 3, 64], [3, 2, 2, 64], [3]], {out_pad: [0, 1, 0, 0], stride: [2, 1]}]
      dtype: [bs32_fp8ue8m0_fp6e3m2-bs32_fp8ue8m0_fp4e2m1-f32-f32, f16-bs32_fp8ue8m0_mxint8-f32-f32]
    generate: {shapes: "{{ use[1] }}", attrs: "{{ use[2] }}"}

  - name: test_set
    op: matmul_t
    matrix:
      dtype: [bs32_fp8ue8m0_fp8e4m3-bs32_fp8ue8m0_fp4e2m1-f32]
      data: [set0, set1, set2, set3, set4, set5]
    generate: {shapes: [[1, 32, 64], [1, 32, 64]]}

  - name: refused
    op: conv2d
    matrix:
      fault:
        part_of_a_block: {shapes: [[1, 2, 2, 16], [2, 1, 1, 16], [2]]}
        zero_point: {stated: {weight_zp: [1]}}
    generate:
      dtype: f16-bs32_fp8ue8m0_fp4e2m1-f32-f32
      shapes: [[1, 2, 2, 32], [2, 1, 1, 32], [2]]
      result: [1, 2, 2, 2]
      attrs: {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1]}
    expect: error

  - name: matmul_t_of_part_of_a_block
    op: matmul_t
    generate: {dtype: bs32_fp8ue8m0_mxint8-f32-f32, shapes: [[1, 2, 48], [1, 2, 48]], result: [1, 2, 2]}
    expect: error

  # The pseudocode scales a value in the accumulator's type. There A's first row may overflow, which
  # spoils its sums, and its second be flushed. The last row must be right.
  - name: factors_beyond_f32
    inputs:
      A: {dtype: bs32_fp8ue8m0_fp4e2m1, values: "{{ [[[3] * 32, [1.5] * 32, [1] * 32]] }}", scales: [0xFE, 0x00, 1]}
      B: {dtype: bs32_fp8ue8m0_mxint8, values: "{{ [[[0] * 32, [1] * 32]] }}", scales: [1, 1048576]}
    graph:
      - op: matmul_t
        name: y
        inputs: {A: A, B: B, A_zp: "{{ scalar('f32') }}", B_zp: "{{ scalar('f32') }}"}
        outputs: {output: {dtype: f32}}
      - {op: negate, name: z, inputs: {input1: y, input1_zp: "{{ scalar('f32') }}", output_zp: "{{ scalar('f32') }}"}}
