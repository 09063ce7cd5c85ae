spec: "1.1"
op: min_shape
cases:
  - use: builtin:shape
    markers: smoke
    matrix:
      example:
        either_side: {inputs: {input1: [1, 8, 4], input2: [6, 2, 4]}, result: [1, 2, 4]}

  - use: builtin:shape
    matrix:
      example:
        negative: {inputs: {input1: [-3, 2, -7], input2: [1, -9, -5]}, result: [-3, -9, -7]}
        # A difference of the operands overflows 32 bits.
        ends_of_level_8k:
          inputs:
            input1: [2147483647, -2147483648, 2147483647]
            input2: [-2147483648, 1, 2147483646]
          result: [-2147483648, -2147483648, 2147483646]
        # The low words are in the other order.
        beyond_32_bits:
          inputs:
            input1: [4294967296, -4294967291]
            input2: [7, 2]
          result: [7, -4294967291]
        longest:
          inputs:
            input1: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]
            input2: [14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14]
          result: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 14]
        empty: {inputs: {input1: [], input2: []}, result: []}

  - use: builtin:refused_shape
    matrix:
      fault:
        lengths_differ: {inputs: {input1: [1, 1], input2: [1]}, length: 2}
        result_length: {inputs: {input1: [1, 1], input2: [1, 1]}, length: 3}
