# Compilers fold constants by other code than they run. Needs `shapes`.
cases:
  - name: constant
    use: case.yaml
    matrix: {dtype: "{{ modes }}"}
    let: {constant: all, data: edges}

  - name: constant_splat
    use: case.yaml
    matrix:
      dtype: "{{ modes }}"
      data: "{{ share(SPLATS, modes, dtype, 1) if len(modes) < 9 else share(['splat', 'lowest', 'highest'], modes, dtype, 1) }}"
    let: {constant: all}
