op: resize
cases:
  # The samples lie at -1/4, 1/4, 3/4 and 5/4. Integer results are scaled by the numerators, 1 * 4.
  - name: negative_offsets
    markers: smoke
    inputs:
      input: {dtype: i8, values: [[[[10], [30]]]]}
      scale: [1, 1, 4, 2]
      offset: [0, -1]
      border: [0, 1]
    attrs: {mode: BILINEAR}
    expect:
      output: {dtype: i32, values: [[[[40], [60], [100], [120]]]]}

  - name: nearest_rounds_half_up
    inputs:
      input: {dtype: f32, values: [[[[1], [2], [3]]]]}
      scale: [1, 1, 2, 1]
      offset: [0, -1]
      border: [0, 1]
    attrs: {mode: NEAREST_NEIGHBOR}
    expect:
      output: {dtype: f32, values: [[[[1], [1], [2], [2], [3], [3], [3]]]]}

  - name: values
    matrix: {dtype: "{{ modes }}", mode: &modes [NEAREST_NEIGHBOR, BILINEAR], data: [random, edges], constant: [none, all]}
    where: &fits dtype.output in FLOATS or (dtype.output != dtype.input) == (mode == 'BILINEAR')
    generate:
      shapes: [[2, 5, 4, 3], [7, 3, 5, 2], [-2, 1], [0, 0]]
      attrs: &attrs {mode: "{{ mode }}"}

  - name: layouts
    matrix:
      dtype: "{{ modes }}"
      mode: *modes
      layout:  # input, scale, offset, border
        half_pixel: {shapes: [[2, 5, 4, 3], [4, 2, 4, 2], [-1, -1], [1, 1]]}
        shrink: {shapes: [[1, 17, 9, 2], [1, 2, 2, 3], [0, 1], [0, 0]]}
        crop: {shapes: [[1, 9, 9, 1], [2, 1, 3, 1], [5, 7], [-3, -4]]}
        one_pixel: {shapes: [[2, 1, 1, 5], [3, 1, 2, 1], [-3, -2], [2, 1]]}
        beyond_the_edges: {shapes: [[1, 3, 2, 2], [3, 1, 4, 1], [-3, -4], [2, 3]]}
        largest_scale: {shapes: [[1, 2, 3, 2], [2048, 128, 2047, 178], [0, 0], [0, 0]]}
        unchanged: {shapes: [[1, 3, 4, 2], [1, 1, 1, 1], [0, 0], [0, 0]]}
        large: {shapes: [[1, 33, 31, 8], [2, 1, 2, 1], [0, 0], [1, 1]]}
    where: *fits
    generate: {attrs: *attrs}

  - use: builtin:refused_in_each_mode
    generate: {attrs: {mode: "{{ 'NEAREST_NEIGHBOR' if dtype.output in ['i8', 'i16'] else 'BILINEAR' }}"}}
    matrix:
      fault: &faults
        side_too_long: {shapes: [[1, 1, 16384, 1], [1, 1, 1, 1], [0, 0], [0, 0]], result: [1, 1, 16384, 1]}
        scale_zero: {shapes: [[1, 2, 2, 1], [1, 0, 1, 1], [0, 0], [0, 0]], result: [1, 2, 2, 1]}
        numerator_too_large: {shapes: [[1, 2, 2, 1], [2049, 2049, 1, 1], [0, 0], [0, 0]], result: [1, 2, 2, 1]}
        shrinks_too_far: {shapes: [[1, 17, 2, 1], [1, 16, 1, 1], [0, 0], [0, 0]], result: [1, 2, 2, 1]}
        offset_y_too_low: {shapes: [[1, 2, 2, 1], [1, 1, 1, 1], [-2, 0], [0, 0]], result: [1, 4, 2, 1]}
        offset_x_too_high: {shapes: [[1, 2, 18, 1], [1, 1, 1, 1], [0, 16], [0, 0]], result: [1, 2, 2, 1]}
        border_y_too_low: {shapes: [[1, 19, 2, 1], [1, 1, 1, 1], [0, 0], [-17, 0]], result: [1, 2, 2, 1]}
        border_x_too_high: {shapes: [[1, 2, 2, 1], [1, 1, 1, 1], [0, 0], [0, 1]], result: [1, 2, 3, 1]}
        scale_leaves_a_rest: {shapes: [[1, 4, 2, 1], [1, 2, 1, 1], [0, 0], [0, 0]], result: [1, 2, 2, 1]}
        result_height: {shapes: [[1, 2, 2, 1], [2, 1, 2, 1], [0, 0], [0, 0]], result: [1, 4, 3, 1]}
        result_width: {shapes: [[1, 2, 2, 1], [2, 1, 2, 1], [0, 0], [0, 0]], result: [1, 3, 4, 1]}

  - name: nearest
    use: builtin:refused_in_each_mode
    generate: {attrs: {mode: NEAREST_NEIGHBOR}}
    matrix: {fault: *faults, dtype: [f16, bf16, f32]}

  - name: other_axis
    use: builtin:refused
    generate: {attrs: *attrs}
    matrix:
      mode: *modes
      fault:
        side_too_long: {shapes: [[1, 16384, 1, 1], [1, 1, 1, 1], [0, 0], [0, 0]], result: [1, 16384, 1, 1]}
        scale_zero: {shapes: [[1, 2, 2, 1], [1, 1, 0, 1], [0, 0], [0, 0]], result: [1, 2, 1, 1]}
        numerator_too_large: {shapes: [[1, 2, 2, 1], [1, 1, 2049, 2049], [0, 0], [0, 0]], result: [1, 2, 2, 1]}
        shrinks_too_far: {shapes: [[1, 2, 17, 1], [1, 1, 1, 16], [0, 0], [0, 0]], result: [1, 2, 2, 1]}
        offset_x_too_low: {shapes: [[1, 2, 2, 1], [1, 1, 1, 1], [0, -2], [0, 0]], result: [1, 2, 4, 1]}
        offset_y_too_high: {shapes: [[1, 18, 2, 1], [1, 1, 1, 1], [16, 0], [0, 0]], result: [1, 2, 2, 1]}
        border_x_too_low: {shapes: [[1, 2, 19, 1], [1, 1, 1, 1], [0, 0], [0, -17]], result: [1, 2, 2, 1]}
        border_y_too_high: {shapes: [[1, 2, 2, 1], [1, 1, 1, 1], [0, 0], [1, 0]], result: [1, 3, 2, 1]}
        scale_leaves_a_rest: {shapes: [[1, 2, 4, 1], [1, 1, 1, 2], [0, 0], [0, 0]], result: [1, 2, 2, 1]}

  # The last values before each ERROR_IF and level 8K's scale of 256. With `scaled_by_one`, the
  # image keeps its size, yet integer BILINEAR multiplies it by the numerators.
  - name: extreme_layouts
    matrix:
      dtype: "{{ only(modes, ['i8', 'f32']) }}"
      mode: *modes
      layout:
        smallest_scale: {shapes: [[1, 32, 32, 1], [2, 31, 2, 31], [0, 0], [0, 0]]}
        furthest_in: {shapes: [[1, 35, 35, 1], [2, 1, 2, 1], [31, 31], [-32, -32]]}
        most_enlarged: {shapes: [[1, 2, 2, 1], [256, 1, 1, 1], [0, 0], [0, 0]]}
        scaled_by_one: {shapes: [[1, 3, 4, 2], [2, 2, 3, 3], [0, 0], [0, 0]]}
        shifted: {shapes: [[1, 3, 4, 2], [1, 1, 1, 1], [-1, -1], [-1, -1]]}
    where: *fits
    generate: {attrs: *attrs}

  - name: magnitudes
    matrix: {dtype: "{{ only(modes, ['f16', 'bf16', 'f32']) }}", size: [tiny, huge]}
    let:
      reach: "{{ {'tiny': [1e-36, 0.001], 'huge': [1e38, 60000]}[size][(dtype.input == 'f16') | int] }}"
    generate:
      shapes: [[2, 5, 4, 3], [7, 3, 5, 2], [-2, 1], [0, 0]]
      stated: {input: {shape: [2, 5, 4, 3], data: edges, range: ["{{ -reach }}", "{{ reach }}"]}}
      attrs: {mode: BILINEAR}

  - use: builtin:narrowed
    matrix:
      dtype: "{{ modes }}"
      layout:  # input, scale, offset, border
        uneven: [[2, 5, 4, 3], [7, 3, 5, 2], [-2, 1], [0, 0]]
        half_pixel: [[2, 5, 4, 3], [4, 2, 4, 2], [-1, -1], [1, 1]]
        shrink: [[1, 17, 9, 2], [1, 2, 2, 3], [0, 1], [0, 0]]
    where: dtype.output in ['i32', 'i48']
    let:
      given:
        input: "{{ tensor(dtype.input, layout[0]) }}"
        scale: "{{ layout[1] }}"
        offset: "{{ layout[2] }}"
        border: "{{ layout[3] }}"
      attributes: {mode: BILINEAR}
