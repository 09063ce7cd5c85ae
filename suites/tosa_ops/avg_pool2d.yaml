op: avg_pool2d
cases:
  - name: padding_is_not_counted
    markers: smoke
    inputs:
      input: {dtype: f32, values: [[[[2], [4]], [[6], [12]]]]}
      input_zp: {dtype: f32, values: [0]}
      output_zp: {dtype: f32, values: [0]}
    attrs: {kernel: [2, 2], stride: [1, 1], pad: [1, 0, 1, 0], acc_type: FP32}
    expect:
      output: {dtype: f32, values: [[[[2], [3]], [[4], [6]]]]}

  # The means are 1, 1.5, -1.5 and -2.5, and the reciprocal is a little too large.
  - name: ties_round_away_from_zero
    inputs:
      input: {dtype: i8, values: [[[[11], [12], [5], [10]]]]}
      input_zp: {dtype: i8, values: [10]}
      output_zp: {dtype: i8, values: [100]}
    attrs: {kernel: [1, 2], stride: [1, 1], pad: [0, 0, 1, 0], acc_type: INT32}
    expect:
      output: {dtype: i8, values: [[[[101], [102], [98], [97]]]]}

  # In f16, the sum would overflow.
  - name: honours_acc_type
    inputs:
      input: {dtype: f16, shape: [1, 2, 2, 1], values: 60000}
      input_zp: {dtype: f16, values: [0]}
      output_zp: {dtype: f16, values: [0]}
    attrs: {kernel: [2, 2], stride: [1, 1], pad: [0, 0, 0, 0], acc_type: FP32}
    expect:
      output: {dtype: f16, values: [[[[60000]]]]}

  - use: builtin:pool

  - use: builtin:test_sets
    generate:
      shapes: [[1, 17, 17, 4]]
      attrs: {kernel: [3, 3], stride: [1, 1], pad: [1, 1, 0, 1]}

  - name: extreme_zero_points
    matrix:
      dtype: "{{ only(modes, ['i8']) }}"
      zero_points: [[0, 0], [-128, -128], [127, 127], [-128, 127], [127, -128]]
      constant: [input_zp, none]
    generate:
      shapes: [[4, 5, 5, 8]]
      stated: {input_zp: "{{ zero_points[:1] }}", output_zp: "{{ zero_points[1:] }}"}
      attrs: {kernel: [3, 2], stride: [1, 1], pad: [1, 2, 1, 0]}

  # Padding gives windows of every size up to 9 by 9, and each size has its own reciprocal.
  - name: every_divisor
    matrix: {dtype: "{{ only(modes, ['i8', 'i16', 'f32']) }}", data: [random, lowest, highest, repeats]}
    generate:
      shapes: [[1, 9, 9, 16]]
      attrs: {kernel: [9, 9], stride: [1, 1], pad: [8, 8, 8, 8]}

  # The sum outgrows 16 bits for i8, and the 24 bits of an f32's significand for i16.
  - name: deep
    matrix: {dtype: "{{ only(modes, ['i8', 'i16']) }}"}
    generate:
      shapes: [[1, 24, 24, 4]]
      data: lowest
      attrs: {kernel: [24, 24], stride: [1, 1], pad: [0, 0, 0, 0]}

  - name: zero_point
    use: builtin:refused
    where: dtype != 'i8'
    matrix: {dtype: "{{ modes }}", operand: [input_zp, output_zp]}
    generate:
      shapes: [[1, 2, 2, 1]]
      stated: "{{ {operand: [1]} }}"
      attrs: {kernel: [1, 1], stride: [1, 1], pad: [0, 0, 0, 0]}
      layout: {result: [1, 2, 2, 1]}
