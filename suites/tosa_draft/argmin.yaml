spec: "1.1"
op: argmin
cases:
  - name: first_of_equals
    markers: smoke
    inputs:
      input: {dtype: f32, values: [[7, 1, 1], [inf, inf, inf], [0, -0.0, 1]]}
    attrs: {axis: 1}
    expect:
      output: {dtype: i32, values: [1, 0, 0]}

  - name: first_of_several_nans
    inputs:
      input: {dtype: f32, values: [[1, nan, -9, nan], [nan, nan, -inf, 0]]}
    attrs: {axis: 1}
    expect:
      output: {dtype: i32, values: [1, 0]}

  - name: nans_are_passed_over
    inputs:
      input: {dtype: f32, values: [[nan, 3, nan, 2], [nan, nan, nan, nan], [nan, inf, inf, nan]]}
    attrs: {axis: 1, nan_mode: IGNORE}
    expect:
      output: {dtype: i64, values: [3, 0, 1]}

  # Negating the lowest integer wraps, the low words mislead, and an fp64 cannot tell the last apart.
  - name: all_64_bits_count
    inputs:
      input:
        dtype: i64
        values:
          - [0, -9223372036854775808, -1]
          - [4294967296, 4294967295, 4294967297]
          - [9223372036854775807, 9223372036854775807, 9223372036854775806]
    attrs: {axis: 1}
    expect:
      output: {dtype: i64, values: [1, 1, 2]}

  - name: each_mode
    matrix: {dtype: "{{ modes }}", data: [windows]}
    generate: {shapes: [[33, 5, 7]], attrs: {axis: 1}}

  - use: builtin:reduction
    matrix: {dtype: [f32-i32]}

  - name: each_float
    matrix: {dtype: [fp8e4m3-i32, fp8e5m2-i64, f16-i32, bf16-i64, f32-i32], data: [specials]}
    generate: {shapes: [[33, 5, 7]], attrs: {axis: 1, nan_mode: IGNORE}}

  # The index needs more than 16 bits, and some drivers end a loop after 65,535 iterations.
  - name: beyond_16_bits
    inputs:
      input: {dtype: i8, values: "{{ [3] * 65537 + [-2, -2, 1] }}"}
    attrs: {axis: 0}
    expect:
      output: {dtype: i32, values: 65537}
