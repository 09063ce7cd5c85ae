# Graphs that any working backend runs at once. When a backend has timed out on several cases in a
# row, hangs.py tries one of these to learn whether it hangs on everything.
cases:
  - name: integer_sum
    op: add
    inputs:
      input1: {dtype: i32, values: [1, 2]}
      input2: {dtype: i32, values: [3, 4]}
  - name: float_magnitude
    op: abs
    inputs:
      input1: {dtype: f32, values: [1, -2]}
  - name: byte_complement
    op: bitwise_not
    inputs:
      input1: {dtype: i8, values: [1, -2]}
  - name: copy
    op: identity
    inputs:
      input1: {dtype: i32, values: [1, 2]}
