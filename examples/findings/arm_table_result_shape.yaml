# Arm's model, tosa-tools 2026.11: runs a TABLE whose result has not its input's shape.
cases:
  - name: smallest
    op: table
    inputs:
      input1: {dtype: i8, shape: [1, 2], values: 0}
      table: {dtype: i8, shape: [256], values: 0}
    outputs: {output: {dtype: i8, shape: [2, 1]}}
    expect: error
