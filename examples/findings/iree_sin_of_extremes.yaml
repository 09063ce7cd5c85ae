# IREE 3.14 on the CPU: gives +0 and an infinity.
cases:
  - name: smallest
    op: sin
    inputs: {input1: {dtype: f32, values: [-0.0, 3.4028235e+38]}}
