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
    use: builtin:refused
    generate: {shapes: [[3]]}
    matrix:
      fault:
        crossed: {attrs: {min_val: 2, max_val: 1}}
        min_nan: {attrs: {min_val: nan, max_val: 1}}
        max_nan: {attrs: {min_val: 1, max_val: nan}}

  # With a negative lower limit alone, a NaN and a negative number have the same result.
  - name: nan_ignored_limits
    matrix: {dtype: "{{ only(modes, FLOATS) }}", limits: [[0, 6], [-inf, inf]]}
    generate:
      shapes: [[33]]
      data: edges
      attrs: {min_val: "{{ limits[0] }}", max_val: "{{ limits[1] }}", nan_mode: IGNORE}
