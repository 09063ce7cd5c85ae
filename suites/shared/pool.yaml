# AVG_POOL2D and MAX_POOL2D.
cases:
  - name: values
    use: case.yaml
    matrix:
      dtype: "{{ modes }}"
      data: [random, windows, specials, repeats, magnitudes]
    let:
      shapes: [[33, 3, 3, 33]]
      attrs: {kernel: [2, 3], stride: [1, 2], pad: [1, 0, 0, 2]}

  - name: windows
    use: case.yaml
    matrix:
      dtype: "{{ modes }}"
      layout: >-
        {{ share({
          'same': {'shapes': [[2, 7, 9, 3]], 'attrs': {'kernel': [3, 3], 'stride': [1, 1], 'pad': [1, 1, 1, 1]} },
          'halving': {'shapes': [[1, 8, 6, 4]], 'attrs': {'kernel': [2, 2], 'stride': [2, 2], 'pad': [0, 0, 0, 0]} },
          'lopsided': {'shapes': [[2, 8, 5, 3]], 'attrs': {'kernel': [4, 3], 'stride': [3, 2], 'pad': [3, 2, 2, 0]} },
          'global': {'shapes': [[2, 5, 7, 17]], 'attrs': {'kernel': [5, 7], 'stride': [1, 1], 'pad': [0, 0, 0, 0]} },
          'gaps': {'shapes': [[1, 7, 10, 2]], 'attrs': {'kernel': [1, 2], 'stride': [3, 4], 'pad': [0, 0, 0, 0]} },
          'one_pixel': {'shapes': [[1, 1, 1, 5]], 'attrs': {'kernel': [3, 2], 'stride': [1, 1], 'pad': [2, 2, 1, 1]} },
          'unchanged': {'shapes': [[1, 3, 3, 1]], 'attrs': {'kernel': [1, 1], 'stride': [1, 1], 'pad': [0, 0, 0, 0]} },
          'large': {'shapes': [[1, 33, 35, 32]], 'attrs': {'kernel': [3, 3], 'stride': [2, 2], 'pad': [1, 1, 1, 1]} },
        }, modes, dtype, 4) }}

  - use: constants.yaml
    let:
      shapes: [[1, 3, 3, 7]]
      attrs: {kernel: [2, 2], stride: [1, 1], pad: [1, 0, 0, 1]}

  - use: refused.yaml
    let:
      shapes: [[1, 4, 4, 1]]
      attrs: {kernel: [2, 2], stride: [1, 1], pad: [0, 0, 0, 0]}
    matrix:
      fault:
        kernel_zero: {attrs: {kernel: [0, 2]}, result: [1, 5, 3, 1]}
        stride_zero: {attrs: {stride: [1, 0]}, result: [1, 3, 3, 1]}
        pad_negative: {attrs: {pad: [0, -1, 0, 0]}, result: [1, 2, 3, 1]}
        pad_as_high_as_kernel: {attrs: {pad: [2, 0, 0, 0]}, result: [1, 5, 3, 1]}
        pad_as_wide_as_kernel: {attrs: {pad: [0, 0, 0, 2]}, result: [1, 3, 5, 1]}
        stride_leaves_a_rest: {attrs: {stride: [3, 1]}, result: [1, 1, 3, 1]}
        result_height: {result: [1, 4, 3, 1]}
        result_width: {result: [1, 3, 2, 1]}
