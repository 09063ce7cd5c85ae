# OpUMulExtended: both halves of an unsigned product.
op: custom
macros: [shared/edges.j2]
cases:
  - name: unsigned_high_half
    markers: [smoke]
    attrs: {domain_name: spirv, operator_name: UMulExtended}
    inputs:
      input1: {dtype: i32, values: [0xffffffff, 0x80000000, 65536, 0xfffffffd]}
      input2: {dtype: i32, values: [0xffffffff, 2, 65535, 5]}
    expect:
      low: {dtype: i32, values: [1, 0, 0xffff0000, 0xfffffff1]}
      high: {dtype: i32, values: [0xfffffffe, 1, 0, 4]}
    checks:
      spirv: |
        BUILTIN: OpUMulExtended
      emulate-narrow-types: |
        BUILTIN: OpUMulExtended
      expand-extended-arithmetic: |
        BUILTIN-NOT: OpUMulExtended

  - name: one_instruction_for_a_narrow_vector
    attrs: {domain_name: spirv, operator_name: UMulExtended, implementation_attrs: vec3}
    inputs:
      input1: {dtype: i16, values: [7, 20, 100]}
      input2: {dtype: i16, values: [2, 3, 30]}
    checks:
      spirv: |
        BUILTIN: OpCompositeConstruct %v3ushort
        BUILTIN: OpUMulExtended
        BUILTIN-NOT: OpUMulExtended
      emulate-narrow-types: |
        BUILTIN-NOT: OpTypeInt 16

  - use: shared/integers.yaml.j2
    let: {instruction: UMulExtended}
