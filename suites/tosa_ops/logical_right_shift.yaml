# The cases for i16 are in logical_right_shift_16.yaml.
op: logical_right_shift
cases:
  - name: zeros_come_in
    markers: smoke
    inputs:
      input1: {dtype: i32, values: [-1, 0x80000000, 40, -8]}
      input2: {dtype: i32, values: [1, 31, 3, 0]}
    expect:
      output: {dtype: i32, values: [0x7fffffff, 1, 5, -8]}

  - name: ignores_the_bits_above_an_i8
    inputs:
      input1: {dtype: i8, values: [-1, -128, -2]}
      input2: {dtype: i8, values: [1, 7, 4]}
    expect:
      output: {dtype: i8, values: [127, 1, 15]}

  - use: builtin:binary
    let: {undefined_splats: {input2: [minus_ones, lowest]}}
    where: dtype.input1 != 'i16'
