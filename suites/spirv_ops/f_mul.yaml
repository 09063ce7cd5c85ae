# OpFMul, rounded to nearest even.
op: custom
macros: [shared/edges.j2]
cases:
  - name: signs_and_overflow
    markers: [smoke]
    attrs: {domain_name: spirv, operator_name: FMul}
    inputs:
      input1: {dtype: f32, values: [1.5, -4, 3.0e+38, .inf]}
      input2: {dtype: f32, values: [-2.5, -0.25, -2, 0]}
    expect:
      output: {dtype: f32, values: [-3.75, 1, -.inf, .nan]}
    checks:
      spirv: |
        BUILTIN: OpFMul %float

  - name: one_instruction_for_a_narrow_vector
    attrs: {domain_name: spirv, operator_name: FMul, implementation_attrs: vec3}
    inputs:
      input1: {dtype: f16, values: [7, 20, 100]}
      input2: {dtype: f16, values: [2, 3, 30]}
    checks:
      spirv: |
        BUILTIN: OpCompositeConstruct %v3half
        BUILTIN: OpFMul %v3half
        BUILTIN-NOT: OpFMul
      emulate-narrow-types: |
        BUILTIN-NOT: OpTypeFloat 16

  - use: shared/floats.yaml.j2
    let: {instruction: FMul}
