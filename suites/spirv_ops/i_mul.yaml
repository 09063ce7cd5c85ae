# OpIMul, above all at 64 bits, where WGSL needs three 32-bit products and a multiply-high.
op: custom
macros: [shared/edges.j2]
cases:
  - name: carries_into_the_high_word
    markers: [smoke]
    attrs: {domain_name: spirv, operator_name: IMul}
    inputs:
      input1: {dtype: i64, values: [4294967295, 4294967296, -3, 4294967297]}
      input2: {dtype: i64, values: [4294967295, 4294967296, 5000000000, 4294967297]}
    expect:
      output: {dtype: i64, values: [0xfffffffe00000001, 0, -15000000000, 0x200000001]}
    checks:
      spirv: |
        BUILTIN: OpIMul %long
      emulate-wide-integers: |
        BUILTIN-NOT: OpTypeInt 64
        BUILTIN: OpUMulExtended
      expand-extended-arithmetic: |
        BUILTIN-NOT: OpUMulExtended

  - name: one_instruction_for_a_narrow_vector
    attrs: {domain_name: spirv, operator_name: IMul, implementation_attrs: vec3}
    inputs:
      input1: {dtype: i16, values: [7, 20, 100]}
      input2: {dtype: i16, values: [2, 3, 30]}
    checks:
      spirv: |
        BUILTIN: OpCompositeConstruct %v3short
        BUILTIN: OpIMul %v3short
        BUILTIN-NOT: OpIMul
      emulate-narrow-types: |
        BUILTIN-NOT: OpTypeInt 16

  - use: shared/integers.yaml.j2
    let: {instruction: IMul}
