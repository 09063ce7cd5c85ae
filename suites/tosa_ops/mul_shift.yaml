# MUL with a shift needs the whole 64-bit product.
op: mul
cases:
  - name: rounds_half_up
    markers: smoke
    inputs:
      input1: {dtype: i32, values: [7, -3, 2147483647]}
      input2: {dtype: i32, values: [1, 3, 2]}
      shift: {dtype: i8, values: [1]}
    expect:
      output: {dtype: i32, values: [4, -4, 2147483647]}
    checks:
      emulate-wide-integers: |
        BUILTIN: OpSMulExtended
      expand-extended-arithmetic: |
        BUILTIN-NOT: OpSMulExtended

  - name: sweep
    matrix:
      dtype: [i32]
      shift: [31, 32, 63]
      shape: [[7], [3, 65]]
    inputs:
      input1: {dtype: "{{ dtype }}", shape: "{{ shape }}", data: random}
      input2: {dtype: "{{ dtype }}", shape: "{{ shape }}", data: random}
      shift: {dtype: i8, values: ["{{ shift }}"]}
