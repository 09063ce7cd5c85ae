# MLIR 22.1.8: tosa-to-scf fails on a COND_IF within another.
cases:
  - name: smallest
    op: cond_if
    inputs:
      condition: {dtype: bool, values: true}
      input_list: [{dtype: bool, values: true}]
    attrs:
      then_graph:
        inputs: [a]
        graph:
          - op: cond_if
            name: b
            inputs: {condition: a, input_list: [a]}
            attrs: {then_graph: &same {inputs: [c], results: c}, else_graph: *same}
        results: b
      else_graph: *same
