# MUL with a shift needs the whole 64-bit product.
op: mul
cases:
  - name: rounds_half_up
    markers: smoke
    inputs:
      input1: {dtype: i32, values: [7, -3, 2147483647]}
      input2: {dtype: i32, values: [1, 3, 2]}
      shift: {dtype: i8, values: [1]}
    expect:
      output: {dtype: i32, values: [4, -4, 2147483647]}
    checks:
      emulate-wide-integers: |
        BUILTIN: OpSMulExtended
      expand-extended-arithmetic: |
        BUILTIN-NOT: OpSMulExtended
      asm: |
        GFX90A: .amdgcn_target "{{.*}}gfx90a
        GFX942: .amdgcn_target "{{.*}}gfx942
        GFX1100: .amdgcn_target "{{.*}}gfx1100
        AMDGPU: {{[sv]_mul_hi_[iu]32|v_mad_i64_i32}}

  # -4.5 rounds up, also in a constant folder.
  - name: folded_tie
    inputs:
      input1: {dtype: i32, values: [-3], const: true}
      input2: {dtype: i32, values: [3], const: true}
      shift: {dtype: i8, values: [1]}
    expect:
      output: {dtype: i32, values: [-4]}

  - name: largest_product
    inputs:
      input1: {dtype: i32, values: [-2147483648, -2147483648]}
      input2: {dtype: i32, values: [-2147483648, 2147483647]}
      shift: {dtype: i8, values: [62]}
    expect:
      output: {dtype: i32, values: [1, -1]}

  - name: lowest_result
    inputs:
      input1: {dtype: i32, values: [-2147483648]}
      input2: {dtype: i32, values: [2]}
      shift: {dtype: i8, values: [1]}
    expect:
      output: {dtype: i32, values: [-2147483648]}

  - name: sweep
    matrix:
      dtype: &i32 "{{ only(modes, ['i32']) }}"
      shift: [1, 2, 15, 16, 30, 31, 32, 33, 47, 61, 62]
      data: [random, edges, ties, carries, powers]
    generate: {shapes: "{{ [SQUARE] * 2 }}", stated: &shift {shift: ["{{ shift }}"]}}

  - name: constant
    matrix: {dtype: *i32, shift: [1, 31, 40], constant: [input1, input2, all, none], data: [ties, splat]}
    generate: {shapes: [[65], [65]], stated: *shift}

  - name: identities
    matrix: {dtype: *i32, shift: [4], constant: [input1, input2], value: [0, 1, 16, -16]}
    generate:
      shapes: [[33], [33]]
      data: edges
      stated: "{{ {'shift': [shift], constant: [value]} }}"

  - name: broadcast
    matrix: {dtype: *i32, shift: [24], shapes: "{{ BROADCASTS[:4] + [[[], []]] }}"}
    generate: {stated: *shift}

  - name: largest_shift
    inputs:
      input1: {dtype: i32, values: [2147483647, -2147483648, 5]}
      input2: {dtype: i32, values: [2147483647, 2147483647, -5]}
      shift: {dtype: i8, values: [63]}
    expect:
      output: {dtype: i32, values: [0, 0, 0]}

  # A factor of 2^shift changes nothing. From a shift of 31 there is none, but 1 << shift may wrap to one.
  - name: nearly_identities
    matrix:
      dtype: *i32
      constant: [input1, input2]
      scale: [[30, 1073741824], [31, -2147483648], [32, 1]]
    generate: {shapes: [[33], [33]], data: edges, stated: "{{ {'shift': scale[:1], constant: scale[1:]} }}"}

  - use: builtin:narrowed
    let: {widened: [input1, input2], given: {shift: "{{ scalar('i8', 13) }}"}}
