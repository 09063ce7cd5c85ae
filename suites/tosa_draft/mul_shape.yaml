spec: "1.1"
op: mul_shape
cases:
  - use: builtin:shape
    markers: smoke
    matrix:
      example:
        products: {inputs: {input1: [2, 0, 3], input2: [4, 7, 3]}, result: [8, 0, 9]}

  - use: builtin:shape
    matrix:
      example:
        negative: {inputs: {input1: [-3, 2, -1], input2: [-2, -4, 0]}, result: [6, -8, 0]}
        # The last product has more bits than an f32 holds.
        ends_of_level_8k:
          inputs:
            input1: [46341, 65536, 4097]
            input2: [46340, -32768, 4097]
          result: [2147441940, -2147483648, 16785409]
        beyond_32_bits:
          inputs:
            input1: [65536, -3000000000]
            input2: [65537, 3]
          result: [4295032832, -9000000000]
        longest:
          inputs:
            input1: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]
            input2: [3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3]
          result: [0, 3, 6, 9, 12, 15, 18, 21, 24, 27, 30, 33, 36, 39, 42, 45]
        empty: {inputs: {input1: [], input2: []}, result: []}

  - use: builtin:refused_shape
    matrix:
      fault:
        lengths_differ: {inputs: {input1: [1, 1], input2: [1]}, length: 2}
        result_length: {inputs: {input1: [1, 1], input2: [1, 1]}, length: 3}
