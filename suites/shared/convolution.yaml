# Needs `shapes` and `attrs` that give at least 1,000 results, and a layout `deep` whose sums have
# over 1,024 terms.
cases:
  - use: dot_product.yaml

  # The sum outgrows 32 bits for i16, and the 24 of an f32 for i8.
  - name: deep
    use: case.yaml
    matrix: {dtype: "{{ only(modes, ['i8', 'i16']) }}"}
    where: dtype.weight != 'i4'
    let: {layout: "{{ deep }}", data: [lowest, lowest, random]}

  # Only a local bound says anything of results beside a huge or special input.
  - name: local_bound
    use: case.yaml
    matrix: {dtype: "{{ only(modes, FLOATS) }}", inputs: [specials, magnitudes]}
    let:
      data: ["{{ inputs }}", random]
      layout: {attrs: {local_bound: true}}
