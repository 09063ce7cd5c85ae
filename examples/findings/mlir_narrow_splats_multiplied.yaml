# MLIR 22.1.8: gives 128: the folder keeps 8 bits of the product.
cases:
  - name: smallest
    op: mul
    inputs:
      input1: {dtype: i8, values: [-128], const: true}
      input2: {dtype: i8, values: [127], const: true}
      shift: {dtype: i8, values: [0]}
    expect: {output: {values: [-16256]}}
