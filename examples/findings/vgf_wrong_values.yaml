# Graphs for which Arm's ML SDK for Vulkan 0.11.0 gives wrong values: see docs/findings.md.
cases:
  - name: zeros_are_never_written
    op: argmax
    inputs: {input: {dtype: i8, values: [1]}}
    attrs: {axis: 0}

  - name: identity_leaves_an_output
    inputs: {x: {dtype: f32, values: [-1]}}
    graph:
      - {op: abs, name: y, inputs: {input1: x}}
      - {op: identity, name: same, inputs: {input1: y}}
    results: [y, same]

  - name: minus_zero_becomes_zero
    op: pad
    inputs:
      input1: {dtype: f32, values: [1]}
      padding: [1, 0]
      pad_const: {dtype: f32, values: [-0.0]}

  - name: narrow_product_wraps
    op: mul
    inputs:
      input1: {dtype: i8, values: [-128], const: true}
      input2: {dtype: i8, values: [127], const: true}
      shift: {dtype: i8, values: [0]}

  - name: times_zero_is_folded
    op: mul
    inputs:
      input1: {dtype: f32, shape: [33], values: inf}  # a smaller result is never written
      input2: {dtype: f32, values: [0], const: true}
      shift: {dtype: i8, values: [0]}

  - name: negate_twice_is_folded
    inputs:
      x: {dtype: i8, values: [-128]}
      zero: {dtype: i8, values: [0], const: true}
    graph:
      - {op: negate, name: once, inputs: {input1: x, input1_zp: zero, output_zp: zero}}
      - {op: negate, name: twice, inputs: {input1: once, input1_zp: zero, output_zp: zero}}

  - name: infinite_clamp_is_dropped
    op: clamp
    inputs: {input: {dtype: f32, values: [0]}}
    attrs: {min_val: -inf, max_val: -inf}

  - name: maximum_starts_finite
    op: reduce_max
    inputs: {input: {dtype: f32, values: [-inf, -inf]}}
    attrs: {axis: 0}

  - name: argmax_starts_finite
    op: argmax
    inputs: {input: {dtype: f32, values: [-inf, -3.4028235e38]}}
    attrs: {axis: 0}

  - name: negate_keeps_zero_positive
    op: negate
    inputs:
      input1: {dtype: f32, values: [0]}
      input1_zp: {dtype: f32, values: [0]}
      output_zp: {dtype: f32, values: [0]}

  - name: erf_loses_a_sign
    op: erf
    inputs: {input: {dtype: f32, values: [-1.0e-38]}}

  - name: log_is_imprecise
    op: log
    inputs: {input1: {dtype: f32, values: [0.9794528]}}

  - name: resize_flushes_products
    op: resize
    inputs:
      input: {dtype: f32, shape: [1, 1, 2, 1], values: [2.0e-38, 2.0e-38]}
      scale: [1, 1, 2, 1]
      offset: [0, 0]
      border: [0, 0]
    attrs: {mode: BILINEAR}

  - name: cast_rounds_twice
    op: cast
    inputs: {input: {dtype: i32, values: [16842753]}}
    outputs: {output: {dtype: bf16}}

  - name: twiddles_are_f32
    op: rfft2d
    inputs: {input_real: {dtype: f32, values: [[[0, 1, 0, 0]]]}}
    attrs: {local_bound: true}
