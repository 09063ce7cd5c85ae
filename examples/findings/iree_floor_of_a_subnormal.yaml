# IREE 3.14 on the CPU: returns the input unchanged.
cases:
  - name: smallest
    op: floor
    inputs: {input1: {dtype: f32, values: [-1.0e-45]}}
