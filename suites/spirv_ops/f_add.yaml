# OpFAdd, rounded to nearest even.
op: custom
macros: [shared/edges.j2]
cases:
  - name: ties_go_to_even
    markers: [smoke]
    attrs: {domain_name: spirv, operator_name: FAdd}
    inputs:
      input1: {dtype: f32, values: [1.5, 16777216, 16777218, .inf]}
      input2: {dtype: f32, values: [-2.25, 1, 1, -.inf]}
    expect:
      output: {dtype: f32, values: [-0.75, 16777216, 16777220, .nan]}
    checks:
      spirv: |
        BUILTIN: OpFAdd %float

  - name: one_instruction_for_a_narrow_vector
    attrs: {domain_name: spirv, operator_name: FAdd, implementation_attrs: vec3}
    inputs:
      input1: {dtype: f16, values: [7, 20, 100]}
      input2: {dtype: f16, values: [2, 3, 30]}
    checks:
      spirv: |
        BUILTIN: OpCompositeConstruct %v3half
        BUILTIN: OpFAdd %v3half
        BUILTIN-NOT: OpFAdd
      emulate-narrow-types: |
        BUILTIN-NOT: OpTypeFloat 16

  - use: shared/floats.yaml.j2
    let: {instruction: FAdd}
