# The longer patterns that front ends write and compilers recognise: float operators between
# quantising steps, channels-first layers, and fusions that reach through a change of layout.
cases:
  # Working on the integers is right only for some operators, and only if both scales are one positive number.
  - name: between_quantising_steps
    matrix:
      scales: {same: [0.5, 2], negative: [-0.5, -2], other: [0.5, 3]}
      op: [layout, pooling, reduction, activation, [abs, negate, maximum, resize]]
    where: scales[0] < 0 or op in ['pooling', 'reduction', 'activation'] or scales[1] == 3 and op == 'layout'
    sketch:
      dtype: i8
      data: random
      skip_invalid: true
      steps:
        - &to_float {op: cast, to: f32}
        - {op: mul, others: "{{ scales[0] }}"}
        - {op: "{{ op }}", others: {const: true}}
        - {op: mul, others: "{{ scales[1] }}"}
        - &to_integer {op: cast, to: i8}

  - name: between_quantising_steps_with_zero_points
    matrix: {zero_points: [[9, 9], [9, -4]], step: {none: null, one: {op: [pad, clamp, pooling, reduce_sum]}}}
    sketch:
      dtype: i8
      shape: [1, 4, 4, 4]
      data: random
      steps:
        - *to_float
        - {op: sub, others: "{{ zero_points[0] }}"}
        - {op: mul, others: 0.25}
        - "{{ step }}"
        - {op: mul, others: 4}
        - {op: add, others: "{{ zero_points[1] }}"}
        - *to_integer

  - name: two_dequantised_operands
    matrix:
      second_scale: {same: 0.125, other: 0.375, by_column: {shape: [1, 1, 4], const: true}, by_row: {shape: [1, 4, 1], const: true}}
    sketch:
      dtype: i8
      shape: [1, 4, 4]
      data: random
      steps:
        - *to_float
        - {op: mul, name: a, others: 0.125}
        - {op: cast, of: y, to: f32}
        - {op: mul, name: b, others: "{{ second_scale }}"}
        - {op: [sub, maximum, concat, matmul], of: [a, b]}
        - {op: mul, others: 0.5}
        - {op: cast, to: i16}

  - name: dequantised_weights
    matrix: {scale: [[2, 1, 1, 1], [1, 1, 1, 2]]}
    sketch:
      dtype: f32
      shape: [1, 3, 3, 2]
      inputs: {w: {dtype: i8, shape: [2, 2, 2, 2], const: true, data: random}}
      steps:
        - {op: cast, of: w, to: f32}
        - {op: sub, others: 3}
        - {op: mul, others: {shape: "{{ scale }}", const: true}}
        - {op: [conv2d, depthwise_conv2d], of: [x, _, {shape: [1], const: true}]}

  # Between two convolutions the graph is channels-first. Dropping the transposes moves every axis.
  - name: channels_first
    matrix: {family: [activation, binary, layout, reduction]}
    sketch:
      dtype: f32
      shape: [3, 3, 3, 3]
      skip_invalid: true
      steps:
        - &layer {op: depthwise_conv2d, others: {const: true}}
        - &to_first {op: transpose, args: {perms: [0, 3, 1, 2]}}
        - {op: "{{ family }}", others: {const: true}}
        - &to_last {op: transpose, args: {perms: [0, 2, 3, 1]}}
        - *layer

  - name: channels_first_on_an_axis
    matrix:
      dtype: [i8, f32]
      step:
        pad_channels: {op: pad, args: {padding: [0, 0, 1, 0, 0, 0, 0, 0]}}
        pad_sides_alike: {op: pad, args: {padding: [0, 0, 1, 0, 0, 1, 1, 0]}}
        slice: {op: slice, args: {start: [0, 1, 0, 1], size: [1, 2, 2, 2]}}
        channels: {op: [concat, reverse, reduce_max], args: {axis: 1}}
        tile: {op: tile, args: {multiples: [1, 2, 1, 1]}}
        reshape: {op: reshape, args: {shape: [1, 9, 1, 3]}}
    sketch:
      shape: [1, 3, 3, 3]
      data: random
      steps: [max_pool2d, *to_first, "{{ step }}", *to_last, {op: conv2d, others: {const: true}}]

  - name: channels_first_constant
    matrix: {other: [[1, 3, 1, 1], [1, 1, 1, 3]]}
    sketch:
      dtype: f32
      shape: [1, 3, 3, 3]
      steps:
        - {op: conv2d, others: {const: true}}
        - *to_first
        - {op: [sub, mul], at: each, others: {shape: "{{ other }}", const: true}}
        - *to_last

  - name: flattened_into_a_product
    markers: smoke
    matrix: {first: {channels_first: *to_first, channels_last: null}}
    sketch:
      dtype: f32
      shape: [2, 2, 2, 2]
      steps: [*layer, "{{ first }}", {op: reshape, args: {shape: [1, 2, 8]}}, {op: matmul, others: {const: true}}]

  # The producer takes the last operator as its epilogue, though a change of layout lies between.
  - name: epilogue_through_a_layout
    matrix: {producer: [matmul, conv2d, reduce_sum], const: [true, false]}
    where: const or producer == 'matmul'
    sketch:
      dtype: f32
      steps:
        - {op: "{{ producer }}", others: {const: "{{ const }}"}}
        - op: [reshape, transpose, slice]
        - {op: [add, sub, mul], at: each, others: {const: "{{ const }}"}}

  - name: constant_by_channel_through_a_layout
    matrix:
      step: {regrouped: {op: reshape, args: {shape: [1, 8, 2]}}, same_columns: {op: reshape, args: {shape: [2, 2, 4]}}, transposed: {op: transpose, args: {perms: [0, 2, 1]}}}
    sketch:
      dtype: f32
      shape: [1, 4, 4]
      steps:
        - {op: matmul, others: {const: true}}
        - "{{ step }}"
        - {op: [add, mul], others: {shape: [1, 1, "{{ step.args.shape[2] if step.op == 'reshape' else 4 }}"], const: true}}

  - name: activation_through_a_layout
    matrix: {dtype: [i8, f32]}
    sketch:
      shape: [1, 3, 3, 2]
      data: random
      skip_invalid: true
      steps:
        - {op: [conv2d, max_pool2d]}
        - {op: [reshape, pad, concat], others: {range: [-9, 9]}}
        - {op: [clamp, rescale, sigmoid]}

  - name: prologue_through_a_layout
    matrix: {dtype: [f32]}
    sketch:
      shape: [[3, 3, 3, 3], [4, 4, 4]]
      steps:
        - {op: [add, mul, pad], others: 3}
        - op: [transpose, reshape]
        - {op: [conv2d, matmul, avg_pool2d], others: {const: true}}

  - name: batch_norm
    matrix: {op: [conv2d, depthwise_conv2d, transpose_conv2d, matmul], first: [null, clamp]}
    sketch:
      dtype: f32
      shape: [[1, 3, 3, 3], [1, 3, 3]]
      inputs: {variance: {shape: [3], range: [0.001, 2], const: true}}
      steps:
        - {op: add, of: variance, others: 0.01}
        - rsqrt
        - {op: reshape, name: scale, args: {shape: "{{ channels }}"}}
        - {op: "{{ op }}", of: x, others: {const: true}}
        - "{{ first }}"
        - {op: sub, others: &by_channel {shape: "{{ channels }}", const: true}}
        - {op: mul, of: [_, scale]}
        - {op: mul, others: *by_channel}
        - {op: add, others: *by_channel}
    let: {channels: "{{ [1, 1, 3] if op == 'matmul' else [1, 1, 1, 3] }}"}

  - name: layer_norm_with_a_gain
    matrix:
      form:
        plain: {factor: 0.25, gain: [1, 4], last: add, before: null, given: x}
        unbiased: {factor: 0.33333334, gain: [1, 4], last: add, before: null, given: x}
        gain_by_row: {factor: 0.25, gain: [4, 1], last: add, before: null, given: x}
        subtracts: {factor: 0.25, gain: [1, 4], last: sub, before: null, given: x}
        of_a_residual: {factor: 0.25, gain: [1, 4], last: add, before: {op: add, name: sum}, given: sum}
    sketch:
      dtype: f32
      shape: [4, 4]
      steps:
        - "{{ form.before }}"
        - {op: reduce_sum, args: {axis: 1}}
        - {op: mul, others: 0.25}
        - {op: sub, name: centred, of: ["{{ form.given }}", _]}
        - {op: mul, at: both}
        - {op: reduce_sum, args: {axis: 1}}
        - {op: mul, others: "{{ form.factor }}"}
        - {op: add, others: 0.01}
        - rsqrt
        - {op: mul, of: [centred, _]}
        - {op: mul, others: &gain {shape: "{{ form.gain }}", const: true}}
        - {op: "{{ form.last }}", others: *gain}
        - {op: add, of: [_, "{{ form.given }}"]}

  - name: attention
    matrix:
      form:
        plain: {axis: 2, steps: &scaled {op: mul, name: scores, others: 0.5}}
        other_scale: {axis: 2, steps: {op: mul, name: scores, at: 1, others: -0.3}}
        scale_by_row: {axis: 2, steps: {op: mul, name: scores, others: {shape: [1, 4, 1], const: true, range: [0.1, 1]}}}
        over_the_queries: {axis: 1, steps: *scaled}
        bias: {axis: 2, steps: [&scale {op: mul, others: 0.5}, {op: add, name: scores, others: {shape: [1, 4, 4]}}]}
        scaled_bias: {axis: 2, steps: [{op: add, others: {shape: [1, 4, 4]}}, *scaled]}
        bias_by_key: {axis: 2, steps: [*scale, {op: add, name: scores, others: {shape: [2, 1, 4]}}]}
        causal: {axis: 2, steps: [*scale, {op: select, name: scores, of: [lower, _, -.inf]}]}
        nearly_causal: {axis: 2, steps: [*scale, {op: select, name: scores, of: [banded, _, -.inf]}]}
        finite_mask: {axis: 2, steps: [*scale, {op: select, name: scores, of: [lower, -2, _]}]}
    sketch:
      dtype: f32
      shape: [2, 4, 4]
      inputs:
        x: {range: [-1, 1]}
        lower: {dtype: bool, const: true, values: [[[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0], [1, 1, 1, 1]]]}
        banded: {dtype: bool, const: true, values: [[[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0], [0, 1, 1, 1]]]}
      steps:
        - {op: transpose, of: y, args: {perms: [0, 2, 1]}}
        - {op: matmul, of: [x, _]}
        - "{{ form.steps }}"
        - {op: reduce_max, args: {axis: "{{ form.axis }}"}}
        - {op: sub, of: [scores, _]}
        - {op: exp, name: powers}
        - {op: reduce_sum, args: {axis: "{{ form.axis }}"}}
        - reciprocal
        - {op: mul, of: [powers, _]}
        - {op: matmul, of: [_, z]}

  - name: grouped_convolution
    matrix: {order: [[a, b], [b, a]], second: {same: {}, other_padding: {pad: [0, 1, 1, 0]}}}
    sketch:
      dtype: f32
      shape: [1, 3, 3, 4]
      steps:
        - {op: slice, args: {start: [0, 0, 0, 0], size: [1, 3, 3, 2]}}
        - {op: conv2d, name: a, others: {const: true}}
        - {op: slice, of: x, args: {start: [0, 0, 0, 2], size: [1, 3, 3, 2]}}
        - {op: conv2d, name: b, others: {const: true}, args: "{{ second }}"}
        - {op: concat, of: "{{ order }}", args: {axis: 3}}

  - name: parallel_products
    matrix: {position: [0, 1], then: {nothing: null, bias_by_row: {op: add, others: {shape: [1, 4, 1], const: true}}}}
    sketch:
      dtype: f32
      shape: [1, 4, 4]
      steps:
        - {op: matmul, others: {const: true}}
        - {op: add, others: {shape: [1, 1, 4], const: true}}
        - {op: matmul, of: x, at: "{{ position }}", others: {const: true}}
        - "{{ then }}"

  - name: mean_of_an_image
    matrix: {axes: [[1, 2], [2, 3]], factor: [0.0625, 0.25]}
    sketch:
      dtype: f32
      shape: [2, 4, 4, 4]
      steps:
        - {op: reduce_sum, args: {axis: "{{ axes[0] }}"}}
        - {op: reduce_sum, args: {axis: "{{ axes[1] }}"}}
        - {op: mul, others: "{{ factor }}"}
        - {op: mul, of: [x, _]}

  # The keys reach the product by some transpose, or by none, and the scale comes at any place.
  - name: attention_of_other_layouts
    matrix:
      form:
        keys_as_given: {keys: {op: abs, of: y}, before: null, after: &half {op: mul, name: scores, others: 0.5}}
        keys_not_moved: {keys: {op: transpose, of: y, args: {perms: [0, 1, 2]}}, before: null, after: *half}
        batches_moved: {keys: {op: transpose, of: y, args: {perms: [1, 2, 0]}}, before: null, after: *half}
        batches_swapped: {keys: {op: transpose, of: y, args: {perms: [1, 0, 2]}}, before: null, after: *half}
        keys_scaled: {keys: &keys {op: transpose, of: y, args: {perms: [0, 2, 1]}}, before: {op: mul, others: 0.3}, after: *half}
        not_scaled: {keys: *keys, before: null, after: {op: add, name: scores, others: {shape: [3, 3, 1]}}}
    sketch:
      dtype: f32
      shape: [3, 3, 3]
      inputs: {x: {range: [-1, 1]}}
      steps:
        - "{{ form['keys'] }}"
        - "{{ form.before }}"
        - {op: matmul, of: [x, _]}
        - "{{ form.after }}"
        - {op: reduce_max, args: {axis: 2}}
        - {op: sub, of: [scores, _]}
        - {op: exp, name: powers}
        - {op: reduce_sum, args: {axis: 2}}
        - reciprocal
        - {op: mul, of: [powers, _]}
        - {op: matmul, at: each, others: z}

  - name: softmax_without_a_maximum
    matrix: {axis: [0, 1], around: {nothing: null, transposes: {op: transpose, args: {perms: [1, 0]}}}, then: [null, log, argmax]}
    where: not (around and then)
    sketch:
      dtype: f32
      shape: [4, 4]
      steps:
        - "{{ around }}"
        - {op: exp, name: powers}
        - {op: reduce_sum, args: {axis: "{{ axis }}"}}
        - reciprocal
        - {op: mul, of: [powers, _]}
        - "{{ around }}"
        - "{{ then }}"

  # The guard against a zero length is added or is a lower limit, and stands inside or outside the root.
  - name: unit_length
    matrix:
      axis: [0, 1]
      root:
        added: [{op: add, others: 0.01}, rsqrt]
        limited: [{op: maximum, others: 0.01}, rsqrt]
        added_outside: [{op: pow, others: 0.5}, {op: add, others: 0.01}, reciprocal]
    sketch:
      dtype: f32
      inputs: {x: {values: [[1, -2, 0.03], [0.02, 0.05, -0.01], [-4, 7, 0.02]]}}
      steps: [{op: mul, at: both}, {op: reduce_sum, args: {axis: "{{ axis }}"}}, "{{ root }}", {op: mul, of: [x, _]}]

  - name: norm_by_powers
    matrix: {power: [2, 4], centre: [centred, x]}
    sketch:
      dtype: f32
      shape: [4, 4]
      steps:
        - {op: reduce_sum, args: {axis: 1}}
        - {op: mul, others: 0.25}
        - {op: sub, name: centred, of: [x, _]}
        - abs
        - {op: pow, others: "{{ power }}"}
        - {op: reduce_sum, args: {axis: 1}}
        - {op: mul, others: 0.25}
        - {op: add, others: 0.01}
        - rsqrt
        - {op: mul, of: ["{{ centre }}", _]}

  # A ReLU or a CLAMP does nothing before quantising only if the integers saturate at its limits.
  - name: limited_then_quantised
    matrix: {zero_point: [-128, 0, 9], high: [6, .inf]}
    sketch:
      dtype: f32
      shape: [96]
      inputs: {x: {range: [-20, 20]}}
      steps:
        - {op: clamp, args: {min_val: 0, max_val: "{{ high }}"}}
        - {op: mul, others: 10}
        - {op: add, others: "{{ zero_point }}"}
        - *to_integer

  - name: requantised_at_a_distance
    matrix: {types: [[i32, i8], [i8, i32]]}
    sketch:
      dtype: "{{ types[0] }}"
      shape: [4, 4]
      data: random
      steps:
        - {op: rescale, name: between, to: "{{ types[1] }}", args: {per_channel: false}}
        - {op: rescale, to: "{{ types[0] }}", args: {per_channel: false}}
        - {op: [reshape, transpose], of: between}
        - {op: rescale, to: "{{ types[0] }}", args: {per_channel: false}}

  - name: depth_and_space
    matrix:
      form:
        blocks_first: [[1, 2, 2, 8], [1, 2, 2, 2, 2, 2], [0, 1, 3, 2, 4, 5], [1, 4, 4, 2]]
        channels_first: [[1, 2, 2, 8], [1, 2, 2, 2, 2, 2], [0, 1, 4, 2, 5, 3], [1, 4, 4, 2]]
        sides_swapped: [[1, 2, 2, 8], [1, 2, 2, 2, 2, 2], [0, 1, 4, 2, 3, 5], [1, 4, 4, 2]]
        to_depth: [[1, 4, 4, 2], [1, 2, 2, 2, 2, 2], [0, 1, 3, 2, 4, 5], [1, 2, 2, 8]]
        to_depth_channels_first: [[1, 4, 4, 2], [1, 2, 2, 2, 2, 2], [0, 1, 3, 5, 2, 4], [1, 2, 2, 8]]
        shuffled_channels: [[1, 2, 2, 6], [1, 2, 2, 2, 3], [0, 1, 2, 4, 3], [1, 2, 2, 6]]
        shuffled_rows: [[1, 6, 2, 2], [1, 2, 3, 2, 2], [0, 2, 1, 3, 4], [1, 6, 2, 2]]
        same_rank: [[2, 6], [3, 4], [1, 0], [2, 6]]
    sketch:
      dtype: f32
      shape: "{{ form[0] }}"
      data: random
      steps:
        - {op: reshape, args: {shape: "{{ form[1] }}"}}
        - {op: transpose, args: {perms: "{{ form[2] }}"}}
        - {op: reshape, args: {shape: "{{ form[3] }}"}}

  - name: looked_up_and_summed
    matrix: {const: [true, false]}
    sketch:
      dtype: f32
      shape: [1, 4, 4]
      data: random
      inputs: {x: {const: "{{ const }}"}, i: {dtype: i32, values: [[3, 0, 0, 2]]}}
      steps:
        - {op: [mul, reverse, reshape, cast], to: [f32, f16], others: {shape: [1, 4, 1], const: true}}
        - {op: gather, of: [_, i]}
        - {op: [add, reduce_sum, slice], others: {shape: [1, 4, 1], const: true}}
