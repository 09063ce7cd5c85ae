# OpIAddCarry: a sum, and whether it wrapped as unsigned.
op: custom
macros: [shared/edges.j2]
cases:
  - name: carries_only_past_the_unsigned_range
    markers: [smoke]
    attrs: {domain_name: spirv, operator_name: IAddCarry}
    inputs:
      input1: {dtype: i32, values: [0xffffffff, 0x7fffffff, 0x80000000, 0xffffffff]}
      input2: {dtype: i32, values: [1, 1, 0x80000000, 0]}
    expect:
      output: {dtype: i32, values: [0, 0x80000000, 0, 0xffffffff]}
      carry: {dtype: i32, values: [1, 0, 1, 0]}
    checks:
      spirv: |
        BUILTIN: OpIAddCarry
      emulate-narrow-types: |
        BUILTIN: OpIAddCarry
      expand-extended-arithmetic: |
        BUILTIN-NOT: OpIAddCarry

  - name: one_instruction_for_a_narrow_vector
    attrs: {domain_name: spirv, operator_name: IAddCarry, implementation_attrs: vec3}
    inputs:
      input1: {dtype: i16, values: [7, 20, 100]}
      input2: {dtype: i16, values: [2, 3, 30]}
    checks:
      spirv: |
        BUILTIN: OpCompositeConstruct %v3ushort
        BUILTIN: OpIAddCarry
        BUILTIN-NOT: OpIAddCarry
      emulate-narrow-types: |
        BUILTIN-NOT: OpTypeInt 16

  - use: shared/integers.yaml.j2
    let: {instruction: IAddCarry}
