# MLIR 22.1.8: drops both ops, and gives -128.
cases:
  - name: smallest
    inputs: {x: {dtype: i8, values: [-128]}}
    graph:
      - {op: negate, name: once, inputs: {input1: x, input1_zp: &zero {dtype: i8, values: [0]}, output_zp: *zero}}
      - {op: negate, name: twice, inputs: {input1: once, input1_zp: *zero, output_zp: *zero}}
    expect: {twice: {values: [-127]}}
