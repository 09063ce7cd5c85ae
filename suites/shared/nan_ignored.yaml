# Ops with a nan_mode, in the mode that is not the default. Needs `shapes`.
cases:
  - name: nan_ignored
    use: case.yaml
    matrix:
      dtype: "{{ only(modes, FLOATS) }}"
      data: "{{ ['windows', 'specials', 'repeats'] if operands == ['input'] and op != 'clamp' else ['edges', 'random', 'magnitudes'] }}"
    let:
      layout: {attrs: {nan_mode: IGNORE}}
