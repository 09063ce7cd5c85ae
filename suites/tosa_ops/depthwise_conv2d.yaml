op: depthwise_conv2d
cases:
  # With the zero point subtracted, the channels are [1, 2] and [10, 20].
  # The sums before the bias are 1 + 10, 2 + 12, 30 + 140 and 40 + 160.
  - name: multiples_stay_by_their_channel
    markers: smoke
    inputs:
      input: {dtype: i8, values: [[[[2, 11], [3, 21]]]]}
      weight: {dtype: i8, values: [[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]]}
      bias: {dtype: i32, values: [0, 100, 200, 300]}
      input_zp: {dtype: i8, values: [1]}
      weight_zp: {dtype: i8, values: [0]}
    attrs: {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1], acc_type: INT32}
    expect:
      output: {dtype: i32, values: [[[[11, 114, 370, 500]]]]}

  # In f16, the sum would stop at 2048.
  - name: honours_acc_type
    inputs:
      input: {dtype: f16, shape: [1, 64, 64, 1], values: 1}
      weight: {dtype: f16, shape: [64, 64, 1, 1], values: 1}
      bias: {dtype: f16, values: [0]}
      input_zp: {dtype: f16, values: [0]}
      weight_zp: {dtype: f16, values: [0]}
    attrs: {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1], acc_type: FP32}
    expect:
      output: {dtype: f16, shape: [1, 1, 1, 1], values: 4096}

  - use: builtin:convolution
    generate:
      shapes: [[2, 9, 12, 3], [3, 2, 3, 2], [6]]
      attrs: {pad: [1, 1, 0, 2], stride: [1, 1], dilation: [1, 2]}
    let: {deep: {shapes: [[1, 32, 65, 2], [33, 33, 2, 1], [2]]}}

  - name: layouts
    generate: {attrs: &plain {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1]}}
    matrix:
      dtype: "{{ only(modes, ['i8', 'i16', 'f16', 'f32']) }}"
      layout:
        pointwise: {shapes: [[1, 5, 7, 17], [1, 1, 17, 1], [17]]}
        strided: {shapes: [[2, 10, 9, 2], [3, 2, 2, 3], [6]], attrs: {stride: [3, 2], pad: [0, 2, 1, 0]}}
        dilated: {shapes: [[1, 9, 8, 2], [2, 3, 2, 1], [2]], attrs: {dilation: [3, 2], stride: [2, 1], pad: [2, 1, 3, 1]}}
        only_padding: {shapes: [[1, 2, 2, 1], [2, 2, 1, 2], [2]], attrs: {pad: [3, 2, 2, 3]}}
        one_bias: {shapes: [[1, 3, 3, 4], [3, 3, 4, 2], [1]]}
        large: {shapes: [[1, 32, 32, 32], [3, 3, 32, 1], [32]], attrs: {pad: [1, 1, 1, 1]}}
    where: dtype.weight != 'i4' and dtype.acc != 'f16'

  - use: builtin:refused_in_each_mode
    generate: {shapes: [[1, 4, 4, 2], [2, 2, 2, 3], [6]], attrs: *plain}
    matrix:
      fault:
        pad_negative: {attrs: {pad: [0, 0, -1, 0]}, result: [1, 3, 2, 6]}
        stride_zero: {attrs: {stride: [0, 1]}, result: [1, 3, 3, 6]}
        dilation_zero: {attrs: {dilation: [1, 0]}, result: [1, 3, 4, 6]}
        stride_leaves_a_rest: {attrs: {stride: [1, 3]}, result: [1, 3, 1, 6]}
        result_height: {result: [1, 4, 3, 6]}
        result_width: {result: [1, 3, 2, 6]}
        bias_length: {shapes: [[1, 4, 4, 2], [2, 2, 2, 3], [2]], result: [1, 3, 3, 6]}

  - name: strided_and_dilated
    matrix: {dtype: "{{ modes }}"}
    generate:
      shapes: [[2, 9, 8, 2], [2, 3, 2, 3], [6]]
      attrs: {stride: [2, 3], dilation: [3, 2], pad: [2, 1, 3, 0]}

  # Sums that end past a multiple of every vector width, so that a loop without its tail drops terms.
  - name: tails
    generate: {attrs: *plain}
    matrix:
      dtype: "{{ modes }}"
      layout:
        channels: {shapes: [[1, 4, 5, 23], [2, 1, 23, 1], [23]]}
        multiplier: {shapes: [[1, 3, 5, 2], [1, 2, 2, 7], [14]]}
        kernel: {shapes: [[1, 8, 9, 2], [5, 7, 2, 1], [2]]}
    where: layout.shapes[0][-1] == 23 or dtype.weight != 'i4' and dtype.acc != 'f16'

  # The largest values that level 8K allows, along one axis at a time.
  - name: largest_attributes
    generate: {attrs: *plain}
    matrix:
      dtype: [i8-i8-i32-i32, f32]
      layout:
        height: {shapes: [[1, 3, 2, 1], [1, 1, 1, 2], [2]], attrs: {stride: [8192, 1], dilation: [8192, 1], pad: [8192, 8190, 0, 0]}}
        width: {shapes: [[1, 2, 3, 1], [1, 2, 1, 2], [2]], attrs: {stride: [1, 4096], dilation: [1, 4096], pad: [0, 0, 4094, 8192]}}

  - name: other_axis
    use: builtin:refused
    generate: {shapes: [[1, 4, 4, 2], [2, 2, 2, 3], [6]], attrs: *plain}
    matrix:
      fault:
        pad_negative: {attrs: {pad: [0, -1, 0, 0]}, result: [1, 2, 3, 6]}
        stride_zero: {attrs: {stride: [1, 0]}, result: [1, 3, 3, 6]}
        dilation_zero: {attrs: {dilation: [0, 1]}, result: [1, 4, 3, 6]}
        stride_leaves_a_rest: {attrs: {stride: [3, 1]}, result: [1, 1, 3, 6]}

  - use: builtin:narrowed_dot_product
    matrix:
      layout:
        strided_and_dilated:
          general: true
          shapes: [[2, 9, 8, 2], [2, 3, 2, 3], [6]]
          attrs: {stride: [2, 3], dilation: [3, 2], pad: [2, 1, 3, 0]}
        strided: {shapes: [[1, 8, 10, 5], [3, 3, 5, 1], [5]], attrs: {stride: [2, 2], dilation: [1, 1], pad: [0, 1, 0, 1]}}
        dilated: {shapes: [[1, 5, 6, 2], [3, 3, 2, 2], [1]], attrs: {stride: [1, 1], dilation: [2, 2], pad: [2, 2, 2, 2]}}
        pointwise: {shapes: [[1, 3, 5, 23], [1, 1, 23, 1], [23]], attrs: *plain}
