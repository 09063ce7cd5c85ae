spec: "1.1"
op: add_shape
cases:
  - use: builtin:shape
    markers: smoke
    matrix:
      example:
        sums: {inputs: {input1: [1, 0, 4], input2: [2, 7, 5]}, result: [3, 7, 9]}

  - use: builtin:shape
    matrix:
      example:
        negative: {inputs: {input1: [-3, 9, -4], input2: [5, -2, 4]}, result: [2, 7, 0]}
        ends_of_level_8k:
          inputs:
            input1: [2147483646, -2147483647, 65535]
            input2: [1, -1, 1]
          result: [2147483647, -2147483648, 65536]
        beyond_32_bits:
          inputs:
            input1: [4294967295, -1099511627776]
            input2: [1, 3]
          result: [4294967296, -1099511627773]
        longest:
          inputs:
            input1: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]
            input2: [20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20]
          result: [20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35]
        empty: {inputs: {input1: [], input2: []}, result: []}

  - use: builtin:refused_shape
    matrix:
      fault:
        lengths_differ: {inputs: {input1: [1, 1], input2: [0]}, length: 2}
        result_length: {inputs: {input1: [1, 1], input2: [0, 0]}, length: 3}
