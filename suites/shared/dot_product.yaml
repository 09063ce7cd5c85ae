# MATMUL and the convolutions. Needs `shapes` that give at least 1,000 results.
cases:
  - name: values
    use: case.yaml
    matrix:
      dtype: "{{ modes }}"
      data: "{{ ['random', 'edges'] + ([] if first(dtype) in FLOATS else ['carries', 'lowest', 'highest']) }}"

  - use: test_sets.yaml

  - name: extreme_zero_points
    use: case.yaml
    matrix:
      dtype: "{{ only(modes, ['i8']) }}"
      zero_points: [[-128, 127], [127, -128], [0, 0]]
    let:
      data: edges
      stated: >-
        {{ {operands[-2]: zero_points[:1], operands[-1]: zero_points[1:] if dtype[operands[1]] == 'i8' else [0]} }}

  - name: one_constant
    use: case.yaml
    matrix:
      dtype: "{{ modes }}"
      constant: "{{ [operands[1]] + share([operands[0], 'all', 'none'] + operands[2:-2], modes, dtype, 1) }}"

  - name: splat_weights
    use: case.yaml
    matrix: {dtype: "{{ modes }}", value: "{{ share(['zeros', 'ones'], modes, dtype, 1) }}"}
    let: {constant: "{{ operands[1] }}", data: [random, "{{ value }}", random]}

  - name: zero_point
    use: refused.yaml
    matrix:
      dtype: "{{ only(modes, ['i16']) if op == 'matmul' else one(modes) }}"
      operand: "{{ operands[-2:] }}"
    let: {stated: "{{ {operand: [1]} }}"}
