# OpISubBorrow: a difference, and whether it wrapped as unsigned.
op: custom
macros: [shared/edges.j2]
cases:
  - name: borrows_only_below_zero
    markers: [smoke]
    attrs: {domain_name: spirv, operator_name: ISubBorrow}
    inputs:
      input1: {dtype: i32, values: [0, 0x80000000, 5, 1]}
      input2: {dtype: i32, values: [1, 1, 5, 0xffffffff]}
    expect:
      output: {dtype: i32, values: [0xffffffff, 0x7fffffff, 0, 2]}
      borrow: {dtype: i32, values: [1, 0, 0, 1]}
    checks:
      spirv: |
        BUILTIN: OpISubBorrow
      emulate-narrow-types: |
        BUILTIN: OpISubBorrow
      expand-extended-arithmetic: |
        BUILTIN-NOT: OpISubBorrow

  - name: one_instruction_for_a_narrow_vector
    attrs: {domain_name: spirv, operator_name: ISubBorrow, implementation_attrs: vec3}
    inputs:
      input1: {dtype: i16, values: [7, 20, 100]}
      input2: {dtype: i16, values: [2, 3, 30]}
    checks:
      spirv: |
        BUILTIN: OpCompositeConstruct %v3ushort
        BUILTIN: OpISubBorrow
        BUILTIN-NOT: OpISubBorrow
      emulate-narrow-types: |
        BUILTIN-NOT: OpTypeInt 16

  - use: shared/integers.yaml.j2
    let: {instruction: ISubBorrow}
