op: conv3d
cases:
  # With the zero points subtracted, [10, 1] slides over [1, 2, 3] and one step of padding.
  - name: along_the_depth
    markers: smoke
    inputs:
      input: {dtype: i8, shape: [1, 3, 1, 1, 1], values: [2, 3, 4]}
      weight: {dtype: i8, shape: [1, 2, 1, 1, 1], values: [12, 3]}
      bias: {dtype: i32, values: [100]}
      input_zp: {dtype: i8, values: [1]}
      weight_zp: {dtype: i8, values: [2]}
    attrs: {pad: [0, 1, 0, 0, 0, 0], stride: [1, 1, 1], dilation: [1, 1, 1], acc_type: INT32}
    expect:
      output: {dtype: i32, shape: [1, 3, 1, 1, 1], values: [112, 123, 130]}

  # In f16, the sum would stop at 2048.
  - name: honours_acc_type
    inputs:
      input: {dtype: f16, shape: [1, 2, 2, 2, 512], values: 1}
      weight: {dtype: f16, shape: [1, 2, 2, 2, 512], values: 1}
      bias: {dtype: f16, values: [0]}
      input_zp: {dtype: f16, values: [0]}
      weight_zp: {dtype: f16, values: [0]}
    attrs: {pad: [0, 0, 0, 0, 0, 0], stride: [1, 1, 1], dilation: [1, 1, 1], acc_type: FP32}
    expect:
      output: {dtype: f16, shape: [1, 1, 1, 1, 1], values: 4096}

  - use: builtin:convolution
    generate:
      shapes: [[2, 4, 5, 7, 2], [5, 2, 3, 2, 2], [5]]
      attrs: {pad: [1, 0, 1, 1, 0, 2], stride: [1, 1, 1], dilation: [1, 1, 2]}
    let: {deep: {shapes: [[1, 2, 3, 3, 96], [2, 2, 3, 2, 96], [2]]}}

  - name: layouts
    generate: {attrs: &plain {pad: [0, 0, 0, 0, 0, 0], stride: [1, 1, 1], dilation: [1, 1, 1]}}
    matrix:
      dtype: "{{ only(modes, ['i8', 'i16', 'f16', 'f32']) }}"
      layout:
        pointwise: {shapes: [[1, 2, 3, 5, 16], [9, 1, 1, 1, 16], [9]]}
        strided: {shapes: [[2, 6, 7, 9, 2], [3, 3, 2, 2, 2], [3]], attrs: {stride: [2, 3, 4], pad: [0, 1, 1, 0, 0, 1]}}
        dilated: {shapes: [[1, 7, 6, 5, 1], [2, 2, 2, 3, 1], [2]], attrs: {dilation: [3, 2, 1], pad: [2, 1, 0, 3, 1, 1]}}
        only_padding: {shapes: [[1, 1, 1, 1, 1], [2, 1, 1, 1, 1], [2]], attrs: {pad: [1, 1, 1, 1, 1, 1]}}
        one_bias: {shapes: [[1, 2, 2, 2, 4], [5, 2, 2, 2, 4], [1]]}
        large: {shapes: [[1, 6, 10, 10, 8], [16, 3, 3, 3, 8], [16]]}
    where: dtype.weight != 'i4' and dtype.acc != 'f16'

  - use: builtin:refused_in_each_mode
    generate: {shapes: [[1, 4, 4, 4, 2], [3, 2, 2, 2, 2], [3]], attrs: *plain}
    matrix:
      fault:
        pad_negative: {attrs: {pad: [-1, 0, 0, 0, 0, 0]}, result: [1, 2, 3, 3, 3]}
        stride_zero: {attrs: {stride: [0, 1, 1]}, result: [1, 3, 3, 3, 3]}
        dilation_zero: {attrs: {dilation: [0, 1, 1]}, result: [1, 4, 3, 3, 3]}
        stride_leaves_a_rest: {attrs: {stride: [3, 1, 1]}, result: [1, 1, 3, 3, 3]}
        result_depth: {result: [1, 4, 3, 3, 3]}
        result_height: {result: [1, 3, 4, 3, 3]}
        result_width: {result: [1, 3, 3, 2, 3]}
        bias_length: {shapes: [[1, 4, 4, 4, 2], [3, 2, 2, 2, 2], [2]], result: [1, 3, 3, 3, 3]}

  - name: strided_and_dilated
    matrix: {dtype: "{{ modes }}"}
    generate:
      shapes: [[2, 5, 9, 8, 2], [2, 2, 2, 3, 2], [2]]
      attrs: {stride: [3, 2, 3], dilation: [2, 3, 2], pad: [1, 0, 2, 1, 3, 0]}

  # Sums that end past a multiple of every vector width, so that a loop without its tail drops terms.
  - name: tails
    generate: {attrs: *plain}
    matrix:
      dtype: "{{ modes }}"
      layout:
        channels: {shapes: [[1, 2, 3, 5, 23], [7, 1, 2, 1, 23], [7]]}
        pointwise: {shapes: [[1, 2, 2, 3, 71], [7, 1, 1, 1, 71], [7]]}
        kernel: {shapes: [[1, 6, 6, 8, 1], [3, 5, 5, 7, 1], [3]]}
    where: layout.shapes[0][-1] == 23 or dtype.weight != 'i4' and dtype.acc != 'f16'

  # The largest values that level 8K allows, along one axis at a time.
  - name: largest_attributes
    generate: {attrs: *plain}
    matrix:
      dtype: [i8-i8-i32-i32, f32]
      layout:
        depth: {shapes: [[1, 3, 2, 1, 1], [2, 1, 1, 1, 1], [2]], attrs: {stride: [8192, 1, 1], dilation: [8192, 1, 1], pad: [8192, 8190, 0, 0, 0, 0]}}
        width: {shapes: [[1, 1, 2, 3, 1], [2, 1, 1, 2, 1], [2]], attrs: {stride: [1, 1, 4096], dilation: [1, 1, 4096], pad: [0, 0, 0, 0, 4094, 8192]}}

  - name: other_axis
    use: builtin:refused
    generate: {shapes: [[1, 4, 4, 4, 2], [3, 2, 2, 2, 2], [3]], attrs: *plain}
    matrix:
      fault:
        pad_negative: {attrs: {pad: [0, 0, 0, 0, 0, -1]}, result: [1, 3, 3, 2, 3]}
        stride_zero: {attrs: {stride: [1, 1, 0]}, result: [1, 3, 3, 3, 3]}
        dilation_zero: {attrs: {dilation: [1, 1, 0]}, result: [1, 3, 3, 4, 3]}
        rest_in_the_height: {attrs: {stride: [1, 3, 1]}, result: [1, 3, 1, 3, 3]}
        rest_in_the_width: {attrs: {stride: [1, 1, 3]}, result: [1, 3, 3, 1, 3]}

  - use: builtin:narrowed_dot_product
    matrix:
      layout:
        strided_and_dilated:
          general: true
          shapes: [[2, 5, 9, 8, 2], [2, 2, 2, 3, 2], [2]]
          attrs: {stride: [3, 2, 3], dilation: [2, 3, 2], pad: [1, 0, 2, 1, 3, 0]}
        one_bias: {shapes: [[1, 3, 4, 5, 23], [3, 2, 2, 2, 23], [1]], attrs: *plain}
