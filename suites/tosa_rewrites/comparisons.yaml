# Clamps, comparisons and selections, which compilers merge by reasoning about ranges. A NaN lies in
# no range, and fails every comparison.
cases:
  - name: clamp_that_nearly_does_nothing
    matrix:
      limits:
        - [i8, -128, 127]
        - [i8, -127, 127]
        - [i8, -128, 126]
        - [i8, 0, 127]
        - [i16, -32768, 32767]
        - [i16, -32767, 32767]
        - [i16, -128, 127]
        - [f16, -65504, 65504]
        - [f16, -.inf, .inf]
        - [bf16, -3.3895314e+38, 3.3895314e+38]
        - [f32, -.inf, .inf]
        - [f32, -3.4028235e+38, 3.4028235e+38]
        - [f32, -.inf, 3.4028235e+38]
        - [f32, -3.4028235e+38, .inf]
        - [f32, -65504, 65504]
        - [f32, 0, .inf]
        - [f32, 0, 3.4028235e+38]
        - [f32, 0, 6]
        - [f32, 2, 2]
        - [f32, .inf, .inf]
      nan_mode: [PROPAGATE, IGNORE]
    where: nan_mode == 'PROPAGATE' or limits[0] == 'f32'
    sketch:
      dtype: "{{ limits[0] }}"
      shape: [96]
      steps: [{op: clamp, args: {min_val: "{{ limits[1] }}", max_val: "{{ limits[2] }}", nan_mode: "{{ nan_mode }}"}}]

  - name: two_clamps
    matrix:
      dtype: [i8, f32]
      second: {same: [-2, 4], inside: [0, 3], outside: [-5, 7], higher: [1, 7], lower: [-5, 1], touching: [4, 7], above: [5, 7], below: [-7, -4]}
      nan_modes: &nan_modes [[PROPAGATE, PROPAGATE], [PROPAGATE, IGNORE], [IGNORE, PROPAGATE], [IGNORE, IGNORE]]
    where: "'IGNORE' not in nan_modes or dtype == 'f32' and second[0] in [-2, 1, -5]"
    sketch:
      shape: [96]
      steps:
        - {op: clamp, args: {min_val: -2, max_val: 4, nan_mode: "{{ nan_modes[0] }}"}}
        - {op: clamp, args: {min_val: "{{ second[0] }}", max_val: "{{ second[1] }}", nan_mode: "{{ nan_modes[1] }}"}}

  # As a CLAMP, crossed limits would be invalid, and an ignored NaN would become the lower limit.
  - name: extrema_as_a_clamp
    matrix: {limits: [[-2, 4], [4, -2]], nan_modes: *nan_modes}
    sketch:
      dtype: f32
      shape: [96]
      steps:
        - {op: &extrema [maximum, minimum], others: "{{ limits[0] }}", args: {nan_mode: "{{ nan_modes[0] }}"}}
        - {op: *extrema, others: "{{ limits[1] }}", args: {nan_mode: "{{ nan_modes[1] }}"}}

  - name: clamp_and_a_constant
    matrix: {dtype: [f32], value: [-3, 2, 5]}
    sketch:
      shape: [96]
      steps: [clamp, {op: [maximum, minimum, add, mul, greater, greater_equal], others: "{{ value }}"}]

  - name: constant_and_a_clamp
    matrix: {dtype: [f32], value: [-3, 2]}
    sketch:
      shape: [96]
      steps: [{op: [maximum, minimum, add, mul], others: "{{ value }}"}, {op: clamp, args: {min_val: 0, max_val: 6}}]

  # The operand seems to lie within the limits already.
  - name: clamp_of_a_bounded_result
    matrix: {limits: [[0, 1], [0, .inf], [-1, 1]], nan_mode: [PROPAGATE, IGNORE]}
    sketch:
      dtype: f32
      shape: [96]
      steps:
        - op: [sigmoid, tanh, abs, exp, erf, rsqrt]
        - {op: clamp, args: {min_val: "{{ limits[0] }}", max_val: "{{ limits[1] }}", nan_mode: "{{ nan_mode }}"}}

  - name: sign_of_a_result
    matrix: {dtype: [i32, f32]}
    sketch:
      shape: [96]
      skip_invalid: true
      steps:
        - {op: [abs, exp, sigmoid, mul, sub, negate, clz], others: y}
        - {op: &comparisons [greater, greater_equal, equal], at: each, others: 0}

  - name: square_is_not_negative
    matrix: {dtype: [i32, f32]}
    sketch: {shape: [96], steps: [{op: mul, at: both}, {op: [greater_equal, maximum], others: 0}]}

  # Moving the constant across the comparison changes its direction, or rounds.
  - name: compared_after_a_constant
    matrix: {dtype: [i32, f32], value: [-2, 3]}
    sketch:
      shape: [96]
      skip_invalid: true
      steps: [{op: [add, mul, intdiv], others: "{{ value }}"}, {op: *comparisons, others: 1}]

  - name: difference_compared
    markers: smoke
    sketch:
      dtype: f32
      shape: [33, 33]
      data: edges
      steps: [{op: sub, of: [x, y]}, {op: *comparisons, others: 0}]

  - name: two_comparisons
    matrix: {dtype: [i32, f32], operands: [[x, y], [y, x]]}
    sketch:
      shape: [4, 64]
      steps:
        - {op: [greater, greater_equal], name: a, of: [x, y]}
        - {op: *comparisons, of: "{{ operands }}"}
        - {op: [logical_and, logical_or], of: [a, _]}

  # It is MAXIMUM or MINIMUM but for NaNs and the signs of zeros.
  - name: select_the_compared
    matrix: {dtype: [i32, f32], choices: [[x, y], [y, x], [x, z]]}
    sketch:
      shape: [33, 33]
      data: edges
      steps: [{op: *comparisons, of: [x, y]}, {op: select, of: [_, "{{ choices[0] }}", "{{ choices[1] }}"]}]

  - name: select_by_a_negation
    matrix: {dtype: [i8, f32, bool], first: [null, logical_not]}
    sketch:
      shape: [3, 4]
      inputs: {x: {dtype: bool, shape: [3, 1]}, z: {shape: [1, 4]}}
      steps: ["{{ first }}", logical_not, {op: select, of: [_, y, z]}]

  - name: negation_is_chosen
    sketch: {dtype: bool, shape: [32], steps: [logical_not, {op: select, of: [y, _, z]}]}

  - name: nested_selects
    matrix: {outer: [[c, _, z], [c, z, _], [d, _, y], [d, x, _]]}
    sketch:
      dtype: i8
      shape: [32]
      data: random
      inputs: {c: {dtype: bool}, d: {dtype: bool}}
      steps: [{op: select, of: [c, x, y]}, {op: select, of: "{{ outer }}"}]

  - name: select_of_constants
    matrix: {dtype: [bool, i8, f32], choices: [[one, zero], [zero, one], [one, y], [y, zero], [zero, y], [y, one]]}
    sketch:
      shape: [96]
      inputs: {c: {dtype: bool}, zero: 0, one: 1}
      steps: [{op: select, of: [c, "{{ choices[0] }}", "{{ choices[1] }}"]}]
