op: matmul
cases:
  # With the zero points subtracted, this is [[0, 1], [2, -129]] times [[0, 1], [2, 3]].
  - name: less_the_zero_points
    markers: smoke
    inputs:
      A: {dtype: i8, values: [[[1, 2], [3, -128]]]}
      B: {dtype: i8, values: [[[5, 6], [7, 8]]]}
      A_zp: {dtype: i8, values: [1]}
      B_zp: {dtype: i8, values: [5]}
    expect:
      output: {dtype: i32, values: [[[2, 3], [-258, -385]]]}

  - name: i48_holds_the_sum
    inputs:
      A: {dtype: i16, shape: [1, 1, 5], values: -32768}
      B: {dtype: i16, shape: [1, 5, 1], values: -32768}
      A_zp: {dtype: i16, values: [0]}
      B_zp: {dtype: i16, values: [0]}
    expect:
      output: {dtype: i48, values: [[[5368709120]]]}

  - name: f32_holds_the_sum
    inputs:
      A: {dtype: f16, values: [[[2048, 1, 1, 1]]]}
      B: {dtype: f16, values: [[[64], [1], [1], [1]]]}
      A_zp: {dtype: f16, values: [0]}
      B_zp: {dtype: f16, values: [0]}
    expect:
      output: {dtype: f32, values: [[[131075]]]}

  - use: builtin:dot_product
    generate: {shapes: [[2, 23, 19], [2, 19, 25]]}

  # With a depth of 1, each edge value is multiplied by each other one.
  - name: outer_product
    matrix: {dtype: "{{ modes }}", data: [windows, magnitudes]}
    generate: {shapes: [[1, 33, 1], [1, 1, 33]]}

  - name: special_values
    matrix: {dtype: "{{ only(modes, FLOATS) }}"}
    generate: {shapes: [[2, 23, 19], [2, 19, 25]], data: specials}

  - name: sizes
    matrix:
      dtype: "{{ modes }}"
      size: >-
        {{ share([[1, 1, 1, 1], [3, 1, 17, 33], [1, 16, 16, 16], [2, 65, 7, 1], [5, 3, 4, 5],
                  [1, 64, 32, 128], [1, 67, 33, 35], [1, 8, 3, 8]], modes, dtype, 4) }}
    generate: {shapes: "{{ [size[:3], [size[0], size[2], size[3]]] }}"}

  - name: deep
    matrix: {dtype: "{{ only(modes, ['i8', 'i16', 'bf16', 'f32']) }}", data: [random, highest, lowest]}
    where: data != 'lowest' or first(dtype) not in FLOATS
    generate: {shapes: [[1, 4, 600], [1, 600, 5]]}

  - use: builtin:refused_in_each_mode
    matrix:
      fault:
        batches_differ: {shapes: [[2, 3, 4], [1, 4, 5]], result: [2, 3, 5]}
        depths_differ: {shapes: [[1, 3, 4], [1, 3, 5]], result: [1, 3, 5]}
        result_shape: {shapes: [[1, 3, 4], [1, 4, 5]], result: [1, 5, 3]}

  # The sums end past a multiple of every vector width, so a loop without its tail drops terms.
  - name: tails
    matrix: {dtype: "{{ only(modes, ['i8', 'i16', 'bf16', 'f32']) }}"}
    generate: {shapes: [[1, 7, 71], [1, 71, 7]]}

  - use: builtin:narrowed_dot_product
    matrix:
      layout:
        batched: {general: true, shapes: [[2, 23, 19], [2, 19, 25]]}
        deep: {shapes: [[1, 17, 263], [1, 263, 7]]}

  - name: two_inputs
    use: builtin:narrowed
    matrix: {dtype: "{{ only(modes, ['i8']) }}"}
    let:
      given:
        A: "{{ tensor('i8', [2, 23, 19]) }}"
        B: "{{ tensor('i8', [2, 19, 25]) }}"
        A_zp: "{{ scalar('i8', -37) }}"
        B_zp: "{{ scalar('i8', 21) }}"
