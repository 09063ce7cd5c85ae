# Constant operands, which a compiler folds, and arguments with which an operator does nothing. Beside
# each value that lets a rewrite fire stand the nearest that must not.
cases:
  - name: splat_operand
    matrix:
      dtype: {float: [f32], integer: [i32]}
      value: [0, 1, 2]
    sketch:
      shape: [3, 32]
      skip_invalid: true
      steps: [{op: [binary, comparison], at: each, others: "{{ value }}"}]

  - name: float_splat_operand
    matrix:
      value: [0.5, -0.5, 3, 1.000001, 1.0e-10]
    sketch:
      dtype: f32
      shape: [3, 32]
      skip_invalid: true
      steps: [{op: binary, at: each, others: "{{ value }}"}]

  - name: ignored_nan_and_splat
    matrix: {value: [0, .inf, -.inf, .nan]}
    sketch:
      dtype: f32
      shape: [96]
      steps: [{op: [maximum, minimum], at: each, others: "{{ value }}", args: {nan_mode: IGNORE}}]

  # These are all ones only in a narrower type, or are a power of two but for the sign.
  - name: integer_splat_operand
    matrix: {dtype: [i32], value: [255, 65535, -4]}
    sketch:
      shape: [96]
      skip_invalid: true
      steps: [{op: [bitwise_and, bitwise_or, bitwise_xor, mul, intdiv], others: "{{ value }}"}]

  # The constant is larger than the other operand, so the result is not that operand.
  - name: splat_that_broadcasts
    matrix: {dtype: &all {float: [f32], integer: [i32, i8], bool: [bool]}, value: [0, 1]}
    sketch:
      shape: [1, 8]
      skip_invalid: true
      steps: [{op: [binary, select], at: each, others: {shape: [3, 8], values: "{{ value }}", const: true}}]

  - name: all_but_the_last
    matrix: {dtype: *all, values: [[0, 1], [1, 0]]}
    sketch:
      shape: [3, 23]
      data: random
      skip_invalid: true
      steps:
        - {op: [binary, select], at: each, others: {values: "{{ values[0] }}", last: "{{ values[1] }}", const: true}}

  # With a shift, it is a power of two that leaves the other factor as it is.
  - name: factor_and_shift
    matrix: {pair: [[1, 1], [2, 1], [256, 8], [257, 8], [256, 7], [-256, 8], [0, 5], [-2147483648, 31], [1, 32]]}
    sketch:
      dtype: i32
      shape: [96]
      steps: [{op: mul, at: each, others: "{{ pair[0] }}", args: {shift: "{{ pair[1] }}"}}]

  - name: two_integer_splats
    matrix:
      dtype: [i8, i32]
      pair: [[-7, 2], [100, 7]]
    sketch:
      shape: [2, 1]
      inputs: {x: "{{ pair[0] }}"}
      skip_invalid: true
      steps: [{op: [binary, equal, greater, greater_equal, concat], others: "{{ pair[1] }}"}]

  - name: two_shifted_splats
    matrix: {pair: [[-3, 3], [100000, 100000], [-2147483648, 3]], shift: [1, 20]}
    where: shift > 1 or pair[1] == 3 and pair[0] == -3
    sketch:
      dtype: i32
      shape: [2]
      inputs: {x: "{{ pair[0] }}"}
      steps: [{op: mul, others: "{{ pair[1] }}", args: {shift: "{{ shift }}"}}]

  # A splat does not stay one through padding, and a sum of it grows with the axis.
  - name: splat_into
    matrix: {dtype: {float: [f32], integer: [i8, i32]}, value: [-3], family: "{{ FAMILIES }}"}
    where: family not in ['binary', 'comparison']
    sketch:
      inputs: {x: "{{ value }}"}
      skip_invalid: true
      steps: [{op: "{{ family }}", others: {const: true}}]

  - name: equal_splats
    markers: smoke
    matrix: {dtype: [i32, f32]}
    sketch: {shape: [2], inputs: {x: 5}, steps: [{op: [equal, greater, greater_equal], others: 5}]}

  # The low bits are all zero, or the value lies between two of the result's type.
  - name: cast_of_a_splat
    matrix: {form: [[i16, 256], [i32, 65536], [i32, 16777219], [f32, 2.75], [f32, 200], [f32, 3.0e+9], [f16, -0.5]]}
    sketch:
      dtype: "{{ form[0] }}"
      shape: [3]
      inputs: {x: "{{ form[1] }}"}
      skip_invalid: true
      steps: [{op: cast, to: each}]

  - name: cast_of_a_constant
    matrix: {dtype: [bool, i8, i16, i32, f16, bf16, f32]}
    sketch: {shape: [96], inputs: {x: {const: true}}, skip_invalid: true, steps: [{op: cast, to: each}]}

  # Folding the operator must leave the constant as it is for its other reader.
  - name: constant_with_two_readers
    matrix: {dtype: {float: [f32], integer: [i8, i32, bool]}, family: "{{ FAMILIES }}"}
    sketch:
      inputs: {x: {const: true}}
      skip_invalid: true
      steps: [{op: "{{ family }}", others: {const: true}}, {op: concat, of: [y, x]}]

  - name: constant_condition
    matrix:
      dtype: [i8, f32]
      condition: [0, 1]
      # The operand that is chosen may be smaller than the result.
      shapes: {equal: [[3, 4], [3, 4]], row_first: [[1, 4], [3, 4]], row_second: [[3, 4], [1, 4]], rows: [[1, 4], [1, 4]]}
    sketch:
      inputs: {x: {shape: "{{ shapes[0] }}"}, y: {shape: "{{ shapes[1] }}"}}
      steps: [{op: select, of: [{shape: [3, 4], values: "{{ condition }}", const: true}, x, y]}]

  - name: equal_choices_that_broadcast
    matrix: {dtype: [i8, f32]}
    sketch: {shape: [1, 4], steps: [{op: select, of: [{shape: [3, 4]}, x, x]}]}

  - name: one_element_of_a_constant
    matrix: {dtype: [i8, f32], size: [[1, 1, 1], [1, 1, 2]]}
    sketch:
      shape: [2, 3, 4]
      inputs: {x: {const: true, data: random}}
      steps: [{op: slice, args: {start: [1, 2, 1], size: "{{ size }}"}}]

  - name: constant_of_unequal_sides
    matrix: {dtype: [bool, i8, i32, f16, f32], axis: [0, 2]}
    sketch:
      shape: [2, 3, 4]
      inputs: {x: {const: true, data: random}}
      skip_invalid: true
      steps: [{op: [reduction, reverse, concat], others: {const: true}, args: {axis: "{{ axis }}"}}]

  - name: reciprocal_of_a_constant
    sketch: {dtype: f32, shape: [96], inputs: {x: {const: true}}, steps: [reciprocal]}

  - name: transpose_of_a_constant
    matrix: {dtype: [bool, i8, f16]}
    sketch: {shape: [2, 3, 4], inputs: {x: {const: true, data: random}}, steps: [transpose]}

  - name: constant_moved_twice
    matrix: {dtype: [bool, i8, f16]}
    sketch:
      shape: [2, 3, 4]
      inputs: {x: {const: true, data: random}}
      steps: [transpose, {op: [transpose, reshape, slice, tile]}]

  # With every size 1, most operators only seem to do nothing.
  - name: one_element
    matrix: {dtype: {float: [f32], integer: [i8, i32, bool]}, family: [reduction, pooling, layout, contraction, fourier, image]}
    sketch:
      shape: [[2, 1, 1, 3], [2, 1, 1], [2, 1, 1, 1, 3]]
      data: random
      skip_invalid: true
      steps: ["{{ family }}"]

  - name: axis_of_one
    matrix: {dtype: {float: [f32], integer: [i8, i32, bool]}, axis: [0, 1, 2]}
    sketch:
      shape: [1, 40, 1]
      skip_invalid: true
      steps: [{op: [reduction, reverse], args: {axis: "{{ axis }}"}}]

  - name: ignored_nan_on_an_axis_of_one
    sketch:
      dtype: f32
      shape: [1, 1, 1, 96]
      steps: [{op: [reduce_max, reduce_min, argmax, max_pool2d], args: {nan_mode: IGNORE}}]
