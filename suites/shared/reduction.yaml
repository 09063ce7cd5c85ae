# Ops that reduce one axis.
cases:
  - name: values
    use: case.yaml
    matrix:
      dtype: "{{ modes }}"
      data: [random, windows, specials, repeats, magnitudes]
    let: {shapes: [[33, 5, 33]], attrs: {axis: 1}}

  - name: axes
    use: case.yaml
    matrix:
      dtype: "{{ modes }}"
      along: >-
        {{ share([[[1], 0], [[3, 4, 7], 0], [[35, 17], 1], [[7], 0], [[5, 1, 3], 1],
                  [[2, 3, 1, 2, 3, 2], 4], [[32, 16], 0], [[2, 3, 4, 5], 3]], modes, dtype, 3) }}
    let: {shapes: ["{{ along[0] }}"], attrs: {axis: "{{ along[1] }}"}}

  # The bound of a long sum or product of 16-bit floats would accept anything.
  - name: long
    use: case.yaml
    matrix:
      dtype: "{{ modes }}"
      along: "{{ share([[[9, 64], 1], [[257, 9], 0], [[16, 1030], 1]], modes, dtype, 1) }}"
    where: first(dtype) not in ['f16', 'bf16'] or op not in ['reduce_sum', 'reduce_product']
    let: {shapes: ["{{ along[0] }}"], attrs: {axis: "{{ along[1] }}"}}

  # A count of true or of false elements, held in a byte, comes back to 0.
  - name: long_and_equal
    use: case.yaml
    matrix: {dtype: "{{ modes }}", data: [zeros, ones]}
    where: first(dtype) == 'bool'
    let: {shapes: [[4, 512]], attrs: {axis: 1}}

  - name: two_elements
    use: case.yaml
    matrix: {dtype: "{{ modes }}", data: [windows, magnitudes]}
    where: op in ['reduce_sum', 'reduce_product']
    let: {shapes: [[33, 2, 33]], attrs: {axis: 1}}

  - use: constants.yaml
    let: {shapes: [[33, 3]], attrs: {axis: 1}}

  - use: refused.yaml
    let: {shapes: [[2, 3]]}
    matrix:
      fault: >-
        {{ {'axis_negative': {'attrs': {'axis': -1}, 'result': [2, 1] if op.startswith('reduce') else [2]},
            'axis_too_large': {'attrs': {'axis': 2}, 'result': [2, 3] if op.startswith('reduce') else [2]},
            'result_shape': {'attrs': {'axis': 1}, 'result': [2, 3] if op.startswith('reduce') else [3]} } }}
