op: conv2d
cases:
  # With the zero points subtracted, input and weight are both [[1, 2], [3, 4]].
  # The sums before the bias are 1*3 + 2*4, and 1 + 4 + 9 + 16.
  - name: padding_is_the_zero_point
    markers: smoke
    inputs:
      input: {dtype: i8, values: [[[[2], [3]], [[4], [5]]]]}
      weight: {dtype: i8, values: [[[[3], [4]], [[5], [6]]]]}
      bias: {dtype: i32, values: [100]}
      input_zp: {dtype: i8, values: [1]}
      weight_zp: {dtype: i8, values: [2]}
    attrs: {pad: [1, 0, 0, 0], stride: [1, 1], dilation: [1, 1], acc_type: INT32}
    expect:
      output: {dtype: i32, values: [[[[111]], [[130]]]]}

  # In f16, the sum would stop at 2048.
  - name: honours_acc_type
    inputs:
      input: {dtype: f16, shape: [1, 2, 2, 1024], values: 1}
      weight: {dtype: f16, shape: [1, 2, 2, 1024], values: 1}
      bias: {dtype: f16, values: [0]}
      input_zp: {dtype: f16, values: [0]}
      weight_zp: {dtype: f16, values: [0]}
    attrs: {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1], acc_type: FP32}
    expect:
      output: {dtype: f16, shape: [1, 1, 1, 1], values: 4096}

  - use: builtin:convolution
    generate:
      shapes: [[2, 9, 12, 3], [7, 3, 2, 3], [7]]
      attrs: {pad: [1, 1, 0, 2], stride: [1, 1], dilation: [1, 2]}
    let: {deep: {shapes: [[1, 3, 5, 128], [2, 3, 3, 128], [2]]}}

  - name: layouts
    generate: {attrs: &plain {pad: [0, 0, 0, 0], stride: [1, 1], dilation: [1, 1]}}
    matrix:
      dtype: "{{ only(modes, ['i8', 'i16', 'f16', 'f32']) }}"
      layout:
        pointwise: {shapes: [[1, 5, 7, 16], [17, 1, 1, 16], [17]]}
        pointwise_strided: {shapes: [[2, 5, 7, 3], [4, 1, 1, 3], [4]], attrs: {stride: [2, 3], pad: [1, 1, 0, 0]}}
        strided: {shapes: [[2, 10, 9, 2], [3, 3, 2, 2], [3]], attrs: {stride: [3, 2], pad: [0, 2, 1, 0]}}
        dilated: {shapes: [[1, 9, 8, 2], [2, 2, 3, 2], [2]], attrs: {dilation: [3, 2], stride: [2, 1], pad: [2, 1, 3, 1]}}
        only_padding: {shapes: [[1, 2, 2, 1], [2, 2, 2, 1], [2]], attrs: {pad: [3, 2, 2, 3]}}
        one_bias: {shapes: [[1, 3, 3, 4], [5, 3, 3, 4], [1]]}
        large: {shapes: [[1, 18, 18, 16], [32, 3, 3, 16], [32]]}
    where: dtype.weight != 'i4' and dtype.acc != 'f16'

  - use: builtin:refused_in_each_mode
    generate: {shapes: [[1, 4, 4, 2], [3, 2, 2, 2], [3]], attrs: *plain}
    matrix:
      fault:
        pad_negative: {attrs: {pad: [0, 0, -1, 0]}, result: [1, 3, 2, 3]}
        stride_zero: {attrs: {stride: [0, 1]}, result: [1, 3, 3, 3]}
        dilation_zero: {attrs: {dilation: [1, 0]}, result: [1, 3, 4, 3]}
        stride_leaves_a_rest: {attrs: {stride: [1, 3]}, result: [1, 3, 1, 3]}
        result_height: {result: [1, 4, 3, 3]}
        result_width: {result: [1, 3, 2, 3]}
        bias_length: {shapes: [[1, 4, 4, 2], [3, 2, 2, 2], [2]], result: [1, 3, 3, 3]}
        channels_differ: {shapes: [[1, 4, 4, 2], [3, 2, 2, 1], [3]], result: [1, 3, 3, 3]}

  - name: strided_and_dilated
    matrix: {dtype: "{{ modes }}"}
    generate:
      shapes: [[2, 9, 8, 2], [3, 2, 3, 2], [3]]
      attrs: {stride: [2, 3], dilation: [3, 2], pad: [2, 1, 3, 0]}

  # Sums that end past a multiple of every vector width, so that a loop without its tail drops terms.
  - name: tails
    generate: {attrs: *plain}
    matrix:
      dtype: "{{ modes }}"
      layout:
        channels: {shapes: [[1, 4, 5, 23], [7, 2, 1, 23], [7]]}
        pointwise: {shapes: [[1, 3, 5, 71], [7, 1, 1, 71], [7]]}
        kernel: {shapes: [[1, 8, 9, 1], [3, 5, 7, 1], [3]]}
    where: layout.shapes[0][-1] == 23 or dtype.weight != 'i4' and dtype.acc != 'f16'

  # The largest values that level 8K allows, along one axis at a time.
  - name: largest_attributes
    generate: {attrs: *plain}
    matrix:
      dtype: [i8-i8-i32-i32, f32]
      layout:
        height: {shapes: [[1, 3, 2, 1], [2, 1, 1, 1], [2]], attrs: {stride: [8192, 1], dilation: [8192, 1], pad: [8192, 8190, 0, 0]}}
        width: {shapes: [[1, 2, 3, 1], [2, 1, 2, 1], [2]], attrs: {stride: [1, 4096], dilation: [1, 4096], pad: [0, 0, 4094, 8192]}}

  - name: other_axis
    use: builtin:refused
    generate: {shapes: [[1, 4, 4, 2], [3, 2, 2, 2], [3]], attrs: *plain}
    matrix:
      fault:
        pad_negative: {attrs: {pad: [0, -1, 0, 0]}, result: [1, 2, 3, 3]}
        stride_zero: {attrs: {stride: [1, 0]}, result: [1, 3, 3, 3]}
        dilation_zero: {attrs: {dilation: [0, 1]}, result: [1, 4, 3, 3]}
        stride_leaves_a_rest: {attrs: {stride: [3, 1]}, result: [1, 1, 3, 3]}

  - use: builtin:narrowed_dot_product
    matrix:
      layout:
        strided_and_dilated:
          general: true
          shapes: [[2, 9, 8, 2], [3, 2, 3, 2], [3]]
          attrs: {stride: [2, 3], dilation: [3, 2], pad: [2, 1, 3, 0]}
        strided: {shapes: [[1, 8, 10, 3], [5, 3, 3, 3], [5]], attrs: {stride: [2, 2], dilation: [1, 1], pad: [0, 1, 0, 1]}}
        dilated: {shapes: [[1, 5, 6, 3], [4, 3, 3, 3], [1]], attrs: {stride: [1, 1], dilation: [2, 2], pad: [2, 2, 2, 2]}}
        pointwise: {shapes: [[1, 3, 5, 71], [7, 1, 1, 71], [7]], attrs: *plain}
