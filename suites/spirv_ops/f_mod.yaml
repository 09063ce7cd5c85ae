# OpFMod: the remainder has the sign of the divisor.
op: custom
macros: [shared/edges.j2]
cases:
  - name: sign_of_the_divisor
    markers: [smoke]
    attrs: {domain_name: spirv, operator_name: FMod}
    inputs:
      input1: {dtype: f32, values: [7.5, -7.5, 7.5, -7.5]}
      input2: {dtype: f32, values: [2, 2, -2, -2]}
    expect:
      output: {dtype: f32, values: [1.5, 0.5, -0.5, -1.5]}
    checks:
      spirv: |
        BUILTIN: OpFMod %float

  - name: one_instruction_for_a_narrow_vector
    attrs: {domain_name: spirv, operator_name: FMod, implementation_attrs: vec3}
    inputs:
      input1: {dtype: f16, values: [7, 20, 100]}
      input2: {dtype: f16, values: [2, 3, 30]}
    checks:
      spirv: |
        BUILTIN: OpCompositeConstruct %v3half
        BUILTIN: OpFMod %v3half
        BUILTIN-NOT: OpFMod
      emulate-narrow-types: |
        BUILTIN-NOT: OpTypeFloat 16

  - use: shared/quotients.yaml.j2
    let: {instruction: FMod}
