op: negate
cases:
  # With these zero points, each result is -(x - 10) - 20, saturated.
  - name: about_the_zero_points
    markers: smoke
    inputs:
      input1: {dtype: i8, values: [10, 0, -128, 127]}
      input1_zp: {dtype: i8, values: [10]}
      output_zp: {dtype: i8, values: [-20]}
    expect:
      output: {dtype: i8, values: [-20, -10, 118, -128]}

  - use: builtin:unary

  - name: extreme_zero_points
    matrix:
      dtype: "{{ only(modes, ['i8']) }}"
      zero_points: [[0, 0], [-128, -128], [127, 127], [-128, 127]]
      constant: [input1_zp, none]
    generate:
      shapes: [[256]]
      data: exhaustive
      stated: {input1_zp: "{{ zero_points[:1] }}", output_zp: "{{ zero_points[1:] }}"}

  - name: zero_point
    use: builtin:refused
    where: dtype != 'i8'
    matrix: {dtype: "{{ modes }}", operand: [input1_zp, output_zp]}
    generate: {shapes: [[3]], stated: "{{ {operand: [1]} }}"}
