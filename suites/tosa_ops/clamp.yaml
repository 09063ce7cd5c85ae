op: clamp
cases:
  - name: both_limits
    markers: smoke
    inputs:
      input: {dtype: f32, values: [-3, -1, 0.5, 2, 7, inf, nan]}
    attrs: {min_val: -1, max_val: 2}
    expect:
      output: {dtype: f32, values: [-1, -1, 0.5, 2, 2, 2, nan]}

  - name: ignored_nan_is_the_lower_limit
    inputs:
      input: {dtype: f32, values: [nan, 1]}
    attrs: {min_val: -1, max_val: 2, nan_mode: IGNORE}
    expect:
      output: {dtype: f32, values: [-1, 1]}

  - use: builtin:unary
    generate: {attrs: "{{ dict(min_val=-1.5, max_val=2.25) if dtype.input in FLOATS else dict(min_val=-37, max_val=90) }}"}

  - use: builtin:nan_ignored
    generate: {shapes: [[33]], attrs: {min_val: -1.5, max_val: 2.25}}

  - name: limits
    matrix:
      dtype: "{{ modes }}"
      limits: >-
        {{ [[0, 6], [5, 5], [-9, -2]] + {
          'i8': [[-128, 127], [-128, 0], [127, 127]], 'i16': [[-32768, 32767], [-200, 32767], [128, 256]],
        }.get(dtype.input, [['-inf', 'inf'], [0, 'inf'], ['-inf', 0], [-65280, 65280]]) }}
    generate: {shapes: [[33]], data: edges, attrs: {min_val: "{{ limits[0] }}", max_val: "{{ limits[1] }}"}}

  - name: limits
    use: builtin:refused_in_each_mode
    generate: {shapes: [[3]]}
    matrix:
      fault: &faults
        crossed: {attrs: {min_val: 2, max_val: 1}}
        min_nan: {attrs: {min_val: nan, max_val: 1}}
        max_nan: {attrs: {min_val: 1, max_val: nan}}
    where: dtype.input in FLOATS or fault.attrs.min_val == 2

  - name: nan_ignored
    use: builtin:refused
    generate: {shapes: [[3]], attrs: {nan_mode: IGNORE}}
    matrix: {fault: *faults}

  # With a negative lower limit alone, a NaN and a negative number have the same result.
  - name: nan_ignored_limits
    matrix: {dtype: "{{ only(modes, FLOATS) }}", limits: [[0, 6], [-inf, inf]]}
    generate:
      shapes: [[33]]
      data: edges
      attrs: {min_val: "{{ limits[0] }}", max_val: "{{ limits[1] }}", nan_mode: IGNORE}

  # A folder drops a clamp to the whole of its type. One step short of that, the clamp must stay:
  # the largest finite floats still change an infinity.
  - name: extreme_limits
    matrix:
      dtype: "{{ modes }}"
      ends: [inner-inner, inner-outer, outer-inner, lowest, highest]
      nan_mode: [PROPAGATE, IGNORE]
    where: nan_mode == 'PROPAGATE' or dtype.input in FLOATS and ends == 'inner-inner'
    let:
      edges: "{{ float_edges(dtype.input, false) if dtype.input in FLOATS else integer_edges(dtype.input) }}"
      outer: "{{ ['-inf', 'inf'] if dtype.input in FLOATS else [edges[0], edges[-1]] }}"
      inner: "{{ [edges[0], -edges[0]] if dtype.input in FLOATS else [edges[1], edges[-2]] }}"
      limits: >-
        {{ {'inner-inner': inner, 'inner-outer': [inner[0], outer[1]], 'outer-inner': [outer[0], inner[1]],
            'lowest': [outer[0]] * 2, 'highest': [outer[1]] * 2}[ends] }}
    generate:
      shapes: [[33]]
      data: edges
      attrs: {min_val: "{{ limits[0] }}", max_val: "{{ limits[1] }}", nan_mode: "{{ nan_mode }}"}

  # A limit that goes through a narrower type on its way to the kernel loses its last bit, or becomes 0.
  - name: fine_limits
    matrix: {dtype: "{{ only(modes, FLOATS) }}"}
    let: {edges: "{{ float_edges(dtype.input, false) }}"}
    generate: {shapes: [[33]], data: edges, attrs: {min_val: "{{ -edges[2] }}", max_val: "{{ edges[5] }}"}}
