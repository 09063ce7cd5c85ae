# MUL with a shift of 0. The cases with other shifts are in mul_shift.yaml.
op: mul
cases:
  - name: keeps_the_low_bits
    markers: smoke
    inputs:
      input1: {dtype: i32, values: [7, -3, 65536, 2147483647]}
      input2: {dtype: i32, values: [6, 3, 65536, 2]}
      shift: {dtype: i8, values: [0]}
    expect:
      output: {dtype: i32, values: [42, -9, 0, -2]}

  - name: widens
    inputs:
      input1: {dtype: i8, values: [-128, -128, 127]}
      input2: {dtype: i8, values: [-128, 127, 127]}
      shift: {dtype: i8, values: [0]}
    expect:
      output: {dtype: i32, values: [16384, -16256, 16129]}

  - use: builtin:binary

  # Compilers simplify an op whose operands are one tensor.
  - name: with_itself
    matrix: {dtype: "{{ modes }}"}
    inputs: {x: "{{ tensor(dtype.input1, [33], 'edges') }}"}
    graph: ["{{ step(op, 'y', dtype.input1, 'x', 'x') }}"]

  # The product of two narrow splats needs the result's width.
  - name: two_narrow_splats
    matrix: {dtype: "{{ only(modes, ['i8', 'i16']) }}"}
    generate: {shapes: [[3], [3]], data: [lowest, highest], constant: all}

  - use: builtin:narrowed
    matrix: {dtype: "{{ only(modes, ['i8', 'i16']) }}"}
    let:
      given:
        input1: "{{ tensor(dtype.input1, [5, 67]) }}"
        input2: "{{ tensor(dtype.input2, [1, 67]) }}"
        shift: "{{ scalar('i8') }}"
