# Elementwise ops of two operands.
cases:
  - name: values
    use: case.yaml
    matrix: {dtype: "{{ modes }}", data: "{{ kinds(dtype) + ['repeats'] }}"}
    let: {shapes: "{{ [SQUARE] * 2 }}"}

  - name: every_pair
    use: case.yaml
    matrix: {dtype: "{{ only(modes, ['bool', 'i8', 'i16']) or one(modes) }}"}
    let:
      shapes: [[256, 256], [256, 256]]
      # Wider types have too many pairs: each value would meet only itself.
      data: [exhaustive, "{{ 'exhaustive' if first(dtype) in ['bool', 'i8'] else 'random' }}"]

  - name: sizes
    use: case.yaml
    matrix: {dtype: "{{ modes }}", shape: "{{ share(SIZES, modes, dtype, 2) }}"}
    let: {shapes: "{{ [shape] * 2 }}"}

  - name: broadcast
    use: case.yaml
    matrix: {dtype: "{{ modes }}", shapes: "{{ share(BROADCASTS, modes, dtype, 2) }}"}

  - use: constants.yaml
    let: {shapes: "{{ [SQUARE] * 2 }}"}

  - name: one_constant
    use: case.yaml
    matrix: {dtype: "{{ modes }}", constant: [input1, input2]}
    let: {shapes: "{{ [SQUARE] * 2 }}", data: edges}

  # x + 0, 0 * x, x / 1 and their like, where x takes every edge value.
  - name: identities
    use: case.yaml
    matrix:
      dtype: "{{ modes }}"
      constant: [input1, input2]
      value: "{{ ['zeros', 'ones'] + (share(SPLATS[2:], modes, dtype, 1) if constant == 'input2' else []) }}"
    where: first(dtype) != 'bool' or value in ['zeros', 'ones']
    let:
      shapes: [[33], [33]]
      data: "{{ [value, 'edges'] if constant == 'input1' else ['edges', value] }}"

  # Compilers turn these into shifts, additions, or a product with a reciprocal.
  - name: by_a_constant
    use: case.yaml
    matrix: {dtype: "{{ modes }}", value: "{{ [4, -8, 7, 2 ** 30] if op == 'intdiv' else [4] }}"}
    where: op in ['intdiv', 'mul'] or op.endswith('shift')
    let:
      shapes: [[33], [33]]
      data: edges
      constant: input2
      stated: {input2: {shape: [33], values: "{{ value }}"}}

  - use: refused.yaml
    matrix:
      fault:
        ranks_differ: {shapes: [[2, 3], [3]], result: [2, 3]}
        no_broadcast: {shapes: [[2, 3], [2, 2]], result: [2, 3]}
        result_shape: {shapes: [[1, 3], [1, 3]], result: [2, 3]}
