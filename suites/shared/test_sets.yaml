# The specification's dot-product data. Needs `shapes` that give at least 1,000 results.
cases:
  - name: test_set
    use: case.yaml
    matrix:
      dtype: "{{ only(modes, FLOATS) }}"
      data: [set0, set1, set2, set3, set4, set5]
