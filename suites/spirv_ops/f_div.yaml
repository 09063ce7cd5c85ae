# OpFDiv, within Vulkan's 2.5 ULP.
op: custom
macros: [shared/edges.j2]
cases:
  - name: divides_by_the_second
    markers: [smoke]
    attrs: {domain_name: spirv, operator_name: FDiv}
    inputs:
      input1: {dtype: f32, values: [7, -1, 0, -9]}
      input2: {dtype: f32, values: [2, 8, 5, -0.5]}
    expect:
      output: {dtype: f32, values: [3.5, -0.125, 0, 18]}
    checks:
      spirv: |
        BUILTIN: OpFDiv %float

  - name: one_instruction_for_a_narrow_vector
    attrs: {domain_name: spirv, operator_name: FDiv, implementation_attrs: vec3}
    inputs:
      input1: {dtype: f16, values: [7, 20, 100]}
      input2: {dtype: f16, values: [2, 3, 30]}
    checks:
      spirv: |
        BUILTIN: OpCompositeConstruct %v3half
        BUILTIN: OpFDiv %v3half
        BUILTIN-NOT: OpFDiv
      emulate-narrow-types: |
        BUILTIN-NOT: OpTypeFloat 16

  - use: shared/quotients.yaml.j2
    let: {instruction: FDiv}
