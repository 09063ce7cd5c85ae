op: reduce_max
cases:
  - name: rows
    markers: smoke
    inputs:
      input: {dtype: f32, values: [[1, 3, 2], [-inf, -inf, -inf], [1, nan, 2]]}
    attrs: {axis: 1}
    expect:
      output: {dtype: f32, values: [[3], [-inf], [nan]]}

  - name: only_nans_give_nan
    inputs:
      input: {dtype: f32, values: [[1, nan], [nan, nan]]}
    attrs: {axis: 1, nan_mode: IGNORE}
    expect:
      output: {dtype: f32, values: [[1], [nan]]}

  - use: builtin:reduction

  - use: builtin:nan_ignored
    generate: {shapes: [[33, 5, 33]], attrs: {axis: 1}}
