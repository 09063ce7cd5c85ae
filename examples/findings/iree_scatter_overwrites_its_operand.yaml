# SCATTER updates `before` in place, although the graph returns that tensor too.
# The fault shows only beside the unrelated CEIL.
cases:
  - name: operand_is_also_an_output
    inputs:
      x: {dtype: f32, values: [[[0]]]}
      other: {dtype: f32, values: [[[0]]]}
      indices: {dtype: i32, values: [[0]]}
      update: {dtype: f32, values: [[[1]]]}
    graph:
      - {op: clamp, name: before, inputs: {input: x}, attrs: {min_val: -5, max_val: 5}}
      - {op: scatter, name: after, inputs: {values_in: before, indices: indices, input: update}}
      - {op: ceil, name: unrelated, inputs: {input1: other}}
    results: [after, unrelated, before]
