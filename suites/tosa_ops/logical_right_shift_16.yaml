# Zeros come in at bit 15, also where an i16 is stored in a wider word.
op: logical_right_shift
cases:
  - name: negative_inputs
    markers: smoke
    inputs:
      input1: {dtype: i16, values: [-1, -32768, 5, 0x7fff]}
      input2: {dtype: i16, values: [1, 15, 0, 14]}
    expect:
      output: {dtype: i16, values: [32767, 1, 5, 1]}

  - use: builtin:binary
    where: dtype.input1 == 'i16'
