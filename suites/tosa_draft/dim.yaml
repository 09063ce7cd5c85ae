spec: "1.1"
op: dim
cases:
  - use: builtin:shape
    markers: smoke
    matrix:
      example:
        middle_axis: {inputs: {input1: "{{ tensor('f32', [2, 7, 3]) }}"}, attrs: {axis: 1}, result: [7]}

  - use: builtin:shape
    matrix:
      example:
        one_element: {inputs: {input1: "{{ tensor('i32', [1]) }}"}, attrs: {axis: 0}, result: [1]}
        highest_axis: {inputs: {input1: "{{ tensor('i32', [1, 2, 1, 3, 2, 5]) }}"}, attrs: {axis: 5}, result: [5]}
        constant: {inputs: {input1: "{{ tensor('i32', [4, 3], const=true) }}"}, attrs: {axis: 0}, result: [4]}
        dynamic: {inputs: {input1: {dtype: i32, shape: [4, 3], data: random, dynamic: [1]}}, attrs: {axis: 1}, result: [3]}
        beyond_16_bits: {inputs: {input1: "{{ tensor('i8', [1, 65537]) }}"}, attrs: {axis: 1}, result: [65537]}

  # The size counts elements, and not the bytes or the blocks that hold them.
  - name: last_axis
    matrix: {dtype: "{{ modes }}"}
    inputs:
      x: "{{ tensor(dtype.input1, [2, 64]) }}"
      numbers: {dtype: i32, values: "{{ range(130) | list }}"}
    graph:
      - {op: dim, name: size, inputs: {input1: x}, attrs: {axis: 1}}
      - {op: slice, name: y, inputs: {input1: numbers, start: size, size: [1]}}
    expect:
      y: {dtype: i32, values: [64]}

  - use: builtin:refused_shape
    matrix:
      fault:
        axis_negative: {inputs: {input1: "{{ tensor('f32', [1, 1]) }}"}, attrs: {axis: -1}, length: 1}
        axis_too_large: {inputs: {input1: "{{ tensor('f32', [1, 1]) }}"}, attrs: {axis: 2}, length: 1}
        scalar: {inputs: {input1: "{{ tensor('f32', []) }}"}, attrs: {axis: 0}, length: 1}
        result_length: {inputs: {input1: "{{ tensor('f32', [1, 1]) }}"}, attrs: {axis: 0}, length: 2}

  # The rest are graphs as front ends write them, in which a size feeds each kind of shape operand.
  - name: flattens
    matrix: {dynamic: [[], [0, 1]]}
    inputs:
      x: {dtype: i32, shape: [2, 3, 2], values: "{{ range(12) | list }}", dynamic: "{{ dynamic }}"}
    graph:
      - &first {op: dim, name: first, inputs: {input1: x}, attrs: {axis: 0}}
      - &second {op: dim, name: second, inputs: {input1: x}, attrs: {axis: 1}}
      - {op: mul_shape, name: rows, inputs: {input1: first, input2: second}}
      - {op: concat_shape, name: shape, inputs: {input: [rows, [2]]}}
      - {op: reshape, name: y, inputs: {input1: x, shape: shape}}
    expect:
      y: {dtype: i32, values: [[0, 1], [2, 3], [4, 5], [6, 7], [8, 9], [10, 11]]}

  - name: takes_the_second_half
    matrix: &length {dynamic: [[], [0]]}
    inputs: &five
      x: {dtype: i32, values: [1, 2, 3, 4, 5], dynamic: "{{ dynamic }}"}
    graph:
      - *first
      - {op: div_floor_shape, name: start, inputs: {input1: first, input2: [2]}}
      - {op: sub_shape, name: size, inputs: {input1: first, input2: start}}
      - {op: slice, name: y, inputs: {input1: x, start: start, size: size}}
    expect:
      y: {dtype: i32, values: [3, 4, 5]}

  - name: pads_to_a_power_of_two
    matrix: *length
    inputs: *five
    graph:
      - *first
      - {op: log2_ceil_shape, name: bits, inputs: {input: first}}
      - {op: exp2_shape, name: power, inputs: {input: bits}}
      - {op: sub_shape, name: after, inputs: {input1: power, input2: first}}
      - {op: concat_shape, name: padding, inputs: {input: [[0], after]}}
      - {op: pad, name: y, inputs: {input1: x, padding: padding, pad_const: "{{ scalar('i32', 9) }}"}}
    expect:
      y: {dtype: i32, values: [1, 2, 3, 4, 5, 9, 9, 9]}

  - name: tiles_like_another
    matrix: *length
    inputs: *five
    graph:
      - *first
      - {op: min_shape, name: times, inputs: {input1: first, input2: [7]}}
      - {op: tile, name: y, inputs: {input1: {dtype: i32, values: [4, 2]}, multiples: times}}
    expect:
      y: {dtype: i32, values: [4, 2, 4, 2, 4, 2, 4, 2, 4, 2]}

  # A scale of 4 / 2 with a border of 2 gives rows at 0, 0.5, 1 and 1.5, and a half rounds up.
  - name: resizes_to_four_rows
    matrix: &height {dynamic: [[], [1]]}
    inputs: &image
      x: {dtype: f32, values: [[[[1], [2]], [[3], [10]]]], dynamic: "{{ dynamic }}"}
    graph:
      - *second
      - {op: concat_shape, name: scale, inputs: {input: [[4], second, [1], [1]]}}
      - op: resize
        name: y
        inputs: {input: x, scale: scale, offset: [0, 0], border: [2, 0]}
        attrs: {mode: NEAREST_NEIGHBOR}
    expect:
      y: {dtype: f32, shape: [1, 4, 2, 1], values: [1, 2, 3, 10, 3, 10, 3, 10]}

  - name: pools_whole_columns
    matrix: *height
    inputs: *image
    graph:
      - *second
      - {op: concat_shape, name: kernel, inputs: {input: [second, [1]]}}
      - {op: max_pool2d_adaptive, name: most, inputs: {input: x, kernel: kernel, stride: [1, 1], pad: [0, 0, 0, 0]}}
      - op: avg_pool2d_adaptive
        name: mean
        inputs:
          input: x
          input_zp: "{{ scalar('f32') }}"
          output_zp: "{{ scalar('f32') }}"
          kernel: kernel
          stride: [1, 1]
          pad: [0, 0, 0, 0]
        attrs: {acc_type: FP32}
    expect:
      most: {dtype: f32, values: [[[[3], [10]]]]}
      mean: {dtype: f32, values: [[[[2], [6]]]]}

  # An ERROR_IF of the operator that takes a shape holds for a computed one too.
  - name: wrong_size_for_a_reshape
    inputs: {x: "{{ tensor('i32', [2, 3]) }}"}
    graph:
      - *second
      - {op: reshape, name: y, inputs: {input1: x, shape: second}, outputs: {output: {shape: [6]}}}
    expect: error
