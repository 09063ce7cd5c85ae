# Elementwise ops of one operand.
cases:
  - name: values
    use: case.yaml
    matrix: {dtype: "{{ modes }}", data: "{{ kinds(dtype) }}"}
    let: {shapes: ["{{ SQUARE }}"]}

  - name: every_value
    use: case.yaml
    matrix: {dtype: "{{ modes }}"}
    where: first(dtype) != 'bool'
    let:
      data: exhaustive
      shapes: "{{ [SQUARE if first(dtype) in ['i4', 'i8', 'fp8e4m3', 'fp8e5m2'] else [256, 256]] }}"

  - name: sizes
    use: case.yaml
    matrix: {dtype: "{{ modes }}", shape: "{{ share(SIZES, modes, dtype, 2) }}"}
    let: {shapes: ["{{ shape }}"]}

  - use: constants.yaml
    let: {shapes: [[33]]}

  - use: refused.yaml
    matrix:
      fault:
        result_shape: {shapes: [[2, 3]], result: [3, 2]}
