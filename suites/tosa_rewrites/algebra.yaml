# Elementwise operators that an identity of real numbers would simplify. Infinities, NaNs, signed
# zeros, rounding and the width of an integer each break some such identity.
cases:
  # (x + y) - y, x / y * y, max(min(x, y), x), (x ^ y) ^ y, and all their relatives.
  - name: operand_comes_back
    matrix:
      kind: &kinds
        float: {dtype: f32, ops: [add, sub, mul, maximum, minimum]}
        integer: {dtype: i32, ops: [add, sub, mul, intdiv, maximum, minimum]}
        bits: {dtype: i8, ops: [bitwise_and, bitwise_or, bitwise_xor]}
        shifts: {dtype: i8, ops: &shifts [logical_left_shift, logical_right_shift, arithmetic_right_shift]}
        bool: {dtype: bool, ops: [logical_and, logical_or, logical_xor]}
      first: "{{ kind.ops }}"
      again: [x, y]
    where: again == 'y' or first in ['add', 'sub', 'intdiv']
    sketch:
      dtype: "{{ kind.dtype }}"
      shape: [4, 64]
      skip_invalid: true
      steps: [{op: "{{ first }}", of: [x, y]}, {op: "{{ kind.ops }}", at: each, others: "{{ again }}"}]

  # Two constants in a row, which a compiler would like to make one.
  - name: two_constants
    matrix:
      kind: *kinds
      first: "{{ kind.ops }}"
      constants: [[3, 3], [6, 5]]
    where: kind.dtype != 'bool' and (constants[0] != constants[1] or kind.dtype == 'i32')
    sketch:
      dtype: "{{ kind.dtype }}"
      shape: [96]
      skip_invalid: true
      steps:
        - {op: "{{ first }}", at: each, others: "{{ constants[0] }}"}
        - {op: "{{ kind.ops }}", others: "{{ constants[1] }}"}

  - name: two_constants_on_the_left
    matrix: {dtype: [i32, f32]}
    sketch:
      shape: [96]
      skip_invalid: true
      steps: [{op: [add, sub, mul], at: each, others: 6}, {op: [sub, intdiv], at: 1, others: 500}]

  - name: two_constants_that_broadcast
    matrix: {dtype: [i32, f32]}
    sketch:
      shape: [4, 4]
      data: random
      steps:
        - {op: [add, mul, maximum], others: {shape: [1, 4], const: true}}
        - {op: [sub, mul, minimum], others: {shape: [4, 1], const: true}}

  # The two constants' own sum or product is beyond the type, or loses one of them.
  - name: constants_that_do_not_combine
    matrix:
      form:
        product_overflows: {dtype: f32, op: mul, a: 1.0e+25, b: 1.0e+25, range: [1.0e-20, 1.0e-19]}
        product_vanishes: {dtype: f32, op: mul, a: 1.0e-25, b: 1.0e-25, range: [1.0e+20, 1.0e+21]}
        product_overflows_f16: {dtype: f16, op: mul, a: 300, b: 300, range: [0.01, 0.5]}
        sum_overflows: {dtype: f32, op: add, a: 2.0e+38, b: 2.0e+38, range: [-3.0e+38, -2.0e+38]}
        small_term_is_lost: {dtype: f32, op: add, a: 16777216, b: 0.75, range: [-16777216, -16777200]}
        divisor_overflows: {dtype: i32, op: intdiv, a: 65536, b: 65537, range: [-2000000000, 2000000000]}
    sketch:
      dtype: "{{ form.dtype }}"
      shape: [32]
      inputs: {x: {data: random, range: "{{ form.range }}"}}
      steps: [{op: "{{ form.op }}", others: "{{ form.a }}"}, {op: "{{ form.op }}", others: "{{ form.b }}"}]

  # Together the two shifts reach or pass the type's width.
  - name: long_shifts
    matrix: {by: [[i8, 4, 4], [i16, 9, 12], [i32, 16, 16], [i32, 24, 24]]}
    sketch:
      dtype: "{{ by[0] }}"
      shape: [96]
      steps: [{op: *shifts, others: "{{ by[1] }}"}, {op: *shifts, others: "{{ by[2] }}"}]

  # Rounding twice is not rounding once.
  - name: rounded_shifts
    matrix: {dtype: [i8, i32], round: [[true, true], [true, false], [false, true]]}
    sketch:
      shape: [96]
      steps:
        - {op: arithmetic_right_shift, others: 1, args: {round: "{{ round[0] }}"}}
        - {op: arithmetic_right_shift, others: 2, args: {round: "{{ round[1] }}"}}

  - name: shifted_product_then
    matrix: {shift: [0, 2]}
    sketch:
      dtype: i32
      shape: [96]
      steps:
        - {op: mul, others: 40003, args: {shift: "{{ shift }}"}}
        - {op: [arithmetic_right_shift, intdiv, add, mul], others: 3}

  - name: then_shifted_product
    markers: smoke
    sketch:
      dtype: i32
      shape: [96]
      steps:
        - {op: [mul, add, negate, logical_left_shift], others: 3}
        - {op: mul, others: 5, args: {shift: 2}}

  - name: two_shifted_products
    sketch:
      dtype: i32
      shape: [96]
      steps: [{op: mul, others: 3, args: {shift: 2}}, {op: mul, others: 5, args: {shift: 3}}]

  - name: common_factor
    matrix: {form: [[f32, mul, 0], [i32, mul, 0], [i32, mul, 3]], shared: [z, y]}
    sketch:
      dtype: "{{ form[0] }}"
      shape: [4, 64]
      steps:
        - {op: mul, name: a, of: [x, z], args: {shift: "{{ form[2] }}"}}
        - {op: mul, name: b, of: ["{{ shared }}", y], args: {shift: "{{ form[2] }}"}}
        - {op: [add, sub, maximum], of: [a, b]}

  - name: common_divisor
    matrix: {op: [intdiv, arithmetic_right_shift, logical_right_shift]}
    sketch:
      dtype: i32
      shape: [96]
      steps:
        - {op: "{{ op }}", name: a, others: 4}
        - {op: "{{ op }}", name: b, of: y, others: 4}
        - {op: [add, equal], of: [a, b]}

  - name: rotation
    matrix: {right: [logical_right_shift, arithmetic_right_shift], by: [5, 4]}
    sketch:
      dtype: i8
      shape: [96]
      steps:
        - {op: logical_left_shift, name: high, others: 3}
        - {op: "{{ right }}", of: x, others: "{{ by }}"}
        - {op: bitwise_or, of: [high, _]}

  # x * (1 / x), x - |x|, x * sigmoid(x); with y in place of x, the same pattern is another function.
  - name: with_a_function_of_itself
    matrix: {other: [x, y], op: [add, mul, maximum]}
    sketch:
      dtype: f32
      shape: [4, 32]
      steps:
        - op: [reciprocal, rsqrt, sigmoid, tanh, negate, abs, floor]
        - {op: "{{ op }}", of: ["{{ other }}", _]}

  - name: with_its_complement
    matrix: {form: [[i8, bitwise_not], [i8, negate], [bool, logical_not]], other: [x, y]}
    sketch:
      dtype: "{{ form[0] }}"
      shape: [96]
      skip_invalid: true
      steps:
        - "{{ form[1] }}"
        - {op: [bitwise_and, bitwise_or, bitwise_xor, logical_and, logical_or, logical_xor], of: ["{{ other }}", _]}

  # exp(x) * exp(y), log(x) + log(y), |x| * |y|, not x and not y.
  - name: function_of_both
    matrix: {op: [exp, log, abs, rsqrt, reciprocal, floor, logical_not, bitwise_not]}
    sketch:
      dtype: [f32, bool, i32]
      shape: [4, 64]
      skip_invalid: true
      steps:
        - {op: "{{ op }}", name: a}
        - {op: "{{ op }}", name: b, of: y}
        - {op: [add, mul, greater, logical_and, logical_xor, bitwise_and], of: [a, b]}

  - name: powers
    matrix: {pair: [[2, 0.5], [0.5, 2], [-1, -1], [3, 0]]}
    sketch:
      dtype: f32
      shape: [96]
      inputs: {x: {range: [0.001, 1000]}}
      steps: [{op: pow, others: "{{ pair[0] }}"}, {op: pow, others: "{{ pair[1] }}"}]

  # The lowest integer saturates, and the zero points cancel only if they match crosswise.
  - name: two_negations
    matrix: {zero_points: [[0, 0, 0, 0], [3, 7, 7, 3], [3, 7, 3, 7], [5, 5, 5, 5], [0, 0, 0, 9], [9, 0, 0, 0], [0, 9, 0, 0]]}
    sketch:
      dtype: i8
      shape: [96]
      steps:
        - {op: negate, args: {input1_zp: "{{ zero_points[0] }}", output_zp: "{{ zero_points[1] }}"}}
        - {op: negate, args: {input1_zp: "{{ zero_points[2] }}", output_zp: "{{ zero_points[3] }}"}}

  - name: twice
    matrix: {dtype: [i16, i32, f16]}
    sketch:
      shape: [96]
      skip_invalid: true
      steps: [{op: &involutions [negate, abs, bitwise_not, reciprocal]}, {op: *involutions}]

  - name: negated_extremum
    matrix: {dtype: [i8, f32]}
    sketch:
      shape: [1, 4, 4, 6]
      steps:
        - {op: negate, args: {input1_zp: 0, output_zp: 0}}
        - op: [reduce_max, reduce_min, max_pool2d, clamp]
        - {op: negate, args: {input1_zp: 0, output_zp: 0}}

  - name: nearly_a_leaky_relu
    matrix: {slope: [0.25, 1.5, -0.5]}
    sketch:
      dtype: f32
      shape: [96]
      steps: [{op: mul, others: "{{ slope }}"}, {op: [maximum, minimum], of: [x, _]}]

  # A product in a wider type, shifted and narrowed again, is the product's high half for one shift only.
  - name: widened_shifted_and_narrowed
    matrix: {by: [[i8, 8], [i8, 7], [i16, 16], [i16, 9]]}
    sketch:
      dtype: "{{ by[0] }}"
      shape: [96]
      steps:
        - {op: cast, name: a, to: i32}
        - {op: cast, of: y, to: i32}
        - {op: [mul, add], of: [a, _]}
        - {op: [logical_right_shift, arithmetic_right_shift], others: "{{ by[1] }}"}
        - {op: cast, to: "{{ by[0] }}"}

  # Many patterns take a constant of one element only. The two limits may cross.
  - name: two_scalars
    matrix: {dtype: [i32, f32], constants: [[2, 5], [5, 2]]}
    sketch:
      shape: [96]
      steps:
        - {op: &scalar_ops [add, mul, maximum, minimum], others: {shape: [1], values: "{{ constants[0] }}", const: true}}
        - {op: *scalar_ops, others: {shape: [1], values: "{{ constants[1] }}", const: true}}
