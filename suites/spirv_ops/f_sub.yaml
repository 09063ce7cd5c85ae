# OpFSub, rounded to nearest even.
op: custom
macros: [shared/edges.j2]
cases:
  - name: subtracts_the_second
    markers: [smoke]
    attrs: {domain_name: spirv, operator_name: FSub}
    inputs:
      input1: {dtype: f32, values: [1.5, 1.0000001192092896, 3, .inf]}
      input2: {dtype: f32, values: [2.25, 1, -.inf, .inf]}
    expect:
      output: {dtype: f32, values: [-0.75, 1.1920928955078125e-7, .inf, .nan]}
    checks:
      spirv: |
        BUILTIN: OpFSub %float

  - name: one_instruction_for_a_narrow_vector
    attrs: {domain_name: spirv, operator_name: FSub, implementation_attrs: vec3}
    inputs:
      input1: {dtype: f16, values: [7, 20, 100]}
      input2: {dtype: f16, values: [2, 3, 30]}
    checks:
      spirv: |
        BUILTIN: OpCompositeConstruct %v3half
        BUILTIN: OpFSub %v3half
        BUILTIN-NOT: OpFSub
      emulate-narrow-types: |
        BUILTIN-NOT: OpTypeFloat 16

  - use: shared/floats.yaml.j2
    let: {instruction: FSub}
