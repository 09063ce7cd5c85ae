# Ops that move elements must keep every bit. Needs `shapes` with room for each edge value.
cases:
  - name: values
    use: case.yaml
    matrix: {dtype: "{{ modes }}", data: [random, edges, magnitudes]}
    where: first(dtype) != 'bool' or data == 'random'

  - use: constants.yaml
