# Every operator between two casts, rescales or layout operators. A compiler likes to move the first
# past the operator, and cancel it against the second.
cases:
  - name: between_casts
    matrix:
      family: &families "{{ FAMILIES }}"
      # The outer type, and the type in which the operator works.
      types: [[f16, f32], [f32, f16], [i8, f32], [i8, i32], [i32, i8], [i8, bool]]
    sketch:
      dtype: "{{ types[0] }}"
      skip_invalid: true
      steps: [{op: cast, to: "{{ types[1] }}"}, "{{ family }}", {op: cast, to: "{{ types[0] }}"}]

  - name: between_rescales
    matrix: {family: *families}
    sketch:
      dtype: i8
      skip_invalid: true
      steps: [{op: rescale, to: [i32, i8]}, "{{ family }}", {op: rescale, to: i8}]

  # The two permutations cancel, and equal sizes let any axis pass for any other.
  - name: between_transposes
    matrix:
      family: *families
      dtype: {float: [f32], integer: [i8, i32, i16, bool]}
    sketch:
      shape: [3, 3, 3, 3]
      skip_invalid: true
      steps:
        - {op: transpose, args: {perms: [0, 2, 3, 1]}}
        - "{{ family }}"
        - {op: transpose, args: {perms: [0, 3, 1, 2]}}

  - name: between_layouts
    matrix:
      family: *families
      round: [[reshape, reshape], [pad, slice]]
    sketch: {dtype: [f32, i8, i32, i16, bool], skip_invalid: true, steps: ["{{ round[0] }}", "{{ family }}", "{{ round[1] }}"]}

  # Both operands come through the same operator, which then seems to be needed only once, after.
  - name: both_operands
    matrix:
      dtype: {float: f32}
      by:
        same_transposes: {op: transpose, second: {}}
        other_transposes: {op: transpose, second: {perms: [2, 0, 1]}}
        other_reverses: {op: reverse, second: {axis: 2}}
        other_slices: {op: slice, second: {start: [0, 0, 0]}}
        other_pads: {op: pad, second: {pad_const: 0}}
        negates: {op: negate, second: {}}
    sketch:
      shape: [4, 4, 4]
      skip_invalid: true
      steps:
        - {op: "{{ by.op }}", name: a}
        - {op: "{{ by.op }}", name: b, of: y, args: "{{ by.second }}"}
        - {op: [add, sub, mul, maximum, greater, matmul, concat], of: [a, b]}

  # A few small graphs for the quick check.
  - name: commonest
    markers: smoke
    sketch: {dtype: i8, steps: [{op: cast, to: i32}, [abs, negate], {op: cast, to: i8}]}
