op: pad
cases:
  - name: each_side
    markers: smoke
    inputs:
      input1: {dtype: i32, values: [[1, 2], [3, 4]]}
      padding: [1, 0, 0, 2]
      pad_const: {dtype: i32, values: [-9]}
    expect:
      output: {dtype: i32, values: [[-9, -9, -9, -9], [1, 2, -9, -9], [3, 4, -9, -9]]}

  - use: builtin:movement
    generate: {shapes: [[3, 5, 7], [1, 0, 2, 1, 0, 3], [1]]}

  - name: layouts
    matrix:
      dtype: "{{ only(modes, ['bool', 'i8', 'f16', 'i32']) }}"
      layout:
        nothing: {shapes: [[4, 3], [0, 0, 0, 0], [1]]}
        only_after: {shapes: [[2, 3, 4, 5], [0, 1, 0, 2, 0, 1, 0, 3], [1]]}
        one_element: {shapes: [[1], [2, 4], [1]]}
        rank_6: {shapes: [[2, 1, 3, 1, 2, 2], [0, 1, 1, 0, 0, 0, 2, 0, 0, 1, 1, 1], [1]]}
        image: {shapes: [[1, 30, 31, 16], [0, 0, 1, 1, 1, 1, 0, 0], [1]]}
    generate: {}

  - name: pad_const
    matrix: {dtype: "{{ modes }}", value: [lowest, highest, nans, minus_ones]}
    where: value == 'highest' or dtype.input1 != 'bool' and (value != 'nans' or dtype.input1 in FLOATS)
    generate: {shapes: [[3], [1, 1], [1]], data: [random, random, "{{ value }}"], constant: none}

  - use: builtin:refused_in_each_mode
    matrix:
      fault:
        negative: {shapes: [[2, 3], [0, 0, -1, 0]], result: [2, 2]}
        too_few_values: {shapes: [[2, 3], [1, 1]], result: [4, 3]}
        result_rank: {shapes: [[2, 3], [0, 0, 0, 1]], result: [2, 4, 1]}
        result_shape: {shapes: [[2, 3], [0, 0, 0, 1]], result: [2, 5]}

  # A lowering may take a constant for 0, or pass it through another type.
  - name: constant_pad_const
    matrix: {dtype: "{{ only(modes, ['i8', 'i32', 'f32']) }}", value: "{{ ['lowest', 'highest'] + FLOAT_SPLATS[:2] * (dtype == 'f32') }}"}
    generate: {shapes: [[3], [1, 1], [1]], data: [random, random, "{{ value }}"]}
