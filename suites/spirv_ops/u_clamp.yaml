# GLSL.std.450 UClamp, on the bit patterns of signed types.
op: custom
macros: [shared/edges.j2]
cases:
  - name: compares_as_unsigned
    markers: [smoke]
    attrs: {domain_name: spirv, operator_name: UClamp}
    inputs:
      input1: {dtype: i32, values: [0xffffffff, 0x80000000, 1, 0x7fffffff]}
      input2: {dtype: i32, values: [5, 5, 5, 0x80000000]}
      input3: {dtype: i32, values: [6, 0xfffffff0, 0xfffffff0, 0x80000001]}
    expect:
      output: {dtype: i32, values: [6, 0x80000000, 5, 0x80000000]}
    checks:
      spirv: |
        BUILTIN: OpExtInst %uint {{.*}} UClamp

  - name: one_instruction_for_a_narrow_vector
    attrs: {domain_name: spirv, operator_name: UClamp, implementation_attrs: vec3}
    inputs:
      input1: {dtype: i16, values: [7, 20, 100]}
      input2: {dtype: i16, values: [2, 3, 30]}
      input3: {dtype: i16, values: [5, 40, 90]}
    checks:
      spirv: |
        BUILTIN: OpCompositeConstruct %v3ushort
        BUILTIN: OpExtInst %v3ushort {{.*}} UClamp
        BUILTIN-NOT: UClamp
      emulate-narrow-types: |
        BUILTIN-NOT: OpTypeInt 16

  - name: edge_values
    matrix:
      dtype: [i8, i16, i32, i64]
      vector: "{{ lanes }}"
      limits: {across_the_sign: [8, 2], high: [1, 3], low: [7, 10], equal: [9, 9]}
    let:
      edges: "{{ integer_edges(dtype) }}"
    attrs: {domain_name: spirv, operator_name: UClamp, implementation_attrs: "{{ vector }}"}
    inputs:
      input1: {dtype: "{{ dtype }}", values: "{{ edges }}"}
      input2: {dtype: "{{ dtype }}", shape: [12], values: "{{ edges[limits[0]] }}"}
      input3: {dtype: "{{ dtype }}", shape: [12], values: "{{ edges[limits[1]] }}"}

  - name: limits_per_lane
    matrix:
      dtype: [i8, i16, i32, i64]
      vector: "{{ lanes }}"
    attrs: {domain_name: spirv, operator_name: UClamp, implementation_attrs: "{{ vector }}"}
    inputs:
      input1: {dtype: "{{ dtype }}", shape: [23, 12], data: random, range: [-128, 127]}
      input2: {dtype: "{{ dtype }}", shape: [23, 12], data: random, range: [0, 100]}
      input3: {dtype: "{{ dtype }}", shape: [23, 12], data: random, range: [-100, -10]}
