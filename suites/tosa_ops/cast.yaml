op: cast
cases:
  - name: narrowing_drops_high_bits
    markers: smoke
    inputs:
      input: {dtype: i32, values: [256, 257, 127, 128, -129]}
    expect:
      output: {dtype: i8, values: [0, 1, 127, -128, 127]}

  - name: floats_saturate
    markers: smoke
    inputs:
      input: {dtype: f16, values: [32768, -32768, 65504, -inf, 32752]}
    expect:
      output: {dtype: i16, values: [32767, -32768, 32767, -32768, 32752]}

  # f32 cannot hold 2147483647, so a clamp in f32 stops short or overflows.
  - name: saturates_at_the_true_limit
    inputs:
      input: {dtype: f32, values: [2147483648, 3e9, 2147483520, -3e9]}
    expect:
      output: {dtype: i32, values: [2147483647, 2147483647, 2147483520, -2147483648]}

  - name: ties_go_to_even
    inputs:
      input: {dtype: f32, values: [0.5, 1.5, 2.5, -0.5, -1.5, 126.5, 127.5]}
    expect:
      output: {dtype: i8, values: [0, 2, 2, 0, -2, 126, 127]}

  - name: any_bit_is_true
    inputs:
      input: {dtype: i32, values: [0, 2, 256, 0x00010000, 0x80000000]}
    expect:
      output: {dtype: bool, values: [false, true, true, true, true]}

  - name: true_is_one
    inputs:
      input: {dtype: bool, values: [true, false]}
    expect:
      output: {dtype: i16, values: [1, 0]}

  # 2^24 + 2^16 + 1 lies just above a tie. By way of f32, it becomes the tie and rounds down.
  - name: rounds_once
    inputs:
      input: {dtype: i32, values: [16842753, -16842753]}
    expect:
      output: {dtype: bf16, values: [16908288, -16908288]}

  - use: builtin:unary

  # A folder casts a splat as one scalar, with code of its own for each kind of cast.
  - name: folded
    matrix:
      dtype: "{{ modes }}"
      value: >-
        {{ [true] if dtype.input == 'bool'
           else [2, integer_edges(dtype.input)[0]] if dtype.output == 'bool'
           else [-3, integer_edges(dtype.input)[-1]] if dtype.input not in FLOATS
           else [2.5, -1.5, 'inf', -60000] if dtype.output not in FLOATS
           else [-0.0, 'nan'] + [-1e5 if dtype.input != 'f16' else -60000, 1.9921875] * (dtype.input[:3] != 'fp8') }}
    generate: {constant: all, stated: {input: {shape: [3], values: "{{ value }}"}}}
