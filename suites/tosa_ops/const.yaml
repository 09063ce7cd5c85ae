op: const
cases:
  - name: holds_its_values
    markers: smoke
    attrs: {values: {dtype: i32, values: [[1, -2], [2147483647, -2147483648]]}}
    expect:
      output: {dtype: i32, values: [[1, -2], [2147483647, -2147483648]]}

  - name: values
    matrix:
      dtype: "{{ modes }}"
      layout:
        edges: {shape: [3, 11], data: edges}
        rank_0: {shape: [], data: random}
        splat: {shape: [5], data: splat}
        large: {shape: [33, 65], data: random}
    attrs: {values: "{{ tensor(dtype.output, layout.shape, layout.data) }}"}
