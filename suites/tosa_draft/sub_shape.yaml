spec: "1.1"
op: sub_shape
cases:
  - use: builtin:shape
    markers: smoke
    matrix:
      example:
        differences: {inputs: {input1: [9, 7, 4], input2: [2, 7, 1]}, result: [7, 0, 3]}

  - use: builtin:shape
    matrix:
      example:
        negative: {inputs: {input1: [3, -2, -4], input2: [-5, -9, -4]}, result: [8, 7, 0]}
        ends_of_level_8k:
          inputs:
            input1: [2147483647, -2147483647, 2]
            input2: [1, 1, 7]
          result: [2147483646, -2147483648, -5]
        large_operands:
          inputs:
            input1: [2147483647, -2147483642, 1099511627779]
            input2: [2147483645, -2147483648, 1099511627775]
          result: [2, 6, 4]
        beyond_32_bits:
          inputs:
            input1: [4294967296, -1099511627776]
            input2: [1, 3]
          result: [4294967295, -1099511627779]
        longest:
          inputs:
            input1: [20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20]
            input2: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]
          result: [20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5]
        empty: {inputs: {input1: [], input2: []}, result: []}

  - use: builtin:refused_shape
    matrix:
      fault:
        lengths_differ: {inputs: {input1: [1, 1], input2: [0]}, length: 2}
        result_length: {inputs: {input1: [1, 1], input2: [0, 0]}, length: 3}
