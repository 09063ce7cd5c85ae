spec: "1.1"
op: mod_shape
cases:
  - use: builtin:shape
    markers: smoke
    matrix:
      example:
        with_and_without_a_rest: {inputs: {input1: [7, 8, 17], input2: [2, 4, 3]}, result: [1, 0, 2]}

  - use: builtin:shape
    matrix:
      example:
        zero_and_one: {inputs: {input1: [0, 2, 9], input2: [7, 9, 1]}, result: [0, 2, 0]}
        # A sum of the operands overflows 32 bits, and an f32 does not hold the last dividend.
        ends_of_level_8k:
          inputs:
            input1: [2147483647, 2147483647, 16777217]
            input2: [1, 2147483646, 2]
          result: [0, 1, 1]
        beyond_32_bits:
          inputs:
            input1: [1099511627777, 9223372036854775807]
            input2: [1048576, 4294967297]
          result: [1, 2147483648]
        longest:
          inputs:
            input1: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]
            input2: [3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3]
          result: [0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0]
        empty: {inputs: {input1: [], input2: []}, result: []}

  - use: builtin:refused_shape
    matrix:
      fault:
        lengths_differ: {inputs: {input1: [1, 1], input2: [2]}, length: 2}
        result_length: {inputs: {input1: [1, 1], input2: [2, 2]}, length: 3}
