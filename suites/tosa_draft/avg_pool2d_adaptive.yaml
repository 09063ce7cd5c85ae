spec: "1.1"
op: avg_pool2d_adaptive
cases:
  - name: padding_is_not_counted
    markers: smoke
    inputs:
      input: {dtype: f32, values: [[[[2], [4]], [[6], [12]]]]}
      input_zp: {dtype: f32, values: [0]}
      output_zp: {dtype: f32, values: [0]}
      kernel: [2, 2]
      stride: [1, 1]
      pad: [1, 0, 1, 0]
    attrs: {acc_type: FP32}
    expect:
      output: {dtype: f32, values: [[[[2], [3]], [[4], [6]]]]}

  # Less the input's zero point, the means are 1, 1.5, -1.5 and 56, and the last saturates.
  - name: rounds_and_saturates
    inputs:
      input: {dtype: i8, values: [[[[11], [12], [5], [127]]]]}
      input_zp: {dtype: i8, values: [10]}
      output_zp: {dtype: i8, values: [100]}
      kernel: [1, 2]
      stride: [1, 1]
      pad: [0, 0, 1, 0]
    attrs: {acc_type: INT32}
    expect:
      output: {dtype: i8, values: [[[[101], [102], [98], [127]]]]}

  - use: builtin:test_sets
    matrix: {dtype: [f32]}
    generate:
      shapes: [[1, 17, 17, 4]]
      attrs: {kernel: [3, 3], stride: [1, 1], pad: [1, 1, 0, 1]}

  - name: zero_point
    use: builtin:refused
    matrix: {dtype: [i16, f32], operand: [input_zp, output_zp]}
    generate:
      shapes: [[1, 2, 2, 1]]
      stated: "{{ {operand: [1]} }}"
      attrs: {kernel: [1, 1], stride: [1, 1], pad: [0, 0, 0, 0]}
      layout: {result: [1, 2, 2, 1]}

  - name: each_mode
    matrix: {dtype: "{{ modes }}", data: [random, specials]}
    generate:
      shapes: [[2, 7, 6, 9]]
      attrs: {kernel: [3, 2], stride: [3, 2], pad: [1, 1, 1, 1]}

  - use: builtin:pool
    matrix: {dtype: [i8]}

  - name: length
    use: builtin:refused
    generate:
      shapes: [[1, 4, 4, 1]]
      attrs: {kernel: [2, 2], stride: [1, 1], pad: [0, 0, 0, 0]}
    matrix:
      fault:
        kernel: {attrs: {kernel: [2]}, result: [1, 3, 3, 1]}
        stride: {attrs: {stride: [1, 1, 1]}, result: [1, 3, 3, 1]}
        pad: {attrs: {pad: [0, 0]}, result: [1, 3, 3, 1]}
