# The operators whose precision rule the draft changes, and RESIZE's new types.
spec: "1.1"
cases:
  # NEAREST_NEIGHBOR is now exact, so a huge neighbour excuses no error in a small value.
  - name: nearest_is_exact
    markers: smoke
    op: resize
    inputs:
      input: {dtype: f32, values: [[[[1.0000001], [1e38], [-0.0]]]]}
      scale: [1, 1, 2, 1]
      offset: [0, 0]
      border: [0, 0]
    attrs: {mode: NEAREST_NEIGHBOR}
    expect:
      output: {dtype: f32, values: [[[[1.0000001], [1e38], [1e38], [-0.0], [-0.0]]]]}

  - name: nearest
    op: resize
    matrix: {dtype: "{{ only(modes, FLOATS) }}"}
    generate:
      shapes: &resized [[2, 5, 4, 3], [7, 3, 5, 2], [-2, 1], [0, 0]]
      data: edges
      attrs: {mode: NEAREST_NEIGHBOR}

  # In fp8, the 20 ULPs that BILINEAR is allowed are several times the largest input. So this finds
  # only a result that is far too large, or not finite.
  - name: bilinear
    op: resize
    matrix: {dtype: [fp8e4m3, fp8e5m2]}
    generate:
      shapes: *resized
      stated: {input: {shape: [2, 5, 4, 3], data: random, range: [-0.125, 0.125]}}
      attrs: {mode: BILINEAR}

  - name: resize_keeps_a_float_type
    op: resize
    inputs:
      input: {dtype: fp8e4m3, shape: [1, 1, 1, 1], values: 1}
      scale: [1, 1, 1, 1]
      offset: [0, 0]
      border: [0, 0]
    attrs: {mode: BILINEAR}
    outputs: {output: {dtype: fp8e5m2, shape: [1, 1, 1, 1]}}
    expect: error

  # These may now be off by a whole ULP, so that they can round towards zero.
  - name: bf16_arithmetic
    op: "{{ op }}"
    matrix: {op: [add, sub, mul], data: [random, edges]}
    generate: {dtype: bf16, shapes: "{{ [SQUARE] * 2 }}"}

  # A product in f32 may now be made of three in bf16, but the limit on the variance stays.
  - name: f32_dot_product
    op: matmul
    matrix: {data: [set1, set3, set5]}
    generate: {dtype: f32, shapes: [[1, 32, 5], [1, 5, 33]]}

  # A bias of zero now adds f16's smallest normal value to the bound, and no longer fp8e4m3's.
  - name: zero_bias_of_fp8
    op: "{{ op }}"
    matrix: {op: [conv2d, conv3d, depthwise_conv2d, transpose_conv2d]}
    let:
      plain: {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1]}
      shapes:
        conv2d: [[1, 3, 4, 2], [3, 2, 1, 2], [3]]
        conv3d: [[1, 3, 2, 3, 2], [3, 2, 1, 1, 2], [3]]
        depthwise_conv2d: [[1, 3, 4, 2], [2, 2, 2, 2], [4]]
        transpose_conv2d: [[1, 3, 3, 2], [3, 2, 1, 2], [3]]
      others:
        conv3d: {pad: [0, 0, 0, 0, 0, 0], stride: [1, 1, 1], dilation: [1, 1, 1]}
        transpose_conv2d: {out_pad: [0, 0, 0, 0], stride: [1, 1]}
    generate:
      dtype: fp8e4m3-fp8e4m3-f16-f16
      shapes: "{{ shapes[op] }}"
      data: [random, random, zeros]
      attrs: "{{ others[op] if op in others else plain }}"
