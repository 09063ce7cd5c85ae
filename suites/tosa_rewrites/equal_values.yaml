# Values that are nearly the same. A compiler that computes equal values once, or keeps one copy of
# equal constants, must still tell these apart.
cases:
  # Beside each operator stand its copies that differ in one attribute, operand or result type.
  - name: twins
    matrix:
      family: "{{ FAMILIES }}"
      dtype: {float: [f32], integer: [i8, i32, i16, bool]}
    sketch: {skip_invalid: true, steps: [{op: "{{ family }}", twins: true}]}

  - name: shifted_twins
    markers: smoke
    sketch: {dtype: i32, steps: [{op: mul, args: {shift: 20}, twins: true}]}

  # These twins have results of one type only where the arguments are chosen for it.
  - name: twins_of_one_type
    matrix:
      dtype: [i8, f32]
      form:
        argmax: {shape: [4, 4], op: argmax, a: {axis: 0}, b: {axis: 1}}
        pad: {shape: [3, 3], op: pad, a: {padding: [1, 0, 0, 2]}, b: {padding: [0, 1, 2, 0]}}
        slice: {shape: [4, 4], op: slice, a: {start: [0, 1], size: [2, 2]}, b: {start: [1, 0], size: [2, 2]}}
        transpose: {shape: [3, 3, 3], op: transpose, a: {perms: [1, 2, 0]}, b: {perms: [2, 0, 1]}}
        pool_window:
          shape: [1, 4, 4, 2]
          op: [max_pool2d, avg_pool2d]
          a: {kernel: [2, 2], stride: [2, 2], pad: [0, 0, 0, 0]}
          b: {kernel: [3, 3], stride: [1, 1], pad: [0, 0, 0, 0]}
        resize_mode: {shape: [1, 3, 3, 2], op: resize, a: {}, b: {offset: [1, 0], border: [3, 0]}}
    sketch:
      shape: "{{ form.shape }}"
      steps: [{op: "{{ form.op }}", args: "{{ form.a }}"}, {op: "{{ form.op }}", of: x, args: "{{ form.b }}"}]

  - name: other_dilation
    matrix: {dtype: [i8, f32], op: [conv2d, depthwise_conv2d]}
    sketch:
      shape: [1, 5, 5, 2]
      inputs: {w: {shape: [2, 2, 2, 2], const: true}}
      steps:
        - {op: "{{ op }}", of: [x, w, {shape: [1], values: 1, const: true}], args: {pad: [0, 0, 0, 0], dilation: [3, 1]}}
        - {op: "{{ op }}", of: [x, w, {shape: [1], values: 1, const: true}], args: {pad: [0, 0, 0, 0], stride: [3, 1]}}

  - name: other_accumulator
    matrix: {op: [avg_pool2d]}
    sketch:
      dtype: f16
      shape: [1, 8, 8, 1]
      inputs: {x: {values: 2000}, y: {values: 1}}
      steps:
        - {op: "{{ op }}", of: y, args: {kernel: [8, 8], acc_type: f16}}
        - {op: "{{ op }}", of: x, args: {kernel: [8, 8], acc_type: f32}}

  - name: constants
    matrix:
      pair:
        signs_of_zero: {dtype: f32, a: 0.0, b: -0.0}
        signs_of_zero_f16: {dtype: f16, a: -0.0, b: 0.0}
        one_sign_of_zero: {dtype: f32, a: [1.0, 0.0, 2.0], b: [1.0, -0.0, 2.0]}
        neighbours: {dtype: f32, a: 1.0, b: 1.0000001}
        neighbours_in_a_list: {dtype: f32, a: [1000.0, 2.0, 3.0], b: [1000.0001, 2.0, 3.0]}
        tiny: {dtype: f32, a: 1.0e-30, b: 2.0e-30}
        nan_and_number: {dtype: f32, a: [1.0, .nan, 3.0], b: [1.0, 2.0, 3.0]}
        equal_as_floats: {dtype: i32, a: 16777216, b: 16777217}
        equal_low_bytes: {dtype: i32, a: 5, b: 65541}
        equal_python_hashes: {dtype: i32, a: -1, b: -2}
        other_order: {dtype: i8, a: [1, 2, 3], b: [3, 2, 1]}
        equal_ends: {dtype: i8, a: [1, 2, 3], b: [1, 5, 3]}
        splat_and_not: {dtype: i8, a: [4, 4, 4], b: [4, 4, 5]}
    sketch:
      dtype: "{{ pair.dtype }}"
      shape: [3]
      inputs: {a: "{{ pair.a }}", b: "{{ pair.b }}"}
      steps: [{op: concat, of: [x, a]}, {op: concat, of: [x, b]}]

  # A hash of the first elements, or of the constants as they print, takes these for equal.
  - name: long_constants
    matrix: {dtype: [i8, f32], shape: [[70], [2, 2100]]}
    sketch:
      inputs: {a: {values: 3, last: 4, const: true}, b: {values: 3, last: 5, const: true}, c: 3}
      steps: [{op: mul, of: [x, a]}, {op: mul, of: [x, b]}, {op: mul, of: [x, c]}]

  - name: long_constants_that_differ_within
    sketch:
      dtype: i32
      shape: [1101]
      inputs: {a: "{{ [1] * 550 + [2] + [1] * 550 }}", b: "{{ [1] * 550 + [3] + [1] * 550 }}"}
      steps: [{op: mul, of: [x, a]}, {op: mul, of: [x, b]}]

  - name: same_bytes_in_another_shape
    matrix: {dtype: [i32, f32], values: {list: [1, 2, 3], splat: 2}}
    sketch:
      shape: [3, 3]
      inputs:
        row: {shape: [1, 3], values: "{{ values }}", const: true}
        column: {shape: [3, 1], values: "{{ values }}", const: true}
      steps:
        - {op: maximum, of: [x, row]}
        - {op: maximum, of: [x, column]}
        - {op: concat, of: [x, row], args: {axis: 0}}
        - {op: concat, of: [x, column], args: {axis: 1}}

  - name: same_bytes_in_another_type
    matrix:
      pair: [[f32, i32, 0x3F800000], [f16, bf16, 0x3C00], [f16, i16, 0x4200], [fp8e4m3, fp8e5m2, 0x44], [i8, bool, 0x01]]
    sketch:
      dtype: "{{ pair[0] }}"
      shape: [4]
      inputs:
        y: {dtype: "{{ pair[1] }}"}
        a: "{{ pair[2] }}"
        b: {dtype: "{{ pair[1] }}", values: "{{ pair[2] }}", const: true}
      steps: [{op: concat, of: [x, a]}, {op: concat, of: [y, b]}]

  - name: same_numbers_in_another_type
    sketch:
      dtype: i32
      shape: [4]
      inputs: {y: {dtype: f32}, z: {dtype: i8}}
      steps: [{op: concat, of: [x, 2]}, {op: concat, of: [y, 2]}, {op: concat, of: [z, 2]}]

  # Each differs from its neighbour only in the sign of a zero, or by very little.
  - name: close_attributes
    sketch:
      dtype: f32
      shape: [96]
      steps:
        - {op: pad, args: {pad_const: 0.0}}
        - {op: pad, of: x, args: {pad_const: -0.0}}
        - {op: clamp, of: x, args: {min_val: 0.25, max_val: 6.0}}
        - {op: clamp, of: x, args: {min_val: 0.25, max_val: 6.0000005}}
        - {op: clamp, of: x, args: {min_val: 0.75, max_val: 6.0}}

  # The operands are the same as sets.
  - name: operands_in_another_order
    matrix: {dtype: [i32, f32]}
    sketch:
      shape: [4, 4]
      steps:
        - {op: concat, of: [x, y, x]}
        - {op: concat, of: [x, x, y]}
        - {op: concat, of: [x, y, y]}
        - {op: greater, name: larger, of: [x, y]}
        - {op: select, of: [larger, x, y]}
        - {op: select, of: [larger, y, x]}

  - name: results_of_one_node
    sketch:
      dtype: f32
      steps: [{op: fft2d, name: [real, imaginary]}, {op: abs, of: real}, {op: abs, of: imaginary}]
      shape: [1, 4, 4]

  # The two chains look alike, but for one argument at their start.
  - name: alike_but_for_their_start
    matrix: {form: [[add, 2, 3], [mul, y, z]]}
    sketch:
      dtype: f32
      shape: [4, 4]
      data: random
      steps:
        - {op: "{{ form[0] }}", others: "{{ form[1] }}"}
        - abs
        - reduce_sum
        - {op: "{{ form[0] }}", of: x, others: "{{ form[2] }}"}
        - abs
        - reduce_sum

  - name: other_operator
    matrix: {dtype: [i32, f32], ops: [[add, sub], [maximum, minimum], [greater, greater_equal], [reduce_max, reduce_min], [abs, negate]]}
    sketch:
      shape: [4, 8]
      data: repeats
      steps: [{op: "{{ ops[0] }}", others: y}, {op: "{{ ops[1] }}", of: x, others: y}]

  # Of two equal nodes, one is changed or returned, and the other must keep its value.
  - name: equal_nodes_part_ways
    matrix: {results: [[_, first], [_, second], [first, second]]}
    sketch:
      dtype: f32
      shape: [4, 4]
      data: random
      steps: [{op: negate, name: first}, {op: negate, name: second, of: x}, {op: add, of: [first, y]}, {op: mul, of: [_, second]}]

  - name: weights_of_the_same_bytes
    sketch:
      dtype: f32
      shape: [1, 4, 4, 1]
      inputs:
        wide: {shape: [1, 1, 4, 1], values: &weights [1, 2, 3, 4], const: true}
        tall: {shape: [1, 4, 1, 1], values: *weights, const: true}
        square: {shape: [1, 2, 2, 1], values: *weights, const: true}
        bias: [0.5]
      steps:
        - {op: conv2d, of: [x, wide, bias]}
        - {op: conv2d, of: [x, tall, bias]}
        - {op: conv2d, of: [x, square, bias]}
