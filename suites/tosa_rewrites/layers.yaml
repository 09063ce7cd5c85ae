# A product or a convolution with operators at both ends, or several after it. Each fusion is tried
# with the degenerate arguments that its pattern also matches: axes of size 1, a transpose that moves
# nothing, and a constant that broadcasts the result to a larger shape.
cases:
  - name: transposed_factor_and_epilogue
    matrix:
      perms: [[0, 1, 2], [0, 2, 1], [1, 0, 2], [2, 1, 0]]
      const: [true, false]
    sketch:
      dtype: f32
      shape: [3, 3, 3]
      steps:
        - {op: transpose, args: {perms: "{{ perms }}"}}
        - {op: matmul, at: each, others: {const: "{{ const }}"}}
        - {op: [add, mul, transpose], others: {shape: [1, 1, 3], const: "{{ const }}"}}

  - name: product_then_transposed
    matrix: {perms: [[0, 1, 2], [0, 2, 1], [1, 0, 2]], first: {nothing: null, bias: {op: add, others: {shape: [1, 1, 3], const: true}}}}
    sketch:
      dtype: f32
      shape: [3, 3, 3]
      steps: [{op: matmul, others: {const: true}}, "{{ first }}", {op: transpose, args: {perms: "{{ perms }}"}}]

  - name: thin_product_and_epilogue
    matrix:
      form:
        column_plus_column: [[1, 3, 3], [1, 3, 1], [1, 3, 1]]
        column_plus_row: [[1, 3, 3], [1, 3, 1], [1, 1, 3]]
        row_plus_row: [[1, 1, 3], [1, 3, 3], [1, 1, 3]]
        row_plus_column: [[1, 1, 3], [1, 3, 3], [1, 3, 1]]
        row_plus_matrix: [[1, 1, 3], [1, 3, 3], [1, 3, 3]]
        matrix_plus_column: [[1, 3, 3], [1, 3, 3], [1, 3, 1]]
        matrix_plus_scalar: [[1, 3, 3], [1, 3, 3], [1, 1, 1]]
        matrix_plus_matrix: [[1, 3, 3], [1, 3, 3], [1, 3, 3]]
        matrix_plus_batches: [[1, 3, 3], [1, 3, 3], [2, 1, 3]]
        outer_product_plus_row: [[1, 3, 1], [1, 1, 3], [1, 1, 3]]
        number_plus_row: [[1, 1, 3], [1, 3, 1], [1, 1, 3]]
      const: [true, false]
    sketch:
      dtype: f32
      shape: "{{ form[0] }}"
      steps:
        - {op: matmul, others: {shape: "{{ form[1] }}", const: "{{ const }}"}}
        - {op: [add, mul], others: {shape: "{{ form[2] }}", const: "{{ const }}"}}

  - name: thin_convolution_and_epilogue
    matrix:
      form:
        one_channel_grows: {input: [1, 3, 3, 1], other: [1, 1, 1, 3]}
        one_pixel_grows: {input: [1, 1, 1, 3], other: [1, 3, 3, 3]}
        one_batch_grows: {input: [1, 3, 3, 2], other: [2, 1, 1, 2]}
        one_channel_by_column: {input: [1, 3, 3, 1], other: [1, 1, 3, 1]}
        whole_image: {input: [1, 3, 3, 2], other: [1, 3, 3, 2]}
        by_batch_and_channel: {input: [2, 3, 3, 2], other: [2, 1, 1, 2]}
      const: [true, false]
    sketch:
      dtype: f32
      shape: "{{ form.input }}"
      steps:
        - {op: [conv2d, depthwise_conv2d], others: {const: true}}
        - {op: [add, mul], others: {shape: "{{ form.other }}", const: "{{ const }}"}}

  # The constant gives the operand the size that the layer's weights have.
  - name: prologue_that_broadcasts
    matrix: {form: [[matmul, [1, 3, 1], [1, 1, 3]], [matmul, [1, 1, 3], [1, 3, 3]], [conv2d, [1, 3, 3, 1], [1, 1, 1, 2]]]}
    sketch:
      dtype: f32
      shape: "{{ form[1] }}"
      steps: [{op: [add, mul], others: {shape: "{{ form[2] }}", const: true}}, {op: "{{ form[0] }}", others: {const: true}}]

  # A constant passes only some functions on its way into the weights, and a ReLU only if it is positive.
  - name: function_then_a_constant
    matrix:
      layer: &layers
        conv2d: {op: conv2d, shape: [1, 3, 3, 2], channels: [1, 1, 1, 2]}
        depthwise_conv2d: {op: depthwise_conv2d, shape: [1, 3, 3, 2], channels: [1, 1, 1, 2]}
        matmul: {op: matmul, shape: [1, 4, 2], channels: [1, 1, 2]}
      function:
        relu: &relu {op: clamp, args: {min_val: 0, max_val: .inf}}
        relu6: &relu6 {op: clamp, args: {min_val: 0, max_val: 6}}
        others: {op: [reciprocal, negate, abs, sigmoid, maximum, max_pool2d], others: 0}
    where: layer.op != 'depthwise_conv2d' or function.op == 'clamp'
    sketch:
      dtype: f32
      shape: "{{ layer.shape }}"
      skip_invalid: true
      steps:
        - &layer {op: "{{ layer.op }}", others: {const: true}}
        - "{{ function }}"
        - {op: [add, mul], others: &signed {shape: "{{ layer.channels }}", values: [-1.5, 2.5], const: true}}

  - name: constant_then_a_function
    matrix: {layer: *layers, function: {relu: *relu, relu6: *relu6}}
    sketch:
      dtype: f32
      shape: "{{ layer.shape }}"
      steps: [{op: [add, mul], others: *signed}, "{{ function }}", *layer]

  - name: two_constants_after
    matrix: {layer: *layers}
    where: layer.op != 'depthwise_conv2d'
    sketch:
      dtype: f32
      shape: "{{ layer.shape }}"
      steps:
        - *layer
        - {op: [add, sub, mul], at: each, others: &by_channel {shape: "{{ layer.channels }}", const: true}}
        - {op: [add, mul], others: *by_channel}

  - name: constants_at_both_ends
    matrix: {layer: *layers, scale: {by_channel: *by_channel, splat: -1.5}}
    sketch:
      dtype: f32
      shape: "{{ layer.shape }}"
      steps:
        - {op: add, others: *by_channel}
        - {op: mul, others: "{{ scale }}"}
        - *layer
        - {op: add, others: *by_channel}
        - {op: mul, others: "{{ scale }}"}
        - {op: add, others: *by_channel}
        - {op: mul, others: "{{ scale }}"}

  - name: activation_after_a_constant
    matrix: {layer: *layers, function: {relu: *relu, relu6: *relu6}}
    sketch:
      dtype: f32
      shape: "{{ layer.shape }}"
      steps: [*layer, {op: [add, mul], others: *signed}, "{{ function }}", {op: mul, others: *signed}]

  # The residual joins before or after the activation, and may be the layer's own input.
  - name: residual
    matrix:
      layer: *layers
      steps_after:
        added_then_relu: [{op: add, of: [x, _]}, *relu]
        relu_then_added: [*relu, {op: add, of: [_, x]}]
        relu_on_both_sides: [*relu, {op: add, of: [_, y]}, *relu6]
        subtracted_from: [{op: sub, of: [y, _]}, *relu]
        scaled_residual: [{op: add, name: biased, others: *by_channel}, {op: mul, of: y, others: 0.5}, {op: add, of: [biased, _]}]
        scaled_sum: [{op: add, of: [_, y]}, {op: mul, others: *signed}]
        added_to_itself: [{op: add, at: both}]
    sketch: {dtype: f32, shape: "{{ layer.shape }}", steps: [*layer, "{{ steps_after }}"]}

  # The value inside the pattern has a second reader, which must get it as it was.
  - name: epilogue_with_a_second_reader
    matrix:
      layer: *layers
      read: [sums, biased]
    sketch:
      dtype: f32
      shape: "{{ layer.shape }}"
      steps:
        - {<<: *layer, name: sums}
        - {op: add, name: biased, others: *by_channel}
        - {op: [clamp, mul], others: *signed}
        - {op: sub, of: [_, "{{ read }}"]}

  # Zeros are padded, but something else happens to them before the window reads them.
  - name: padding_at_a_distance
    matrix:
      between:
        arithmetic: {op: [add, mul], others: 2}
        sides_swapped: {op: transpose, args: {perms: [0, 2, 1, 3]}}
        channels_last: {op: transpose, args: {perms: [0, 2, 3, 1]}}
        second_pad: {op: pad, args: {padding: [0, 0, 0, 1, 0, 0, 0, 0], pad_const: 0}}
        cropped: {op: slice, args: {start: [0, 1, 0, 0], size: [1, 3, 3, 3]}}
    sketch:
      dtype: f32
      shape: [1, 3, 3, 3]
      steps:
        - {op: pad, args: {padding: [0, 0, 1, 0, 0, 1, 0, 0], pad_const: 0}}
        - "{{ between }}"
        - {op: [conv2d, pooling], others: {const: true}, args: {pad: [0, 0, 0, 0]}}

  - name: padding_with_two_readers
    markers: smoke
    matrix: {value: [0, -.inf]}
    sketch:
      dtype: f32
      shape: [1, 3, 3, 2]
      data: random
      steps:
        - {op: pad, name: padded, args: {padding: [0, 0, 1, 0, 0, 1, 0, 0], pad_const: "{{ value }}"}}
        - {op: "{{ 'max_pool2d' if value else 'conv2d' }}", others: {const: true}, args: {pad: [0, 0, 0, 0]}}
        - {op: max_pool2d, of: padded, args: {pad: [0, 1, 1, 0]}}

  # A window that strides after another, or after a resize, merges with it only for some sizes.
  - name: strided_windows
    matrix:
      first:
        sampling: {op: max_pool2d, args: {kernel: [1, 1], stride: [2, 2], pad: [0, 0, 0, 0]}}
        average: {op: avg_pool2d, args: {kernel: [2, 2], stride: [2, 2], pad: [1, 0, 0, 1]}}
        enlarged: {op: resize, args: {mode: NEAREST_NEIGHBOR, scale: [2, 1, 2, 1], offset: [0, 0], border: [0, 0]}}
    sketch:
      dtype: f32
      shape: [1, 5, 5, 2]
      steps:
        - {op: conv2d, of: [x, {shape: [2, 1, 1, 2], const: true}, {const: true}], args: {pad: [0, 0, 0, 0]}}
        - "{{ first }}"
        - {op: conv2d, of: [_, {shape: [2, 1, 1, 2], const: true}, {const: true}], args: {pad: [1, 1, 1, 1]}}

  - name: weights_through_a_layout
    matrix: {const: [true, false]}
    sketch:
      dtype: f32
      shape: [2, 2, 2, 2]
      inputs: {y: {const: "{{ const }}"}}
      steps:
        - {op: [transpose, reverse, negate], of: y}
        - {op: [conv2d, transpose_conv2d], of: [x, _, {const: true}]}
        - {op: mul, others: {shape: [1, 1, 1, 2], const: true}}

  - name: transposed_convolution_and_a_scale
    matrix: {channels: [[2, 2], [2, 3]]}
    sketch:
      dtype: f32
      shape: [1, 2, 2, "{{ channels[0] }}"]
      steps:
        - {op: transpose_conv2d, of: [x, {shape: ["{{ channels[1] }}", 2, 2, "{{ channels[0] }}"], const: true}, {shape: ["{{ channels[1] }}"], const: true}]}
        - {op: [add, mul], others: {shape: [1, 1, 1, "{{ channels[1] }}"], const: true}}
        - *relu

  # A fully connected layer, as front ends write it: flattened, multiplied, and given its shape back.
  - name: linear_layer
    matrix:
      form:
        bias_inside: {inside: {op: add, others: {shape: [1, 1, 2], const: true}}, shape: [2, 2, 2], outside: null}
        bias_outside: {inside: null, shape: [2, 2, 2], outside: {op: add, others: {shape: [1, 1, 2], const: true}}}
        two_biases: {inside: {op: add, others: {shape: [1, 1, 2], const: true}}, shape: [2, 2, 2], outside: {op: add, others: {shape: [1, 2, 2], const: true}}}
        bias_by_row: {inside: null, shape: [2, 2, 2], outside: {op: [add, mul], others: {shape: [1, 2, 1], const: true}}}
        other_last_axis: {inside: null, shape: [1, 2, 4], outside: {op: [add, mul], others: {shape: [1, 1, 4], const: true}}}
        columns_become_rows: {inside: null, shape: [4, 2, 1], outside: {op: [add, mul], others: {shape: [1, 2, 1], const: true}}}
    sketch:
      dtype: f32
      shape: [2, 2, 2]
      steps:
        - {op: reshape, args: {shape: [1, 4, 2]}}
        - {op: matmul, others: {const: true}}
        - "{{ form.inside }}"
        - {op: reshape, args: {shape: "{{ form.shape }}"}}
        - "{{ form.outside }}"

  - name: rows_regrouped_before_a_product
    matrix: {first: {nothing: null, transposed: {op: transpose, args: {perms: [0, 2, 1]}}, scaled: {op: mul, others: {shape: [1, 1, 4], const: true}}}}
    sketch:
      dtype: f32
      shape: [1, 2, 4]
      steps: ["{{ first }}", {op: reshape, args: {shape: [1, 4, 2]}}, {op: matmul, others: {const: true}}, {op: reshape, args: {shape: [1, 2, 4]}}]

  - name: two_layers
    matrix: {layer: *layers, between: {bias: {op: add, others: *by_channel}, relu: *relu, both: [{op: add, others: *by_channel}, *relu]}}
    sketch: {dtype: f32, shape: "{{ layer.shape }}", steps: [*layer, "{{ between }}", *layer]}

  - name: quantised_layer_and_epilogue
    matrix: {layer: *layers, zero_point: [-128, 0, 9]}
    sketch:
      dtype: i8
      shape: "{{ layer.shape }}"
      data: random
      steps:
        - *layer
        - {op: add, others: {shape: "{{ layer.channels }}", const: true, range: [-9000, 9000]}}
        - {op: rescale, to: i8, args: {output_zp: "{{ zero_point }}"}}
        - {op: clamp, args: {min_val: 0, max_val: 127}}

  # A crop and the window's own padding do not cancel, nor does a crop after a padded window.
  - name: cropped_and_padded
    matrix: {dtype: [i8, f32]}
    sketch:
      shape: [1, 4, 4, 2]
      data: random
      steps:
        - {op: slice, args: {start: [0, 1, 0, 0], size: [1, 3, 3, 2]}}
        - {op: [conv2d, depthwise_conv2d, transpose_conv2d, pooling], others: {const: true}}
        - {op: [slice, pad]}

  - name: dilated_by_rearranging
    matrix: {perms: [[2, 0, 1, 3, 4], [1, 0, 2, 3, 4]]}
    sketch:
      dtype: f32
      shape: [1, 4, 2, 2]
      steps:
        - {op: reshape, args: {shape: [1, 2, 2, 2, 2]}}
        - {op: transpose, args: {perms: "{{ perms }}"}}
        - {op: reshape, args: {shape: [2, 2, 2, 2]}}
        - {op: conv2d, others: {const: true}}
        - {op: reshape, args: {shape: [2, 1, 2, 2, 2]}}
        - {op: transpose, args: {perms: [1, 2, 0, 3, 4]}}
        - {op: reshape, args: {shape: [1, 4, 2, 2]}}

  - name: two_layers_combined
    matrix: {layer: *layers}
    sketch:
      dtype: f32
      shape: "{{ layer.shape }}"
      steps:
        - {<<: *layer, name: first}
        - {<<: *layer, of: y}
        - {op: [add, sub, mul, concat], of: [first, _]}
        - {op: [clamp, mul], others: *signed}

  - name: epilogue_of_an_input
    matrix: {layer: *layers, weights: [true, false]}
    sketch:
      dtype: f32
      shape: "{{ layer.shape }}"
      steps:
        - {op: "{{ layer.op }}", others: {const: "{{ weights }}"}}
        - {op: [add, sub, mul], at: 1, others: {shape: "{{ layer.channels }}", const: "{{ not weights }}"}}
        - *relu

  # A fused layer's result must keep its place among its reader's operands.
  - name: fused_layer_among_operands
    matrix:
      epilogue:
        scaled_and_biased: [{op: mul, others: &for_each_channel {shape: [1, 1, 1, 3], const: true}}, {op: add, others: *for_each_channel}]
        biased_and_limited: [{op: add, others: *for_each_channel}, {op: clamp, args: {min_val: 0, max_val: 6}}]
    sketch:
      dtype: f32
      shape: [1, 3, 3, 3]
      steps:
        - {op: [conv2d, depthwise_conv2d], others: {const: true}}
        - "{{ epilogue }}"
        - {op: [concat, sub], at: each}

  # Runtimes have fused kernels of their own for 16-bit floats.
  - name: epilogue_in_half_precision
    matrix:
      epilogue:
        added_then_limited: [{op: add, at: each}, &not_negative {op: clamp, args: {min_val: 0, max_val: .inf}}]
        limited_then_added: [*not_negative, add]
        scaled_and_biased: [{op: mul, others: {const: true}}, {op: add, others: {const: true}}]
    sketch:
      dtype: f16
      steps: [{op: [conv2d, depthwise_conv2d, matmul], to: f16, others: {const: true}}, "{{ epilogue }}"]

  # A product that is rebuilt round its operand's producer must keep a result wider than its operands.
  - name: wide_product_of_a_computed_operand
    matrix: {types: [[f16, f32], [i16, i48]], producer: [layout, [add, mul, gather, select, clamp, cast]]}
    sketch:
      dtype: "{{ types[0] }}"
      shape: [2, 4, 4]
      data: random
      skip_invalid: true
      steps: [{op: "{{ producer }}"}, {op: matmul, at: each, to: "{{ types[1] }}"}]
