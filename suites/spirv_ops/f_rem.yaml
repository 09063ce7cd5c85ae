# OpFRem: the remainder has the sign of the dividend.
op: custom
macros: [shared/edges.j2]
cases:
  - name: sign_of_the_dividend
    markers: [smoke]
    attrs: {domain_name: spirv, operator_name: FRem}
    inputs:
      input1: {dtype: f32, values: [7.5, -7.5, 7.5, -7.5]}
      input2: {dtype: f32, values: [2, 2, -2, -2]}
    expect:
      output: {dtype: f32, values: [1.5, -1.5, 1.5, -1.5]}
    checks:
      spirv: |
        BUILTIN: OpFRem %float

  - name: one_instruction_for_a_narrow_vector
    attrs: {domain_name: spirv, operator_name: FRem, implementation_attrs: vec3}
    inputs:
      input1: {dtype: f16, values: [7, 20, 100]}
      input2: {dtype: f16, values: [2, 3, 30]}
    checks:
      spirv: |
        BUILTIN: OpCompositeConstruct %v3half
        BUILTIN: OpFRem %v3half
        BUILTIN-NOT: OpFRem
      emulate-narrow-types: |
        BUILTIN-NOT: OpTypeFloat 16

  - use: shared/quotients.yaml.j2
    let: {instruction: FRem}
