spec: "1.1"
op: log2_ceil_shape
cases:
  - use: builtin:shape
    markers: smoke
    matrix:
      example:
        small: {inputs: {input: [1, 8, 9]}, result: [0, 3, 4]}

  - use: builtin:shape
    matrix:
      example:
        # A logarithm in f32 rounds the first of these the wrong way.
        ends_of_level_8k: {inputs: {input: [16777217, 1073741824, 2147483647]}, result: [25, 30, 31]}
        beyond_32_bits:
          inputs:
            input: [4294967296, 4294967297, 4611686018427387905]
          result: [32, 33, 63]
        longest:
          inputs:
            input: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]
          result: [0, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4]
        empty: {inputs: {input: []}, result: []}

  - use: builtin:refused_shape
    matrix:
      fault:
        result_length: {inputs: {input: [2, 2]}, length: 3}
