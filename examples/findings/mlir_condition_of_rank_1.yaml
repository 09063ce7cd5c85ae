# MLIR 22.1.8: tosa-to-scf reads the condition with no index, which makes invalid IR.
cases:
  - name: smallest
    op: cond_if
    inputs:
      condition: {dtype: bool, values: [true]}
      input_list: [{dtype: i32, values: [1]}]
    attrs:
      then_graph: {inputs: [a], results: a}
      else_graph: {inputs: [a], results: a}
