# Each `fault` of the matrix meets one ERROR_IF, and states a `result` that is otherwise right.
cases:
  - name: refused
    use: case.yaml
    matrix: {dtype: "{{ one(modes) }}"}
    expect: error
