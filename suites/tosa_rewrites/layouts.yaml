# Layout operators in a row, which compilers merge by arithmetic on their arguments, or drop when the
# shape comes back. Equal sizes hide a wrong axis, and unequal ones show a wrong size.
cases:
  - name: channel_shuffle
    markers: smoke
    matrix: {dtype: [i8, f32]}
    sketch:
      shape: [2, 12]
      steps:
        - {op: reshape, args: {shape: [2, 3, 4]}}
        - {op: transpose, args: {perms: [0, 2, 1]}}
        - {op: reshape, args: {shape: [2, 12]}}

  - name: does_nothing
    matrix:
      dtype: [i8, f32]
      step:
        transpose: {op: transpose, args: {perms: [0, 1, 2]}}
        reshape: {op: reshape, args: {shape: [3, 3, 3]}}
        slice: {op: slice, args: {start: [0, 0, 0], size: [3, 3, 3]}}
        pad: {op: pad, args: {padding: [0, 0, 0, 0, 0, 0]}}
        tile: {op: tile, args: {multiples: [1, 1, 1]}}
        concat: {op: concat, of: x}
    sketch: {shape: [3, 3, 3], steps: ["{{ step }}"]}

  # A transpose is a reshape only if the axes that are longer than 1 keep their order.
  - name: transpose_of_unit_axes
    matrix:
      form:
        - [[1, 5, 1], [1, 0, 2]]
        - [[2, 1, 3], [1, 0, 2]]
        - [[2, 1, 3], [2, 1, 0]]
        - [[3, 1, 3], [1, 2, 0]]
        - [[1, 3, 3], [0, 2, 1]]
        - [[1, 2, 3, 1], [3, 1, 2, 0]]
        - [[1, 2, 3, 1], [3, 2, 1, 0]]
        - [[1, 2, 1, 3], [0, 3, 1, 2]]
        - [[2, 1, 1, 3], [0, 3, 1, 2]]
        - [[2, 3, 1, 4], [0, 3, 2, 1]]
        - [[1, 2, 1, 3, 1, 2], [4, 5, 0, 1, 2, 3]]
    sketch: {dtype: i8, data: random, shape: "{{ form[0] }}", steps: [{op: transpose, args: {perms: "{{ form[1] }}"}}]}

  - name: two_transposes
    matrix:
      shape: [[3, 3, 3], [2, 3, 4]]
      first: [[1, 2, 0], [0, 2, 1]]
      second: [[1, 2, 0], [2, 0, 1], [0, 2, 1], [1, 0, 2]]
    sketch:
      dtype: f32
      data: random
      steps: [{op: transpose, args: {perms: "{{ first }}"}}, {op: transpose, args: {perms: "{{ second }}"}}]

  - name: chain
    matrix:
      dtype: [f32]
      steps:
        three_transposes: [transpose, transpose, transpose]
        three_reshapes: [{op: reshape, args: {shape: [64]}}, {op: reshape, args: {shape: [2, 32]}}, {op: reshape, args: {shape: [4, 4, 4]}}]
        reshape_between_transposes:
          - {op: transpose, args: {perms: [1, 0, 2]}}
          - {op: reshape, args: {shape: [2, 8, 4]}}
          - {op: transpose, args: {perms: [1, 0, 2]}}
        unit_axis_between_transposes:
          - {op: transpose, args: {perms: [1, 2, 0]}}
          - {op: reshape, args: {shape: [4, 1, 4, 4]}}
          - {op: transpose, args: {perms: [3, 1, 0, 2]}}
        transposed_and_flattened: [transpose, {op: reshape, args: {shape: [16, 4]}}, {op: transpose, args: {perms: [1, 0]}}]
        space_to_depth:
          - {op: reshape, args: {shape: [2, 2, 2, 2, 4]}}
          - {op: transpose, args: {perms: [0, 2, 1, 3, 4]}}
          - {op: reshape, args: {shape: [2, 2, 16]}}
        space_to_depth_in_another_order:
          - {op: reshape, args: {shape: [2, 2, 2, 2, 4]}}
          - {op: transpose, args: {perms: [0, 2, 4, 1, 3]}}
          - {op: reshape, args: {shape: [2, 2, 16]}}
        two_reshapes: [{op: reshape, args: {shape: [64]}}, {op: reshape, args: {shape: [2, 32]}}]
        two_equal_paddings: [pad, {op: pad, args: {pad_const: 0}}]
        same_reverse: [reverse, reverse]
        other_reverse: [reverse, {op: reverse, args: {axis: 2}}]
        reverse_across_a_transpose: [reverse, transpose, reverse]
        reverse_across_a_reshape: [{op: reverse, args: {axis: 2}}, {op: reshape, args: {shape: [4, 8, 2]}}, {op: reverse, args: {axis: 2}}]
        two_tiles: [{op: tile, args: {multiples: [2, 1, 3]}}, {op: tile, args: {multiples: [3, 2, 1]}}]
        tile_of_a_reshape: [{op: reshape, args: {shape: [4, 16, 1]}}, {op: tile, args: {multiples: [1, 1, 2]}}, {op: reshape, args: {shape: [4, 32]}}]
        repeated_as_a_tile: [{op: reshape, args: {shape: [4, 1, 16]}}, {op: tile, args: {multiples: [1, 2, 1]}}, {op: reshape, args: {shape: [4, 32]}}]
        two_slices: [{op: slice, args: {start: [1, 0, 1], size: [3, 4, 3]}}, {op: slice, args: {start: [1, 2, 0], size: [2, 1, 2]}}]
        slice_of_a_reshape: [{op: reshape, args: {shape: [4, 2, 8]}}, {op: slice, args: {start: [1, 1, 2], size: [2, 1, 2]}}]
        slice_of_a_reverse: [reverse, {op: slice, args: {start: [0, 1, 1], size: [4, 1, 2]}}]
        slice_of_a_transpose: [transpose, {op: slice, args: {start: [0, 1, 2], size: [2, 2, 2]}}]
        pad_of_a_transpose: [transpose, {op: pad, args: {padding: [1, 0, 0, 1, 1, 0]}}]
        tile_of_a_transpose: [transpose, {op: tile, args: {multiples: [1, 2, 3]}}]
        two_pads_of_one_value: [pad, {op: pad, args: {padding: [2, 0, 0, 1, 1, 0]}}]
        two_pads_of_two_values: [pad, {op: pad, args: {padding: [2, 0, 0, 1, 1, 0], pad_const: -2}}]
        two_pads_of_two_axes: [{op: pad, args: {padding: [1, 0, 0, 0, 0, 0]}}, {op: pad, args: {padding: [0, 0, 0, 0, 0, 1], pad_const: 0}}]
        slice_padded_back: [slice, {op: pad, args: {padding: [0, 0, 1, 0, 0, 0], pad_const: 0}}]
    sketch: {shape: [4, 4, 4], data: random}

  # The padded row is 2 + 4 + 3 long.
  - name: slice_of_a_pad
    matrix:
      dtype: [f32]
      span: {the_input: [2, 4], one_early: [1, 4], one_late: [3, 4], from_zero: [0, 4], inside: [3, 2], around: [1, 7], before: [0, 2], well_before: [0, 1], after: [6, 2], well_after: [7, 2], whole: [0, 9]}
    sketch:
      shape: [2, 4]
      data: random
      steps:
        - {op: pad, args: {padding: [0, 0, 2, 3], pad_const: 9}}
        - {op: slice, args: {start: [0, "{{ span[0] }}"], size: [2, "{{ span[1] }}"]}}

  # The three operands are each 3 long.
  - name: slice_of_a_concat
    matrix:
      span: {first: [0, 3], second: [3, 3], third: [6, 3], in_the_second: [4, 2], in_the_third: [7, 1], one_over: [3, 4], one_early: [2, 3], across_all: [2, 5]}
      rows: [[0, 3], [1, 2]]
    sketch:
      dtype: i8
      shape: [3, 3]
      data: random
      steps:
        - {op: concat, of: [x, y, z], args: {axis: 1}}
        - {op: slice, args: {start: ["{{ rows[0] }}", "{{ span[0] }}"], size: ["{{ rows[1] }}", "{{ span[1] }}"]}}

  - name: slice_of_a_tile
    matrix: {span: {first: [0, 4], second: [4, 4], shifted: [1, 4], inside: [5, 2], across: [3, 2]}}
    sketch:
      dtype: i8
      shape: [2, 4]
      data: random
      steps:
        - {op: tile, args: {multiples: [1, 3]}}
        - {op: slice, args: {start: [0, "{{ span[0] }}"], size: [2, "{{ span[1] }}"]}}

  # Only the two halves in their order, along their own axis, are the tensor again.
  - name: concat_of_slices
    matrix:
      form:
        in_order: {starts: [0, 2], second: x, axis: 1}
        swapped: {starts: [2, 0], second: x, axis: 1}
        overlapping: {starts: [0, 1], second: x, axis: 1}
        repeated: {starts: [0, 0], second: x, axis: 1}
        of_two_tensors: {starts: [0, 2], second: y, axis: 1}
        along_another_axis: {starts: [0, 2], second: x, axis: 0}
    sketch:
      dtype: f32
      shape: [4, 4]
      data: random
      steps:
        - {op: slice, name: a, args: {start: [0, "{{ form.starts[0] }}"], size: [4, 2]}}
        - {op: slice, name: b, of: "{{ form.second }}", args: {start: [0, "{{ form.starts[1] }}"], size: [4, 2]}}
        - {op: concat, of: [a, b], args: {axis: "{{ form.axis }}"}}

  - name: concat_of_concats
    matrix: {axes: [[0, 0, 0], [0, 0, 1], [1, 1, 1]], operands: [[a, b], [b, a, b], [a, a]]}
    sketch:
      dtype: i8
      shape: [2, 2]
      data: random
      steps:
        - {op: concat, name: a, of: [x, y], args: {axis: "{{ axes[0] }}"}}
        - {op: concat, name: b, of: [z, x], args: {axis: "{{ axes[1] }}"}}
        - {op: concat, of: "{{ operands }}", args: {axis: "{{ axes[2] }}"}}

  - name: concat_within_a_concat
    matrix: {operands: [[_, z, x], [z, _, y], [z, x, _]]}
    sketch: {dtype: f32, shape: [2, 3], data: random, steps: [{op: concat, of: [x, y]}, {op: concat, of: "{{ operands }}"}]}

  # With constants, it is nearly a PAD, and the constants are nearly one.
  - name: concat_with_constants
    matrix: {operands: [[zero, x, zero], [zero, x, one], [x, zero, one], [one, zero, x, other], [other, x, zero]]}
    sketch:
      dtype: f32
      shape: [2, 2]
      data: random
      inputs: {zero: 0, one: 1, other: {const: true}}
      steps: [{op: concat, of: "{{ operands }}", args: {axis: 1}}]

  - name: concat_of_reshapes
    matrix: {shape: [[2, 6]], to: [[2, 3, 2], [4, 3], [6, 2], [2, 6, 1]]}
    sketch:
      dtype: i8
      data: random
      steps:
        - {op: reshape, name: a, args: {shape: "{{ to }}"}}
        - {op: reshape, name: b, of: y, args: {shape: "{{ to }}"}}
        - {op: concat, of: [a, b], args: {axis: 1}}

  # When the transposes cancel, the other operand must be transposed in their place.
  - name: transposes_round_a_broadcast
    matrix:
      dtype: [f32]
      other: [[3, 3, 3], [1, 1, 3], [3, 1, 1], [1, 3, 3], [1, 1, 1]]
      const: [true, false]
      back: [[2, 0, 1], [1, 2, 0]]
    where: const or back == [2, 0, 1]
    sketch:
      shape: [3, 3, 3]
      data: random
      steps:
        - transpose
        - {op: [sub, mul], others: {shape: "{{ other }}", const: "{{ const }}"}}
        - {op: transpose, args: {perms: "{{ back }}"}}

  - name: transposes_round_a_reshaped_operand
    matrix: {form: [[[3], [1, 3, 1]], [[3], [1, 1, 3]], [[9], [1, 3, 3]], [[3, 3], [3, 1, 3]]]}
    sketch:
      dtype: f32
      shape: [3, 3, 3]
      data: random
      inputs: {y: {shape: "{{ form[0] }}"}}
      steps:
        - {op: reshape, name: bias, of: y, args: {shape: "{{ form[1] }}"}}
        - {op: transpose, of: x}
        - {op: add, of: [_, bias]}
        - {op: transpose, args: {perms: [2, 0, 1]}}

  - name: transposes_round_a_shared_value
    matrix: {second: {same: {op: transpose, of: middle, args: {perms: [2, 0, 1]}}, other: {op: transpose, of: middle}, none: {op: abs, of: middle}, constant: {op: add, of: [y, c]}}}
    sketch:
      dtype: f32
      shape: [3, 3, 3]
      data: random
      inputs: {c: {const: true}}
      steps: [transpose, {op: mul, name: middle, others: c}, {op: transpose, args: {perms: [2, 0, 1]}}, "{{ second }}"]

  - name: transposes_round_an_axis
    matrix: {dtype: [f32], axis: [0, 2], shape: [[3, 3, 3], [2, 3, 4]]}
    sketch:
      data: random
      steps:
        - transpose
        - {op: [reduce_max, reduce_sum, reverse, concat], args: {axis: "{{ axis }}"}}
        - {op: transpose, args: {perms: [2, 0, 1]}}

  # A layout operator on the result must be split between the operands, of which one broadcasts.
  - name: layout_of_a_broadcast
    matrix: {other: [[1, 1, 4], [4, 1, 1], [1, 4, 1]], const: [true, false]}
    sketch:
      dtype: f32
      shape: [4, 4, 4]
      data: random
      steps:
        - {op: sub, others: {shape: "{{ other }}", const: "{{ const }}"}}
        - op: [transpose, reshape, slice, reverse, tile, pad, reduce_sum, reduce_max, gather]

  - name: broadcast_after_a_layout
    matrix: {other: [[1, 1, 4], [1, 4, 1]]}
    sketch:
      dtype: f32
      shape: [4, 4, 4]
      inputs: {y: {shape: "{{ other }}"}}
      data: random
      steps: [{op: [transpose, reverse, identity], of: y}, {op: [sub, select], at: 1, others: {shape: [4, 4, 4]}}]

  - name: reshapes_round_a_broadcast
    sketch:
      dtype: f32
      shape: [4, 6]
      data: random
      steps:
        - {op: reshape, args: {shape: [6, 4]}}
        - {op: [add, maximum], others: {shape: [1, 4], const: true}}
        - {op: reshape, args: {shape: [4, 6]}}

  # Broadcasting can stand in for a TILE only of an axis of 1 that the other operand fills.
  - name: tile_as_a_broadcast
    matrix: {form: [[[1, 4], [4, 1], [4, 4]], [[2, 4], [2, 1], [4, 4]], [[1, 4], [4, 1], [1, 4]], [[1, 2], [4, 2], [4, 4]]]}
    sketch:
      dtype: f32
      shape: "{{ form[0] }}"
      data: random
      steps: [{op: tile, args: {multiples: "{{ form[1] }}"}}, {op: sub, at: each, others: {shape: "{{ form[2] }}"}}]

  # Indices in order, which copy the tensor or a slice of it, and indices that nearly are.
  - name: gather_by_constants
    matrix:
      indices:
        in_order: [[0, 1, 2, 3], [0, 1, 2, 3]]
        second_batch_differs: [[0, 1, 2, 3], [0, 1, 3, 2]]
        middle_swapped: [[0, 2, 1, 3], [0, 2, 1, 3]]
        reversed: [[3, 2, 1, 0], [3, 2, 1, 0]]
        a_run: [[1, 2], [1, 2]]
        a_run_each: [[1, 2], [2, 3]]
        a_prefix: [[0, 1], [0, 1]]
        strided: [[0, 2], [0, 2]]
        one_row: [[2], [2]]
        repeated: [[1, 1, 1, 1], [1, 1, 1, 1]]
    sketch:
      dtype: f32
      shape: [2, 4, 3]
      data: random
      skip_invalid: true
      steps: [{op: gather, args: {indices: "{{ indices }}"}}]

  - name: scatter_by_constants
    matrix: {indices: {in_order: [[0, 1, 2]], permuted: [[1, 2, 0]], a_run: [[1, 2]], a_prefix: [[0, 1]], with_a_gap: [[0, 2]]}, into: {input: {}, zeros: 0}}
    sketch:
      dtype: f32
      shape: [1, 3, 2]
      data: random
      inputs: {x: "{{ into }}", y: {shape: [1, "{{ indices[0] | length }}", 2]}}
      steps: [{op: scatter, of: [x, "{{ indices }}", y]}]

  - name: indexed_twice
    matrix:
      steps:
        two_gathers: [{op: gather, of: [x, i]}, {op: gather, of: [_, k]}]
        gather_of_what_was_scattered: [{op: scatter, of: [x, i, y]}, {op: gather, of: [_, i]}]
        gather_of_other_rows: [{op: scatter, of: [x, i, y]}, {op: gather, of: [_, j]}]
        scatter_of_what_was_gathered: [{op: gather, of: [x, i]}, {op: scatter, of: [x, i, _]}]
        scatter_to_other_rows: [{op: gather, of: [x, i]}, {op: scatter, of: [x, j, _]}]
        scatter_into_another: [{op: gather, of: [x, i]}, {op: scatter, of: [z, i, _]}]
        two_scatters: [{op: scatter, of: [x, i, y]}, {op: scatter, of: [_, j, {shape: [1, 3, 2]}]}]
      const: [true, false]
    sketch:
      dtype: i32
      shape: [1, 5, 2]
      data: random
      inputs:
        y: {shape: [1, 3, 2]}
        i: {values: [[4, 0, 2]], const: "{{ const }}"}
        j: {values: [[2, 3, 4]], const: "{{ const }}"}
        k: {values: [[1, 2, 0]], const: "{{ const }}"}

  # An axis of size 1 comes or goes between two transposes, which may then cancel or not.
  - name: unit_axis_among_transposes
    matrix:
      form:
        dropped_and_cancelling: [[3, 1, 3], [2, 1, 0], [3, 3], [1, 0]]
        dropped: [[3, 1, 3, 3], [0, 2, 3, 1], [3, 3, 3], [0, 2, 1]]
        dropped_first: [[1, 3, 3, 3], [0, 3, 1, 2], [3, 3, 3], [1, 2, 0]]
        added: [[3, 3, 3], [0, 2, 1], [3, 3, 1, 3], [0, 2, 3, 1]]
        added_first: [[3, 3, 3], [2, 0, 1], [1, 3, 3, 3], [0, 3, 1, 2]]
        moved: [[1, 3, 3], [0, 2, 1], [3, 3, 1], [0, 2, 1]]
        merged: [[2, 2, 3], [2, 0, 1], [3, 4], [1, 0]]
        merged_across: [[2, 2, 2], [1, 2, 0], [2, 4], [1, 0]]
        split: [[4, 4], [1, 0], [2, 2, 4], [2, 1, 0]]
      between: [null, abs]
    sketch:
      dtype: f32
      shape: "{{ form[0] }}"
      data: random
      steps:
        - {op: transpose, args: {perms: "{{ form[1] }}"}}
        - "{{ between }}"
        - {op: reshape, args: {shape: "{{ form[2] }}"}}
        - {op: transpose, args: {perms: "{{ form[3] }}"}}

  # The second undoes the shape of the first, but not its order.
  - name: shape_comes_back
    matrix:
      steps:
        transposed_then_reshaped: [{op: transpose, args: {perms: [1, 0]}}, {op: reshape, args: {shape: [2, 6]}}]
        reshaped_then_transposed: [{op: reshape, args: {shape: [6, 2]}}, {op: transpose, args: {perms: [1, 0]}}]
        tiled_then_sliced: [{op: tile, args: {multiples: [2, 1]}}, {op: slice, args: {start: [1, 0], size: [2, 6]}}]
        reversed_in_groups: [{op: reshape, args: {shape: [4, 3]}}, {op: reverse, args: {axis: 1}}, {op: reshape, args: {shape: [2, 6]}}]
        sliced_in_groups: [{op: reshape, args: {shape: [4, 3]}}, {op: slice, args: {start: [0, 1], size: [4, 2]}}, {op: reshape, args: {shape: [2, 4]}}]
        padded_in_groups: [{op: reshape, args: {shape: [4, 3]}}, {op: pad, args: {padding: [0, 0, 1, 0]}}, {op: reshape, args: {shape: [2, 8]}}]
        joined_in_groups: [{op: reshape, args: {shape: [4, 3]}}, {op: concat, args: {axis: 1}}, {op: reshape, args: {shape: [2, 12]}}]
        padded_and_cropped_across: [{op: pad, args: {padding: [0, 0, 1, 1]}}, {op: transpose, args: {perms: [1, 0]}}, {op: slice, args: {start: [1, 0], size: [6, 2]}}]
    sketch: {dtype: f32, shape: [2, 6], data: random}

  - name: three_in_a_row
    matrix: {first: &moves [transpose, slice, pad, reverse, tile]}
    sketch: {dtype: i8, shape: [3, 3, 3], data: random, steps: ["{{ first }}", {op: *moves}, "{{ first }}"]}

  - name: one_of_two_operands_transposed
    matrix: {second: {same_value: a, input: y, inverse: b}, perms: [[2, 0, 1], [1, 2, 0]]}
    sketch:
      dtype: f32
      shape: [3, 3, 3]
      data: random
      steps:
        - {op: transpose, name: b, of: y, args: {perms: [2, 0, 1]}}
        - {op: transpose, name: a, of: x}
        - {op: [sub, concat], of: [a, "{{ second }}"]}
        - {op: transpose, args: {perms: "{{ perms }}"}}
      results: [_]

  - name: two_transposed_operands_that_broadcast
    matrix: {other: [[1, 3, 3], [3, 1, 1]]}
    sketch:
      dtype: f32
      shape: [3, 3, 3]
      data: random
      inputs: {y: {shape: "{{ other }}"}}
      steps:
        - {op: &views [transpose, reverse], name: a}
        - {op: *views, of: y}
        - {op: sub, of: [a, _]}
        - {op: transpose, args: {perms: [2, 0, 1]}}

  - name: transpose_with_two_readers
    matrix: {other: {elementwise: abs, inverse: {op: transpose, args: {perms: [2, 0, 1]}}, same: transpose}}
    sketch:
      dtype: f32
      shape: [3, 3, 3]
      data: random
      steps:
        - {op: transpose, name: turned}
        - "{{ other }}"
        - {op: [transpose, reshape, slice, pad, reduce_max, abs], of: turned}
        - {op: transpose, args: {perms: [2, 0, 1]}}

  - name: does_nothing_in_between
    matrix:
      step:
        transpose: {op: transpose, args: {perms: [0, 1]}}
        reshape: {op: reshape, args: {shape: [3, 3]}}
        slice: {op: slice, args: {start: [0, 0], size: [3, 3]}}
        pad: {op: pad, args: {padding: [0, 0, 0, 0]}}
        concat: {op: concat, of: _}
    sketch:
      dtype: f32
      shape: [3, 3]
      data: random
      steps: [{op: transpose, name: before}, "{{ step }}", {op: [transpose, sub], others: before}, {op: abs, of: before}]

  # The operator between the transposes drops an axis, or reads by one.
  - name: transposes_round_a_change_of_rank
    matrix: {perms: [[1, 2, 0], [2, 1, 0]], axis: [0, 1, 2]}
    sketch:
      dtype: f32
      shape: [3, 3, 3]
      data: random
      steps:
        - {op: transpose, args: {perms: "{{ perms }}"}}
        - {op: argmax, args: {axis: "{{ axis }}"}}
        - {op: transpose, args: {perms: [1, 0]}}

  - name: operands_reshaped_from_other_shapes
    matrix: {shapes: [[[2, 6], [3, 4], [4, 3], [4, 3]], [[2, 6], [2, 6], [12, 1], [1, 12]], [[4], [4], [4, 1], [1, 4]], [[2, 6], [1, 6], [2, 2, 3], [2, 1, 3]]]}
    sketch:
      dtype: f32
      data: random
      inputs: {x: {shape: "{{ shapes[0] }}"}, y: {shape: "{{ shapes[1] }}"}}
      steps:
        - {op: reshape, name: a, args: {shape: "{{ shapes[2] }}"}}
        - {op: reshape, of: y, args: {shape: "{{ shapes[3] }}"}}
        - {op: [sub, mul], of: [a, _]}

  - name: chain_between_transposes
    matrix: {other: [[1, 1, 3], [3, 3, 3]]}
    sketch:
      dtype: f32
      shape: [3, 3, 3]
      data: random
      steps:
        - transpose
        - {op: mul, name: scaled, others: {shape: "{{ other }}", const: true}}
        - op: [clamp, pad, reduce_sum, reverse]
        - {op: add, others: {shape: [1, 1, 3], const: true}}
        - {op: transpose, args: {perms: [2, 0, 1]}}

  # The transposes would cancel if the RESHAPE between them left the sides alone.
  - name: transposes_round_a_reshape
    matrix:
      form:
        matrix: [[2, 6], [1, 0], [3, 4]]
        sides_swapped: [[2, 3], [1, 0], [2, 3]]
        same_sides: [[2, 3], [1, 0], [3, 2]]
        batched: [[2, 2, 6], [0, 2, 1], [2, 3, 4]]
        batch_regrouped: [[2, 2, 6], [0, 2, 1], [4, 3, 2]]
    sketch:
      dtype: f32
      shape: "{{ form[0] }}"
      data: random
      steps:
        - {op: transpose, args: {perms: "{{ form[1] }}"}}
        - {op: reshape, args: {shape: "{{ form[2] }}"}}
        - {op: transpose, args: {perms: "{{ form[1] }}"}}

  # The constant's axis has the same number and size on both sides of the RESHAPE, and is another axis.
  - name: axis_seems_to_survive_a_reshape
    matrix:
      form:
        moved: [[2, 3, 4], [4, 3, 2], [1, 3, 1]]
        kept: [[2, 3, 4], [2, 3, 2, 2], [1, 3, 1, 1]]
        unit_axis_added: [[3, 3, 3], [1, 3, 3, 3], [1, 3, 1, 1]]
        unit_axis_dropped: [[1, 3, 3, 3], [3, 3, 3], [1, 1, 3]]
      order: [after, before]
    let:
      view: {op: reshape, args: {shape: "{{ form[1] if order == 'after' else form[0] }}"}}
      arithmetic: {op: [add, mul], others: {shape: "{{ form[2] }}", const: true}}
    sketch:
      dtype: f32
      shape: "{{ form[0] if order == 'after' else form[1] }}"
      data: random
      steps: "{{ [view, arithmetic] if order == 'after' else [arithmetic, view] }}"
