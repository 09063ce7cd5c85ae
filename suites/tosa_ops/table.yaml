op: table
cases:
  - name: indexed_from_the_lowest
    markers: smoke
    inputs:
      input1: {dtype: i8, values: [-128, -1, 0, 127]}
      table: {dtype: i8, values: "{{ range(127, -129, -1) }}"}
    expect:
      output: {dtype: i8, values: [127, 0, -1, -128]}

  # Entry i is 2 * (i - 256), and results have 7 more bits: so each is twice its input.
  - name: interpolates
    inputs:
      input1: {dtype: i16, values: [-32768, 0, 64, 32767]}
      table: {dtype: i16, values: "{{ range(-512, 514, 2) }}"}
    expect:
      output: {dtype: i32, values: [-65536, 0, 128, 65534]}

  - name: every_value
    matrix: {dtype: "{{ modes }}", table: [random, edges, carries], constant: [table, none, all]}
    generate:
      shapes: "{{ [[256], [256]] if dtype.table == 'i8' else [[256, 256] if constant == 'table' else SQUARE, [513]] }}"
      data: ["{{ 'exhaustive' if dtype.table == 'i8' or constant == 'table' else 'edges' }}", "{{ table }}"]

  - name: sizes
    matrix: {dtype: "{{ modes }}", shape: "{{ share(SIZES, modes, dtype, 2) }}"}
    generate: {shapes: "{{ [shape, [256 if dtype.table == 'i8' else 513]] }}"}

  - use: builtin:refused_in_each_mode
    matrix:
      dtype: "{{ modes }}"
      fault:
        result_shape: {shapes: [[2, 3], ["{{ 256 if dtype.table == 'i8' else 513 }}"]], result: [3, 2]}

  - use: builtin:narrowed
    matrix: {dtype: "{{ only(modes, ['i16']) }}"}
    let: {given: {input1: "{{ tensor('i16', SQUARE) }}", table: "{{ tensor('i16', [513], const=true) }}"}}
