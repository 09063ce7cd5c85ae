# OpSMulExtended: both halves of a signed product.
op: custom
macros: [shared/edges.j2]
cases:
  - name: signed_high_half
    markers: [smoke]
    attrs: {domain_name: spirv, operator_name: SMulExtended}
    inputs:
      input1: {dtype: i32, values: [-1, -2147483648, 65536, -3]}
      input2: {dtype: i32, values: [-1, -2147483648, 65536, 5]}
    expect:
      low: {dtype: i32, values: [1, 0, 0, -15]}
      high: {dtype: i32, values: [0, 0x40000000, 1, -1]}
    checks:
      spirv: |
        BUILTIN: OpSMulExtended
      emulate-narrow-types: |
        BUILTIN: OpSMulExtended
      expand-extended-arithmetic: |
        BUILTIN-NOT: OpSMulExtended

  - name: one_instruction_for_a_narrow_vector
    attrs: {domain_name: spirv, operator_name: SMulExtended, implementation_attrs: vec3}
    inputs:
      input1: {dtype: i16, values: [7, 20, 100]}
      input2: {dtype: i16, values: [2, 3, 30]}
    checks:
      spirv: |
        BUILTIN: OpCompositeConstruct %v3short
        BUILTIN: OpSMulExtended
        BUILTIN-NOT: OpSMulExtended
      emulate-narrow-types: |
        BUILTIN-NOT: OpTypeInt 16

  - use: shared/integers.yaml.j2
    let: {instruction: SMulExtended}
