# FFT2D and RFFT2D.
cases:
  - use: test_sets.yaml
    let: {shapes: "{{ [[16, 8, 16]] * len(operands) }}"}

  - name: values
    use: case.yaml
    matrix: {dtype: "{{ modes }}", local_bound: [false, true], data: [random, edges, ones]}
    let:
      shapes: "{{ [[3, 4, 8]] * len(operands) }}"
      layout: {attrs: {local_bound: "{{ local_bound }}"}}

  - name: sizes
    use: case.yaml
    matrix:
      dtype: "{{ modes }}"
      shape: [[1, 1, 1], [2, 1, 8], [2, 8, 1], [3, 2, 2], [1, 16, 4], [1, 2, 128], [1, 32, 32]]
    let: {shapes: "{{ [shape] * len(operands) }}"}

  - name: constant
    use: case.yaml
    matrix: {dtype: "{{ modes }}", constant: "{{ operands + ['all'] * (len(operands) - 1) }}"}
    let: {shapes: "{{ [[1, 4, 4]] * len(operands) }}"}

  - use: refused.yaml
    matrix:
      fault: >-
        {{ {'height': {'shapes': [[1, 3, 2]] * len(operands), 'result': [1, 3, 2]},
            'width': {'shapes': [[1, 2, 6]] * len(operands), 'result': [1, 2, 6 if op == 'fft2d' else 4]},
            'result_shape': {'shapes': [[1, 2, 4]] * len(operands), 'result': [1, 2, 2]} } }}
