# Graphs that are no plain chain. A rewrite that is right for a result with one reader goes wrong
# when something else still needs that result, or the buffer that it lies in.
cases:
  # Each reader is one that a compiler would fuse with the operator, if it were the only one.
  - name: many_readers
    matrix:
      op: "{{ OPERATORS }}"
      dtype: &dtypes {float: [f32], integer: [i8, i32, i16, bool]}
    sketch:
      skip_invalid: true
      steps:
        - "{{ op }}"
        - op: [clamp, add, mul, logical_not, cast, rescale, transpose, "{{ op }}"]
          others: {const: true}
          together: true

  # These are the operators that a layout operator before them is folded into.
  - name: many_readers_of_a_layout
    matrix: {op: [pad, transpose, reshape, slice, concat, tile, reverse], dtype: [f32]}
    sketch:
      shape: [3, 3, 3, 3]
      steps:
        - "{{ op }}"
        - {op: [layout, pooling, conv2d], together: true}

  - name: one_value_in_two_operands
    matrix: {family: &families "{{ FAMILIES }}", dtype: [i8, i32, f32, bool]}
    sketch: {skip_invalid: true, steps: [{op: "{{ family }}", at: both}]}

  # The operator must not work in the buffer of its operand, which is read again afterwards.
  - name: operand_is_read_later
    matrix: {family: *families, dtype: *dtypes}
    sketch:
      skip_invalid: true
      steps:
        - {op: reverse, name: kept}
        - "{{ family }}"
        - {op: tile, of: kept}

  - name: enclosed
    matrix:
      family: *families
      dtype: *dtypes
      within: [then_branch, loop]
    sketch: {skip_invalid: true, data: random, steps: ["{{ family }}"]}

  - name: shape
    matrix:
      dtype: [i32, f32]
      form:
        two_readers:
          steps: [{op: abs, name: t}, {op: negate, name: a}, {op: maximum, name: b, of: [t, y]}]
          results: [a, b]
        diamond:
          steps: [{op: negate, name: t}, {op: abs, name: a}, {op: minimum, of: [t, y]}, {op: sub, of: [a, _]}]
          results: [_]
        residual:
          steps: [{op: abs, name: t}, negate, transpose, {op: add, of: [_, t]}]
          results: [_]
        one_value_twice:
          steps: [{op: sub, of: [x, y]}, {op: add, at: both}, {op: concat, at: both}]
          results: [_]
        intermediate_output:
          steps: [{op: sub, name: t, of: [x, y]}, abs, negate]
          results: [_, t]
        passed_through:
          steps: [{op: sub, of: [x, y]}]
          results: [y, _, x]
        dead_code:
          steps: [{op: abs, name: t}, {op: negate, name: dead}, {op: sub, of: [dead, y]}, {op: reverse, of: t}]
          results: [_]
        unused_first_input:
          steps: [abs, {op: sub, of: [z, y]}]
          results: [_]
        outputs_out_of_order:
          steps: [{op: abs, name: a}, {op: negate, name: b}, {op: reverse, name: c}]
          results: [c, a, b]
        outputs_that_fold_to_one:
          steps: [{op: identity, name: a}, {op: identity, name: b, of: x}, {op: abs, name: c}, {op: identity, name: d}]
          results: [a, b, c, d]
      within: [null, then_branch, else_branch, loop, variables]
    where: dtype == 'f32' or not within
    sketch: {shape: [4, 4], data: random, steps: "{{ form.steps }}", results: "{{ form.results }}"}

  - name: constant_output
    markers: smoke
    matrix: {dtype: [i8, f32], within: [null, then_branch, loop]}
    sketch:
      shape: [2, 3]
      inputs: {x: {const: true}}
      steps: [{op: concat, of: [x, y]}]
      results: [x, _]

  - name: one_result_is_dead
    matrix: {op: [fft2d, rfft2d], results: [real, imaginary]}
    sketch: {dtype: f32, steps: [{op: "{{ op }}", name: [real, imaginary]}]}
