# Invalid graphs that Arm's ML SDK for Vulkan 0.11.0 does not refuse: see docs/findings.md.
cases:
  - name: negative_padding
    op: pad
    generate: {dtype: i8, shapes: [[2], [-1, 0]], result: [1]}
    expect: error

  - name: negative_start
    op: slice
    generate: {dtype: i8, shapes: [[2], [-1], [1]], result: [1]}
    expect: error

  - name: tile_result_shape
    op: tile
    generate: {dtype: i8, shapes: [[1], [2]], result: [3]}
    expect: error

  - name: resize_numerator
    op: resize
    generate:
      dtype: f32-f32
      shapes: [[1, 2, 2, 1], [2049, 2049, 1, 1], [0, 0], [0, 0]]
      result: [1, 2, 2, 1]
    attrs: {mode: BILINEAR}
    expect: error

  - name: rescale
    op: rescale
    matrix:
      fault:
        double_round_without_scale32: {type: i32, multiplier: i16, rounding: DOUBLE_ROUND}
        i48_with_scale32: {type: i48, multiplier: i32, rounding: SINGLE_ROUND}
    inputs:
      input: {dtype: "{{ fault.type }}", values: [1]}
      multiplier: {dtype: "{{ fault.multiplier }}", values: [1]}
      shift: {dtype: i8, values: [2]}
      input_zp: {dtype: "{{ fault.type }}", values: [0]}
      output_zp: {dtype: i8, values: [0]}
    outputs: {output: {dtype: i8, shape: [1]}}
    attrs:
      scale32: "{{ fault.multiplier == 'i32' }}"
      rounding_mode: "{{ fault.rounding }}"
      per_channel: false
      input_unsigned: false
      output_unsigned: false
    expect: error

  - name: identity_result_shape
    op: identity
    generate: {dtype: i8, shapes: [[1]], result: [2]}
    expect: error
