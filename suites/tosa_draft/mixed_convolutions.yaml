# The convolutions whose input and weight have two types of float, or that add up fp8 in f32.
spec: "1.1"
modes: new
cases:
  # 1.5 * 2^20 is too large for the weight's type, and 1 + 2^-10 too fine for the input's.
  - name: neither_factor_is_narrowed
    markers: smoke
    op: conv2d
    inputs:
      input: {dtype: bf16, shape: [1, 1, 1, 1], values: 1572864}
      weight: {dtype: f16, shape: [1, 1, 1, 1], values: 1.0009765625}
      bias: {dtype: f32, values: [1]}
      input_zp: {dtype: bf16, values: [0]}
      weight_zp: {dtype: f16, values: [0]}
    attrs: {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1], acc_type: FP32}
    expect:
      output: {dtype: f32, shape: [1, 1, 1, 1], values: 1574401}

  - name: f32_holds_a_sum_of_fp8
    op: depthwise_conv2d
    inputs:
      input: {dtype: fp8e4m3, shape: [1, 2, 1, 1], values: [448, 256]}
      weight: {dtype: fp8e4m3, shape: [2, 1, 1, 1], values: [448, -0.5]}
      bias: {dtype: f32, values: [0]}
      input_zp: {dtype: fp8e4m3, values: [0]}
      weight_zp: {dtype: fp8e4m3, values: [0]}
    attrs: {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1], acc_type: FP32}
    expect:
      output: {dtype: f32, shape: [1, 1, 1, 1], values: 200576}

  # The sums are short, since the bound of a long one in bf16 would accept anything. Two factors of
  # fp8 that add up in f32 to a narrower result may be off by all the terms' magnitudes or more. That
  # accepts zeros too, so their input has a NaN: the results that read it must be NaN, and no others.
  - name: conv2d
    op: conv2d
    matrix: {dtype: &floats "{{ only(modes, FLOATS) }}"}
    where: &float_weights dtype.weight in FLOATS
    let: &loose
      is_loose: "{{ 'fp8' in dtype.input and 'fp8' in dtype.weight and dtype.acc == 'f32' != dtype.output }}"
      with_nan: "{{ [1] * 7 + ['nan'] + [1] * 28 }}"
    generate:
      shapes: [[1, 3, 4, 2], [3, 2, 1, 2], [3]]
      stated: "{{ {'input': {'shape': [1, 3, 4, 2], 'values': with_nan[:24]} } if is_loose else {} }}"
      attrs: {pad: [1, 0, 0, 1], stride: [1, 1], dilation: [1, 1], local_bound: true}
      data: &data "{{ ['ones', 'ones', 'zeros'] if is_loose else 'random' }}"

  - name: conv3d
    op: conv3d
    matrix: {dtype: *floats}
    where: *float_weights
    let: *loose
    generate:
      shapes: [[1, 3, 2, 3, 2], [3, 2, 1, 1, 2], [3]]
      stated: "{{ {'input': {'shape': [1, 3, 2, 3, 2], 'values': with_nan} } if is_loose else {} }}"
      attrs: {pad: [1, 0, 0, 0, 0, 1], stride: [1, 1, 1], dilation: [1, 1, 1], local_bound: true}
      data: *data

  - name: transpose_conv2d
    op: transpose_conv2d
    matrix: {dtype: *floats}
    where: *float_weights
    let: *loose
    generate:
      shapes: [[1, 3, 3, 2], [3, 2, 1, 2], [3]]
      stated: "{{ {'input': {'shape': [1, 3, 3, 2], 'values': with_nan[:18]} } if is_loose else {} }}"
      attrs: {out_pad: [0, 1, 0, 0], stride: "{{ [1, 1 if is_loose else 2] }}", local_bound: true}
      data: *data

  - name: depthwise_conv2d
    op: depthwise_conv2d
    matrix: {dtype: "{{ modes }}", data: [random, edges]}
    generate:
      shapes: [[1, 4, 5, 2], [2, 2, 2, 2], [4]]
      attrs: {pad: [1, 0, 0, 1], stride: [1, 1], dilation: [1, 1], local_bound: true}

  - name: test_set
    op: conv2d
    matrix:
      dtype: [fp8e4m3-fp8e5m2-f32-f32, f16-bf16-f16-bf16, f32-f16-f32-f32]
      data: [set1, set3, set5]
    generate:
      shapes: [[1, 12, 12, 3], [8, 2, 1, 3], [8]]
      attrs: {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1]}

  - name: zero_point
    op: conv2d
    matrix: {dtype: [f16-fp8e4m3-f32-f32], operand: [input_zp, weight_zp]}
    generate:
      shapes: [[1, 2, 2, 1], [1, 1, 1, 1], [1]]
      attrs: {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1]}
      stated: "{{ {operand: [1]} }}"
    expect: error

  # A result of f16 takes no factor of f32, one of f32 no accumulator of bf16, and DEPTHWISE_CONV2D
  # no mixed factors.
  - name: no_such_mode
    op: "{{ types[0] }}"
    matrix:
      types: [[conv2d, f32, f16, FP32], [conv2d, bf16, f32, BF16], [depthwise_conv2d, bf16, f32, FP32]]
    inputs:
      input: "{{ tensor(types[1], [1, 1, 1, 1]) }}"
      weight: "{{ tensor('f16', [1, 1, 1, 1]) }}"
      bias: "{{ tensor(types[2], [1]) }}"
      input_zp: "{{ scalar(types[1]) }}"
      weight_zp: "{{ scalar('f16') }}"
    attrs: {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1], acc_type: "{{ types[3] }}"}
    outputs: {output: {dtype: "{{ types[2] }}", shape: [1, 1, 1, 1]}}
    expect: error
