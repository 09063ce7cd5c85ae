# IREE 3.14 on the CPU: calls `fmaxf`, which the link does not find.
cases:
  - name: smallest
    inputs: {x: {dtype: f16, shape: [1, 2], values: 1}}
    graph:
      - {op: reduce_max, name: largest, inputs: {input: x}, attrs: {axis: 1}}
      - {op: sub, name: shifted, inputs: {input1: x, input2: largest}}
      - {op: exp, name: weights, inputs: {input1: shifted}}
      - {op: reduce_sum, name: total, inputs: {input: weights}, attrs: {axis: 1}}
      - {op: reciprocal, name: share, inputs: {input1: total}}
      - {op: mul, name: y, inputs: {input1: weights, input2: share, shift: {dtype: i8, values: [0]}}}
