# IREE 3.14 on the CPU: `second` comes back as 3, the value of `larger`, and not 9.
# The two products are equal, and the fault shows only while ARGMAX reads the first.
cases:
  - name: smallest
    inputs:
      x: {dtype: f32, shape: [2, 2], values: 2}
      y: {dtype: f32, shape: [2, 2], values: 3}
    graph:
      - {op: maximum, name: larger, inputs: {input1: x, input2: y}}
      - {op: mul, name: first, inputs: {input1: larger, input2: y, shift: &no_shift {dtype: i8, values: [0]}}}
      - {op: mul, name: second, inputs: {input1: y, input2: larger, shift: *no_shift}}
      - {op: argmax, name: index, inputs: {input: first}, attrs: {axis: 1}}
    results: [second, larger, first, index]
