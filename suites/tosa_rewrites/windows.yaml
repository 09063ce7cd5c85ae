# Convolutions, products, pools and resizes, with what compilers fold into either end of them, and
# the arguments for which they become simpler operators.
cases:
  # A PAD becomes the convolution's own padding only if it pads the image's sides with the zero point.
  - name: pad_then_convolution
    matrix:
      form: [[f32, 0, 0], [f32, 1, 0], [i8, 0, 0], [i8, 5, 5], [i8, 0, 5], [i8, 5, 0], [i8, -3, 5]]
      padding: {sides: [0, 0, 1, 2, 0, 1, 0, 0], batch: [1, 0, 1, 0, 0, 0, 0, 0], channels: [0, 0, 1, 0, 0, 0, 1, 0]}
    where: padding[3] or form[1] == form[2]
    sketch:
      dtype: "{{ form[0] }}"
      shape: [1, 3, 3, 2]
      steps:
        - {op: pad, args: {padding: "{{ padding }}", pad_const: "{{ form[1] }}"}}
        - {op: &convolutions [conv2d, depthwise_conv2d, transpose_conv2d], others: {const: true}, args: {input_zp: "{{ form[2] }}"}}

  - name: pad_then_strided_convolution
    markers: smoke
    matrix: {dtype: [i8, f32]}
    sketch:
      shape: [1, 4, 4, 2]
      steps:
        - {op: pad, args: {padding: [0, 0, 0, 1, 2, 0, 0, 0], pad_const: 0}}
        - {op: [conv2d, depthwise_conv2d], args: {input_zp: 0, pad: [0, 1, 0, 1], stride: [2, 1], dilation: [1, 2]}}

  - name: pad_then_convolution_3d
    matrix: {value: [0, 1]}
    sketch:
      dtype: f32
      shape: [1, 2, 2, 2, 2]
      steps: [{op: pad, args: {padding: [0, 0, 1, 0, 0, 2, 1, 1, 0, 0], pad_const: "{{ value }}"}}, conv3d]

  # A pool's own padding never wins a maximum, is not counted in an average, and is below the kernel's size.
  - name: pad_then_pool
    matrix:
      form: [[i8, -128], [i8, -127], [i8, 0], [i8, 5], [f32, 0], [f32, -3.4028235e+38], [f32, -.inf]]
      padding: {narrow: [0, 0, 1, 0, 0, 1, 0, 0], as_wide_as_the_kernel: [0, 0, 2, 0, 0, 1, 0, 0]}
      op: [max_pool2d, avg_pool2d]
    where: op == 'max_pool2d' and form[1] != 5 or form[1] in [0, 5] and padding[2] == 1
    sketch:
      dtype: "{{ form[0] }}"
      shape: [2, 3, 3, 32]
      data: windows
      steps:
        - {op: pad, args: {padding: "{{ padding }}", pad_const: "{{ form[1] }}"}}
        - {op: "{{ op }}", args: {pad: [0, 1, 0, 0]}}

  # Only a constant with one value for each output channel goes into the weights or the bias.
  - name: convolution_then_a_constant
    matrix: {dtype: [i8, f32], other: [[1, 1, 1, 3], [1, 1, 3, 1], [3, 1, 1, 1], [1, 1, 1, 1]], op: *convolutions}
    where: other[3] == 3 or dtype == 'f32' and op != 'transpose_conv2d'
    sketch:
      shape: [3, 3, 3, 3]
      steps:
        - {op: "{{ op }}", others: {const: true}}
        - {op: [add, sub, mul], at: each, others: {shape: "{{ other }}", const: true, data: random, range: [-9, 9]}}

  - name: bias_of_one_element_or_zeros
    matrix: {bias: {one_element: {shape: [1], const: true}, zeros: 0}, op: *convolutions}
    sketch:
      dtype: f32
      shape: [1, 3, 3, 3]
      steps:
        - {op: "{{ op }}", others: {const: true}, args: {bias: "{{ bias }}"}}
        - {op: [add, mul], others: {shape: [1, 1, 1, 3], const: true}}

  - name: channel_multiplier_then_a_constant
    sketch:
      dtype: f32
      shape: [1, 3, 3, 2]
      steps:
        - {op: depthwise_conv2d, of: [x, {shape: [2, 2, 2, 2], const: true}, {shape: [4], const: true}]}
        - {op: [add, mul, slice], others: {shape: [1, 1, 1, 4], const: true}}

  - name: convolution_then_shifted_product
    sketch:
      dtype: i8
      shape: [1, 3, 3, 2]
      steps: [{op: conv2d, others: {const: true}}, {op: mul, others: 3, args: {shift: 2}}]

  # The padding is added after the constant, so a term cannot move into the bias.
  - name: constant_then_convolution
    matrix: {other: [[1, 1, 1, 3], [1, 1, 3, 1], [1, 1, 1, 1]], op: [conv2d, depthwise_conv2d, transpose_conv2d, avg_pool2d, max_pool2d]}
    sketch:
      dtype: f32
      shape: [1, 3, 3, 3]
      data: random
      steps:
        - {op: [add, mul], others: {shape: "{{ other }}", const: true, range: [-4, -1]}}
        - {op: "{{ op }}", others: {const: true}}

  # The order of the two matters, and a fused epilogue has only one.
  - name: epilogue
    matrix:
      op: [conv2d, depthwise_conv2d, matmul]
      then:
        add_and_clamp: [&add {op: add, others: {const: true}}, clamp]
        clamp_and_add: [clamp, *add]
        add_and_scale: [*add, &scale {op: mul, others: -1.5}]
        scale_and_add: [*scale, *add]
        clamp_and_scale: [clamp, *scale]
        two_adds: [*add, {op: add, of: [_, x]}]
        two_clamps: [clamp, {op: clamp, args: {min_val: 0, max_val: 6}}]
    sketch: {dtype: f32, steps: [{op: "{{ op }}", others: {const: true}}, "{{ then[0] }}", "{{ then[1] }}"]}

  - name: quantised_layer
    matrix: {op: [conv2d, depthwise_conv2d, matmul], rounding_mode: [SINGLE_ROUND, DOUBLE_ROUND], per_channel: [true, false]}
    sketch:
      dtype: i8
      data: random
      steps:
        - {op: "{{ op }}", others: {const: true}}
        - {op: rescale, to: i8, args: {rounding_mode: "{{ rounding_mode }}", per_channel: "{{ per_channel }}"}}
        - clamp

  # Folding a constant into the weights or the bias must leave them as they are for the other layer.
  - name: shared_weights
    matrix: {op: [conv2d, depthwise_conv2d, transpose_conv2d]}
    sketch:
      dtype: f32
      shape: [1, 3, 3, 2]
      inputs: {w: {shape: [2, 2, 2, 2], const: true}, b: {shape: [1], const: true}}
      steps:
        - {op: "{{ op }}", of: [x, w, b]}
        - {op: [mul, add], others: 3}
        - {op: "{{ op }}", of: [y, w, b]}

  - name: shared_bias_by_channel
    sketch:
      dtype: f32
      shape: [1, 3, 3, 2]
      inputs: {w: {shape: [2, 2, 2, 2], const: true}, b: {shape: [2], const: true}}
      steps:
        - {op: conv2d, of: [x, w, b]}
        - {op: [mul, add], others: {shape: [1, 1, 1, 2], const: true}}
        - {op: conv2d, of: [y, w, b]}

  - name: shared_factor
    matrix: {dtype: [f32]}
    sketch:
      shape: [1, 4, 4]
      inputs: {w: {const: true}}
      steps: [{op: matmul, of: [x, w]}, {op: mul, others: 3}, {op: transpose, of: w, args: {perms: [0, 2, 1]}}, {op: matmul, of: [y, _]}, {op: matmul, of: [z, w]}]

  # Two layers on one input merge into a wider one only if all their other arguments agree.
  - name: parallel_convolutions
    matrix: {dtype: [i8, f32], second: {same: {}, other_pad: {pad: [0, 1, 1, 0]}, other_dilation: {pad: [1, 1, 0, 1], dilation: [2, 1]}, other_zero_point: {weight_zp: 7}}}
    sketch:
      shape: [1, 3, 3, 2]
      skip_invalid: true
      steps:
        - {op: conv2d, name: a, others: {const: true}}
        - {op: conv2d, name: b, of: x, others: {const: true}, args: "{{ second }}"}
        - {op: [add, concat], of: [a, b]}

  # A kernel of 1 by 1 is a product, but for its stride, padding and zero points.
  - name: pointwise_convolution
    matrix:
      dtype: [i8, f32]
      args: {plain: {pad: [0, 0, 0, 0]}, padded: {pad: [1, 0, 0, 2]}, strided: {pad: [0, 0, 0, 0], stride: [2, 1]}, both: {pad: [1, 1, 1, 1], stride: [2, 2]}, dilated: {pad: [0, 0, 0, 0], dilation: [2, 3]}}
    sketch:
      shape: [2, 3, 3, 2]
      steps:
        - {op: conv2d, of: [x, {shape: [2, 1, 1, 2], const: true}], args: "{{ args }}"}
        - {op: depthwise_conv2d, of: [x, {shape: [1, 1, 2, 2], const: true}, {shape: [4]}], args: "{{ args }}"}

  - name: pointwise_in_f16
    matrix: {acc_type: [f16, f32]}
    sketch:
      dtype: f16
      shape: [1, 2, 2, 2]
      steps: [{op: depthwise_conv2d, of: [x, {shape: [1, 1, 2, 1]}], args: {acc_type: "{{ acc_type }}"}}]

  # The kernel covers the image, so it is one product, unless the image is padded.
  - name: whole_image_kernel
    matrix: {dtype: [i8, f32], pad: [[0, 0, 0, 0], [1, 0, 0, 1]]}
    sketch:
      shape: [2, 2, 3, 2]
      steps:
        - {op: conv2d, of: [x, {shape: [2, 2, 3, 2], const: true}], args: {pad: "{{ pad }}"}}
        - {op: pooling, of: x, args: {kernel: [2, 3], pad: "{{ pad }}"}}

  - name: one_channel
    matrix: {dtype: [i8, f32]}
    sketch:
      shape: [1, 3, 4, 1]
      steps:
        - {op: conv2d, of: [x, {shape: [2, 2, 3, 1], const: true}, {shape: [2]}]}
        - {op: depthwise_conv2d, of: [x, {shape: [2, 3, 1, 2], const: true}, {shape: [2]}]}

  # As a convolution, its kernel is reversed and padded to a multiple of the stride with the zero point.
  - name: transposed_convolution
    matrix:
      dtype: [i8, f32]
      stride: [[1, 1], [2, 3]]
      out_pad: [[0, 0, 0, 0], [-1, 0, 0, -1], [2, 0, 0, 1]]
    sketch:
      shape: [1, 3, 2, 2]
      steps: [{op: transpose_conv2d, of: [x, {shape: [2, 3, 2, 2], const: true}], args: {stride: "{{ stride }}", out_pad: "{{ out_pad }}"}}]

  # The result is the bias only if the weights equal their zero point.
  - name: splat_weights
    matrix: {form: [[i8, 0, 0], [i8, 0, -3], [i8, -3, -3], [i8, 1, 0], [f32, 0, 0], [f32, 1, 0]]}
    sketch:
      dtype: "{{ form[0] }}"
      shape: [1, 3, 3, 2]
      inputs: {y: {shape: [1, 3, 3]}}
      steps:
        - {op: conv2d, args: {weight: "{{ form[1] }}", weight_zp: "{{ form[2] }}"}}
        - {op: depthwise_conv2d, of: x, args: {weight: "{{ form[1] }}", weight_zp: "{{ form[2] }}"}}
        - {op: matmul, of: y, args: {B: "{{ form[1] }}", B_zp: "{{ form[2] }}"}}

  - name: two_convolutions
    matrix: {first: [[2, 1, 1, 2], [2, 2, 2, 2]], second: [[2, 1, 1, 2], [2, 2, 2, 2]]}
    sketch:
      dtype: f32
      shape: [1, 3, 3, 2]
      steps:
        - {op: conv2d, of: [x, {shape: "{{ first }}", const: true}, {const: true}], args: {pad: [0, 0, 0, 0]}}
        - {op: conv2d, of: [_, {shape: "{{ second }}", const: true}, {const: true}]}

  - name: slice_of_a_window
    matrix: {dtype: [i8, f32], span: {rows: [[0, 1, 0, 0], [1, 2, 4, 3]], channels: [[0, 0, 0, 1], [1, 4, 4, 2]]}}
    sketch:
      shape: [1, 4, 4, 3]
      data: random
      steps:
        - {op: [conv2d, depthwise_conv2d, pooling], others: {const: true}}
        - {op: slice, args: {start: "{{ span[0] }}", size: "{{ span[1] }}"}}

  # Swapping the image's sides also swaps the kernel's, the strides and the padding.
  - name: sides_swapped_round_a_window
    matrix: {dtype: [i8, f32], step: {transpose: {op: transpose, args: {perms: [0, 2, 1, 3]}}, reverse: {op: reverse, args: {axis: 1}}}}
    sketch:
      shape: [1, 4, 4, 2]
      data: random
      steps: ["{{ step }}", {op: [conv2d, depthwise_conv2d, pooling, resize], others: {const: true}}, "{{ step }}"]

  # A window of 1 by 1 does nothing, but for its stride and the zero points.
  - name: pool_of_one
    matrix:
      dtype: [i8, f32]
      form:
        plain: {shape: [1, 3, 3, 2], args: {kernel: [1, 1], pad: [0, 0, 0, 0]}}
        strided: {shape: [1, 3, 3, 2], args: {kernel: [1, 1], pad: [0, 0, 0, 0], stride: [2, 1]}}
        one_row: {shape: [1, 3, 3, 2], args: {kernel: [1, 2], pad: [0, 0, 1, 0]}}
        one_pixel: {shape: [2, 1, 1, 3], args: {kernel: [1, 1], pad: [0, 0, 0, 0]}}
        one_padded_pixel: {shape: [2, 1, 1, 3], args: {kernel: [3, 3], pad: [1, 1, 1, 1]}}
        one_pixel_grows: {shape: [2, 1, 1, 3], args: {kernel: [2, 2], pad: [1, 1, 1, 1]}}
    sketch: {shape: "{{ form.shape }}", data: random, steps: [{op: pooling, args: "{{ form.args }}"}]}

  - name: two_pools
    matrix: {dtype: [i8, f32], args: {tiled: {stride: [2, 2], pad: [0, 0, 0, 0]}, overlapping: {pad: [0, 0, 0, 0]}}}
    sketch:
      shape: [1, 8, 4, 3]
      data: random
      steps: [{op: pooling, args: "{{ args }}"}, {op: pooling, args: "{{ args }}"}]

  - name: resize_that_nearly_does_nothing
    matrix:
      types: [[f32, f32, BILINEAR], [f32, f32, NEAREST_NEIGHBOR], [i8, i8, NEAREST_NEIGHBOR], [i8, i32, BILINEAR]]
      form:
        ones: {shape: [1, 3, 3, 2], scale: [1, 1, 1, 1], offset: [0, 0], border: [0, 0]}
        twos: {shape: [1, 3, 3, 2], scale: [2, 2, 3, 3], offset: [0, 0], border: [0, 0]}
        shifted: {shape: [1, 3, 3, 2], scale: [2, 2, 2, 2], offset: [0, 1], border: [0, 1]}
        stretched: {shape: [1, 3, 3, 2], scale: [2, 1, 1, 1], offset: [0, 0], border: [-2, 0]}
        one_pixel: {shape: [2, 1, 1, 2], scale: [2, 1, 3, 1], offset: [0, 0], border: [0, 0]}
        one_pixel_grows: {shape: [2, 1, 1, 2], scale: [2, 1, 3, 1], offset: [0, 0], border: [1, 2]}
        one_row_grows: {shape: [1, 1, 3, 2], scale: [3, 1, 2, 1], offset: [-1, 0], border: [1, 1]}
        doubled: {shape: [1, 3, 3, 2], scale: [2, 1, 2, 1], offset: [0, 0], border: [1, 1]}
    sketch:
      dtype: "{{ types[0] }}"
      shape: "{{ form.shape }}"
      data: random
      steps:
        - {op: resize, to: "{{ types[1] }}", args: {mode: "{{ types[2] }}", scale: "{{ form.scale }}", offset: "{{ form.offset }}", border: "{{ form.border }}"}}

  - name: two_resizes
    matrix: {mode: [BILINEAR, NEAREST_NEIGHBOR], scales: {down_and_up: [[1, 2, 1, 2], [2, 1, 2, 1]], up_and_down: [[3, 2, 3, 2], [2, 3, 2, 3]]}}
    sketch:
      dtype: f32
      shape: [1, 5, 5, 1]
      data: random
      steps:
        - {op: resize, args: {mode: "{{ mode }}", scale: "{{ scales[0] }}", offset: [0, 0], border: [0, 0]}}
        - {op: resize, args: {mode: "{{ mode }}", scale: "{{ scales[1] }}", offset: [0, 0], border: [0, 0]}}

  # Only a swap of the last two axes is a transposed factor. Swapping the factors swaps the zero points.
  - name: transposes_round_a_product
    matrix: {dtype: [i8, f32], perms: [[0, 2, 1], [1, 0, 2], [2, 0, 1]]}
    sketch:
      shape: [3, 3, 3]
      steps:
        - {op: transpose, name: a, args: {perms: "{{ perms }}"}}
        - {op: transpose, name: b, of: y, args: {perms: "{{ perms }}"}}
        - {op: matmul, of: [a, b]}
        - {op: transpose, args: {perms: "{{ perms }}"}}
        - {op: transpose, of: z, args: {perms: "{{ perms }}"}}
        - {op: matmul, at: each}

  - name: product_then_a_constant
    matrix: {other: [[1, 1, 3], [1, 3, 1], [3, 1, 1], [3, 3, 3]], constant: [0, 1]}
    sketch:
      dtype: f32
      shape: [3, 3, 3]
      steps:
        - {op: matmul, at: "{{ 1 - constant }}", others: {const: true}}
        - {op: [add, sub, mul], others: {shape: "{{ other }}", const: true}}

  - name: constant_then_a_product
    matrix: {other: [[1, 1, 3], [1, 3, 1], [1, 1, 1]]}
    sketch:
      dtype: f32
      shape: [3, 3, 3]
      steps:
        - {op: [add, mul], others: {shape: "{{ other }}", const: true}}
        - {op: matmul, at: each, others: {const: true}}

  - name: two_constant_factors
    sketch:
      dtype: f32
      shape: [2, 3, 3]
      steps: [{op: matmul, at: each, others: {const: true}}, {op: matmul, at: each, others: {const: true}}]

  - name: product_with_nearly_the_identity
    matrix:
      dtype: [i8, f32]
      factor: {identity: [[[1, 0], [0, 1]], [[1, 0], [0, 1]]], in_one_batch: [[[1, 0], [0, 1]], [[0, 1], [1, 0]]], triangle: [[[1, 1], [0, 1]], [[1, 1], [0, 1]]]}
    sketch: {shape: [2, 2, 2], steps: [{op: matmul, at: each, others: "{{ factor }}"}]}

  - name: product_of_unit_axes
    matrix: {dtype: [i8, f32], shapes: [[[2, 3, 1], [2, 1, 3]], [[2, 1, 3], [2, 3, 1]], [[3, 1, 1], [3, 1, 1]], [[3, 1, 3], [3, 3, 3]]]}
    sketch: {shape: "{{ shapes[0] }}", steps: [{op: matmul, others: {shape: "{{ shapes[1] }}"}}]}

  - name: batches_folded_into_rows
    sketch:
      dtype: f32
      shape: [2, 2, 3]
      inputs: {y: {shape: [1, 3, 3]}}
      steps:
        - {op: tile, name: b, of: y, args: {multiples: [2, 1, 1]}}
        - {op: matmul, of: [x, b]}
        - {op: reshape, of: z, args: {shape: [1, 4, 3]}}
        - {op: matmul, of: [_, y]}
        - {op: reshape, args: {shape: [2, 3, 2]}}

  # The inverse transform does not divide by the size, and the real one keeps only half.
  - name: transform_and_back
    matrix: {inverse: [true, false], order: [[real, imaginary], [imaginary, real]]}
    sketch:
      dtype: f32
      shape: [1, 4, 4]
      steps: [{op: fft2d, name: [real, imaginary]}, {op: fft2d, of: "{{ order }}", args: {inverse: "{{ inverse }}"}}]

  - name: transform_of_a_real_signal
    matrix: {inverse: [true, false]}
    sketch: {dtype: f32, shape: [1, 4, 4], steps: [{op: fft2d, at: each, others: 0, args: {inverse: "{{ inverse }}"}}]}
