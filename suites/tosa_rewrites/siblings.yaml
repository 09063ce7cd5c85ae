# Operators side by side: the pieces of a split, the operands of a CONCAT, and layers on one input.
# A compiler merges them into one wider operator, and must keep their order and their differences.
cases:
  - name: pieces_rejoined
    matrix:
      axis: [0, 1]
      operands: [[a, b, c], [a, c, b], [c, b, a], [a, b], [b, c], [a, c], [a, y, b, c], [a, b, other, c], [y, a, b, c], [a, b, c, y], [a, b, b, c]]
    let:
      by_axis:
        - {starts: [[1, 0], [3, 0]], sizes: [[1, 4], [2, 4]]}
        - {starts: [[0, 1], [0, 3]], sizes: [[4, 1], [4, 2]]}
      cut: "{{ by_axis[axis] }}"
    sketch:
      dtype: f32
      shape: [4, 4]
      data: random
      steps:
        - {op: slice, name: a, args: {start: [0, 0], size: "{{ cut.sizes[0] }}"}}
        - {op: slice, name: b, of: x, args: {start: "{{ cut.starts[0] }}", size: "{{ cut.sizes[1] }}"}}
        - {op: slice, name: c, of: x, args: {start: "{{ cut.starts[1] }}", size: "{{ cut.sizes[0] }}"}}
        - {op: abs, name: other, of: x}
        - {op: concat, of: "{{ operands }}", args: {axis: "{{ axis }}"}}
      results: [_]

  # The same operator on both halves is one on the whole, if its other arguments line up.
  - name: halves_worked_on
    matrix:
      form:
        constants: [{op: sub, others: {const: true}}, {op: sub, others: {const: true}}]
        splats: [{op: mul, others: 2}, {op: mul, others: 3}]
        rows: [{op: add, others: {shape: [2, 1], const: true}}, {op: add, others: {shape: [2, 1], const: true}}]
        other_sides: [{op: sub, others: {const: true}}, {op: sub, at: 1, others: {const: true}}]
        other_limits: [{op: clamp}, {op: clamp, args: {min_val: 0, max_val: 6}}]
        other_functions: [{op: abs}, {op: negate}]
        transposed: [{op: transpose}, {op: transpose}]
        reversed: [{op: reverse, args: {axis: 1}}, {op: reverse, args: {axis: 1}}]
        reduced: [{op: reduce_sum, args: {axis: 1}}, {op: reduce_sum, args: {axis: 1}}]
        reshaped: [{op: reshape, args: {shape: [1, 4]}}, {op: reshape, args: {shape: [1, 4]}}]
        padded: [{op: pad, args: {padding: [0, 0, 1, 0]}}, {op: pad, args: {padding: [0, 0, 1, 0]}}]
      source: {halves: [[x, [0, 0]], [x, [0, 2]]], halves_backwards: [[x, [0, 2]], [x, [0, 0]]]}
    sketch:
      dtype: f32
      shape: [2, 4]
      data: random
      steps:
        - {op: slice, args: {start: "{{ source[0][1] }}", size: [2, 2]}}
        - "{{ dict(form[0], name='a') }}"
        - {op: slice, of: x, args: {start: "{{ source[1][1] }}", size: [2, 2]}}
        - "{{ form[1] }}"
        - {op: concat, of: [a, _], args: {axis: 1}}

  - name: halves_combined
    matrix: {order: [[a, b], [b, a]]}
    sketch:
      dtype: f32
      shape: [1, 2, 4]
      data: random
      steps:
        - {op: slice, name: a, args: {start: [0, 0, 0], size: [1, 2, 2]}}
        - {op: slice, name: b, of: x, args: {start: [0, 0, 2], size: [1, 2, 2]}}
        - {op: [add, sub, mul, matmul], of: "{{ order }}"}

  - name: halves_rotated
    markers: smoke
    matrix: {operands: [[negated, a], [a, negated]]}
    sketch:
      dtype: f32
      shape: [2, 4]
      data: random
      steps:
        - {op: slice, name: a, args: {start: [0, 0], size: [2, 2]}}
        - {op: slice, of: x, args: {start: [0, 2], size: [2, 2]}}
        - {op: negate, name: negated}
        - {op: concat, of: "{{ operands }}", args: {axis: 1}}
        - {op: mul, name: turned}
        - {op: mul, of: x}
        - {op: add, of: [_, turned]}

  # Splitting into heads: the reshape and the transpose move above the slices only in some orders.
  - name: halves_regrouped
    matrix:
      second: {same: [2, 2, 2], other: [2, 4, 1]}
      perms: [[1, 0, 2], [2, 0, 1]]
    sketch:
      dtype: f32
      shape: [2, 8]
      data: random
      steps:
        - {op: slice, args: {start: [0, 0], size: [2, 4]}}
        - {op: reshape, args: {shape: [2, 2, 2]}}
        - {op: transpose, args: {perms: [1, 0, 2]}}
        - {op: slice, of: x, args: {start: [0, 4], size: [2, 4]}}
        - {op: reshape, args: {shape: "{{ second }}"}}
        - {op: transpose, args: {perms: "{{ perms }}"}}

  - name: halves_transposed
    matrix: {perms: [[1, 2, 0], [2, 0, 1]], first: [null, transpose]}
    sketch:
      dtype: f32
      shape: [4, 4, 4]
      data: random
      steps:
        - "{{ first }}"
        - {op: abs, name: whole}
        - {op: slice, args: {start: [0, 0, 0], size: [4, 4, 2]}}
        - {op: transpose, args: {perms: [1, 2, 0]}}
        - {op: slice, of: whole, args: {start: [0, 0, 2], size: [4, 4, 2]}}
        - {op: transpose, args: {perms: "{{ perms }}"}}

  # Unstacked along one axis and stacked along another, the tensor is transposed.
  - name: unstacked_and_stacked
    matrix:
      form:
        kept_same_axis: {piece: null, axis: 1}
        kept_other_axis: {piece: null, axis: 0}
        squeezed: {piece: {op: reshape, args: {shape: [3, 1]}}, axis: 0}
        squeezed_last_axis: {piece: {op: reshape, args: {shape: [3, 1]}}, axis: 1}
        turned: {piece: {op: reshape, args: {shape: [1, 3, 1]}}, axis: 0}
    sketch:
      dtype: f32
      shape: [3, 2]
      data: random
      steps:
        - {op: reshape, name: view, args: {shape: [3, 2, 1]}}
        - {op: slice, name: a, args: {start: [0, 0, 0], size: [3, 1, 1]}}
        - "{{ form.piece and dict(form.piece, name='first') }}"
        - {op: slice, of: view, args: {start: [0, 1, 0], size: [3, 1, 1]}}
        - "{{ form.piece }}"
        - {op: concat, of: ["{{ 'first' if form.piece else 'a' }}", _], args: {axis: "{{ form.axis }}"}}
        - {op: reshape, args: {shape: [3, 2]}}

  - name: joined_and_split
    matrix:
      cuts:
        where_joined: [[[0, 0], [4, 1]], [[0, 1], [4, 3]]]
        sizes_swapped: [[[0, 0], [4, 3]], [[0, 3], [4, 1]]]
        evenly: [[[0, 0], [4, 2]], [[0, 2], [4, 2]]]
        other_axis: [[[0, 0], [1, 4]], [[1, 0], [3, 4]]]
      between: [null, negate, transpose]
    sketch:
      dtype: f32
      data: random
      inputs: {x: {shape: [4, 1]}, y: {shape: [4, 3]}}
      steps:
        - {op: concat, name: "{{ 'joined' if between else 'whole' }}", of: [x, y], args: {axis: 1}}
        - "{{ between and dict(op=between, name='whole') }}"
        - {op: slice, args: {start: "{{ cuts[0][0] }}", size: "{{ cuts[0][1] }}"}}
        - {op: slice, of: whole, args: {start: "{{ cuts[1][0] }}", size: "{{ cuts[1][1] }}"}}

  # A reduction of two rows is elementwise, but not of rows of other heights.
  - name: joined_and_reduced
    matrix: {heights: [[1, 1], [1, 3], [2, 2]], axis: [0, 1]}
    sketch:
      dtype: f32
      data: random
      inputs: {x: {shape: ["{{ heights[0] }}", 3]}, y: {shape: ["{{ heights[1] }}", 3]}}
      steps: [{op: concat, of: [x, y]}, {op: [reduce_max, reduce_min, reduce_sum], args: {axis: "{{ axis }}"}}]

  # The operator moves below the CONCAT only if every operand has it, with the same arguments.
  - name: joined_after_one_operator
    matrix:
      form:
        transposes: [{op: transpose}, {op: transpose}]
        one_transpose: [{op: transpose}, {op: abs}]
        inverse_transposes: [{op: transpose}, {op: transpose, args: {perms: [2, 0, 1]}}]
        clamps: [{op: clamp}, {op: clamp, args: {min_val: 0, max_val: 6}}]
        scales: [{op: mul, others: 2}, {op: mul, others: 3}]
        tiles: [{op: tile, args: {multiples: [1, 1, 2]}}, {op: tile, args: {multiples: [1, 1, 2]}}]
        reverses: [{op: reverse, args: {axis: 2}}, {op: reverse, args: {axis: 2}}]
        reductions: [{op: reduce_max, args: {axis: 2}}, {op: reduce_max, args: {axis: 2}}]
        products: [{op: matmul, others: z}, {op: matmul, others: z}]
      then: {nothing: null, transposed_back: {op: transpose, args: {perms: [2, 0, 1]}}}
    where: not then or form[0].op == 'transpose'
    sketch:
      dtype: f32
      shape: [3, 3, 3]
      data: random
      steps:
        - "{{ dict(form[0], name='a') }}"
        - "{{ dict(form[1], of='y') }}"
        - {op: concat, of: [a, _], args: {axis: 2}}
        - "{{ then }}"

  - name: repeated_in_a_concat
    matrix: {form: [[[1, 3], 0], [[2, 3], 0], [[2, 3], 1]]}
    sketch:
      dtype: i8
      shape: "{{ form[0] }}"
      data: random
      steps:
        - {op: concat, of: [x, x, x], args: {axis: "{{ form[1] }}"}}
        - {op: concat, of: [x, y, x], args: {axis: "{{ form[1] }}"}}
        - {op: tile, name: a, of: x, args: {multiples: [2, 2]}}
        - {op: tile, name: b, of: y, args: {multiples: [2, 2]}}
        - {op: concat, of: [a, b, a], args: {axis: "{{ form[1] }}"}}

  # Gathers of single rows are a split only if they take each row once, and then in their own order.
  - name: rows_gathered
    matrix: {rows: [[0, 1, 2], [2, 0, 1], [0, 2, 2]]}
    sketch:
      dtype: f32
      shape: [1, 3, 2]
      data: random
      steps:
        - {op: gather, of: [x, [["{{ rows[0] }}"]]]}
        - {op: gather, of: [x, [["{{ rows[1] }}"]]]}
        - {op: gather, of: [x, [["{{ rows[2] }}"]]]}

  - name: layers_joined
    matrix:
      layer:
        convolutions: {op: conv2d, shape: [1, 3, 3, 2], axis: 3}
        convolutions_by_row: {op: conv2d, shape: [1, 3, 3, 2], axis: 1}
        depthwise: {op: depthwise_conv2d, shape: [1, 3, 3, 2], axis: 3}
        products: {op: matmul, shape: [1, 3, 3], axis: 2}
        products_by_row: {op: matmul, shape: [1, 3, 3], axis: 1}
      operands: [[a, b, c], [c, a, b], [b, a], [a, y, b]]
    sketch:
      dtype: f32
      shape: "{{ layer.shape }}"
      steps:
        - {op: "{{ layer.op }}", name: a, others: {const: true}}
        - {op: "{{ layer.op }}", name: b, of: x, others: {const: true}}
        - {op: "{{ layer.op }}", name: c, of: x, others: {const: true}}
        - {op: concat, of: "{{ operands }}", args: {axis: "{{ layer.axis }}"}}
      results: [_]

  - name: layers_of_other_sizes
    matrix: {kernel: [[1, 2, 2, 2], [2, 1, 1, 2], [2, 3, 3, 2]]}
    sketch:
      dtype: f32
      shape: [1, 3, 3, 2]
      steps:
        - {op: conv2d, name: a, others: {const: true}}
        - {op: conv2d, of: [x, {shape: "{{ kernel }}", const: true}, {shape: ["{{ kernel[0] }}"], const: true}], args: {pad: "{{ [kernel[1] - 1, 0, 0, kernel[2] - 1] }}"}}
        - {op: concat, of: [_, a], args: {axis: 3}}

  - name: layers_with_other_epilogues
    matrix:
      op: [conv2d, matmul]
      then:
        one_has_none: [&relu {op: clamp, args: {min_val: 0, max_val: .inf}}, null]
        other_limits: [*relu, clamp]
        other_sides: [{op: sub, others: {const: true}}, {op: sub, at: 1, others: {const: true}}]
        other_scales: [{op: mul, others: 2}, {op: mul, others: 3}]
    sketch:
      dtype: f32
      shape: [[1, 3, 3, 2], [1, 3, 3]]
      steps:
        - {op: "{{ op }}", others: {const: true}}
        - "{{ then[0] }}"
        - {op: "{{ op }}", of: x, others: {const: true}}
        - "{{ then[1] }}"

  # The second needs the first, so the two cannot become one.
  - name: dependent_layers
    sketch:
      dtype: f32
      shape: [1, 3, 3]
      steps: [{op: matmul, of: [x, y]}, {op: matmul, of: [x, _]}, {op: matmul, of: [x, z]}]

  - name: layers_summed
    matrix: {op: [add, sub], second: [[x, z], [z, y], [y, x], [z, x]]}
    sketch:
      dtype: f32
      shape: [1, 3, 3]
      steps: [{op: matmul, name: a, of: [x, y]}, {op: matmul, of: "{{ second }}"}, {op: "{{ op }}", of: [a, _]}]

  # Two views of one tensor, of which one is worked on in place while the other is still needed.
  - name: views_side_by_side
    matrix: {source: {input: null, computed: {op: negate, name: whole}}}
    let: {whole: "{{ 'whole' if source else 'x' }}"}
    sketch:
      dtype: f32
      shape: [2, 4]
      data: random
      steps:
        - "{{ source }}"
        - {op: &views [reshape, slice, transpose], name: other}
        - {op: *views, of: "{{ whole }}"}
        - {op: [add, abs]}
        - {op: reverse, of: other}

  # One constant serves two operators, of which only the first has a transpose to absorb.
  - name: arguments_shared_with_a_transposed_twin
    matrix: {back: {nothing: null, transposed_back: {op: transpose, args: {perms: [2, 0, 1]}}}, op: [pad, tile, slice, reshape, add, mul]}
    sketch:
      dtype: f32
      shape: [3, 3, 3]
      data: random
      inputs: {c: {shape: [1, 1, 3], const: true}}
      steps: [transpose, {op: "{{ op }}", others: c}, "{{ back }}", {op: "{{ op }}", of: y, others: c}]
