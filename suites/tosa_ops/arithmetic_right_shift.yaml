op: arithmetic_right_shift
cases:
  - name: rounds_half_up
    markers: smoke
    inputs:
      input1: {dtype: i32, values: [5, -5, 6, -6, 2147483647, -7]}
      input2: {dtype: i32, values: [1, 1, 2, 2, 31, 0]}
    attrs: {round: true}
    expect:
      output: {dtype: i32, values: [3, -2, 2, -1, 1, -7]}

  - name: rounds_down
    inputs:
      input1: {dtype: i8, values: [5, -5, -128, 127]}
      input2: {dtype: i8, values: [1, 1, 7, 7]}
    attrs: {round: false}
    expect:
      output: {dtype: i8, values: [2, -3, -1, 0]}

  - use: builtin:binary
    let: {undefined_splats: {input2: [minus_ones, lowest]}}
    generate: {attrs: {round: true}}

  - name: unrounded
    matrix: {dtype: "{{ modes }}", data: [random, edges, exhaustive], constant: [none, input2]}
    generate: {shapes: [[63, 33], [63, 33]], attrs: {round: false}}

  - name: unrounded
    use: builtin:refused
    generate: {attrs: {round: false}}
    matrix: {fault: "{{ BAD_BROADCASTS }}"}
