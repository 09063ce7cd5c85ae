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

  - name: special_splat
    matrix: {dtype: "{{ only(modes, FLOATS) }}", data: [minus_zeros, nans]}
    attrs: {values: "{{ tensor(dtype.output, [5], data) }}"}

  # The elements are equal, or all but the last are, yet the constant is no splat.
  - name: nearly_a_splat
    matrix:
      dtype: [f32]
      values: {zeros: [0.0, -0.0, 0.0], last: "{{ [1] * 66 + [1.0000001] }}"}
    attrs: {values: {dtype: "{{ dtype }}", values: "{{ values }}"}}
