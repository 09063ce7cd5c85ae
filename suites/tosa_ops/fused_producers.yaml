# Convolutions, products and pools, with what compilers fold into either end of them.
macros: ../shared/macros.j2
cases:
  - name: convolution_rescale
    matrix:
      dtype: [i8, i16]
      op: &convolutions [conv2d, depthwise_conv2d, transpose_conv2d]
      channels: [1, 6]
      rounding: [SINGLE_ROUND, DOUBLE_ROUND]
    where: dtype == 'i8' or rounding == 'SINGLE_ROUND'
    inputs: &image {x: "{{ tensor(dtype, [2, 6, 7, 3]) }}"}
    graph:
      - "{{ convolve(op, 'sums', 'x', dtype, zero_point=-7 * (dtype == 'i8')) }}"
      - "{{ requantize('y', 'sums', 'i32' if dtype == 'i8' else 'i48', dtype, channels, rounding, 9 * (dtype == 'i8')) }}"

  - name: convolution_activation
    matrix: {dtype: [f16, f32], op: *convolutions, then: [clamp, add]}
    inputs: *image
    graph:
      - "{{ convolve(op, 'sums', 'x', dtype) }}"
      - "{{ step(then, 'y', dtype, 'sums', tensor(dtype, [1, 1, 1, 6], const=true)) }}"

  # A PAD becomes the next op's padding only if its value is what that padding stands for.
  - name: pad_convolution
    matrix: {dtype: [i8, f32], op: [conv2d, depthwise_conv2d], value: [0, -7]}
    inputs: *image
    graph:
      - &pad
        op: pad
        name: padded
        inputs: {input1: x, padding: [0, 0, 1, 1, 1, 0, 0, 0], pad_const: "{{ scalar(dtype, value) }}"}
      - "{{ convolve(op, 'y', 'padded', dtype, pad=0, zero_point=-7 * (dtype == 'i8')) }}"

  - name: pad_max_pool
    matrix: {dtype: [i8, f32], value: [0, -128]}
    inputs: *image
    graph:
      - *pad
      - {op: max_pool2d, name: y, inputs: {input: padded}, attrs: {kernel: [2, 2], stride: [1, 1], pad: [0, 0, 0, 0]}}

  - name: pad_avg_pool
    matrix: {dtype: [i8, f32], value: [0]}
    inputs: *image
    graph:
      - *pad
      - op: avg_pool2d
        name: y
        inputs: {input: padded, input_zp: "{{ scalar(dtype) }}", output_zp: "{{ scalar(dtype) }}"}
        attrs: {kernel: [2, 2], stride: [1, 1], pad: [0, 0, 0, 0], acc_type: "{{ 'i32' if dtype == 'i8' else 'f32' }}"}

  - name: matmul_rescale
    matrix: {dtype: [i8], size: [5, 32], rounding: [SINGLE_ROUND, DOUBLE_ROUND]}
    graph:
      - op: matmul
        name: sums
        inputs:
          A: "{{ tensor(dtype, [1, size, 16]) }}"
          B: "{{ tensor(dtype, [1, 16, size], const=true) }}"
          A_zp: "{{ scalar(dtype, 11) }}"
          B_zp: "{{ scalar(dtype, -4) }}"
      - "{{ step('add', 'biased', 'i32', 'sums', dict(tensor('i32', [1, 1, size], const=true), range=[-9999, 9999])) }}"
      - "{{ requantize('y', 'biased', 'i32', dtype, size, rounding, -5) }}"

  - name: transposed_matmul
    matrix: {dtype: [i8, f32], operand: [A, B]}
    inputs: {x: "{{ tensor(dtype, [2, 9, 9]) }}", other: "{{ tensor(dtype, [2, 9, 9]) }}"}
    graph:
      - {op: transpose, name: turned, inputs: {input1: x}, attrs: {perms: [0, 2, 1]}}
      - op: matmul
        name: y
        inputs: "{{ dict(dict(A='other', B='other', A_zp=scalar(dtype), B_zp=scalar(dtype)), **{operand: 'turned'}) }}"

  # The first rounds and saturates, so the two may not become one.
  - name: two_rescales
    matrix: {dtype: [i8, i32], by: [i8, i16]}
    inputs: {x: "{{ tensor(dtype, SQUARE) }}"}
    graph:
      - "{{ requantize('between', 'x', dtype, by) }}"
      - "{{ requantize('y', 'between', by, 'i16') }}"

  - name: rescale_table
    matrix: {dtype: [i8, i16]}
    inputs: {x: "{{ tensor('i32', SQUARE) }}"}
    graph:
      - "{{ requantize('between', 'x', 'i32', dtype) }}"
      - {op: table, name: y, inputs: {input1: between, table: "{{ tensor(dtype, [256 if dtype == 'i8' else 513]) }}"}}
