op: logical_left_shift
cases:
  - name: loses_high_bits
    markers: smoke
    inputs:
      input1: {dtype: i32, values: [1, -1, 3, 5]}
      input2: {dtype: i32, values: [31, 4, 31, 0]}
    expect:
      output: {dtype: i32, values: [0x80000000, -16, 0x80000000, 5]}

  - use: builtin:binary
    let: {undefined_splats: {input2: [minus_ones, lowest]}}

  - name: narrow_types_wrap
    inputs:
      input1: {dtype: i8, values: [1, 0x81, 127]}
      input2: {dtype: i8, values: [7, 1, 4]}
    expect:
      output: {dtype: i8, values: [-128, 2, -16]}
