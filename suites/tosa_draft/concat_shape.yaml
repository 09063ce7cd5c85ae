spec: "1.1"
op: concat_shape
cases:
  - use: builtin:shape
    markers: smoke
    matrix:
      example:
        in_order: {inputs: {input: [[7], [4], [2]]}, result: [7, 4, 2]}

  - use: builtin:shape
    matrix:
      example:
        one_input: {inputs: {input: [[3, 8]]}, result: [3, 8]}
        two_lengths: {inputs: {input: [[1], [9, 5]]}, result: [1, 9, 5]}
        ends_of_level_8k:
          inputs:
            input: [[2147483647], [-2147483648]]
          result: [2147483647, -2147483648]
        beyond_32_bits:
          inputs:
            input: [[1099511627776], [-8589934592]]
          result: [1099511627776, -8589934592]
        longest:
          inputs:
            input: [[0, 1, 2, 3, 4, 5, 6, 7], [8, 9, 10, 11, 12, 13, 14, 15]]
          result: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]
        many:
          inputs:
            input: [[0], [1], [2], [3], [4], [5], [6], [7], [8], [9], [10], [11], [12], [13], [14], [15]]
          result: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]

  - use: builtin:refused_shape
    matrix:
      fault:
        no_input: {inputs: {input: []}, length: 0}
        empty_input: {inputs: {input: [[1], []]}, length: 1}
        result_length: {inputs: {input: [[1], [1]]}, length: 3}
