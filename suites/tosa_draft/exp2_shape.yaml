spec: "1.1"
op: exp2_shape
cases:
  - use: builtin:shape
    markers: smoke
    matrix:
      example:
        small: {inputs: {input: [0, 3, 1]}, result: [1, 8, 2]}

  - use: builtin:shape
    matrix:
      example:
        ends_of_level_8k: {inputs: {input: [2, 16, 30]}, result: [4, 65536, 1073741824]}
        beyond_32_bits:
          inputs:
            input: [31, 32, 62]
          result: [2147483648, 4294967296, 4611686018427387904]
        longest:
          inputs:
            input: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]
          result: [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768]
        empty: {inputs: {input: []}, result: []}

  - use: builtin:refused_shape
    matrix:
      fault:
        result_length: {inputs: {input: [0, 0]}, length: 3}
