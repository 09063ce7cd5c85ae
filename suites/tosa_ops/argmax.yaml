op: argmax
cases:
  - name: first_of_equals
    markers: smoke
    inputs:
      input: {dtype: f32, values: [[1, 7, 7], [-inf, -inf, -inf], [-0.0, 0, -1]]}
    attrs: {axis: 1}
    expect:
      output: {dtype: i32, values: [1, 0, 0]}

  - name: first_of_several_nans
    inputs:
      input: {dtype: f32, values: [[1, nan, 9, nan], [nan, nan, inf, 0]]}
    attrs: {axis: 1}
    expect:
      output: {dtype: i32, values: [1, 0]}

  - name: nans_are_passed_over
    inputs:
      input: {dtype: f32, values: [[nan, 2, nan, 3], [nan, nan, nan, nan]]}
    attrs: {axis: 1, nan_mode: IGNORE}
    expect:
      output: {dtype: i32, values: [3, 0]}

  - use: builtin:reduction

  - use: builtin:nan_ignored
    generate: {shapes: [[33, 5, 33]], attrs: {axis: 1}}

  # The index needs more than 16 bits, and some drivers end a loop after 65,535 iterations.
  - name: beyond_16_bits
    matrix: {dtype: [i16], data: [exhaustive, repeats]}
    inputs: {input: "{{ tensor(dtype, [65536], data) }}"}
    attrs: {axis: 0}

  - name: long_inner_axis
    matrix: {dtype: [i16]}
    inputs: {input: "{{ tensor(dtype, [3, 40000, 3]) }}"}
    attrs: {axis: 1}

  - use: builtin:narrowed
    matrix: {dtype: "{{ only(modes, ['i8', 'i16']) }}"}
    let: {given: {input: "{{ tensor(dtype.input, [67, 35]) }}"}, attributes: {axis: 1}, result_zp: -64}
