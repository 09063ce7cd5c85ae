op: transpose_conv2d
cases:
  # [1, 10] spreads to [1, 2, 3 + 10, 20, 30], which loses its first column and gains a last.
  - name: overlaps_add_up
    markers: smoke
    inputs:
      input: {dtype: i8, values: [[[[2], [11]]]]}
      weight: {dtype: i8, values: [[[[1], [2], [3]]]]}
      bias: {dtype: i32, values: [100]}
      input_zp: {dtype: i8, values: [1]}
      weight_zp: {dtype: i8, values: [0]}
    attrs: {out_pad: [0, 0, -1, 1], stride: [1, 2], acc_type: INT32}
    expect:
      output: {dtype: i32, values: [[[[102], [113], [120], [130], [100]]]]}

  # In f16, the sum would stop at 2048.
  - name: honours_acc_type
    inputs:
      input: {dtype: f16, shape: [1, 1, 1, 4096], values: 1}
      weight: {dtype: f16, shape: [1, 1, 1, 4096], values: 1}
      bias: {dtype: f16, values: [0]}
      input_zp: {dtype: f16, values: [0]}
      weight_zp: {dtype: f16, values: [0]}
    attrs: {out_pad: [0, 0, 0, 0], stride: [1, 1], acc_type: FP32}
    expect:
      output: {dtype: f16, shape: [1, 1, 1, 1], values: 4096}

  - use: builtin:convolution
    generate:
      shapes: [[2, 5, 9, 3], [5, 3, 2, 3], [5]]
      attrs: {out_pad: [1, -1, 0, 2], stride: [2, 1]}
    let: {deep: {shapes: [[1, 2, 2, 288], [2, 3, 2, 288], [2]]}}

  - name: layouts
    generate: {attrs: &plain {out_pad: [0, 0, 0, 0], stride: [1, 1]}}
    matrix:
      dtype: "{{ only(modes, ['i8', 'i16', 'f16', 'f32']) }}"
      layout:
        pointwise: {shapes: [[1, 5, 7, 16], [17, 1, 1, 16], [17]]}
        unstrided: {shapes: [[1, 4, 5, 2], [3, 3, 2, 2], [3]], attrs: {out_pad: [-1, 0, 1, -1]}}
        gaps: {shapes: [[2, 3, 4, 2], [3, 2, 1, 2], [3]], attrs: {stride: [3, 2], out_pad: [0, 2, 1, 0]}}
        cropped: {shapes: [[1, 4, 5, 2], [2, 4, 5, 2], [2]], attrs: {stride: [2, 3], out_pad: [-3, -2, -4, -1]}}
        one_bias: {shapes: [[1, 1, 1, 4], [5, 3, 3, 4], [1]], attrs: {stride: [2, 2]}}
        large: {shapes: [[1, 16, 16, 8], [16, 4, 4, 8], [16]], attrs: {stride: [2, 2], out_pad: [-1, -1, -1, -1]}}
    where: dtype.weight != 'i4' and dtype.acc != 'f16'

  - use: builtin:refused_in_each_mode
    generate: {shapes: [[1, 4, 4, 2], [3, 2, 2, 2], [3]], attrs: *plain}
    matrix:
      fault:
        crops_the_kernel_height: {attrs: {out_pad: [-2, 0, 0, 0]}, result: [1, 3, 5, 3]}
        crops_the_kernel_width: {attrs: {out_pad: [0, 0, 0, -2]}, result: [1, 5, 3, 3]}
        stride_zero: {attrs: {stride: [0, 1]}, result: [1, 2, 5, 3]}
        result_height: {result: [1, 4, 5, 3]}
        result_width: {result: [1, 5, 6, 3]}
        bias_length: {shapes: [[1, 4, 4, 2], [3, 2, 2, 2], [2]], result: [1, 5, 5, 3]}

  # Neither side of the kernel is a multiple of its stride, and all four edges move.
  - name: uneven_strides
    matrix: {dtype: "{{ modes }}"}
    generate:
      shapes: [[2, 3, 4, 2], [3, 3, 5, 2], [3]]
      attrs: {stride: [2, 3], out_pad: [-1, 2, 2, -3]}

  # Sums that end past a multiple of every vector width, so that a loop without its tail drops terms.
  - name: tails
    generate: {attrs: *plain}
    matrix:
      dtype: "{{ modes }}"
      layout:
        channels: {shapes: [[1, 4, 5, 23], [7, 2, 1, 23], [7]], attrs: {stride: [1, 2]}}
        pointwise: {shapes: [[1, 3, 5, 71], [7, 1, 1, 71], [7]]}
        kernel: {shapes: [[1, 5, 7, 1], [3, 5, 7, 1], [3]]}
    where: layout.shapes[0][-1] == 23 or dtype.weight != 'i4' and dtype.acc != 'f16'

  # The largest values that level 8K allows, along one axis at a time.
  - name: largest_attributes
    generate: {attrs: *plain}
    matrix:
      dtype: [i8-i8-i32-i32, f32]
      layout:
        stride: {shapes: [[1, 2, 1, 1], [1, 2, 1, 1], [1]], attrs: {stride: [8192, 1]}}
        out_pad: {shapes: [[1, 1, 2, 1], [1, 1, 2, 1], [1]], attrs: {out_pad: [0, 0, 8192, -1]}}

  - name: other_axis
    use: builtin:refused
    generate: {shapes: [[1, 4, 4, 2], [3, 2, 2, 2], [3]], attrs: *plain}
    matrix:
      fault:
        crops_the_kernel_height: {attrs: {out_pad: [0, -2, 0, 0]}, result: [1, 3, 5, 3]}
        crops_the_kernel_width: {attrs: {out_pad: [0, 0, -2, 0]}, result: [1, 5, 3, 3]}
        stride_zero: {attrs: {stride: [1, 0]}, result: [1, 5, 2, 3]}

  - use: builtin:narrowed_dot_product
    matrix:
      layout:
        uneven_strides:
          general: true
          shapes: [[2, 3, 4, 2], [3, 3, 5, 2], [3]]
          attrs: {stride: [2, 3], out_pad: [-1, 2, 2, -3]}
        doubling: {shapes: [[1, 4, 5, 3], [5, 4, 4, 3], [5]], attrs: {stride: [2, 2], out_pad: [-1, -1, -1, -1]}}
        one_bias: {shapes: [[1, 4, 5, 23], [3, 2, 2, 23], [1]], attrs: *plain}
