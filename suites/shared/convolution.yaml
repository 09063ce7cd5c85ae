# Needs `shapes` and `attrs` that give at least 1,000 results.
cases:
  - use: dot_product.yaml

  # Only a local bound says anything of results beside a huge or special input.
  - name: local_bound
    use: case.yaml
    matrix: {dtype: "{{ only(modes, FLOATS) }}", inputs: [specials, magnitudes]}
    let:
      data: ["{{ inputs }}", random]
      layout: {attrs: {local_bound: true}}
