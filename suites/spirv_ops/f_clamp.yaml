# GLSL.std.450 FClamp. A NaN, or a minimum above the maximum, is undefined.
op: custom
macros: [shared/edges.j2]
cases:
  - name: below_within_above
    markers: [smoke]
    attrs: {domain_name: spirv, operator_name: FClamp}
    inputs:
      input1: {dtype: f32, values: [-.inf, -0.5, 9, 3]}
      input2: {dtype: f32, values: [-2, -2, -2, 4]}
      input3: {dtype: f32, values: [1.5, 1.5, 1.5, 4]}
    expect:
      output: {dtype: f32, values: [-2, -0.5, 1.5, 4]}
    checks:
      spirv: |
        BUILTIN: OpExtInst %float {{.*}} FClamp

  - name: one_instruction_for_a_narrow_vector
    attrs: {domain_name: spirv, operator_name: FClamp, implementation_attrs: vec3}
    inputs:
      input1: {dtype: f16, values: [7, 20, 100]}
      input2: {dtype: f16, values: [2, 3, 30]}
      input3: {dtype: f16, values: [5, 40, 90]}
    checks:
      spirv: |
        BUILTIN: OpCompositeConstruct %v3half
        BUILTIN: OpExtInst %v3half {{.*}} FClamp
        BUILTIN-NOT: FClamp
      emulate-narrow-types: |
        BUILTIN-NOT: OpTypeFloat 16

  - name: edge_values
    matrix:
      dtype: [f16, f32]
      vector: "{{ lanes }}"
      limits: {ordinary: [1, 4], infinite: [7, 10], equal: [5, 5], tiny: [2, 9]}
    let:
      edges: "{{ float_edges(dtype, true)[:11] + [2] }}"
    attrs: {domain_name: spirv, operator_name: FClamp, implementation_attrs: "{{ vector }}"}
    inputs:
      input1: {dtype: "{{ dtype }}", values: "{{ edges }}"}
      input2: {dtype: "{{ dtype }}", shape: [12], values: "{{ edges[limits[0]] }}"}
      input3: {dtype: "{{ dtype }}", shape: [12], values: "{{ edges[limits[1]] }}"}

  - name: limits_per_lane
    matrix:
      dtype: [f16, f32]
      vector: "{{ lanes }}"
    attrs: {domain_name: spirv, operator_name: FClamp, implementation_attrs: "{{ vector }}"}
    inputs:
      input1: {dtype: "{{ dtype }}", shape: [23, 12], data: random, range: [-8, 8]}
      input2: {dtype: "{{ dtype }}", shape: [23, 12], data: random, range: [-6, 0]}
      input3: {dtype: "{{ dtype }}", shape: [23, 12], data: random, range: [0, 6]}
