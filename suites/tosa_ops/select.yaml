op: select
cases:
  - name: broadcasts
    markers: smoke
    inputs:
      input1: {dtype: bool, values: [[true], [false]]}
      input2: {dtype: i32, values: [[1, 2]]}
      input3: {dtype: i32, values: [[10, 20], [30, 40]]}
    expect:
      output: {dtype: i32, values: [[1, 2], [30, 40]]}

  - name: values
    matrix: {dtype: "{{ modes }}", data: [random, edges], constant: [none, input1, all]}
    generate: {shapes: "{{ [SQUARE] * 3 }}"}

  - name: identities
    matrix: {dtype: "{{ modes }}", constant: [input1, input2, input3], value: "{{ share(['zeros', 'ones'], modes, dtype, 1) }}"}
    generate:
      shapes: [[33], [33], [33]]
      data: "{{ {'input1': [value, 'edges'], 'input2': ['random', value, 'edges'], 'input3': ['random', 'edges', value]}[constant] }}"

  - name: sizes
    matrix: {dtype: "{{ modes }}", shape: "{{ share(SIZES, modes, dtype, 2) }}"}
    generate: {shapes: "{{ [shape] * 3 }}"}

  - name: broadcast
    matrix:
      dtype: "{{ modes }}"
      shapes: [[[1, 7], [5, 7], [5, 1]], [[5, 7], [1, 1], [1, 7]], [[4, 1, 1], [1, 3, 1], [1, 1, 5]]]
    generate: {}

  - use: builtin:refused_in_each_mode
    matrix:
      fault:
        ranks_differ: {shapes: [[3], [2, 3], [2, 3]], result: [2, 3]}
        no_broadcast: {shapes: [[2, 3], [2, 3], [2, 2]], result: [2, 3]}
        result_shape: {shapes: [[1, 3], [1, 3], [1, 3]], result: [2, 3]}

  # With a constant condition, the chosen operand must still be broadcast to the result's shape.
  - name: widening_identities
    matrix: {dtype: [f32], value: [zeros, ones], shapes: [[[5, 7], [1, 7], [1, 7]], [[1, 1], [5, 1], [1, 7]]]}
    generate: {constant: input1, data: ["{{ value }}", random]}

  - use: builtin:narrowed
    matrix: {dtype: "{{ modes }}"}
    where: dtype.output == 'i8'
    let:
      widened: [input1]
      given: {input2: &choice "{{ tensor(dtype.output, [5, 67]) }}", input3: *choice}
