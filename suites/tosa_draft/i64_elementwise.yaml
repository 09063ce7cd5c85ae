# The elementwise operators on i64. Devices emulate it with two words, so the stated values cross
# from one word to the other, and need more than the 53 bits of an fp64.
spec: "1.1"
cases:
  - name: stated_pairs
    markers: smoke
    op: "{{ op }}"
    matrix:
      op: [add, sub, mul, intdiv, maximum, minimum, bitwise_and, bitwise_or, bitwise_xor]
    let:
      given:  # input1, input2, output
        add: [[4294967295, -1, 9223372036854775806], [1, -4294967296, 1], [4294967296, -4294967297, 9223372036854775807]]
        sub: [[4294967296, 0, -1], [1, 9223372036854775807, 9223372036854775807], [4294967295, -9223372036854775807, -9223372036854775808]]
        # Only the low 64 bits of (2^32 + 1)^2 are kept.
        mul: [[4294967297, -3, 4294967296], [4294967297, 3002399751580331, 2147483648], [8589934593, -9007199254740993, -9223372036854775808]]
        intdiv: [[-9007199254740993, 9223372036854775807, -9223372036854775808], [2, -4294967296, 4294967297], [-4503599627370496, -2147483647, -2147483647]]
        maximum: [[4294967296, -4294967296, 9007199254740993], [4294967295, 1, 9007199254740992], [4294967296, 1, 9007199254740993]]
        minimum: [[4294967296, 2147483648, 9007199254740993], [4294967295, 1, 9007199254740992], [4294967295, 1, 9007199254740992]]
        bitwise_and: [[0xff00000000ff00ff], [0x0ff000000ff00ff0], [0x0f00000000f000f0]]
        bitwise_or: [[0xff00000000ff00ff], [0x0ff000000ff00ff0], [0xfff000000fff0fff]]
        bitwise_xor: [[0xff00000000ff00ff], [0x0ff000000ff00ff0], [0xf0f000000f0f0f0f]]
    generate:
      dtype: i64
      shapes: "{{ [[len(given[op][0])]] * 2 }}"
      stated: {input1: "{{ given[op][0] }}", input2: "{{ given[op][1] }}"}
    expect:
      output: {dtype: i64, values: "{{ given[op][2] }}"}

  - name: stated_shifts
    op: "{{ shift.op }}"
    matrix:
      shift:
        left: {op: logical_left_shift, attrs: {}, gives: [-3, -6, -12884901888, -9223372036854775808]}
        right: {op: logical_right_shift, attrs: {}, gives: [-3, 9223372036854775806, 4294967295, 1]}
        arithmetic: {op: arithmetic_right_shift, attrs: {round: false}, gives: [-3, -2, -1, -1]}
        rounded: {op: arithmetic_right_shift, attrs: {round: true}, gives: [-3, -1, 0, 0]}
    inputs:
      input1: {dtype: i64, values: [-3]}
      input2: {dtype: i64, values: [0, 1, 32, 63]}
    attrs: "{{ shift.attrs }}"
    expect:
      output: {dtype: i64, values: "{{ shift.gives }}"}

  # The pairs differ in the high word alone, in the low word's top bit, and in the 54th bit.
  - name: stated_comparisons
    op: "{{ op }}"
    matrix: {op: [equal, greater, greater_equal]}
    let:
      gives: {equal: [false, false, false, true], greater: [false, true, true, false], greater_equal: [false, true, true, true]}
    inputs:
      input1: {dtype: i64, values: [-4294967295, 2147483648, 9007199254740993, -1]}
      input2: {dtype: i64, values: [1, 1, 9007199254740992, -1]}
    expect:
      output: {dtype: bool, values: "{{ gives[op] }}"}

  - name: stated_unary
    op: "{{ op }}"
    matrix: {op: [abs, negate, bitwise_not, clz]}
    let:
      gives:
        abs: [0, 1, 4294967296, 2147483648, 9223372036854775807]
        negate: [0, -1, 4294967296, -2147483648, -9223372036854775807]
        bitwise_not: [-1, -2, 4294967295, -2147483649, -9223372036854775808]
        clz: [64, 63, 0, 32, 1]
    generate:
      dtype: i64
      shapes: [[5]]
      stated: {input1: [0, 1, -4294967296, 2147483648, 9223372036854775807]}
    expect:
      output: {dtype: i64, values: "{{ gives[op] }}"}

  - name: binary
    op: "{{ op }}"
    matrix:
      op: &binary [add, sub, mul, intdiv, maximum, minimum, bitwise_and, bitwise_or, bitwise_xor, equal, greater, greater_equal,
                   logical_left_shift, logical_right_shift, arithmetic_right_shift]
      data: [edges, magnitudes, carries]
    generate: {dtype: i64, shapes: "{{ [SQUARE] * 2 }}", attrs: "{{ about(op).attrs }}"}

  - name: binary_constant
    op: "{{ op }}"
    matrix: {op: *binary}
    generate: {dtype: i64, shapes: [[11, 1], [1, 13]], data: edges, constant: all, attrs: "{{ about(op).attrs }}"}

  - name: unrounded_shift
    op: arithmetic_right_shift
    generate: {dtype: i64, shapes: "{{ [SQUARE] * 2 }}", data: edges, attrs: {round: false}}

  - name: unary
    op: "{{ op }}"
    matrix: {op: [abs, negate, bitwise_not, clz], data: [edges, magnitudes, powers]}
    generate: {dtype: i64, shapes: ["{{ SQUARE }}"], constant: "{{ 'all' if data == 'powers' else [] }}"}

  - name: select
    op: select
    matrix: {constant: [none, all]}
    generate: {dtype: i64, shapes: [[5, 7], [1, 7], [5, 7]], data: [random, edges]}

  - name: negate_has_no_zero_point
    op: negate
    matrix: {operand: [input1_zp, output_zp]}
    generate: {dtype: i64, shapes: [[3]], stated: "{{ {operand: [4294967296]} }}"}
    expect: error
