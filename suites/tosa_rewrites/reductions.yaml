# Reductions next to each other and to the operators that a compiler moves through them.
cases:
  - name: two_reductions
    matrix: {dtype: [f32, bool], axes: [[1, 1], [0, 2], [2, 1]]}
    sketch:
      shape: [3, 3, 3]
      data: random
      skip_invalid: true
      steps: [{op: reduction, args: {axis: "{{ axes[0] }}"}}, {op: reduction, args: {axis: "{{ axes[1] }}"}}]

  - name: other_nan_modes
    matrix: {nan_modes: [[PROPAGATE, IGNORE], [IGNORE, PROPAGATE]]}
    sketch:
      dtype: f32
      shape: [6, 3, 3, 2]
      steps:
        - {op: [reduce_max, max_pool2d, maximum], args: {nan_mode: "{{ nan_modes[0] }}"}}
        - {op: [reduce_max, max_pool2d, maximum, clamp], args: {nan_mode: "{{ nan_modes[1] }}"}}

  # A term is added once for each element, and a negative factor turns a maximum into a minimum.
  - name: constant_then_reduced
    matrix: {dtype: [i32, f32], constant: {positive: 3, negative: -2, along_the_axis: {shape: [4, 1], const: true}}}
    sketch:
      shape: [4, 4]
      data: random
      skip_invalid: true
      steps: [{op: [add, mul, intdiv, minimum], others: "{{ constant }}"}, reduction]

  # These keep the order but make equal what was not, so that ARGMAX finds an earlier element.
  - name: ties_before_argmax
    sketch:
      dtype: f32
      inputs: {x: [[0.25, 0.75, 0.5], [30, 50, 40], [100, 300, 200], [-300, -200, -250], [-2, -1, -3]]}
      steps: [{op: [floor, ceil, clamp, abs, negate, reciprocal, cast]}, {op: argmax, args: {axis: 1}}]

  - name: reversed_then_argmax
    matrix: {dtype: [i8, f32]}
    sketch: {shape: [6, 8], data: repeats, steps: [{op: [reverse, tile, transpose]}, argmax]}

  - name: reduced_along_what_changed
    matrix: {dtype: [i32, f32], axis: [0, 1]}
    sketch:
      shape: [3, 3]
      data: random
      skip_invalid: true
      steps:
        - op: [tile, concat, pad, slice]
        - {op: [reduce_sum, reduce_product, reduce_max, argmax], args: {axis: "{{ axis }}"}}

  - name: reduced_after_a_reshape
    matrix: {to: [[4, 6], [2, 12], [2, 4, 3], [2, 3, 1, 4]]}
    sketch:
      dtype: f32
      shape: [2, 3, 4]
      data: random
      steps: [{op: reshape, args: {shape: "{{ to }}"}}, {op: [reduce_sum, argmax], args: {axis: 1}}]

  - name: product_summed
    matrix: {form: [[f32, 0], [i32, 0], [i32, 4]], axis: [1, 2]}
    sketch:
      dtype: "{{ form[0] }}"
      inputs: {x: {shape: [4, 4, 1]}, y: {shape: [1, 4, 4]}}
      data: random
      steps: [{op: mul, of: [x, y], args: {shift: "{{ form[1] }}"}}, {op: reduce_sum, args: {axis: "{{ axis }}"}}]

  # A softmax has one axis in both reductions. Without the maximum, its large inputs overflow.
  - name: nearly_a_softmax
    matrix: {axes: [[2, 2], [1, 1], [1, 2], [2, 0]], numerator: [powers, y], reach: [4, 200]}
    where: reach == 4 or axes[0] == axes[1] and numerator == 'powers'
    sketch:
      dtype: f32
      shape: [4, 4, 4]
      inputs: {x: {range: ["{{ reach - 8 }}", "{{ reach }}"]}}
      steps:
        - {op: reduce_max, args: {axis: "{{ axes[0] }}"}}
        - {op: sub, of: [x, _]}
        - {op: exp, name: powers}
        - {op: reduce_sum, args: {axis: "{{ axes[1] }}"}}
        - reciprocal
        - {op: mul, of: ["{{ numerator }}", _]}

  # Far from zero, the mean of the squares less the square of the mean loses the variance.
  - name: nearly_a_layer_norm
    matrix: {axes: [[1, 1], [0, 0], [1, 0]], epsilon: [1.0e-5, 0.5], centre: [0, 3000]}
    where: centre == 0 or axes == [1, 1]
    sketch:
      dtype: f32
      shape: [8, 8]
      inputs: {x: {range: ["{{ centre - 2 }}", "{{ centre + 2 }}"]}}
      steps:
        - {op: reduce_sum, args: {axis: "{{ axes[0] }}"}}
        - {op: mul, others: 0.125}
        - {op: sub, name: centred, of: [x, _]}
        - {op: mul, at: both}
        - {op: reduce_sum, args: {axis: "{{ axes[1] }}"}}
        - {op: mul, others: 0.125}
        - {op: add, others: "{{ epsilon }}"}
        - rsqrt
        - {op: mul, of: [centred, _]}

  # The two results broadcast against each other, and against the tensor that they came from.
  - name: reduced_and_broadcast_back
    markers: smoke
    matrix: {dtype: [i32, f32]}
    sketch:
      shape: [4, 4]
      data: random
      steps:
        - {op: reduce_max, name: columns, args: {axis: 0}}
        - {op: reduce_min, name: rows, of: x, args: {axis: 1}}
        - {op: sub, of: [columns, rows]}
        - {op: reshape, name: turned, of: rows, args: {shape: [1, 4]}}
        - {op: sub, of: [x, turned]}

  # Front ends drop the reduced axis with a RESHAPE, after which the other axes have other numbers.
  - name: reduced_squeezed_and_reduced
    matrix: {axes: [[0, 0], [0, 1], [1, 1], [2, 0]]}
    sketch:
      dtype: f32
      shape: [3, 3, 3]
      data: random
      steps:
        - {op: &both [reduce_sum, reduce_max], args: {axis: "{{ axes[0] }}"}}
        - {op: reshape, args: {shape: [3, 3]}}
        - {op: *both, args: {axis: "{{ axes[1] }}"}}

  - name: transposed_reduced_and_squeezed
    matrix: {perms: [[1, 2, 0], [2, 1, 0], [1, 0, 2]], axis: [0, 1, 2]}
    sketch:
      dtype: f32
      shape: [3, 3, 3]
      data: random
      steps:
        - {op: transpose, args: {perms: "{{ perms }}"}}
        - {op: reduce_sum, args: {axis: "{{ axis }}"}}
        - {op: reshape, args: {shape: [3, 3]}}

  - name: broadcast_then_reduced
    matrix: {axis: [0, 1]}
    sketch:
      dtype: f32
      shape: [1, 3]
      data: random
      steps:
        - {op: tile, args: {multiples: [3, 1]}}
        - {op: [reduce_sum, reduce_product, argmax], args: {axis: "{{ axis }}"}}
        - {op: add, of: y, others: {shape: [3, 1]}}
        - {op: reduce_sum, args: {axis: "{{ axis }}"}}
