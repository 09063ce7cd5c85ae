spec: "1.1"
op: log2_floor_shape
cases:
  - use: builtin:shape
    markers: smoke
    matrix:
      example:
        small: {inputs: {input: [1, 7, 8]}, result: [0, 2, 3]}

  - use: builtin:shape
    matrix:
      example:
        # A logarithm in f32 rounds the first of these the wrong way.
        ends_of_level_8k: {inputs: {input: [16777215, 1073741824, 2147483647]}, result: [23, 30, 30]}
        beyond_32_bits:
          inputs:
            input: [4294967295, 4294967296, 9223372036854775807]
          result: [31, 32, 62]
        longest:
          inputs:
            input: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]
          result: [0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 3, 3, 3, 3, 4]
        empty: {inputs: {input: []}, result: []}

  - use: builtin:refused_shape
    matrix:
      fault:
        result_length: {inputs: {input: [2, 2]}, length: 3}
