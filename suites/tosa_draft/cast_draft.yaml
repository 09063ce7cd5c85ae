# CAST's new modes that have no block-scaled type, and its attribute `input_unsigned`.
spec: "1.1"
modes: new
op: cast
cases:
  - name: narrowing_drops_the_high_half
    markers: smoke
    inputs:
      input: {dtype: i64, values: [0x100000000, 0x180000000, -1, 0x7FFFFFFFFFFFFFFF]}
    expect:
      output: {dtype: i32, values: [0, -2147483648, -1, -1]}

  - name: a_high_bit_is_true
    inputs:
      input: {dtype: i64, values: [0, 0x100000000, 0x8000000000000000]}
    expect:
      output: {dtype: bool, values: [false, true, true]}

  - name: only_zeros_are_false
    inputs:
      input: {dtype: f32, values: [0, -0.0, 0.25, nan, -inf]}
    expect:
      output: {dtype: bool, values: [false, false, true, true, true]}

  - name: widening
    matrix:
      case: [[false, -1, -2147483648], [true, 4294967295, 2147483648]]
    inputs:
      input: {dtype: i32, values: [0xFFFFFFFF, 0x80000000, 7]}
    attrs: {input_unsigned: "{{ case[0] }}"}
    expect:
      output: {dtype: i64, values: "{{ case[1:] + [7] }}"}

  - name: unsigned_to_float
    inputs:
      input: {dtype: i16, values: [65504, 32768, 2049, 65535]}
    attrs: {input_unsigned: true}
    expect:
      output: {dtype: f16, values: [65504, 32768, 2048, inf]}

  # 2^31 + 2^23 + 1 lies just above a tie. By way of f32, it becomes the tie and rounds down.
  - name: unsigned_rounds_once
    inputs:
      input: {dtype: i32, values: [2155872257, 4294967295]}
    attrs: {input_unsigned: true}
    expect:
      output: {dtype: bf16, values: [2164260864, 4294967296]}

  - name: values
    matrix: {dtype: "{{ only(modes, ['bool', 'i32', 'i64', 'f32']) }}", data: [random, edges]}
    where: dtype.output not in BLOCK_SCALED
    generate: {shapes: [[67]]}

  - name: unsigned
    matrix: {dtype: "{{ only(all_modes, INTEGERS + ['i64']) }}"}
    generate: {shapes: [[131]], data: mixed, attrs: {input_unsigned: true}}

  - name: only_integers_are_unsigned
    matrix: {dtype: [bool-i8, f32-i32, f16-f32]}
    generate: {shapes: [[2]], attrs: {input_unsigned: true}}
    expect: error
