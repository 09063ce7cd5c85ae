# Graphs in which a buffer seems free, or two tensors seem able to share one, while a value in it is
# still needed. A RESHAPE, an IDENTITY or a SLICE is often only a view of its operand.
cases:
  - name: written_through_a_view
    matrix: {dtype: [f32], source: [identity, negate]}
    sketch:
      shape: [1, 4, 4]
      data: random
      steps:
        - {op: "{{ source }}", name: kept}
        - op: [reshape, identity, slice, transpose]
        - {op: [abs, sub, scatter]}
        - {op: reverse, of: kept}

  - name: written_under_a_view
    matrix: {dtype: [f32]}
    sketch:
      shape: [1, 4, 4]
      data: random
      steps:
        - {op: negate, name: viewed}
        - {op: [reshape, identity, slice], name: view}
        - {op: [abs, sub, scatter], of: viewed}
        - {op: reverse, of: view}

  - name: view_outlives_its_operand
    matrix: {dtype: [f32], results: [[view, _], [_]]}
    sketch:
      shape: [1, 4, 4]
      data: random
      steps:
        - negate
        - {op: [reshape, identity, slice], name: view}
        - {op: abs, of: y}
        - reverse
        - {op: negate, name: later}
        - {op: concat, of: [view, later]}

  - name: view_of_a_view_outlives_both
    sketch:
      dtype: f32
      shape: [1, 4, 4]
      data: random
      steps: [negate, reshape, {op: reshape, name: view, args: {shape: [1, 4, 4]}}, {op: abs, of: y}, reverse, negate, {op: sub, of: [view, _]}]

  # The operand dies here, but the operator reads elements of it that it has already overwritten.
  - name: cannot_work_in_place
    matrix: {dtype: [f32]}
    sketch:
      shape: [4, 4, 4]
      data: random
      steps:
        - {op: negate, name: a}
        - {op: [transpose, reverse, gather, reduce_max]}
        - {op: sub, at: each, others: a}

  - name: dying_operand_is_smaller
    matrix: {dtype: [i32, f32]}
    sketch:
      shape: [1, 4]
      data: random
      steps: [negate, {op: sub, at: each, others: {shape: [4, 4]}}]

  - name: many_values_alive
    matrix: {dtype: [f32]}
    sketch:
      shape: [4, 4]
      data: random
      steps:
        - {op: negate, name: a}
        - {op: transpose, name: b}
        - {op: reverse, name: c}
        - {op: abs, name: d}
        - {op: maximum, name: e, of: [d, y]}
        - {op: reverse, name: f, args: {axis: 1}}
        - {op: minimum, of: [f, d]}
        - {op: transpose}
        - {op: maximum, of: [_, b]}
        - {op: concat, of: [_, e, c, a]}

  - name: early_output
    matrix: {dtype: [f32]}
    sketch:
      shape: [4, 4]
      data: random
      steps: [{op: negate, name: early}, transpose, abs, reverse, negate, transpose]
      results: [early, _]

  # A producer cannot write straight into two places, nor into a result that is later changed.
  - name: written_into_a_concat
    matrix:
      axis: [0, 1]
      form:
        twice_in_one: [[a, b, a], [b, y]]
        in_two: [[a, b], [b, a]]
        beside_an_input: [[x, a], [a, y]]
    sketch:
      dtype: f32
      shape: [2, 3]
      data: random
      steps:
        - {op: negate, name: a}
        - {op: abs, name: b, of: y}
        - {op: concat, of: "{{ form[0] }}", args: {axis: "{{ axis }}"}}
        - floor
        - {op: concat, of: "{{ form[1] }}", args: {axis: "{{ axis }}"}}
        - {op: sub, of: [a, b]}

  - name: overlapping_slices
    markers: smoke
    sketch:
      dtype: f32
      shape: [6]
      data: random
      steps:
        - {op: negate, name: whole}
        - {op: slice, name: a, args: {start: [0], size: [5]}}
        - {op: slice, name: b, of: whole, args: {start: [1], size: [5]}}
        - {op: sub, at: each, of: b, others: a}

  - name: scattered_twice
    matrix: {source: {input: {}, constant: {const: true}}, first: [identity, negate]}
    sketch:
      dtype: f32
      shape: [1, 4, 2]
      data: random
      inputs: {x: "{{ source }}"}
      steps:
        - {op: "{{ first }}", name: table}
        - scatter
        - {op: scatter, of: table}
        - {op: gather, of: table}

  - name: scattered_into_itself
    sketch: {dtype: i8, shape: [2, 4, 2], data: random, steps: [negate, {op: scatter, of: [_, [[1, 2, 3, 0], [3, 0, 2, 1]], _]}]}

  # A sum starts from zero and padding from its value, whatever lay in the buffer before.
  - name: buffer_is_dirty
    matrix: {dtype: [f32]}
    sketch:
      shape: [[3, 3, 3, 3], [4, 4, 4]]
      data: random
      steps: [abs, negate, reverse, {op: [conv2d, matmul, avg_pool2d, transpose_conv2d, reduce_sum]}]

  - name: padding_in_a_dirty_buffer
    matrix: {dtype: [i8, f32]}
    sketch: {shape: [4, 4], data: random, steps: [negate, reverse, slice, {op: pad, args: {padding: [1, 0, 0, 0], pad_const: 0}}]}

  # The other operand of the sum is no free buffer to add the product into.
  - name: added_to_a_live_value
    sketch:
      dtype: f32
      data: random
      steps: [{op: negate, name: a}, {op: [matmul, conv2d], of: y}, {op: add, of: [_, a]}, {op: reverse, of: a}]

  # The last reader of a value may work in place, but only if no earlier reader is a view, or is
  # still to run, and only if the value is no output.
  - name: two_readers
    matrix:
      first: {view: {op: [reshape, identity, slice]}, copy: {op: [abs, transpose, reduce_max, concat]}}
      results: [[early, _], [early, _, shared]]
    sketch:
      dtype: f32
      shape: [3, 3]
      data: random
      steps:
        - {op: negate, name: shared}
        - "{{ dict(first, name='early') }}"
        - {op: [clamp, mul], of: shared}

  - name: operand_is_a_view_of_the_other
    matrix:
      view: {row: {op: slice, args: {start: [0, 0], size: [1, 3]}}, column: {op: slice, args: {start: [0, 0], size: [3, 1]}}, turned: transpose, same: identity}
      source: {input: {op: reshape, name: whole, args: {shape: [3, 3]}}, computed: {op: negate, name: whole}}
    sketch:
      dtype: f32
      shape: [3, 3]
      data: random
      steps: ["{{ source }}", "{{ view }}", {op: [add, mul], at: each, others: whole}]

  # The operands of a CONCAT lie inside its result, which is then changed, or they are.
  - name: changed_inside_a_concat
    matrix:
      axis: [0, 1]
      later:
        operand_changed: [{op: add, of: a}, {op: reverse, of: joined}]
        result_changed: [{op: add, of: joined}, {op: reverse, of: b}]
        joined_again: [{op: concat, name: again, of: [joined, a], args: {axis: "{{ axis }}"}}, {op: abs, of: joined}]
        piece_changed: [{op: slice, of: joined, args: {start: [0, 0], size: [2, 2]}}, abs, {op: reverse, of: joined}]
    sketch:
      dtype: f32
      shape: [2, 2]
      data: random
      steps:
        - {op: negate, name: a}
        - {op: floor, name: b, of: y}
        - {op: concat, name: joined, of: [a, b], args: {axis: "{{ axis }}"}}
        - "{{ later }}"

  # A result of the same number of elements is not of the same size in bytes, or of the same shape.
  - name: buffer_of_another_type
    matrix: {types: [[i8, i32], [f16, f32], [i32, f32], [f32, i8]]}
    sketch:
      dtype: "{{ types[0] }}"
      shape: [2, 4]
      data: random
      steps: [reverse, {op: cast, to: "{{ types[1] }}"}, reverse, transpose, {op: cast, to: "{{ types[0] }}"}]

  - name: unread_result_among_live_ones
    matrix: {results: [[_], [_, imaginary]]}
    sketch:
      dtype: f32
      shape: [1, 4, 4]
      steps:
        - {op: fft2d, name: [real, imaginary]}
        - {op: negate, name: a, of: real}
        - {op: reverse, name: b}
        - {op: abs, of: z}
        - {op: add, of: [_, a]}
        - {op: sub, of: [_, b]}

  - name: skip_connection
    matrix: {first: [null, reshape]}
    sketch:
      dtype: f32
      shape: [1, 3, 3, 2]
      steps:
        - {op: conv2d, others: {const: true}}
        - "{{ first }}"
        - {op: clamp, name: skip, args: {min_val: -9, max_val: 9}}
        - op: [clamp, add, conv2d]
        - {op: conv2d, others: {const: true}}
        - {op: [add, concat], at: each, others: skip}

  # The sum could accumulate in the addend's buffer, if nothing else needed the addend.
  - name: addend_outlives_the_sum
    matrix:
      form:
        returned: {then: null, results: [sum, z]}
        returned_as_a_copy: {then: {op: [identity, reshape], of: z}, results: [sum, _]}
        read_later: {then: {op: sub, of: [z, sum]}, results: [_]}
    sketch:
      dtype: f32
      shape: [3, 3, 3]
      steps:
        - {op: [matmul, mul], of: [x, y]}
        - {op: add, name: sum, at: each, others: z}
        - "{{ form.then }}"
      results: "{{ form.results }}"
