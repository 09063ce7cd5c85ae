# GLSL.std.450 SClamp.
op: custom
macros: [shared/edges.j2]
cases:
  - name: compares_as_signed
    markers: [smoke]
    attrs: {domain_name: spirv, operator_name: SClamp}
    inputs:
      input1: {dtype: i32, values: [-2147483648, -1, 2147483647, 3]}
      input2: {dtype: i32, values: [-5, -5, -5, 4]}
      input3: {dtype: i32, values: [6, 6, 6, 4]}
    expect:
      output: {dtype: i32, values: [-5, -1, 6, 4]}
    checks:
      spirv: |
        BUILTIN: OpExtInst %int {{.*}} SClamp

  - name: one_instruction_for_a_narrow_vector
    attrs: {domain_name: spirv, operator_name: SClamp, implementation_attrs: vec3}
    inputs:
      input1: {dtype: i16, values: [7, 20, 100]}
      input2: {dtype: i16, values: [2, 3, 30]}
      input3: {dtype: i16, values: [5, 40, 90]}
    checks:
      spirv: |
        BUILTIN: OpCompositeConstruct %v3short
        BUILTIN: OpExtInst %v3short {{.*}} SClamp
        BUILTIN-NOT: SClamp
      emulate-narrow-types: |
        BUILTIN-NOT: OpTypeInt 16

  - name: edge_values
    matrix:
      dtype: [i8, i16, i32, i64]
      vector: "{{ lanes }}"
      limits: {across_zero: [2, 8], negative: [1, 3], positive: [7, 10], equal: [9, 9]}
    let:
      edges: "{{ integer_edges(dtype) }}"
    attrs: {domain_name: spirv, operator_name: SClamp, implementation_attrs: "{{ vector }}"}
    inputs:
      input1: {dtype: "{{ dtype }}", values: "{{ edges }}"}
      input2: {dtype: "{{ dtype }}", shape: [12], values: "{{ edges[limits[0]] }}"}
      input3: {dtype: "{{ dtype }}", shape: [12], values: "{{ edges[limits[1]] }}"}

  - name: limits_per_lane
    matrix:
      dtype: [i8, i16, i32, i64]
      vector: "{{ lanes }}"
    attrs: {domain_name: spirv, operator_name: SClamp, implementation_attrs: "{{ vector }}"}
    inputs:
      input1: {dtype: "{{ dtype }}", shape: [23, 12], data: random, range: [-128, 127]}
      input2: {dtype: "{{ dtype }}", shape: [23, 12], data: random, range: [-100, 0]}
      input3: {dtype: "{{ dtype }}", shape: [23, 12], data: random, range: [0, 100]}
