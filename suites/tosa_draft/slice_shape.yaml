spec: "1.1"
op: slice_shape
cases:
  - use: builtin:shape
    markers: smoke
    matrix:
      example:
        middle:
          inputs:
            input: [9, 7, 4, 2]
            start: {dtype: i32, values: [1]}
            size: {dtype: i32, values: [2]}
          result: [7, 4]

  - use: builtin:shape
    matrix:
      example:
        whole:
          inputs:
            input: [3, 8, 1]
            start: {dtype: i32, values: [0]}
            size: {dtype: i32, values: [3]}
          result: [3, 8, 1]
        last_of_the_longest:
          inputs:
            input: [15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]
            start: {dtype: i32, values: [14]}
            size: {dtype: i32, values: [1]}
          result: [1]
        to_the_end:
          inputs:
            input: [1, 2147483647, -2147483648]
            start: {dtype: i32, values: [1]}
            size: {dtype: i32, values: [2]}
          result: [2147483647, -2147483648]
        beyond_32_bits:
          inputs:
            input: [1099511627776, -8589934592, 1]
            start: {dtype: i32, values: [0]}
            size: {dtype: i32, values: [2]}
          result: [1099511627776, -8589934592]

  - use: builtin:refused_shape
    matrix:
      fault:
        start_negative: {inputs: {input: [1, 1], start: {dtype: i32, values: [-1]}, size: {dtype: i32, values: [1]}}, length: 1}
        size_zero: {inputs: {input: [1, 1], start: {dtype: i32, values: [0]}, size: {dtype: i32, values: [0]}}, length: 0}
        size_negative: {inputs: {input: [1, 1], start: {dtype: i32, values: [1]}, size: {dtype: i32, values: [-1]}}, length: 1}
        past_the_end: {inputs: {input: [1, 1], start: {dtype: i32, values: [1]}, size: {dtype: i32, values: [2]}}, length: 2}
        result_length: {inputs: {input: [1, 1], start: {dtype: i32, values: [0]}, size: {dtype: i32, values: [1]}}, length: 2}
