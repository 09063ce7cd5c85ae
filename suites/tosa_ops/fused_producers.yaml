# Convolutions, products and pools, with what compilers fold into either end of them.
cases:
  - name: convolution_rescale
    matrix:
      dtype: [i8, i16]
      op: &convolutions [conv2d, depthwise_conv2d, transpose_conv2d]
      channels: [1, 6]
      rounding: [SINGLE_ROUND, DOUBLE_ROUND]
    where: dtype == 'i8' or rounding == 'SINGLE_ROUND'
    # Each convolution takes an image of 3 channels into 6.
    let: &convolution
      pad: 1
      layouts:
        conv2d: {weight: [6, 3, 3, 3], attrs: &padded {pad: "{{ [pad] * 4 }}", dilation: [1, 1]}}
        depthwise_conv2d: {weight: [3, 3, 3, 2], attrs: *padded}
        transpose_conv2d: {weight: [6, 3, 3, 3], attrs: {out_pad: [0, 0, 0, 0]}}
      layout: "{{ layouts[op] }}"
      types_by_input:
        i8: {weight: i8, sums: i32, acc: i32}
        i16: {weight: i8, sums: i48, acc: i48}
        f16: {weight: f16, sums: f16, acc: f32}
        f32: {weight: f32, sums: f32, acc: f32}
      types: "{{ types_by_input[dtype] }}"
    inputs: &image {x: "{{ tensor(dtype, [2, 6, 7, 3]) }}"}
    graph:
      - &convolve
        op: "{{ op }}"
        name: sums
        inputs: &convolved
          input: x
          weight: "{{ tensor(types.weight, layout.weight, const=true) }}"
          bias: "{{ tensor(types.sums, [6], const=true) }}"
          input_zp: "{{ scalar(dtype, -7 * (dtype == 'i8')) }}"
          weight_zp: "{{ scalar(types.weight) }}"
        attrs: "{{ dict(layout.attrs, stride=[1, 1], acc_type=types.acc) }}"
      - op: rescale
        name: y
        inputs:
          input: sums
          multiplier: "{{ tensor('i32' if dtype == 'i8' else 'i16', [channels]) }}"
          shift: "{{ tensor('i8', [channels]) }}"
          input_zp: "{{ scalar(types.sums) }}"
          output_zp: "{{ scalar(dtype, 9 * (dtype == 'i8')) }}"
        attrs: &scaling
          scale32: "{{ dtype == 'i8' }}"
          rounding_mode: "{{ rounding }}"
          per_channel: "{{ channels > 1 }}"
          input_unsigned: false
          output_unsigned: false
        outputs: {output: {dtype: "{{ dtype }}"}}

  - name: convolution_activation
    matrix: {dtype: [f16, f32], op: *convolutions, then: [clamp, add]}
    let: *convolution
    inputs: *image
    graph:
      - *convolve
      - "{{ step(then, 'y', dtype, 'sums', tensor(dtype, [1, 1, 1, 6], const=true)) }}"

  # A PAD becomes the next op's padding only if its value is what that padding stands for.
  - name: pad_convolution
    matrix: {dtype: [i8, f32], op: [conv2d, depthwise_conv2d], value: [0, -7]}
    let: {<<: *convolution, pad: 0}
    inputs: *image
    graph:
      - &pad
        op: pad
        name: padded
        inputs: {input1: x, padding: [0, 0, 1, 1, 1, 0, 0, 0], pad_const: "{{ scalar(dtype, value) }}"}
      - {<<: *convolve, name: y, inputs: {<<: *convolved, input: padded}}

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
      - op: rescale
        name: y
        inputs:
          input: biased
          multiplier: "{{ tensor('i32', [size]) }}"
          shift: "{{ tensor('i8', [size]) }}"
          input_zp: "{{ scalar('i32') }}"
          output_zp: "{{ scalar(dtype, -5) }}"
        attrs: {<<: *scaling, per_channel: true}
        outputs: {output: {dtype: "{{ dtype }}"}}

  - name: transposed_matmul
    matrix: {dtype: [i8, f32], operand: [A, B]}
    inputs: {x: "{{ tensor(dtype, [2, 9, 9]) }}", other: "{{ tensor(dtype, [2, 9, 9]) }}"}
    graph:
      - {op: transpose, name: turned, inputs: {input1: x}, attrs: {perms: [0, 2, 1]}}
      - op: matmul
        name: y
        inputs: "{{ dict(dict(A='other', B='other', A_zp=scalar(dtype), B_zp=scalar(dtype)), **{operand: 'turned'}) }}"

  # The first RESCALE rounds and saturates, so a compiler may not merge the two.
  - name: two_rescales
    matrix: {dtype: [i8, i32], by: [i8, i16]}
    inputs: {x: "{{ tensor(dtype, SQUARE) }}"}
    graph:
      - op: rescale
        name: between
        inputs:
          input: x
          multiplier: "{{ tensor('i32', [1]) }}"
          shift: "{{ tensor('i8', [1]) }}"
          input_zp: "{{ scalar(dtype) }}"
          output_zp: "{{ scalar(by) }}"
        attrs: &per_tensor {<<: *scaling, scale32: true, rounding_mode: SINGLE_ROUND, per_channel: false}
        outputs: {output: {dtype: "{{ by }}"}}
      - op: rescale
        name: y
        inputs:
          input: between
          multiplier: "{{ tensor('i32', [1]) }}"
          shift: "{{ tensor('i8', [1]) }}"
          input_zp: "{{ scalar(by) }}"
          output_zp: "{{ scalar('i16') }}"
        attrs: *per_tensor
        outputs: {output: {dtype: i16}}

  - name: rescale_table
    matrix: {dtype: [i8, i16]}
    inputs: {x: "{{ tensor('i32', SQUARE) }}"}
    graph:
      - op: rescale
        name: between
        inputs:
          input: x
          multiplier: "{{ tensor('i32', [1]) }}"
          shift: "{{ tensor('i8', [1]) }}"
          input_zp: "{{ scalar('i32') }}"
          output_zp: "{{ scalar(dtype) }}"
        attrs: *per_tensor
        outputs: {output: {dtype: "{{ dtype }}"}}
      - {op: table, name: y, inputs: {input1: between, table: "{{ tensor(dtype, [256 if dtype == 'i8' else 513]) }}"}}
